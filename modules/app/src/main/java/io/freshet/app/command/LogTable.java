package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.console.Terminal;
import io.freshet.app.settings.Amounts;
import io.freshet.pipeline.logs.LogStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The logs of a report, as {@code status} and {@code purge} print them. */
final class LogTable {
  private LogTable() {}

  static List<String> lines(JsonNode logs) {
    if (!logs.isArray()) {
      return List.of("The logs are not shown, since Kafka did not answer in time.");
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("LOG", "OLDEST", "NEWEST", "SIZE", "HELD BY", "READERS"));
    Set<String> departed = new TreeSet<>();
    for (JsonNode log : logs) {
      StringJoiner readers = new StringJoiner(", ").setEmptyValue("-");
      for (JsonNode reader : log.path("readers")) {
        String name = reader.path("name").asText();
        String standing = reader.path("standing").asText();
        readers.add(
            standing.equals(LogStatus.Standing.ACTIVE.label())
                ? name
                : name + " (" + standing + ")");
        if (standing.equals(LogStatus.Standing.DEPARTED.label())) {
          departed.add(name);
        }
      }
      rows.add(
          List.of(
              log.path("log").asText(),
              Wording.time(log.path("oldest")),
              Wording.time(log.path("newest")),
              log.hasNonNull("bytes") ? Amounts.spellBytes(log.path("bytes").asLong()) : "-",
              log.path("held_by").asText("-"),
              readers.toString()));
    }
    return Stream.concat(Terminal.table(rows).stream(), departed.stream().map(LogTable::hint))
        .toList();
  }

  private static String hint(String target) {
    return "The target %s has left the settings, and logs are kept for it. To let it go: freshet purge --release '%s'"
        .formatted(target, target.replace("'", "'\\''"));
  }
}
