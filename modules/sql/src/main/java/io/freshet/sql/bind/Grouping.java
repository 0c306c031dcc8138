package io.freshet.sql.bind;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Joins;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.token.Limits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** The GROUP BY of one SELECT. */
final class Grouping {
  private final QueryBinder binder;
  private final Rows rows;
  private final LaterSteps laterSteps;
  private final Map<Expression, Field> keys = new LinkedHashMap<>();
  private List<Set<Field>> sets = List.of(Set.of());

  Grouping(QueryBinder binder, Rows rows, LaterSteps laterSteps) {
    this.binder = binder;
    this.rows = rows;
    this.laterSteps = laterSteps;
  }

  /** Computes the keys, and writes out the grouping sets. */
  void bindKeys(List<SqlNode> items, Function<SqlNode, Expression> bindKey) {
    boolean distinct = Form.DISTINCT_SETS.matches(items.get(0));
    List<SqlNode> rest = items.subList(distinct ? 1 : 0, items.size());
    for (List<Set<Field>> factor : binder.refusals.each(rest, item -> sets(item, bindKey))) {
      sets = product(sets, factor, items.get(0));
    }
    if (distinct) {
      sets = sets.stream().distinct().toList();
    }
    keys.forEach(
        (key, column) -> {
          if (!sets.stream().allMatch(set -> set.contains(column)) && hasTwin(key)) {
            throw new Refusal(
                binder.place(items.get(0)),
                "a key that only some grouping sets have is a constant, or has two names",
                "group by a column of its own");
          }
        });
  }

  /** Whether something else is bound to the same expression, and would turn NULL with the key. */
  private boolean hasTwin(Expression key) {
    return !Terms.readsColumns(key)
        || laterSteps.input.names().ranges().stream()
                .flatMap(range -> range.columns().stream())
                .filter(column -> key.equals(column.value()))
                .count()
            > 1;
  }

  private List<Set<Field>> sets(SqlNode item, Function<SqlNode, Expression> bindKey) {
    Form form = Form.of(item);
    if (form != Form.ROLLUP && form != Form.CUBE && form != Form.GROUPING_SETS) {
      return List.of(set(item, bindKey));
    }
    List<Set<Field>> all = new ArrayList<>();
    if (form != Form.GROUPING_SETS) {
      all.add(Set.of());
    }
    for (SqlNode part : Form.operands(item)) {
      List<Set<Field>> extended =
          switch (form) {
            case CUBE -> all;
            case ROLLUP -> List.of(all.get(all.size() - 1));
            default -> List.of(Set.of());
          };
      all.addAll(product(extended, sets(part, bindKey), item));
    }
    return all;
  }

  private List<Set<Field>> product(List<Set<Field>> left, List<Set<Field>> right, SqlNode at) {
    if (left.size() * right.size() > Limits.GROUPING_SETS) {
      throw Limits.exceeded(
          binder.place(at), "there are more than %d grouping sets", Limits.GROUPING_SETS);
    }
    List<Set<Field>> product = new ArrayList<>();
    for (Set<Field> first : left) {
      for (Set<Field> second : right) {
        Set<Field> both = new HashSet<>(first);
        both.addAll(second);
        product.add(both);
      }
    }
    return product;
  }

  private Set<Field> set(SqlNode item, Function<SqlNode, Expression> bindKey) {
    Set<Field> set = new HashSet<>();
    if (Form.ROW.matches(item)) {
      Form.operands(item).forEach(part -> set.addAll(set(part, bindKey)));
      return set;
    }
    Expression key = bindKey.apply(item);
    // A set-returning function in a key is evaluated before the rows are grouped.
    laterSteps.applySetCall(UnaryOperator.identity());
    if (!keys.containsKey(key)) {
      binder.applying(
          item,
          () -> keys.put(key, Steps.keys(rows, List.of(binder.operations.typed(key))).get(0)));
    }
    set.add(keys.get(key));
    return set;
  }

