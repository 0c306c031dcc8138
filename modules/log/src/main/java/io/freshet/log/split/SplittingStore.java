package io.freshet.log.split;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Keys;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Holds keys and values of any length in a store whose entries must fit a Kafka record.
 *
 * <p>Keys form a trie of chunks. In a {@link Node}, a key that ends within a chunk is an ordinary
 * entry. All longer keys with that chunk share one slot, which sorts just where they belong, and
 * holds a {@link Link}: to the rest of the only such key, or to a node where several part. So a
 * scan meets every key in order and sorts nothing, however alike they start.
 */
public final class SplittingStore implements Store {
  /** The root takes the keys that start with 0 and 1. */
  private static final byte[] BRANCHES = {2};

  /** A node on the way to a key, and the link in that key's slot there. */
  private record Step(Node node, @Nullable Link link) {}

  private final Node root;
  private final Store branches;

  public SplittingStore(Store store) {
    this.root = new Node(new LongValueStore(store), 0);
    this.branches = new LongValueStore(new PrefixedStore(store, BRANCHES));
  }

  /** What the keys with a short prefix start with in the store below. */
  public static byte[] stored(byte[] prefix) {
    return Keys.concat(LongValueStore.ENTRIES, prefix);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return root.holdsWhole(key) ? root.entries().get(key) : valueAt(pathTo(key).pop(), key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    if (root.holdsWhole(key)) {
      root.entries().put(key, value);
      return;
    }
    Deque<Step> path = pathTo(key);
    Step last = path.pop();
    if (valueAt(last, key) != null) {
      last.node().put(key, value);
    } else if (last.link() == null) {
      last.node().put(key, value);
      recount(path, key, 1);
    } else {
      fork(last.node(), last.link(), key, value);
    }
  }

  @Override
  public void delete(byte[] key) {
    if (root.holdsWhole(key)) {
      root.entries().delete(key);
      return;
    }
    Deque<Step> path = pathTo(key);
    Step last = path.pop();
    if (valueAt(last, key) != null) {
      last.node().clear(key);
      recount(path, key, -1);
    }
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    new Walk(branches, from, to, false, visitor).through(root);
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    new Walk(branches, from, to, true, visitor).through(root);
  }

  /** The node where the key is or would be comes first, and the root last. */
  private Deque<Step> pathTo(byte[] key) {
    Deque<Step> path = new ArrayDeque<>();
    Node node = root;
    while (true) {
      Link link = node.link(key);
      path.push(new Step(node, link));
      if (!(link instanceof Link.Branch branch) || !branch.leadsTo(key, node.endOfChunk())) {
        return path;
      }
      node = node.child(branches, branch);
    }
  }

  private static byte @Nullable [] valueAt(Step last, byte[] key) {
    Node node = last.node();
    if (node.holdsWhole(key)) {
      return node.entries().get(node.slot(key));
    }
    return last.link() instanceof Link.Leaf leaf && leaf.leadsTo(key, node.endOfChunk())
        ? leaf.value().array()
        : null;
  }

  /** Puts a node where a new key parts from those of a link, at the start of that chunk. */
  private void fork(Node node, Link link, byte[] key, byte[] value) {
    int start = node.endOfChunk();
    byte[] other = Keys.concat(Arrays.copyOf(key, start), link.tail().array());
    int parting = Arrays.mismatch(key, other);
    // Each key goes on for a byte at least beyond the node that it is in.
    int shared =
        Math.min(parting < 0 ? key.length : parting, Math.min(key.length, other.length) - 1);
    int depth = shared - shared % Node.CHUNK;
    Link.Branch fork = Link.Branch.of(Arrays.copyOf(key, depth), start, 2);
    Node child = node.child(branches, fork);
    if (link instanceof Link.Branch branch) {
      child.putLink(other, Link.Branch.of(other, child.endOfChunk(), branch.slots()));
    } else {
      child.put(other, ((Link.Leaf) link).value().array());
    }
    child.put(key, value);
    node.putLink(key, fork);
  }

  /** Notes that the node below the path has gained or lost a slot, and unlinks it when empty. */
  private static void recount(Deque<Step> path, byte[] key, int change) {
    for (Step step : path) {
      Link.Branch branch = (Link.Branch) requireNonNull(step.link());
      if (branch.slots() + change > 0) {
        step.node()
            .putLink(key, new Link.Branch(branch.tail(), branch.id(), branch.slots() + change));
        return;
      }
      step.node().clear(key);
    }
  }
}
