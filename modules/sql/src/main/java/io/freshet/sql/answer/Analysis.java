package io.freshet.sql.answer;

import io.freshet.sql.optimize.UniqueKeys;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Derives the shape of a plan from those of its inputs.
 *
 * @param pairByPosition which of its two true shapes a window with ties gets; see {@link Ranking}
 */
record Analysis(boolean pairByPosition) {
  Shape of(Plan plan) {
    if (plan instanceof Plan.Leaf) {
      return new Shape(Collections.nCopies(plan.types().size(), Freedom.NONE), null, null);
    }
    Shape input = of(plan.inputs().get(0));
    if (plan instanceof Plan.Filter filter) {
      return ofFilter(filter, input);
    } else if (plan instanceof Plan.Project project) {
      return ofProject(project, input);
    } else if (plan instanceof Plan.TopN top) {
      return new Ranking(top.input(), input, top.partition(), top.order()).of(top);
    } else if (plan instanceof Plan.Window window) {
      return new Ranking(window.input(), input, window.partition(), window.order())
          .of(window, pairByPosition);
    } else if (plan instanceof Plan.Aggregate aggregate) {
      return ofAggregate(aggregate, input.untied());
    } else if (plan instanceof Plan.Join join) {
      return ofJoin(join, input.untied(), of(join.right()).untied());
    } else if (plan instanceof Plan.Threshold threshold) {
      return ofThreshold(threshold, input.untied(), of(threshold.bound()));
    } else if (plan instanceof Plan.Expand expand) {
      return ofExpand(expand, input.untied());
    }
    return ((Plan.Union) plan)
        .inputs().stream().skip(1).map(this::of).reduce(input.untied(), Analysis::ofUnion);
  }

  private static Shape ofFilter(Plan.Filter filter, Shape input) {
    Cause leak = leak(filter.condition(), input);
    Ties ties = input.ties();
    Long most = lastRowNumber(filter);
    return leak == null && ties != null && ties.numbered() && most != null
        ? new Shape(input.columns(), input.rowsOpen(), ties.limitedTo(most))
        : input.untied().withRowsOpen(leak);
  }

  /** The n of a filter that keeps the rows whose ROW_NUMBER is n at most; null for any other. */
  private static @Nullable Long lastRowNumber(Plan.Filter filter) {
    if (filter.input() instanceof Plan.Window window
        && filter.condition() instanceof Expression.Call call
        && (call.name().equals("<=") || call.name().equals("<"))
        && call.arguments().get(0) instanceof Expression.Field field
        && call.arguments().get(1) instanceof Expression.Literal bound
        && bound.text() != null) {
      int index = field.index() - window.input().types().size();
      if (index >= 0 && window.calls().get(index).kind() == WindowCall.Kind.ROW_NUMBER) {
        return Long.parseLong(bound.text()) - (call.name().equals("<") ? 1 : 0);
      }
    }
    return null;
  }

  /** Why an expression may have another value in another right answer; null if it cannot. */
  private static @Nullable Cause leak(@Nullable Expression expression, Shape input) {
    Freedom freedom = expression == null ? Freedom.NONE : ExpressionFreedom.of(expression, input);
    return freedom.equals(Freedom.NONE) ? null : freedom.cause();
  }

  private static Shape ofProject(Plan.Project project, Shape input) {
    List<Expression> values = project.expressions();
    List<Integer> sources = new ArrayList<>();
    for (Expression value : values) {
      // A field can give its column another collation, and so another order.
      sources.add(
          value instanceof Expression.Field field
                  && field.type().equals(project.input().types().get(field.index()))
              ? field.index()
              : -1);
    }
    Ties ties = input.ties() == null ? null : input.ties().projected(sources);
    Shape shape =
        new Shape(
            values.stream().map(value -> ExpressionFreedom.of(value, input)).toList(),
            input.rowsOpen(),
            ties);
    return ties == null ? shape.untied() : shape;
  }

  private static Shape ofAggregate(Plan.Aggregate aggregate, Shape input) {
    AggregateFreedom groups = new AggregateFreedom(aggregate.input(), input, aggregate.keys());
    Cause rowsOpen = input.withRowsOpen(input.unsettled(aggregate.keys())).rowsOpen();
    List<Freedom> columns = new ArrayList<>();
    aggregate.keys().forEach(key -> columns.add(groups.ofRepresentative(key)));
    aggregate.calls().forEach(call -> columns.add(groups.of(call)));
    if (rowsOpen != null && aggregate.keys().isEmpty()) {
      return new Shape(opened(columns, rowsOpen), null, null);
    }
    return new Shape(List.copyOf(columns), rowsOpen, null);
  }

  private static Shape ofJoin(Plan.Join join, Shape left, Shape right) {
    Cause leak =
        right
            .withRowsOpen(left.unsettled(join.keys().stream().map(Plan.Join.Key::left).toList()))
            .withRowsOpen(right.unsettled(join.keys().stream().map(Plan.Join.Key::right).toList()))
            .withRowsOpen(leak(join.condition(), left.followedBy(right.columns())))
            .rowsOpen();
    return switch (join.kind()) {
      case SEMI, ANTI -> left.withRowsOpen(leak);
      case MARK -> left.followedBy(opened(List.of(Freedom.NONE), leak));
      case INNER, LEFT, FULL ->
          keepsLeftRows(join)
              ? left.followedBy(opened(right.columns(), leak))
              : left.followedBy(right.columns()).withRowsOpen(leak);
    };
  }

  /** Whether each left row comes out just once, whatever it is paired with. */
  private static boolean keepsLeftRows(Plan.Join join) {
    return join.kind() == Plan.Join.Kind.LEFT && UniqueKeys.matchesOneAtMost(join);
  }

  private static Shape ofThreshold(Plan.Threshold threshold, Shape input, Shape bound) {
    Cause leak =
        bound
            .withRowsOpen(bound.unsettled(List.of(0)))
            .withRowsOpen(input.unsettled(List.of(threshold.column())))
            .rowsOpen();
    return input.followedBy(opened(List.of(Freedom.NONE), leak));
  }

  private static Shape ofExpand(Plan.Expand expand, Shape input) {
    Shape shape = input.followedBy(Collections.nCopies(expand.columns().size() + 1, Freedom.NONE));
    for (Expression argument : expand.arguments()) {
      shape = shape.withRowsOpen(leak(argument, input));
    }
    return shape;
  }

  private static Shape ofUnion(Shape first, Shape second) {
    List<Freedom> columns =
        IntStream.range(0, first.columns().size())
            .mapToObj(place -> first.column(place).or(second.column(place).untied()))
            .toList();
    return new Shape(columns, first.rowsOpen(), null).withRowsOpen(second.rowsOpen());
  }

  private static List<Freedom> opened(List<Freedom> columns, @Nullable Cause cause) {
    return columns.stream().map(column -> cause == null ? column : column.opened(cause)).toList();
  }
}
