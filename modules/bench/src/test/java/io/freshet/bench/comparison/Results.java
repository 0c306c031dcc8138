package io.freshet.bench.comparison;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The turns at one size, kept in a file with a line of JSON for each. A turn that was taken again
 * replaces the earlier one.
 */
final class Results {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final Map<String, Turn> turns = new LinkedHashMap<>();

  Results(Path file, int rows, int backlog) throws IOException {
    this.file = file;
    for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
      Turn turn = JSON.readValue(line, Turn.class);
      if (turn.rows() == rows && turn.backlog() == backlog) {
        turns.put(turn.name(), turn);
      }
    }
  }

  boolean has(Turn turn) {
    return turns.containsKey(turn.name());
  }

  void add(Turn turn) throws IOException {
    Files.writeString(
        file,
        JSON.writeValueAsString(turn) + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    turns.put(turn.name(), turn);
  }

  List<Double> values(Workload workload, Contender contender, Figure figure) {
    return turns.values().stream()
        .filter(turn -> turn.workload() == workload && turn.contender() == contender)
        .flatMap(turn -> turn.figures().getOrDefault(figure, List.of()).stream())
        .toList();
  }

  /** NaN if it was not measured, as is then every ratio with it. */
  double median(Workload workload, Contender contender, Figure figure) {
    return quantile(values(workload, contender, figure), 0.5);
  }

  /** Interpolates between the two nearest values. */
  static double quantile(List<Double> values, double share) {
    if (values.isEmpty()) {
      return Double.NaN;
    }
    List<Double> sorted = values.stream().sorted().toList();
    double place = share * (sorted.size() - 1);
    double below = sorted.get((int) place);
    return below + (sorted.get((int) Math.ceil(place)) - below) * (place - Math.floor(place));
  }
}
