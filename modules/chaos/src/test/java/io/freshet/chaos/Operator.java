package io.freshet.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.app.command.Commands;
import io.freshet.app.console.Shutdown;
import io.freshet.app.console.Terminal;
import io.freshet.pipeline.stage.Outcomes;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs commands, in this process, against the API of a node. */
final class Operator {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** What a command may meet while the pipeline is still recovering. */
  private static final Pattern PASSING =
      Pattern.compile("\\w+_UNREACHABLE|(SOURCE|TARGET|KAFKA)_FAILED|STOPPED");

  private final Referee referee;
  private final AtomicInteger repeated = new AtomicInteger();

  Operator(Referee referee) {
    this.referee = referee;
  }

  /** How many commands had to be given again. */
  int repeated() {
    return repeated.get();
  }

  /** Empty if the node cannot tell just now. */
  Optional<JsonNode> status(Node node) {
    return node.address()
        .map(address -> run(address, new StringWriter(), new Shutdown(), "status"))
        .filter(report -> report.has("processes"));
  }

  /** Gives a command until it is carried out, and fails at any error that is not an outage's. */
  JsonNode insist(Node node, String... command) {
    return insist(
        node, command[0], address -> run(address, new StringWriter(), new Shutdown(), command));
  }

  /** The first delta that {@code tail} prints. */
  JsonNode firstDelta(Node node, String view) {
    return insist(
        node,
        "tail",
        address -> {
          StringWriter out = new StringWriter();
          Shutdown shutdown = new Shutdown();
          Future<JsonNode> tail =
              Outcomes.inBackground("tail", () -> run(address, out, shutdown, "tail", view));
          try {
            referee.await("a delta", () -> tail.isDone() || out.toString().contains("\n"));
          } finally {
            shutdown.request();
          }
          referee.await("the end of a tail", tail::isDone);
          return parse(out.toString());
        });
  }

  private JsonNode insist(Node node, String name, Function<String, JsonNode> command) {
    AtomicReference<JsonNode> report = new AtomicReference<>();
    referee.await(
        name + " on " + node,
        () -> {
          Optional<JsonNode> answer = node.address().map(command);
          answer.ifPresent(report::set);
          Optional<JsonNode> error = answer.map(found -> found.get("error"));
          if (error.isPresent()) {
            referee.note(name + " on " + node + ": " + error.get());
            assertThat(error.get().path("code").asText())
                .as("%s: %s", name, error.get())
                .matches(PASSING);
            repeated.incrementAndGet();
          }
          return answer.isPresent() && error.isEmpty();
        });
    return report.get();
  }

  private static JsonNode run(
      String address, StringWriter out, Shutdown shutdown, String... command) {
    Terminal terminal =
        new Terminal(new PrintWriter(out), new PrintWriter(Writer.nullWriter()), false);
    new Commands(terminal, Map.of("FRESHET_HTTP", address), shutdown)
        .execute(Stream.concat(Stream.of(command), Stream.of("--json")).toArray(String[]::new));
    return parse(out.toString());
  }

  /** The first value alone. */
  private static JsonNode parse(String printed) {
    try {
      return JSON.readTree(printed);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
