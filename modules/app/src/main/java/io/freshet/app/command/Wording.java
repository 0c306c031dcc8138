package io.freshet.app.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.console.Terminal;
import io.freshet.core.error.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How the commands spell the parts of a report. */
final class Wording {
  private static final Pattern PLAIN = Pattern.compile("(?!NULL$)[\\p{L}\\p{N}_.:/+-]+");

  private Wording() {}

  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static List<JsonNode> items(JsonNode array) {
    List<JsonNode> items = new ArrayList<>();
    array.forEach(items::add);
    return items;
  }

  static List<String> texts(JsonNode array) {
    return items(array).stream().map(JsonNode::asText).toList();
  }

  static String names(List<JsonNode> views) {
    return views.stream().map(view -> view.path("view").asText()).collect(Collectors.joining(", "));
  }

  /** A row on one line. A value that could be misread is quoted as in JSON. */
  static String row(JsonNode values) {
    return items(values).stream().map(Wording::value).collect(Collectors.joining(", ", "(", ")"));
  }

  /** To the second, or a dash for none. */
  static String time(JsonNode instant) {
    return instant.asText("-").replaceFirst("\\.\\d+", "");
  }

  static List<String> steps(JsonNode report) {
    List<List<String>> rows =
        items(report.path("steps")).stream()
            .map(
                step ->
                    Stream.of("action", "subject", "detail")
                        .map(name -> step.path(name).asText())
                        .toList())
            .toList();
    return rows.isEmpty() ? List.of() : Terminal.table(rows);
  }

  /** A fault among others, under the line that it belongs to. */
  static List<String> fault(FreshetException fault) {
    return Commands.describe(fault).lines().map(line -> "    " + line).toList();
  }

  private static String value(JsonNode value) {
    if (value.isNull()) {
      return "NULL";
    }
    return PLAIN.matcher(value.asText()).matches()
        ? value.asText()
        : Terminal.inertJson(value.toString());
  }
}
