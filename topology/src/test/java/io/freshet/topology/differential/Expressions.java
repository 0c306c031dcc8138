package io.freshet.topology.differential;

import io.freshet.topology.differential.Scope.Value;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes random expressions of a given sort. */
final class Expressions {
  private static final Pattern HOLE = Pattern.compile("\\{([a-z=^])}");

  private final Choices choices;
  private final Queries queries;

  Expressions(Choices choices, Queries queries) {
    this.choices = choices;
    this.queries = queries;
  }

  /**
   * @param size how deep operators may nest
   */
  String value(Sort sort, Scope scope, int size) {
    return choices.part(
        "value " + sort,
        () -> size > 0 && choices.below(5) >= 3 ? computed(sort, scope, size) : leaf(sort, scope));
  }

  String condition(Scope scope, int size) {
    return choices.part("condition", () -> computed(Sort.BOOLEAN, scope, size));
  }

  /** A comparable value that is not a bare constant, which ORDER BY would take for a position. */
  Value key(Scope scope) {
    return choices.part(
        "key",
        () -> {
          if (!scope.comparable().isEmpty() && !choices.oneIn(4)) {
            return choices.pick(scope.comparable());
          }
          Sort sort = choices.pick(List.of(Sort.INTEGER, Sort.TEXT, Sort.DATE));
          String template = choices.pick(Templates.EXPRESSIONS.get(sort));
          String sql = fill(template, sort, scope.local().withoutSubqueries(), 0);
          return new Value("COALESCE(" + sql + ")", sort, false);
        });
  }

  String direction() {
    return choices.pick("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
  }

  /** A comparison of a value from each of two lists. */
  String link(List<Value> left, List<Value> right, String... operators) {
    return choices.part(
        "link",
        () -> {
          List<String> links = new ArrayList<>();
          String operator = choices.pick(operators);
          for (Value one : left) {
            for (Value other : right) {
              if (areComparable(one.sort(), other.sort())) {
                links.add(one.sql() + " " + operator + " " + other.sql());
              }
            }
          }
          return links.isEmpty() ? "true" : choices.pick(links);
        });
  }

  String fill(String template, Sort own, Scope scope, int size) {
    List<String> filled = new ArrayList<>();
    return HOLE.matcher(template)
        .replaceAll(
            hole -> {
              char letter = hole.group(1).charAt(0);
              String text =
                  switch (letter) {
                    case '^' -> direction();
                    case '=' -> filled.get(0);
                    case 'x' -> value(own, scope, size);
                    default -> value(Sort.of(letter), scope, size);
                  };
              if (letter == 'x' && filled.contains(text)) {
                text = value(own, scope, size);
              }
              filled.add(text);
              return Matcher.quoteReplacement(text);
            });
  }

  private static boolean areComparable(Sort one, Sort other) {
    Set<Sort> numbers = EnumSet.of(Sort.INTEGER, Sort.NUMERIC);
    return one == other ? one.isComparable() : numbers.contains(one) && numbers.contains(other);
  }

  private String leaf(Sort sort, Scope scope) {
    List<Value> values =
        choices.oneIn(6) ? Scope.join(scope.outer(), scope.values()) : scope.values();
    List<String> fitting = values.stream().filter(v -> v.sort() == sort).map(Value::sql).toList();
    if (!fitting.isEmpty() && !choices.oneIn(8)) {
      return choices.pick(fitting);
    }
    boolean derivable =
        sort != Sort.INTEGER && values.stream().anyMatch(v -> v.sort() == Sort.INTEGER);
    if (fitting.isEmpty() && derivable && !choices.oneIn(4)) {
      return fill(Templates.FROM_INTEGER.get(sort), sort, scope, 0);
    }
    if (choices.oneIn(12)) {
      return "NULL::" + sort.types.get(0);
    }
    String literal = choices.pick(sort.literals);
    return sort == Sort.TEXT
        ? literal + "::text"
        : literal.startsWith("-") ? "(" + literal + ")" : literal;
  }

  private String computed(Sort sort, Scope scope, int size) {
    int kind = choices.below(10);
    if (kind >= (sort == Sort.BOOLEAN ? 7 : 8) && queries.mayNest(scope)) {
      return sort == Sort.BOOLEAN ? test(scope) : queries.scalar(sort, scope);
    }
    if (sort == Sort.BOOLEAN && kind < 4) {
      List<Value> comparable = scope.comparable();
      Sort compared = comparable.isEmpty() ? Sort.INTEGER : choices.pick(comparable).sort();
      return fill(choices.pick(Templates.COMPARISONS), compared, scope, size - 1);
    }
    boolean general = sort.isComparable() && choices.oneIn(4);
    List<String> templates = general ? Templates.OF_ANY_SORT : Templates.EXPRESSIONS.get(sort);
    return fill(choices.pick(templates), sort, scope, size - 1);
  }

  /** A condition on a subquery. */
  private String test(Scope scope) {
    String form =
        choices.pick(
            "EXISTS", "NOT EXISTS", "EXISTS", "IN", "NOT IN", "IN", "> ANY", "<= ALL", "=", "<");
    if (form.endsWith("EXISTS")) {
      return "(" + form + " (" + queries.query(List.of(Sort.INTEGER), scope.inner()) + "))";
    }
    List<Sort> sorts =
        choices.some(1, form.endsWith("IN") ? 2 : 1, () -> choices.pick(Sort.COMPARABLE));
    List<String> tested = sorts.stream().map(sort -> value(sort, scope, 1)).toList();
    String subquery =
        form.length() == 1
            ? queries.scalar(sorts.get(0), scope)
            : "(" + queries.query(sorts, scope.inner()) + ")";
    return "((" + String.join(", ", tested) + ") " + form + " " + subquery + ")";
  }
}
