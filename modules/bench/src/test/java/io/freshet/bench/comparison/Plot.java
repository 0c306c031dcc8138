package io.freshet.bench.comparison;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Draws the medians as bars in SVG, each with a line from its least value to its greatest. */
final class Plot {
  private static final int WIDTH = 760;
  private static final int LEFT = 150;
  private static final int LONGEST = 520;
  private static final int BAR = 15;

  private record Group(String title, Workload workload, Figure figure) {}

  private final Results results;
  private final StringBuilder shapes = new StringBuilder();
  private int top = 40;

  private Plot(Results results) {
    this.results = results;
  }

  static String of(Results results) {
    Plot plot = new Plot(results);
    plot.legend();
    plot.panel("Backlog drain, changes/s: more is better", raced(Figure.CHANGES_PER_SECOND));
    plot.panel("First load with start-up, seconds: less is better", raced(Figure.LOAD_SECONDS));
    plot.panel(
        "Commit to visible at 1,000 transactions/s, ms: less is better",
        List.of(
            new Group("p50", Workload.PACE, Figure.P50_MILLIS),
            new Group("p99", Workload.PACE, Figure.P99_MILLIS)));
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" font-family="sans-serif" font-size="12">
        <title>Freshet beside Flink SQL</title>
        <rect width="%1$d" height="%2$d" fill="white"/>
        %3$s</svg>
        """,
        WIDTH,
        plot.top,
        plot.shapes);
  }

  private static List<Group> raced(Figure figure) {
    return Workload.RACED.stream().map(each -> new Group(each.title, each, figure)).toList();
  }

  private void legend() {
    int left = 10;
    for (Contender contender : Contender.values()) {
      draw("<rect x='%d' y='12' width='12' height='12' fill='%s'/>", left, colour(contender));
      String title = contender == Contender.POSTGRES ? "pg_recvlogical" : contender.title;
      draw("<text x='%d' y='22'>%s</text>", left + 16, title);
      left += 150;
    }
  }

  private void panel(String title, List<Group> groups) {
    double greatest =
        groups.stream()
            .flatMap(group -> Stream.of(Contender.values()).flatMap(c -> values(group, c).stream()))
            .reduce(0.0, Math::max);
    if (greatest == 0) {
      return;
    }
    draw("<text x='10' y='%d' font-size='14' font-weight='bold'>%s</text>", top + 16, title);
    top += 28;
    for (Group group : groups) {
      List<Contender> measured =
          Stream.of(Contender.values()).filter(c -> !values(group, c).isEmpty()).toList();
      if (!measured.isEmpty()) {
        draw("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, top + 11, group.title());
        measured.forEach(contender -> bar(group, contender, LONGEST / greatest));
        top += 10;
      }
    }
  }

  private void bar(Group group, Contender contender, double scale) {
    List<Double> values = values(group, contender);
    double median = Results.quantile(values, 0.5);
    double end = LEFT + Collections.max(values) * scale;
    draw(
        "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>",
        LEFT, top, median * scale, BAR - 2, colour(contender));
    draw(
        "<path d='M%.1f %d H%.1f' stroke='black'/>",
        LEFT + Collections.min(values) * scale, top + 6, end);
    draw("<text x='%.1f' y='%d'>%s</text>", end + 5, top + 11, group.figure().print(median));
    top += BAR;
  }

  private List<Double> values(Group group, Contender contender) {
    return results.values(group.workload(), contender, group.figure());
  }

  private void draw(String format, Object... values) {
    shapes.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  private static String colour(Contender contender) {
    return switch (contender) {
      case DEBEZIUM -> "#56b4e9";
      case DIRECT -> "#0072b2";
      case FLINK -> "#d55e00";
      case FLINK_DELAY -> "#e69f00";
      case POSTGRES -> "#999999";
    };
  }
}
