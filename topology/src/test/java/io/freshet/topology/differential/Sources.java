package io.freshet.topology.differential;

import io.freshet.topology.differential.Scope.Relation;
import io.freshet.topology.differential.Scope.Value;
import java.util.ArrayList;
import java.util.List;

/** Makes random FROM clauses. */
final class Sources {
  /**
   * @param conditions what a comma join wants in WHERE
   */
  record From(String sql, List<Value> values, List<String> conditions) {}

  private static final List<Function> FUNCTIONS =
      List.of(
          new Function("unnest({a})", Sort.INTEGER),
          new Function("unnest({a}) WITH ORDINALITY", Sort.INTEGER, Sort.INTEGER),
          new Function("generate_series(1, {i} % 4)", Sort.INTEGER),
          new Function("unnest(string_to_array({t}, ','))", Sort.TEXT),
          new Function("jsonb_each_text({j})", Sort.TEXT, Sort.TEXT),
          new Function("jsonb_array_elements_text({j} -> 'list')", Sort.TEXT));

  private record Function(String template, List<Sort> sorts) {
    Function(String template, Sort... sorts) {
      this(template, List.of(sorts));
    }
  }

  private final Choices choices;
  private final Queries queries;
  private final Expressions expressions;

  Sources(Choices choices, Queries queries, Expressions expressions) {
    this.choices = choices;
    this.queries = queries;
    this.expressions = expressions;
  }

  From from(Scope scope) {
    return choices.part(
        "from",
        () -> {
          int joins = choices.pick(List.of(0, 0, 0, 1, 1, 2));
          if (joins == 1 && choices.oneIn(8)) {
            return using(scope);
          }
          boolean commas = choices.oneIn(4);
          From from = item(scope);
          for (; joins > 0 && queries.hasRoom(); joins--) {
            From left = from;
            from = choices.part("join", () -> commas ? comma(left, scope) : join(left, scope));
          }
          return from;
        });
  }

  private From using(Scope scope) {
    From left = read(scope.relations().get(choices.below(3)));
    From right = read(scope.relations().get(choices.below(3)));
    List<Value> values = new ArrayList<>(List.of(new Value("id", Sort.INTEGER, false)));
    values.addAll(Scope.join(left.values(), right.values()));
    String kind = choices.pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ");
    return new From(left.sql() + kind + right.sql() + " USING (id)", values, List.of());
  }

  private From comma(From left, Scope scope) {
    boolean lateral = choices.oneIn(5);
    From right = lateral ? lateral(scope.with(left.values())) : item(scope);
    List<String> links =
        lateral ? List.of() : List.of(expressions.link(left.values(), right.values(), "="));
    return new From(
        left.sql() + ", " + right.sql(),
        Scope.join(left.values(), right.values()),
        Scope.join(left.conditions(), links));
  }

  private From join(From left, Scope scope) {
    String kind = choices.pick("", " LEFT", "", " LEFT", " RIGHT", " FULL", " CROSS");
    boolean lateral = !kind.equals(" RIGHT") && !kind.equals(" FULL") && choices.oneIn(4);
    From right = lateral ? lateral(scope.with(left.values())) : item(scope);
    if (!lateral && queries.hasRoom() && choices.oneIn(8)) {
      From nested = join(right, scope);
      right = new From("(" + nested.sql() + ")", nested.values(), List.of());
    }
    List<Value> values = Scope.join(left.values(), right.values());
    String sql = left.sql() + kind + " JOIN " + right.sql();
    if (kind.equals(" CROSS")) {
      return new From(sql, values, List.of());
    }
    String on;
    if (kind.equals(" FULL")) {
      // The source takes no FULL JOIN without an equality.
      on = expressions.link(left.values(), right.values(), "=");
    } else if (lateral && !choices.oneIn(3)) {
      on = "true";
    } else {
      on =
          expressions.link(
              left.values(), right.values(), "=", "=", "=", "<", "IS NOT DISTINCT FROM");
    }
    if (choices.oneIn(3)) {
      on += kind.equals(" FULL") || !choices.oneIn(4) ? " AND " : " OR ";
      on += expressions.condition(scope.with(values), 1);
    }
    return new From(sql + " ON " + on, values, List.of());
  }

  private From item(Scope scope) {
    return choices.part(
        "item",
        () -> {
          int kind = choices.below(12);
          if (kind >= 8 && queries.mayNest(scope)) {
            return subquery("", scope.with(List.of()));
          }
          if (kind == 7) {
            return values(scope.with(List.of()).withoutSubqueries());
          }
          List<Relation> relations = scope.relations();
          return read(
              choices.oneIn(3) ? relations.get(relations.size() - 1) : choices.pick(relations));
        });
  }

  private From read(Relation relation) {
    String alias = queries.aliasForRead();
    return new From(relation.name() + " " + alias, relation.values(alias), List.of());
  }

  private From lateral(Scope scope) {
    if (queries.mayNest(scope) && !choices.oneIn(3)) {
      return subquery("LATERAL ", scope);
    }
    Function function = choices.pick(FUNCTIONS);
    String call = expressions.fill(function.template(), Sort.INTEGER, scope.withoutSubqueries(), 0);
    return named("LATERAL " + call, function.sorts());
  }

  private From subquery(String prefix, Scope scope) {
    List<Sort> sorts = new ArrayList<>(List.of(Sort.INTEGER));
    sorts.addAll(choices.some(0, 3, () -> choices.pick(Sort.ANY)));
    return named(prefix + "(" + queries.query(sorts, scope.inner()) + ")", sorts);
  }

  private From values(Scope scope) {
    List<String> rows =
        choices.some(1, 3, () -> expressions.fill("({i}, {t})", Sort.INTEGER, scope, 0));
    return named("(VALUES " + String.join(", ", rows) + ")", List.of(Sort.INTEGER, Sort.TEXT));
  }

  private From named(String sql, List<Sort> sorts) {
    Relation relation = Relation.numbered(queries.alias(), sorts);
    return new From(
        "%s %s(%s)".formatted(sql, relation.name(), String.join(", ", relation.columns())),
        relation.values(relation.name()),
        List.of());
  }
}
