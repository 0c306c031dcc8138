package io.freshet.bench.comparison;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What one process measured in its life. The first turn of a contender measures everything, and
 * later ones only the first load.
 */
record Turn(
    Workload workload,
    Contender contender,
    int number,
    int rows,
    int backlog,
    Map<Figure, List<Double>> figures) {

  /** One that has measured nothing yet. */
  static Turn of(Workload workload, Contender contender, int number, Options options) {
    return new Turn(
        workload,
        contender,
        number,
        options.rows(),
        options.backlog(),
        new EnumMap<>(Figure.class));
  }

  void add(Figure figure, double value) {
    figures.computeIfAbsent(figure, unused -> new ArrayList<>()).add(value);
  }

  String name() {
    return Options.word(workload) + "." + Options.word(contender) + "." + number;
  }

  void say(String format, Object... values) {
    System.out.printf(
        Locale.ROOT, "%-20s %s%n", name(), String.format(Locale.ROOT, format, values));
  }
}
