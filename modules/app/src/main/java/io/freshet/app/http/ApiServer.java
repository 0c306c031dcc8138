package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.status.Monitor;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the API. It listens before the pipeline starts, and a call waits for that. */
public final class ApiServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ApiServer.class);
  private static final Duration START_PATIENCE = Duration.ofSeconds(60);

  private final CompletableFuture<Monitor> monitor = new CompletableFuture<>();
  private final Javalin server;

  public ApiServer(HttpAddress address) {
    Gate gate = new Gate(address);
    server =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              route(config.routes, gate);
            });
    try {
      server.start(address.host(), address.port());
    } catch (JavalinException e) {
      throw new FreshetException(
          ErrorCode.PORT_IN_USE,
          "cannot listen at "
              + address
              + ": the port is in use, or the address is not this machine's",
          "Stop what listens there, or give --http another address.",
          e);
    }
  }

  public int port() {
    return server.port();
  }

  /** Starts answering for a pipeline. */
  public void serve(Monitor started) {
    monitor.complete(started);
  }

  @Override
  public void close() {
    monitor.cancel(false);
    server.stop();
  }

  private void route(RoutesConfig routes, Gate gate) {
    routes.before("/api/*", gate::admit);
    routes.get(
        "/api/status", request -> reply(request, Reports.status(started(START_PATIENCE).status())));
    routes.post("/api/wait", this::await);
    routes.exception(FreshetException.class, (error, request) -> refuse(request, error));
    routes.exception(
        Exception.class,
        (fault, request) -> {
          LOG.debug("A call of the API failed", fault);
          refuse(request, notRunning("has stopped", fault));
        });
  }

  private void await(Context request) throws InterruptedException, ExecutionException {
    String millis = Objects.requireNonNullElse(request.queryParam("timeout_ms"), "60000");
    if (!millis.matches("\\d{1,12}")) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE, "timeout_ms is not a number", "Give whole milliseconds.");
    }
    Duration timeout = Duration.ofMillis(Long.parseLong(millis));
    long began = System.nanoTime();
    Monitor running = started(timeout);
    Duration left = timeout.minusNanos(System.nanoTime() - began);
    reply(request, Reports.views(running.await(request.queryParams("view"), left)));
  }

  private Monitor started(Duration patience) throws InterruptedException, ExecutionException {
    try {
      return monitor.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw notRunning("is still starting", e);
    }
  }

  private static FreshetException notRunning(String state, Throwable cause) {
    return new FreshetException(
        ErrorCode.PIPELINE_UNREACHABLE,
        "the pipeline " + state,
        "See the output of `freshet run`.",
        cause);
  }

  private static void refuse(Context request, FreshetException error) {
    request.status(
        switch (error.code()) {
          case LOGIN_REFUSED -> HttpStatus.FORBIDDEN;
          case UNKNOWN_VIEW -> HttpStatus.NOT_FOUND;
          case BAD_USAGE -> HttpStatus.BAD_REQUEST;
          case VIEW_FAILED -> HttpStatus.CONFLICT;
          default -> HttpStatus.SERVICE_UNAVAILABLE;
        });
    reply(request, Reports.error(error));
  }

  private static void reply(Context request, JsonNode report) {
    request.contentType(ContentType.APPLICATION_JSON).result(report.toString().getBytes(UTF_8));
  }
}
