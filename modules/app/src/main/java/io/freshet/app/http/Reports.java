package io.freshet.app.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.status.Status;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The JSON that the API serves and {@code --json} prints. Scripts rely on its names. */
public final class Reports {
  private Reports() {}

  public static ObjectNode error(FreshetException error) {
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    report
        .putObject("error")
        .put("code", error.code().name())
        .put("message", error.getMessage())
        .put("fix", error.fix());
    return report;
  }

  /** The error of {@link #error}. A code from a later release counts as an internal one. */
  static FreshetException toError(JsonNode report) {
    JsonNode error = report.path("error");
    ErrorCode code =
        Stream.of(ErrorCode.values())
            .filter(known -> known.name().equals(error.path("code").asText()))
            .findAny()
            .orElse(ErrorCode.INTERNAL);
    return new FreshetException(code, error.path("message").asText(), error.path("fix").asText());
  }

  static ObjectNode status(Status status) {
    ObjectNode report = views(status.views());
    Status.Load load = status.load();
    if (load == null) {
      report.putNull("load");
    } else {
      report.putObject("load").put("rows", load.rows()).put("expected_rows", load.expectedRows());
    }
    status.retries().forEach(report.putArray("retries")::add);
    return report;
  }

  static ObjectNode views(List<Status.View> views) {
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    ArrayNode entries = report.putArray("views");
    for (Status.View view : views) {
      entries
          .addObject()
          .put("view", view.name().toString())
          .put("state", view.state().label())
          .put("lag_ms", Optional.ofNullable(view.lag()).map(Duration::toMillis).orElse(null))
          .put("last_refresh", Objects.toString(view.lastRefresh(), null))
          .put("error", view.error());
    }
    return report;
  }
}
