package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.WindowCall.Frame;
import io.freshet.sql.plan.WindowCall.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/** Binds a call with OVER. */
final class WindowBinder {
  /** More rows than any partition has, and few enough that sums of distances cannot overflow. */
  private static final long FARTHEST = 1L << 60;

  private static final String DISTANCE = "a frame's distance";

  private final Operations operations;
  private final ExpressionBinder expressions;
  private final List<SqlNode> namedWindows;

  WindowBinder(Operations operations, ExpressionBinder expressions, List<SqlNode> namedWindows) {
    this.operations = operations;
    this.expressions = expressions;
    this.namedWindows = namedWindows;
  }

  WindowUse aggregate(AggregateUse aggregate, SqlNode over) {
    return use(Kind.AGGREGATE, List.of(), aggregate, aggregate.type(), over);
  }

  private WindowUse use(
      Kind kind,
      List<Expression> arguments,
      @Nullable AggregateUse aggregate,
      Type type,
      SqlNode over) {
    SqlWindow definition = over instanceof SqlWindow inline ? inline : named(over);
    WindowUse.Window window = window(definition);
    SqlNode written =
        definition.getOrderList().stream().filter(Form.FRAME::matches).findFirst().orElse(null);
    RangeFrame range = written == null ? null : range(written, window);
    Frame frame = written == null || range != null ? Frame.DEFAULT : frame(written);
    if (aggregate != null) {
      return new WindowUse(kind, arguments, aggregate, window, frame, range, type);
    }
    boolean framed = kind == Kind.FIRST_VALUE || kind == Kind.LAST_VALUE || kind == Kind.NTH_VALUE;
    if (framed && range != null) {
      throw new Obstacle(
          kind.name().toLowerCase(Locale.ROOT) + "() over a RANGE with a distance is not supported",
          "use ROWS or GROUPS");
    }
    return new WindowUse(kind, arguments, null, window, framed ? frame : Frame.DEFAULT, null, type);
  }

  /** A function that is no aggregate. */
  WindowUse bind(FunctionCall call, SqlNode over) {
    Kind kind =
        Arrays.stream(Kind.values())
            .filter(
                k -> k != Kind.AGGREGATE && k.name().toLowerCase(Locale.ROOT).equals(call.name()))
            .findFirst()
            .orElseThrow(
                () -> new Obstacle(call.name() + "() is not supported over a window", null));
    List<Expression> arguments = expressions.all(call.arguments());
    operations.requireNoUserFunction(call, arguments);
    if (arguments.size() == 3) {
      List<Expression> alike = operations.unify(List.of(arguments.get(0), arguments.get(2)));
      arguments.set(0, alike.get(0));
      arguments.set(2, alike.get(1));
    }
    int number = kind == Kind.NTILE ? 0 : 1;
    if (arguments.size() > number) {
      arguments.set(number, operations.cast(arguments.get(number), Type.INTEGER));
    }
    arguments.replaceAll(
        argument -> operations.handOver(operations.typed(argument), Operations.Handover.PICKED));
    return use(kind, arguments, null, operations.windowType(kind, arguments), over);
  }

  private SqlWindow named(SqlNode name) {
    return namedWindows.stream()
        .map(SqlWindow.class::cast)
        .filter(
            w -> ParsedQuery.name(requireNonNull(w.getDeclName())).equals(ParsedQuery.name(name)))
        .findFirst()
        .orElseThrow();
  }

  private WindowUse.Window window(SqlWindow definition) {
    List<Expression> partition = expressions.all(definition.getPartitionList());
    partition.replaceAll(operations::typed);
    List<Ordering> order =
        expressions.orderings(
            definition.getOrderList().stream().filter(Form.SORT::matches).toList());
    SqlIdentifier base = definition.getRefName();
    if (base == null) {
      return new WindowUse.Window(partition, order);
    }
    WindowUse.Window inherited = window(named(base));
    return new WindowUse.Window(inherited.partition(), Terms.concat(inherited.order(), order));
  }

  private Frame frame(SqlNode frame) {
    return new Frame(
        !Form.label(frame).equals("rows"),
        offset(Form.operand(frame, 0)),
        offset(Form.operand(frame, 1)));
  }

  private @Nullable Long offset(SqlNode bound) {
    if (Form.operands(bound).isEmpty()) {
      return Form.label(bound).equals("row") ? Long.valueOf(0) : null;
    }
    Long count = expressions.count(Form.operand(bound, 0), DISTANCE);
    if (count == null) {
      throw new Obstacle(DISTANCE + " is NULL", null);
    }
    return Math.min(count, FARTHEST) * (Form.label(bound).equals("preceding") ? -1 : 1);
  }

  private @Nullable RangeFrame range(SqlNode frame, WindowUse.Window window) {
    List<SqlNode> bounds = Form.operands(frame);
    if (!Form.label(frame).equals("range")
        || bounds.stream().allMatch(b -> Form.operands(b).isEmpty())) {
      return null;
    }
    Ordering order = window.order().get(0);
    return new RangeFrame(distance(bounds.get(0), order), distance(bounds.get(1), order));
  }

  private RangeFrame.@Nullable Distance distance(SqlNode bound, Ordering order) {
    String operator = Form.label(bound).equals("preceding") == order.descending() ? "+" : "-";
    if (Form.operands(bound).isEmpty()) {
      return Form.label(bound).equals("row") ? new RangeFrame.Distance(operator, null) : null;
    }

    Literal amount =
        operations.constant(
            operations.distance(expressions.bind(Form.operand(bound, 0)), order.value().type()),
            DISTANCE);
    if (amount.text() == null || !amount.text().matches("\\d[^-]*(e-\\d+)?")) {
      throw new Obstacle(DISTANCE + " is NULL, negative or infinite", null);
    }
    return new RangeFrame.Distance(operator, amount);
  }
}
