package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A window function as a query writes it, over expressions that are not yet columns.
 *
 * @param range if there is one, it stands in place of the frame
 */
record WindowUse(
    WindowCall.Kind kind,
    List<Expression> arguments,
    @Nullable AggregateUse aggregate,
    Window window,
    WindowCall.Frame frame,
    @Nullable RangeFrame range,
    Type type) {

  /** What the functions of one step share. */
  record Window(List<Expression> partition, List<Ordering> order) {}

  List<Expression> operands() {
    List<Expression> operands = new ArrayList<>(Terms.concat(arguments, window.partition()));
    window.order().forEach(ordering -> operands.add(ordering.value()));
    if (aggregate != null) {
      operands.addAll(aggregate.operands());
    }
    return operands;
  }

  WindowUse map(UnaryOperator<Expression> change) {
    return new WindowUse(
        kind,
        arguments.stream().map(change).toList(),
        aggregate == null ? null : aggregate.map(change),
        new Window(
            window.partition().stream().map(change).toList(),
            window.order().stream().map(ordering -> ordering.map(change)).toList()),
        frame,
        range,
        type);
  }

  /** Under {@code OVER ()} the source goes through the rows as they come, all of them peers. */
  WindowUse inOrder(List<Ordering> inputOrder) {
    boolean positional =
        switch (kind) {
          case RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST -> false;
          case AGGREGATE -> !frame.peers() || requireNonNull(aggregate).kind().isOrdered();
          default -> true;
        };
    boolean whole = frame.equals(WindowCall.Frame.DEFAULT);
    if (!positional
        || inputOrder.isEmpty()
        || !window.equals(new Window(List.of(), List.of()))
        || (frame.peers() && !whole)) {
      return this;
    }
    WindowCall.Frame rows = whole ? new WindowCall.Frame(false, null, null) : frame;
    return new WindowUse(
        kind, arguments, aggregate, new Window(List.of(), inputOrder), rows, range, type);
  }

  WindowCall call(Rows rows) {
    return new WindowCall(
        kind,
        arguments.stream().map(rows::place).toList(),
        aggregate == null ? null : aggregate.call(rows),
        frame,
        type);
  }
}
