package io.freshet.log.split;

import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * One scan of a {@link SplittingStore}. It leaves a node's scan to go down a branch, and takes it
 * up again afterwards, so neither the stack nor the open iterators grow with the trie's depth.
 */
final class Walk {
  private static final byte[] FIRST_SLOT = {};
  private static final byte[] AFTER_LAST_SLOT = afterLastSlot();

  private final Store branches;
  private final byte[] from;
  private final byte[] to;
  private final boolean backward;
  private final Store.Visitor visitor;
  private final Deque<Range> pending = new ArrayDeque<>();

  /** Starts with the bytes that the keys of each pending node share. */
  private byte[] prefix = {};

  Walk(Store branches, byte[] from, byte[] to, boolean backward, Store.Visitor visitor) {
    this.branches = branches;
    this.from = from;
    this.to = to;
    this.backward = backward;
    this.visitor = visitor;
  }

  void through(Node root) {
    enter(root);
    while (!pending.isEmpty()) {
      pending.pop().scan();
    }
  }

  /** Adds those slots of the node at the prefix that can hold keys within the bounds. */
  private void enter(Node node) {
    byte[] low = startsWithPrefix(from) ? node.slot(from) : FIRST_SLOT;
    byte[] high = startsWithPrefix(to) ? node.slot(to) : AFTER_LAST_SLOT;
    pending.push(new Range(node, low, Node.isLink(high) ? Keys.after(high) : high));
  }

  private boolean startsWithPrefix(byte[] key) {
    return startsWith(key, prefix);
  }

  private static boolean startsWith(byte[] key, byte[] start) {
    return key.length >= start.length
        && Arrays.equals(key, 0, start.length, start, 0, start.length);
  }

  private static byte[] afterLastSlot() {
    byte[] slot = new byte[Node.CHUNK + 1];
    Arrays.fill(slot, (byte) 0xFF);
    return slot;
  }

  /** Slots of a node that are yet to be visited. */
  private final class Range {
    private final Node node;
    private final byte[] low;
    private final byte[] high;

    Range(Node node, byte[] low, byte[] high) {
      this.node = node;
      this.low = low;
      this.high = high;
    }

    void scan() {
      prefix = Arrays.copyOf(prefix, node.depth());
      if (backward) {
        node.entries().scanBackward(low, high, this::visit);
      } else {
        node.entries().scan(low, high, this::visit);
      }
    }

    private boolean visit(byte[] slot, byte[] stored) {
      if (!Node.isLink(slot)) {
        return pass(node.depth() == 0 ? slot : Keys.concat(prefix, slot), stored);
      }
      Link link = Link.decode(stored);
      byte[] key =
          Keys.concat(Keys.concat(prefix, Arrays.copyOf(slot, Node.CHUNK)), link.tail().array());
      boolean beforeEnd = Arrays.compareUnsigned(key, to) < 0;
      boolean fromStart = Arrays.compareUnsigned(key, from) >= 0;
      if (link instanceof Link.Leaf leaf) {
        return !(beforeEnd && fromStart) || pass(key, leaf.value().array());
      }
      if (!beforeEnd || !(fromStart || startsWith(from, key))) {
        return true;
      }
      pending.push(backward ? new Range(node, low, slot) : new Range(node, Keys.after(slot), high));
      prefix = key;
      enter(node.child(branches, (Link.Branch) link));
      return false;
    }

    private boolean pass(byte[] key, byte[] value) {
      boolean wanted = visitor.visit(key, value);
      if (!wanted) {
        pending.clear();
      }
      return wanted;
    }
  }
}
