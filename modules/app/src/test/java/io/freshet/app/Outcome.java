package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.app.command.Commands;
import io.freshet.app.console.Shutdown;
import io.freshet.app.console.Terminal;
import io.freshet.core.error.ErrorCode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a command ended, and what it printed. */
public record Outcome(int status, String out, String err) {
  /** Runs a command in this process. */
  public static Outcome of(String... arguments) {
    return of(Map.of(), List.of(arguments));
  }

  public static Outcome of(Map<String, String> environment, List<String> arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false);
    int status =
        new Commands(terminal, environment, new Shutdown())
            .execute(arguments.toArray(String[]::new));
    return new Outcome(status, out.toString(), err.toString());
  }

  public Outcome succeeded() {
    assertThat(status).as(err).isZero();
    return this;
  }

  /** Asserts a short error with a fix and without a stack trace, which holds the given words. */
  public Outcome failed(ErrorCode code, String... words) {
    assertThat(err)
        .containsPattern("(?ms)^error: \\S.*^  fix: \\S.*^ code: " + code + "\\R\\z")
        .doesNotContain("\tat ", "Exception");
    assertThat(err.substring(err.indexOf("error: ")).lines()).hasSizeLessThanOrEqualTo(10);
    List.of(words).forEach(word -> assertThat(err).contains(word));
    assertThat(status).isEqualTo(code.exitStatus());
    return this;
  }

  /** The output, which must be one JSON object whose every name is in the manual. */
  public JsonNode json() {
    try {
      JsonNode report =
          new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(out);
      assertThat(report.isObject()).as(out).isTrue();
      requireDocumented(report, Manual.section("JSON"));
      return report;
    } catch (IOException e) {
      throw new AssertionError("not JSON: " + out, e);
    }
  }

  /** Some fields of each entry of a list in the JSON, each entry as one line. */
  public List<String> entries(String list, String... fields) {
    List<String> lines = new ArrayList<>();
    for (JsonNode entry : json().at(list)) {
      lines.add(
          Stream.of(fields)
              .map(field -> entry.path(field).asText())
              .collect(Collectors.joining(" ")));
    }
    return lines;
  }

  /** One field of each view in the JSON, by the view's name. */
  public Map<String, String> views(String field) {
    Map<String, String> values = new LinkedHashMap<>();
    json()
        .path("views")
        .forEach(view -> values.put(view.path("view").asText(), view.path(field).asText()));
    return values;
  }

  private static void requireDocumented(JsonNode node, String shapes) {
    node.fieldNames().forEachRemaining(name -> assertThat(shapes).contains('"' + name + "\":"));
    node.forEach(child -> requireDocumented(child, shapes));
  }
}