  /** The scope of the clauses after GROUP BY. */
  Scope scope(Scope input) {
    // Grouping sets make up combinations of keys and NULLs, which a subquery must be ready for.
    return input.grouped(
        sets.size() == 1 ? List.of(rows) : List.of(rows, union(List.of(), List.of(), Map.of())),
        this::rewrite);
  }

  /** An expression over the input, as one over the groups. */
  Expression rewrite(Expression expression) {
    Field whole = keys.get(expression);
    return whole != null || keys.isEmpty()
        ? Objects.<Expression>requireNonNullElse(whole, expression)
        : Terms.replace(expression, part -> part instanceof Literal ? null : keys.get(part));
  }

  /** Groups the rows, keeping what the later expressions read. */
  void apply(List<Expression> later) {
    Set<Integer> read = Terms.columns(later.stream().map(this::rewrite).toList());
    Set<ViewBinder.Scanned> dependent = new LinkedHashSet<>();
    for (Field column : rows.columns()) {
      if (read.contains(column.index()) && !keys.containsValue(column)) {
        dependent.add(requireGroupedKey(binder.view.scans.get(column.index())));
      }
    }
    List<Field> results = laterSteps.aggregateResults();
    List<AggregateCall> calls = laterSteps.aggregateCalls();
    Map<List<Expression>, Field> levels = laterSteps.groupingLevels();
    if (sets.size() == 1 && levels.isEmpty()) {
      Steps.aggregate(rows, List.copyOf(keys.values()), calls, results);
    } else {
      rows.become(union(calls, results, levels));
    }
    dependent.forEach(this::lookUp);
  }

  /** The source lets a query read any column of a table whose primary key it groups by. */
  private ViewBinder.Scanned requireGroupedKey(ViewBinder.@Nullable Scanned table) {
    if (table == null
        || table.key().isEmpty()
        || !sets.stream().allMatch(set -> set.containsAll(table.key()))) {
      throw new Obstacle(
          "a column is read that is neither grouped nor fixed by its table's replica identity",
          "add it to GROUP BY");
    }
    return table;
  }

  /** Joins the table's other columns to the groups. As keys they would need an equality. */
  private void lookUp(ViewBinder.Scanned table) {
    Rows again = binder.workspace.rows(table.plan());
    List<Field> columns = again.columns();
    List<Expression> sameKey = new ArrayList<>();
    for (int place : table.keyPlaces()) {
      sameKey.add(Call.test(Call.EQUALS, table.columns().get(place), columns.get(place)));
    }
    Joins.left(rows, again, Terms.and(sameKey), List.of());
    for (int i = 0; i < columns.size(); i++) {
      keys.putIfAbsent(table.columns().get(i), columns.get(i));
    }
  }

  private Rows union(
      List<AggregateCall> calls, List<Field> results, Map<List<Expression>, Field> levels) {
    List<Field> allKeys = keys.values().stream().distinct().toList();
    List<Query> branches = new ArrayList<>();
    for (Set<Field> set : sets) {
      Rows groups = rows.copy();
      List<Field> own = allKeys.stream().filter(set::contains).toList();
      if (own.isEmpty() && binder.operations.has(Operations.Habit.NO_TOTAL_OF_NOTHING)) {
        own = List.of(groups.compute(Literal.TRUE));
      }
      Steps.aggregate(groups, own, calls, results);
      List<Expression> values = new ArrayList<>();
      allKeys.forEach(key -> values.add(set.contains(key) ? key : Terms.nothing(key.type())));
      values.addAll(results);
      levels.keySet().forEach(arguments -> values.add(level(arguments, set)));
      branches.add(new Query(groups, values));
    }
    return Steps.union(
        branches, Terms.concat(Terms.concat(allKeys, results), List.copyOf(levels.values())));
  }

  /** GROUPING(): a bit for each argument, set if the grouping set lacks it. */
  private Expression level(List<Expression> arguments, Set<Field> set) {
    long bits = 0;
    for (Expression argument : arguments) {
      Field key = keys.get(argument);
      if (key == null) {
        throw new Obstacle("GROUPING names something that this query does not group", null);
      }
      bits = 2 * bits + (set.contains(key) ? 0 : 1);
    }
    return Terms.integer(bits, Type.INTEGER);
  }
}
