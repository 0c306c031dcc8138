package io.freshet.bench.comparison;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The medians and the targets, as two tables in Markdown. */
final class Report {
  private Report() {}

  static String of(Results results) {
    return table(medians(results))
        + "\nEach figure is a median, of as many values as the brackets say. The changes/s of"
        + " PostgreSQL alone are those of pg_recvlogical.\n\n"
        + table(targets(results));
  }

  private static List<List<String>> medians(Results results) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(
        Stream.concat(
                Stream.of("Workload", "Contender"), Stream.of(Figure.values()).map(f -> f.title))
            .toList());
    for (Workload workload : Workload.values()) {
      for (Contender contender : Contender.values()) {
        List<String> cells = new ArrayList<>();
        for (Figure figure : Figure.values()) {
          int count = results.values(workload, contender, figure).size();
          String median = figure.print(results.median(workload, contender, figure));
          cells.add(count == 0 ? "" : median + " (" + count + ")");
        }
        if (!cells.stream().allMatch(String::isEmpty)) {
          cells.addAll(0, List.of(workload.title, contender.title));
          lines.add(cells);
        }
      }
    }
    return lines;
  }

  private static List<List<String>> targets(Results results) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("Target", "Capture", "Reached", "Goal", "Verdict"));
    for (Target target : Target.all(results)) {
      lines.add(
          List.of(
              target.title(),
              Options.word(target.contender()),
              Double.isNaN(target.reached())
                  ? ""
                  : String.format(Locale.ROOT, "%.2f", target.reached()),
              Options.word(target.bound()).replace('-', ' ')
                  + " "
                  + BigDecimal.valueOf(target.goal()).stripTrailingZeros().toPlainString(),
              target.verdict()));
    }
    return lines;
  }

  private static String table(List<List<String>> lines) {
    int[] widths = new int[lines.get(0).size()];
    for (List<String> line : lines) {
      Arrays.setAll(widths, i -> Math.max(widths[i], line.get(i).length()));
    }
    List<List<String>> ruled = new ArrayList<>(lines);
    ruled.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
    StringBuilder text = new StringBuilder();
    for (List<String> line : ruled) {
      for (int i = 0; i < widths.length; i++) {
        text.append("| ")
            .append(line.get(i))
            .append(" ".repeat(widths[i] - line.get(i).length() + 1));
      }
      text.append("|\n");
    }
    return text.toString();
  }
}
