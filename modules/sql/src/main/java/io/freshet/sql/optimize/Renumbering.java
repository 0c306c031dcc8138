package io.freshet.sql.optimize;

import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Rebuilds a node over inputs whose columns have moved, without the calls that nobody wants. */
final class Renumbering {

  private final BitSet wanted;
  private final IntUnaryOperator place;

  private Renumbering(BitSet wanted, IntUnaryOperator place) {
    this.wanted = wanted;
    this.place = place;
  }

  /**
   * The node, which is neither a leaf nor a union, over new inputs.
   *
   * @param wanted the node's columns that are read
   * @param place an input column's new place; a join's right columns follow its left ones
   */
  static Plan of(Plan node, List<Plan> inputs, BitSet wanted, IntUnaryOperator place) {
    return new Renumbering(wanted, place).rebuild(node, inputs);
  }

  private Plan rebuild(Plan node, List<Plan> inputs) {
    Plan input = inputs.get(0);
    if (node instanceof Plan.Filter filter) {
      return new Plan.Filter(input, Expressions.move(filter.condition(), place));
    } else if (node instanceof Plan.Project project) {
      return new Plan.Project(input, Expressions.move(wanted(project.expressions(), 0), place));
    } else if (node instanceof Plan.Aggregate aggregate) {
      List<AggregateCall> calls =
          wanted(aggregate.calls(), aggregate.keys().size()).stream().map(this::call).toList();
      return calls.isEmpty() && aggregate.keys().isEmpty()
          ? Plan.Values.UNIT
          : new Plan.Aggregate(input, places(aggregate.keys()), calls);
    } else if (node instanceof Plan.Join join) {
      return join(join, input, inputs.get(1));
    } else if (node instanceof Plan.Threshold threshold) {
      return new Plan.Threshold(input, place.applyAsInt(threshold.column()), inputs.get(1));
    } else if (node instanceof Plan.Expand expand) {
      List<Expression> arguments = Expressions.move(expand.arguments(), place);
      return new Plan.Expand(input, expand.function(), arguments, expand.columns(), expand.outer());
    } else if (node instanceof Plan.TopN top) {
      List<Integer> partition = places(top.partition());
      return new Plan.TopN(
          input, partition, order(top.order()), top.offset(), top.limit(), top.withTies());
    }
    Plan.Window window = (Plan.Window) node;
    List<WindowCall> calls =
        wanted(window.calls(), window.input().types().size()).stream().map(this::call).toList();
    return new Plan.Window(input, places(window.partition()), order(window.order()), calls);
  }

  private Plan join(Plan.Join join, Plan left, Plan right) {
    int before = join.left().types().size();
    int after = left.types().size();
    List<Plan.Join.Key> keys = new ArrayList<>();
    for (Plan.Join.Key key : join.keys()) {
      keys.add(
          new Plan.Join.Key(
              place.applyAsInt(key.left()),
              place.applyAsInt(before + key.right()) - after,
              key.nullSafe()));
    }
    Expression condition = join.condition();
    return new Plan.Join(
        join.kind(),
        left,
        right,
        List.copyOf(keys),
        condition == null ? null : Expressions.move(condition, place));
  }

  private AggregateCall call(AggregateCall call) {
    return new AggregateCall(
        call.kind(),
        places(call.arguments()),
        call.distinct(),
        call.filter() < 0 ? call.filter() : place.applyAsInt(call.filter()),
        order(call.order()),
        call.constants(),
        call.type());
  }

  private WindowCall call(WindowCall call) {
    AggregateCall aggregate = call.aggregate();
    return new WindowCall(
        call.kind(),
        places(call.arguments()),
        aggregate == null ? null : call(aggregate),
        call.frame(),
        call.type());
  }

  /** Those of some consecutive columns that are read. */
  private <T> List<T> wanted(List<T> columns, int start) {
    return wanted.get(start, start + columns.size()).stream().mapToObj(columns::get).toList();
  }

  private List<Integer> places(List<Integer> places) {
    return places.stream().map(place::applyAsInt).toList();
  }

  private List<SortKey> order(List<SortKey> order) {
    return order.stream()
        .map(key -> new SortKey(place.applyAsInt(key.column()), key.descending(), key.nullsFirst()))
        .toList();
  }
}
