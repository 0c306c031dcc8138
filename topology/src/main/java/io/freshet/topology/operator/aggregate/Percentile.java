package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.function.Intervals;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.SortKey;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.state.Bag;
import io.freshet.topology.operator.state.Edge;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * PERCENTILE_CONT and PERCENTILE_DISC. The values are in a {@link Bag}, and the group's own value
 * has an {@link Edge} for each fraction, which a change moves by at most its weight.
 */
final class Percentile extends IndexedAccumulator {
  private final Layout layout;
  private final Bag values;
  private final List<Edge> edges = new ArrayList<>();
  private long count;

  /**
   * @param array the argument, if it is an array of fractions
   */
  private record Layout(
      boolean continuous,
      KeyEncoder order,
      List<@Nullable Object> fractions,
      @Nullable ArrayValue array) {}

  private Percentile(int column, Layout layout, Bag values, StateReader in) {
    super(List.of(column));
    this.layout = layout;
    this.values = values;
    this.count = in.readLong();
    for (int i = 0; i < layout.fractions().size(); i++) {
      edges.add(new Edge(values, in, values.start()));
    }
  }

  static Factory factory(AggregateCall call, Type type, byte[] prefix) {
    SortKey key = call.order().get(0);
    Expression.Literal literal = call.constants().get(0);
    Object argument =
        literal.text() == null ? null : ValueText.parse(literal.text(), literal.type());
    ArrayValue array = argument instanceof ArrayValue fractions ? fractions : null;
    Layout layout =
        new Layout(
            call.kind() == AggregateCall.Kind.PERCENTILE_CONT,
            KeyEncoder.ordering(List.of(type), List.of(new SortKey(0, key.descending(), false))),
            array == null ? Collections.singletonList(argument) : array.elements(),
            array);
    return (in, store) -> new Percentile(key.column(), layout, new Bag(store, prefix), in);
  }

  @Override
  void index(List<WeightedRow> changes) {
    for (WeightedRow change : changes) {
      Bag.Entry before =
          values.add(layout.order().encode(change.row()), change.row(), change.weight());
      count += change.weight();
      edges.forEach(edge -> edge.changed(before, change.weight()));
    }
  }

  @Override
  public boolean settle(OperatorContext context) {
    for (int i = 0; i < edges.size() && count > 0; i++) {
      if (layout.fractions().get(i) instanceof Double fraction
          && isValid(fraction)
          && !edges.get(i).moveTo(place(fraction), (entry, weight) -> {}, context)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public @Nullable Object result() {
    ArrayValue array = layout.array();
    if (array != null && count == 0) {
      return null;
    }
    List<@Nullable Object> results = new ArrayList<>();
    for (int i = 0; i < edges.size(); i++) {
      results.add(
          layout.fractions().get(i) instanceof Double fraction ? at(fraction, edges.get(i)) : null);
    }
    return array == null ? results.get(0) : new ArrayValue(array.dimensions(), results);
  }

  @Override
  public void write(StateWriter out) {
    out.writeLong(count);
    edges.forEach(edge -> edge.write(out));
  }

  private static boolean isValid(double fraction) {
    return fraction >= 0 && fraction <= 1;
  }

  /** The number, from 1, of the value at the fraction or of the lower of the two around it. */
  private long place(double fraction) {
    double place =
        layout.continuous() ? Math.floor(fraction * (count - 1)) + 1 : Math.ceil(fraction * count);
    return Math.max(1, Math.min(count, (long) place));
  }

  private @Nullable Object at(double fraction, Edge edge) {
    if (!isValid(fraction)) {
      throw new EvaluationException(
          "percentile value "
              + ValueText.format(fraction, Type.DOUBLE)
              + " is not between 0 and 1");
    }
    if (count == 0) {
      return null;
    }
    Object lower = requireNonNull(edge.last().row().get(0));
    double exact = fraction * (count - 1);
    double share = exact - Math.floor(exact);
    if (!layout.continuous() || share == 0) {
      return lower;
    }
    Object upper = requireNonNull(edge.next().row().get(0));
    if (lower instanceof Interval from) {
      return Intervals.add(
          Intervals.multiply(Intervals.subtract((Interval) upper, from), share), from);
    }
    return (Double) lower + share * ((Double) upper - (Double) lower);
  }
}
