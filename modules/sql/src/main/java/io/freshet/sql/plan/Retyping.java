package io.freshet.sql.plan;

import io.freshet.core.catalog.Column;
import io.freshet.core.value.Type;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.UnaryOperator;

/** Replaces every type in a plan. */
final class Retyping {
  private final UnaryOperator<Type> change;
  private final IdentityHashMap<Plan, Plan> done = new IdentityHashMap<>();

  Retyping(UnaryOperator<Type> change) {
    this.change = change;
  }

  Plan plan(Plan node) {
    Plan changed = done.get(node);
    if (changed == null) {
      changed = node instanceof Plan.Leaf leaf ? leaf(leaf) : step(node);
      done.put(node, changed);
    }
    return changed;
  }

  private Plan leaf(Plan.Leaf leaf) {
    if (leaf instanceof Plan.Scan scan) {
      return new Plan.Scan(
          scan.table(),
          each(scan.columns(), c -> new Column(c.name(), change.apply(c.type()), c.nullable())),
          scan.key());
    }
    return leaf instanceof Plan.Values values
        ? new Plan.Values(each(values.types(), change), each(values.rows(), this::expressions))
        : leaf;
  }

  private Plan step(Plan node) {
    List<Plan> inputs = each(node.inputs(), this::plan);
    Plan input = inputs.get(0);
    if (node instanceof Plan.Filter filter) {
      return new Plan.Filter(input, expression(filter.condition()));
    } else if (node instanceof Plan.Project project) {
      return new Plan.Project(input, expressions(project.expressions()));
    } else if (node instanceof Plan.Aggregate groups) {
      return new Plan.Aggregate(input, groups.keys(), each(groups.calls(), this::aggregate));
    } else if (node instanceof Plan.Join join) {
      Expression on = join.condition();
      return new Plan.Join(
          join.kind(), input, inputs.get(1), join.keys(), on == null ? null : expression(on));
    } else if (node instanceof Plan.Threshold threshold) {
      return new Plan.Threshold(input, threshold.column(), inputs.get(1));
    } else if (node instanceof Plan.Expand expand) {
      return new Plan.Expand(
          input,
          expand.function(),
          expressions(expand.arguments()),
          each(expand.columns(), change),
          expand.outer());
    } else if (node instanceof Plan.TopN top) {
      return new Plan.TopN(
          input, top.partition(), top.order(), top.offset(), top.limit(), top.withTies());
    } else if (node instanceof Plan.Window window) {
      return new Plan.Window(
          input, window.partition(), window.order(), each(window.calls(), this::window));
    }
    return new Plan.Union(inputs);
  }

  private AggregateCall aggregate(AggregateCall call) {
    return new AggregateCall(
        call.kind(),
        call.arguments(),
        call.distinct(),
        call.filter(),
        call.order(),
        call.constants(),
        change.apply(call.type()));
  }

  private WindowCall window(WindowCall call) {
    AggregateCall aggregate = call.aggregate();
    return new WindowCall(
        call.kind(),
        call.arguments(),
        aggregate == null ? null : aggregate(aggregate),
        call.frame(),
        change.apply(call.type()));
  }

  private List<Expression> expressions(List<Expression> expressions) {
    return each(expressions, this::expression);
  }

  private Expression expression(Expression expression) {
    Type type = change.apply(expression.type());
    if (expression instanceof Expression.Call call) {
      return new Expression.Call(call.name(), expressions(call.arguments()), type);
    }
    return expression instanceof Expression.Field field
        ? new Expression.Field(field.index(), type)
        : new Expression.Literal(((Expression.Literal) expression).text(), type);
  }

  private static <T> List<T> each(List<T> items, UnaryOperator<T> change) {
    return items.stream().map(change).toList();
  }
}
