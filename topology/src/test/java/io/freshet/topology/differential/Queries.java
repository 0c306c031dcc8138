package io.freshet.topology.differential;

import io.freshet.testing.SqlCase;
import io.freshet.topology.differential.Scope.Relation;
import io.freshet.topology.differential.Scope.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Makes random queries that have just one right answer. Their columns are c0, c1 and so on. */
final class Queries {
  /** Once so many relations are read, a query only finishes what it has begun. */
  private static final int MOST_READS = 4;

  private static final int DEPTH = 3;

  private final Choices choices;
  private final Expressions expressions;
  private final Calls calls;
  private final Sources sources;
  private int aliases;
  private int reads;

  /**
   * A view to test, last, and perhaps one before it that it reads.
   *
   * @param dumped whether to plan it as the source spells it
   */
  record Query(List<SqlCase.View> views, boolean dumped, Choices.Tree tree) {
    SqlCase.View view() {
      return views.get(views.size() - 1);
    }

    String text() {
      return SqlCase.viewsFile(views);
    }
  }

  private Queries(Choices choices) {
    this.choices = choices;
    this.expressions = new Expressions(choices, this);
    this.calls = new Calls(choices, expressions);
    this.sources = new Sources(choices, this, expressions);
  }

  static Query make(String name, Schema schema, Choices choices) {
    Queries queries = new Queries(choices);
    Scope scope = new Scope(schema.relations(), List.of(), List.of(), DEPTH);
    List<SqlCase.View> views = new ArrayList<>();
    if (choices.oneIn(15)) {
      Relation base = Relation.numbered(name + "_base", queries.sorts());
      views.add(new SqlCase.View(base.name(), queries.query(base.sorts(), scope.inner())));
      scope = scope.with(base);
    }
    List<Sort> sorts = queries.sorts();
    String query = queries.query(sorts, scope);
    if (sorts.get(0) == Sort.INTEGER && choices.oneIn(10)) {
      // Only here, behind a fence, is it certain which rows the division is tried on.
      query = "WITH fence AS MATERIALIZED (" + query + ") SELECT *, 60 / c0 AS share FROM fence";
    }
    views.add(new SqlCase.View(name, query));
    return new Query(views, choices.oneIn(3), choices.made());
  }

  boolean hasRoom() {
    return reads < MOST_READS;
  }

  boolean mayNest(Scope scope) {
    return scope.depth() > 0 && hasRoom();
  }

  String alias() {
    return "r" + aliases++;
  }

  String aliasForRead() {
    reads++;
    return alias();
  }

  String query(List<Sort> sorts, Scope scope) {
    return choices.part(
        "query",
        () -> {
          int kind = choices.below(14);
          boolean comparable = sorts.stream().allMatch(Sort::isComparable);
          if (kind == 13 && mayNest(scope)) {
            return withCommonTable(sorts, scope);
          }
          if (kind == 12 && mayNest(scope) && sorts.get(0) == Sort.INTEGER && comparable) {
            return topOfEach(sorts, scope);
          }
          if (!comparable) {
            return select("", sorts, scope);
          }
          if (kind >= 10 && mayNest(scope)) {
            String operator =
                choices.pick(
                    "UNION ALL", "UNION", "EXCEPT", "INTERSECT", "EXCEPT ALL", "INTERSECT ALL");
            String both =
                "(%s) %s (%s)"
                    .formatted(query(sorts, scope.inner()), operator, query(sorts, scope.inner()));
            return choices.oneIn(6) ? both + orderByAll(sorts) + limit() : both;
          }
          return switch (kind) {
            case 9 -> select("DISTINCT ON (c0) ", sorts, scope) + orderByAll(sorts);
            case 8 -> select("DISTINCT ", sorts, scope);
            case 6, 7 -> select("", sorts, scope) + orderByAll(sorts) + limit();
            default -> select("", sorts, scope);
          };
        });
  }

  /** A subquery of one column that has at most one row. */
  String scalar(Sort sort, Scope outer) {
    return choices.part(
        "scalar",
        () -> {
          Scope scope = outer.inner();
          if (sort.isComparable() && choices.oneIn(3)) {
            return "(" + select("", List.of(sort), scope) + orderByAll(List.of(sort)) + " LIMIT 1)";
          }
          if (sort == Sort.ARRAY && choices.oneIn(2)) {
            return "ARRAY(SELECT c0::int FROM (%s) %s ORDER BY c0%s)"
                .formatted(query(List.of(Sort.INTEGER), scope), alias(), expressions.direction());
          }
          Sources.From from = sources.from(scope);
          Scope rows = scope.with(from.values());
          String sql =
              "SELECT %s FROM %s%s"
                  .formatted(calls.aggregate(sort, rows).sql(), from.sql(), where(from, rows));
          return switch (choices.below(6)) {
            case 3 -> "(" + sql + " HAVING count(*) <> 1)";
            case 4 -> "(" + sql + " GROUP BY 1 + 1)";
            default -> "(" + sql + ")";
          };
        });
  }

  private List<Sort> sorts() {
    return choices.part("sorts", () -> choices.some(1, 4, () -> choices.pick(Sort.ANY)));
  }

  private String withCommonTable(List<Sort> sorts, Scope scope) {
    Relation table = Relation.numbered(alias(), Scope.join(List.of(Sort.INTEGER), sorts()));
    return "WITH %s AS %s(%s) SELECT * FROM (%s) %s"
        .formatted(
            table.name(),
            choices.pick("", "MATERIALIZED "),
            query(table.sorts(), scope.inner()),
            query(sorts, scope.inner().with(table)),
            alias());
  }

