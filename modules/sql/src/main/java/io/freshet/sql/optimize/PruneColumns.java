package io.freshet.sql.optimize;

import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Drops the columns that nothing reads, with the calls and joins that only make them. A subtree
 * with state keeps what any of its copies needs, so that it is still computed once.
 */
final class PruneColumns {
  /** For each node with state in or below it, the columns that its readers need. */
  private final Map<Plan, BitSet> needs = new HashMap<>();

  private final Map<Plan, Narrowed> done = new HashMap<>();

  /** A plan that has just these columns of the node that it replaces. */
  private record Narrowed(Plan plan, List<Integer> columns) {
    Plan select(BitSet wanted) {
      return Plans.select(plan, wanted.stream().mapToObj(columns::indexOf).toList());
    }
  }

  private PruneColumns() {}

  static Plan apply(Plan plan) {
    PruneColumns pass = new PruneColumns();
    BitSet all = places(Plans.range(0, plan.types().size()));
    pass.need(plan, all);
    List<Plan> nodes = Plans.distinctNodes(plan);
    for (int i = nodes.size() - 1; i >= 0; i--) {
      Plan node = nodes.get(i);
      BitSet wanted = pass.needs.get(node);
      if (wanted != null) {
        List<BitSet> reads = reads(node, wanted);
        for (int input = 0; input < reads.size(); input++) {
          pass.need(node.inputs().get(input), reads.get(input));
        }
      }
    }
    return pass.prune(plan, all);
  }

  private void need(Plan node, BitSet wanted) {
    if (hasState(node)) {
      needs.computeIfAbsent(node, unused -> new BitSet()).or(wanted);
    }
  }

  private static boolean hasState(Plan node) {
    boolean linear =
        node instanceof Plan.Leaf
            || node instanceof Plan.Filter
            || node instanceof Plan.Project
            || node instanceof Plan.Union;
    return !linear || node.inputs().stream().anyMatch(PruneColumns::hasState);
  }

  /** Whether the node leaves its first input's rows as they are, once its own columns are gone. */
  private static boolean isIdle(Plan node, BitSet wanted) {
    if (node instanceof Plan.Join join) {
      return wanted.length() <= join.left().types().size()
          && (join.kind() == Plan.Join.Kind.MARK
              || BoundJoins.onlyAddsTotals(join)
              || (join.kind() == Plan.Join.Kind.LEFT && UniqueKeys.matchesOneAtMost(join)));
    }
    return (node instanceof Plan.Threshold || node instanceof Plan.Window)
        && wanted.length() <= node.inputs().get(0).types().size();
  }

  /** The columns that a node reads of each input that it still has. */
  private static List<BitSet> reads(Plan node, BitSet wanted) {
    if (node instanceof Plan.Leaf || node instanceof Plan.Union) {
      return Collections.nCopies(node.inputs().size(), wanted);
    } else if (isIdle(node, wanted)) {
      return List.of(wanted);
    }
    int width = node.inputs().get(0).types().size();
    boolean passesOn = !(node instanceof Plan.Project || node instanceof Plan.Aggregate);
    BitSet read = passesOn ? wanted.get(0, width) : new BitSet();
    if (node instanceof Plan.Join join) {
      if (Plans.pairs(join.kind())) {
        read.or(wanted);
      }
      read.or(Expressions.fields(Conditions.conjuncts(join)));
      if (join.condition() != null) {
        read.or(Expressions.fields(join.condition()));
      }
      return List.of(read.get(0, width), read.get(width, Math.max(width, read.length())));
    }
    List<Plan> inputs = node.inputs();
    // Renumbering asks for the new place of just those columns that the node reads.
    Renumbering.of(
        node,
        inputs,
        wanted,
        place -> {
          read.set(place);
          return place;
        });
    return node instanceof Plan.Threshold ? List.of(read, places(List.of(0))) : List.of(read);
  }

  /** A plan with just the wanted columns of the node, in their order. */
  private Plan prune(Plan node, BitSet wanted) {
    BitSet shared = needs.get(node);
    if (shared == null) {
      return narrow(node, wanted).select(wanted);
    }
    Narrowed narrowed = done.get(node);
    if (narrowed == null) {
      narrowed = narrow(node, shared);
      done.put(node, narrowed);
    }
    return narrowed.select(wanted);
  }

  private Narrowed narrow(Plan node, BitSet wanted) {
    List<Integer> places = wanted.stream().boxed().toList();
    if (node instanceof Plan.Leaf leaf) {
      return leaf instanceof Plan.Clock
          ? new Narrowed(leaf, List.of(0))
          : new Narrowed(narrowLeaf(leaf, places), places);
    }
    List<BitSet> reads = reads(node, wanted);
    List<Plan> inputs = new ArrayList<>();
    reads.forEach(read -> inputs.add(prune(node.inputs().get(inputs.size()), read)));
    if (node instanceof Plan.Union) {
      return new Narrowed(new Plan.Union(List.copyOf(inputs)), places);
    } else if (isIdle(node, wanted)) {
      return new Narrowed(inputs.get(0), places);
    }
    int width = node.inputs().get(0).types().size();
    List<Integer> kept = reads.get(0).stream().boxed().toList();
    List<Integer> second =
        node instanceof Plan.Join
            ? reads.get(1).stream().mapToObj(place -> width + place).toList()
            : List.of();
    Plan plan = Renumbering.of(node, inputs, wanted, Plans.concat(kept, second)::indexOf);

    List<Integer> own = Plans.range(width, Math.max(width, node.types().size()));
    if (node instanceof Plan.Project) {
      return new Narrowed(plan, places);
    } else if (node instanceof Plan.Aggregate aggregate) {
      int keys = aggregate.keys().size();
      return new Narrowed(plan, Plans.concat(Plans.range(0, keys), from(keys, places)));
    } else if (node instanceof Plan.Window) {
      own = from(width, places);
    } else if (node instanceof Plan.Join join && Plans.pairs(join.kind())) {
      own = second;
    }
    return new Narrowed(plan, Plans.concat(kept, own));
  }

  private static Plan narrowLeaf(Plan.Leaf leaf, List<Integer> places) {
    if (leaf instanceof Plan.Scan scan) {
      return new Plan.Scan(
          scan.table(),
          places.stream().map(scan.columns()::get).toList(),
          places.containsAll(scan.key())
              ? scan.key().stream().map(places::indexOf).toList()
              : List.of());
    }
    return new Plan.Values(
        places.stream().map(leaf.types()::get).toList(),
        ((Plan.Values) leaf)
            .rows().stream().map(row -> places.stream().map(row::get).toList()).toList());
  }

  private static List<Integer> from(int start, List<Integer> places) {
    return places.stream().filter(place -> place >= start).toList();
  }

  private static BitSet places(List<Integer> places) {
    BitSet set = new BitSet();
    places.forEach(set::set);
    return set;
  }
}
