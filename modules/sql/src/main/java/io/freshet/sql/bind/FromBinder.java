package io.freshet.sql.bind;

import io.freshet.sql.algebra.Joins;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.algebra.Workspace;
import io.freshet.sql.parse.Form;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** Binds a FROM clause. */
final class FromBinder {
  private final QueryBinder binder;
  private final Workspace workspace;

  /** The conjuncts of WHERE, less those that were applied on the way. */
  final List<SqlNode> conditions;

  /** The joins before which a condition of WHERE on their left side means the same. */
  private final Set<SqlNode> transparent = new HashSet<>();

  FromBinder(QueryBinder binder, @Nullable SqlNode where) {
    this.binder = binder;
    this.conditions = new ArrayList<>(where == null ? List.of() : Nodes.conjuncts(where));
    this.workspace = binder.workspace;
  }

  /** Makes the unit into the rows of a FROM item, and gives the item's names. */
  Namespace add(Rows unit, SqlNode item, Scope outer) {
    SqlNode left = item;
    while (left instanceof SqlJoin join
        && join.getJoinType() != JoinType.RIGHT
        && join.getJoinType() != JoinType.FULL
        && !join.isNatural()
        && join.getConditionType() != JoinConditionType.USING) {
      transparent.add(join);
      left = join.getLeft();
    }
    return add(unit, item, outer, outer);
  }

  /** {@code lateral} also sees the items to the left; a subquery does so only if it asks. */
  private Namespace add(Rows unit, SqlNode item, Scope outer, Scope lateral) {
    return binder.at(
        item,
        () ->
            item instanceof SqlJoin join
                ? binder.view.nested(
                    () -> binder.place(join), () -> join(unit, join, outer, lateral))
                : new RangeBinder(binder, item).add(unit, outer, lateral));
  }

  private Namespace join(Rows rows, SqlJoin join, Scope outer, Scope lateral) {
    Namespace left = add(rows, join.getLeft(), outer, lateral);
    JoinType type = join.getJoinType();
    boolean inner = type != JoinType.LEFT && type != JoinType.RIGHT && type != JoinType.FULL;
    SqlNode on = join.getConditionType() == JoinConditionType.ON ? join.getCondition() : null;
    Scope besideLeft = lateral.inner(left, rows);
    RangeBinder range = new RangeBinder(binder, join.getRight());
    boolean always = on != null && Form.BOOLEAN.matches(on) && Form.label(on).equals("true");
    Rows other = workspace.unit();
    if (transparent.contains(join)
        && Nodes.find(join.getRight(), FromBinder::isLateral).isPresent()) {
      filterEarly(rows, outer.inner(left, rows));
    }
    workspace.offer(rows);
    Namespace right;
    if (range.isFunction() && (inner || (type == JoinType.LEFT && always))) {
      right = binder.at(join.getRight(), () -> range.expand(rows, besideLeft, !inner));
    } else {
      right = add(other, join.getRight(), outer, besideLeft);
    }
    List<String> shared = sharedNames(join, left, right);
    if (inner) {
      Joins.cross(rows, other);
      if (on != null) {
        SelectBlock.filter(binder, rows, Nodes.conjuncts(on), outer.inner(left.plus(right), rows));
      }
      rows.filter(equal(shared, left, right));
      return merge(type, shared, left, right);
    }
    Expression condition =
        on == null
            ? equal(shared, left, right)
            : new ExpressionBinder(binder, outer.inner(left.plus(right), rows, other), null)
                .condition(on);
    return Refusals.at(
        () -> binder.blame(on == null ? join : on),
        () -> {
          if (type == JoinType.LEFT) {
            List<Expression> values = Joins.left(rows, other, condition, right.values());
            return merge(type, shared, left, right.withValues(values));
          } else if (type == JoinType.RIGHT) {
            List<Expression> values = Joins.left(other, rows, condition, left.values());
            rows.become(other);
            return merge(type, shared, left.withValues(values), right);
          }
          int split = left.values().size();
          List<Expression> values =
              Joins.full(
                  new Query(rows, left.values()), new Query(other, right.values()), condition);
          return merge(
              type,
              shared,
              left.withValues(values),
              right.withValues(values.subList(split, values.size())));
        });
  }

  private static boolean isLateral(SqlNode node) {
    return node.getKind() == SqlKind.LATERAL || node.getKind() == SqlKind.COLLECTION_TABLE;
  }

  /** A lateral item is computed for each left row, so it must not see those that WHERE drops. */
  private void filterEarly(Rows rows, Scope left) {
    List<SqlNode> early =
        conditions.stream()
            .filter(condition -> Nodes.find(condition, Nodes::isQuery).isEmpty())
            .filter(condition -> Nodes.columnPaths(condition).stream().allMatch(left::owns))
            .toList();
    conditions.removeAll(new HashSet<>(early));
    SelectBlock.filter(binder, rows, early, left);
  }

  private static List<String> sharedNames(SqlJoin join, Namespace left, Namespace right) {
    if (join.isNatural()) {
      return left.columns().stream()
          .filter(column -> !column.invisible())
          .map(Namespace.Binding::name)
          .filter(
              name -> Namespace.find(right.columns(), name).filter(c -> !c.invisible()).isPresent())
          .toList();
    }
    return join.getCondition() instanceof SqlNodeList using ? Nodes.names(using) : List.of();
  }

  private static List<Expression> pair(String name, Namespace left, Namespace right) {
    return Stream.of(left, right)
        .map(side -> Namespace.find(side.columns(), name).orElseThrow().require())
        .toList();
  }

  private Expression equal(List<String> shared, Namespace left, Namespace right) {
    return Terms.and(
        shared.stream()
            .map(name -> binder.operations.operator(Call.EQUALS, pair(name, left, right)))
            .toList());
  }

  /** The columns of USING come first, and only once. */
  private Namespace merge(JoinType type, List<String> shared, Namespace left, Namespace right) {
    List<Namespace.Binding> columns = new ArrayList<>();
    if (binder.operations.has(Operations.Habit.USING_FIRST_TABLE) && !shared.isEmpty()) {
      Namespace first = type == JoinType.RIGHT ? right : left;
      Namespace both = first.plus(type == JoinType.RIGHT ? left : right);
      first.columns().stream().filter(c -> shared.contains(c.name())).forEach(columns::add);
      both.columns().stream().filter(c -> !shared.contains(c.name())).forEach(columns::add);
      return new Namespace(both.ranges(), List.copyOf(columns));
    }
    for (String name : shared) {
      List<Expression> written = pair(name, left, right);
      List<Expression> sides = binder.operations.unify(written);
      // An inner join takes the side that needs no cast, the left one if both or neither do.
      boolean rightFits =
          written.get(0).type().kind() != sides.get(0).type().kind()
              && written.get(1).type().kind() == sides.get(1).type().kind();
      Expression value =
          switch (type) {
            case FULL -> binder.operations.call(Call.COALESCE, sides);
            case RIGHT -> sides.get(1);
            case LEFT -> sides.get(0);
            default -> sides.get(rightFits ? 1 : 0);
          };
      columns.add(new Namespace.Binding(name, value));
    }
    Namespace both = left.plus(right);
    both.columns().stream().filter(c -> !shared.contains(c.name())).forEach(columns::add);
    return new Namespace(both.ranges(), List.copyOf(columns));
  }
}
