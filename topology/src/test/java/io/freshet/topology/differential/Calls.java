package io.freshet.topology.differential;

import io.freshet.topology.differential.Scope.Value;
import java.util.ArrayList;
import java.util.List;

/** Makes random calls of aggregates and window functions. */
final class Calls {
  private static final List<String> FRAMES =
      List.of(
          "UNBOUNDED PRECEDING AND CURRENT ROW",
          "CURRENT ROW AND UNBOUNDED FOLLOWING",
          "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
          "2 PRECEDING AND CURRENT ROW",
          "1 PRECEDING AND 1 FOLLOWING",
          "UNBOUNDED PRECEDING AND 1 PRECEDING",
          "1 FOLLOWING AND UNBOUNDED FOLLOWING",
          "3 PRECEDING AND 2 PRECEDING");

  private final Choices choices;
  private final Expressions expressions;

  Calls(Choices choices, Expressions expressions) {
    this.choices = choices;
    this.expressions = expressions;
  }

  Value aggregate(Sort sort, Scope rows) {
    return choices.part(
        "aggregate",
        () -> {
          List<String> templates = framable(sort);
          templates.addAll(Templates.GROUP_AGGREGATES.getOrDefault(sort, List.of()));
          if (sort.isComparable()) {
            templates.addAll(Templates.ORDERED_SETS);
          }
          String call = expressions.fill(choices.pick(templates), sort, rows.local(), 1);
          return new Value(call + filter(rows.local()), sort, false);
        });
  }

  /** A window whose order takes in all of the scope's values, so that only equal rows tie. */
  String totalWindow(Scope rows) {
    List<String> keys = new ArrayList<>(choices.some(0, 1, () -> orderKey(rows)));
    rows.values().forEach(value -> keys.add(value.sql() + expressions.direction()));
    return partition(rows) + (keys.isEmpty() ? "" : "ORDER BY " + String.join(", ", keys));
  }

  /**
   * A window function of a sort other than JSON.
   *
   * @param total the one window in which equal rows may get different values: with two, which of
   *     them gets which would be open
   */
  Value window(Sort sort, Scope rows, String total) {
    return choices.part(
        "window",
        () -> {
          boolean positional = choices.oneIn(2);
          List<String> aggregates = framable(sort);
          List<String> templates = new ArrayList<>(aggregates);
          templates.addAll(Templates.RANKS.getOrDefault(sort, List.of()));
          if (positional) {
            templates.addAll(Templates.POSITIONS.getOrDefault(sort, List.of()));
            templates.addAll(sort.isComparable() ? Templates.NEIGHBOURS : List.of());
          }
          String template = choices.pick(templates);
          Scope arguments = rows.local().withoutSubqueries();
          String call = expressions.fill(template, sort, arguments, 1);
          if (aggregates.contains(template) && rows.values().stream().allMatch(Value::plain)) {
            call += filter(arguments);
          }
          String window = positional ? total + frame("ROWS", FRAMES) : windowOfPeers(rows);
          return new Value(call + " OVER (" + window + ")", sort, false);
        });
  }

  private String windowOfPeers(Scope rows) {
    String partition = partition(rows);
    List<String> keys = choices.some(0, 2, () -> orderKey(rows));
    if (keys.isEmpty()) {
      return partition;
    }
    if (choices.oneIn(6)) {
      String key = "COALESCE(" + expressions.value(Sort.INTEGER, rows.local(), 0) + ")";
      return partition + "ORDER BY " + key + expressions.direction() + frame("RANGE", FRAMES);
    }
    String frame =
        choices.oneIn(2) ? frame("GROUPS", FRAMES) : frame("RANGE", FRAMES.subList(0, 3));
    return partition + "ORDER BY " + String.join(", ", keys) + frame;
  }

  private String frame(String unit, List<String> frames) {
    return choices.oneIn(2) ? " " + unit + " BETWEEN " + choices.pick(frames) : "";
  }

  private String partition(Scope rows) {
    return choices.oneIn(2) ? "PARTITION BY " + expressions.key(rows).sql() + " " : "";
  }

  private String orderKey(Scope rows) {
    return expressions.key(rows).sql() + expressions.direction();
  }

  private String filter(Scope rows) {
    return choices.oneIn(6) ? " FILTER (WHERE " + expressions.condition(rows, 1) + ")" : "";
  }

  private static List<String> framable(Sort sort) {
    List<String> templates = new ArrayList<>(Templates.AGGREGATES.getOrDefault(sort, List.of()));
    if (sort.isComparable() && sort != Sort.BOOLEAN) {
      templates.addAll(Templates.EXTREMES);
    }
    return templates;
  }
}