  /** The idiom for the first few rows of each group. */
  private String topOfEach(List<Sort> sorts, Scope scope) {
    Relation rows = Relation.numbered(alias(), sorts);
    String inner = query(sorts, scope.inner());
    String window = calls.totalWindow(scope.with(rows.values(rows.name())));
    List<String> shown = new ArrayList<>(rows.columns());
    if (choices.oneIn(2)) {
      shown.set(0, "place AS c0");
    }
    return "SELECT %s FROM (SELECT *, %s OVER (%s) AS place FROM (%s) %s) %s WHERE place %s"
        .formatted(
            String.join(", ", shown),
            choices.pick("row_number()", "row_number()", "rank()", "dense_rank()"),
            window,
            inner,
            rows.name(),
            alias(),
            choices.pick("= 1", "<= 2", "< 4", "BETWEEN 2 AND 3", "> 1"));
  }

  private String select(String modifier, List<Sort> sorts, Scope scope) {
    Sources.From from = sources.from(scope);
    Scope rows = scope.with(from.values());
    String clauses = " FROM " + from.sql() + where(from, rows);
    Value[] made = new Value[sorts.size()];
    if (choices.below(5) >= 3) {
      Grouped grouped = group(sorts, rows, made);
      clauses += grouped.clauses();
      rows = grouped.scope();
    }
    if (choices.oneIn(5)) {
      rows = window(sorts, rows, made);
    }
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < sorts.size(); i++) {
      boolean asMade = made[i] != null && !choices.oneIn(5);
      String value = asMade ? made[i].sql() : expressions.value(sorts.get(i), rows, 2);
      if (sorts.get(i) == Sort.INTEGER && choices.oneIn(25)) {
        value = "generate_series(0, " + value + " % 3)";
      }
      list.add(value + " AS c" + i);
    }
    return "SELECT " + modifier + list + clauses;
  }

  private String where(Sources.From from, Scope rows) {
    return choices.part(
        "where",
        () -> {
          List<String> conditions = new ArrayList<>(from.conditions());
          if (!rows.outer().isEmpty() && choices.below(4) > 0) {
            conditions.add(
                expressions.link(rows.values(), rows.outer(), "=", "=", "=", "<=", "<>"));
          }
          if (choices.below(5) >= 3) {
            conditions.add(expressions.condition(rows, 2));
          }
          return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
        });
  }

  private record Grouped(String clauses, Scope scope) {}

  /**
   * @param made gets an aggregate for some of the columns
   */
  private Grouped group(List<Sort> sorts, Scope rows, Value[] made) {
    List<Value> keys = choices.some(0, 2, () -> expressions.key(rows));
    List<Value> values = new ArrayList<>(keys);
    String list = keys.stream().map(Value::sql).collect(Collectors.joining(", "));
    String clauses = keys.isEmpty() ? "" : " GROUP BY " + list;
    if (!keys.isEmpty() && keys.stream().allMatch(Value::plain) && choices.oneIn(4)) {
      String sets = choices.pick("ROLLUP (%s)", "CUBE (%s)", "GROUPING SETS ((%s), ())");
      clauses = " GROUP BY " + sets.formatted(list);
      values.add(new Value("GROUPING(" + list + ")", Sort.INTEGER, false));
    }
    for (int i = 0; i < made.length; i++) {
      Sort sort = sorts.get(i);
      if (keys.stream().noneMatch(key -> key.sort() == sort) || choices.oneIn(2)) {
        made[i] = calls.aggregate(sort, rows);
        values.add(made[i]);
      }
    }
    if (choices.oneIn(4)) {
      values.add(calls.aggregate(choices.pick(Sort.COMPARABLE), rows));
      clauses += " HAVING " + expressions.condition(rows.with(values), 1);
    }
    return new Grouped(clauses, rows.with(values));
  }

  /**
   * Narrows the scope to a few values that can be put in a total order, and adds window functions.
   *
   * @param made gets one of those for some of the columns, and loses what else it had
   */
  private Scope window(List<Sort> sorts, Scope rows, Value[] made) {
    List<Value> comparable = rows.comparable();
    List<Value> values = new ArrayList<>();
    if (!comparable.isEmpty()) {
      values.addAll(new LinkedHashSet<>(choices.some(1, 4, () -> choices.pick(comparable))));
    }
    Scope narrow = rows.with(List.copyOf(values));
    String total = calls.totalWindow(narrow);
    for (int i = 0; i < made.length; i++) {
      boolean windowed = sorts.get(i) != Sort.JSON && (i == made.length - 1 || choices.oneIn(2));
      made[i] = windowed ? calls.window(sorts.get(i), narrow, total) : null;
      if (windowed) {
        values.add(made[i]);
      }
    }
    return rows.with(values);
  }

  private String orderByAll(List<Sort> sorts) {
    StringJoiner keys = new StringJoiner(", ", " ORDER BY ", "");
    for (int i = 0; i < sorts.size(); i++) {
      keys.add((choices.oneIn(2) ? "c" + i : String.valueOf(i + 1)) + expressions.direction());
    }
    return keys.toString();
  }

  private String limit() {
    return choices.pick(
        " LIMIT 1",
        " LIMIT 3",
        " LIMIT 2 OFFSET 1",
        " OFFSET 2",
        " FETCH FIRST 2 ROWS WITH TIES",
        " LIMIT 5",
        "");
  }
}
