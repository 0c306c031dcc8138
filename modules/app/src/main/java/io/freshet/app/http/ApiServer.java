package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.Pipeline;
import io.freshet.pipeline.stage.Outcomes;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the API. It listens before the pipeline starts, and a call waits for that. */
public final class ApiServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ApiServer.class);

  private interface Speech {
    void sendTo(Lines lines) throws Exception;
  }

  private final Calls calls = new Calls();
  private final Javalin server;
  private volatile boolean stopping;

  public ApiServer(HttpAddress address, Identity identity) {
    Gate gate = new Gate(address);
    server =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.jetty.modifyHttpConfiguration(
                  http -> http.setRequestHeaderSize(Arguments.MAX_HEAD_BYTES));
              route(config.routes, gate, identity);
            });
    try {
      server.start(address.host(), address.port());
    } catch (JavalinException e) {
      throw cannotListen(address, e);
    }
  }

  static FreshetException cannotListen(HttpAddress address, Exception cause) {
    return new FreshetException(
        ErrorCode.PORT_IN_USE,
        "cannot listen at "
            + address
            + ": the port is in use, or the address is not this machine's",
        "Stop what listens there, or give --http another address.",
        cause);
  }

  public int port() {
    return server.port();
  }

  /** Each route's method and path. */
  List<String> routes() {
    return server.unsafe.internalRouter.allHttpHandlers().stream()
        .map(handler -> handler.endpoint)
        .filter(endpoint -> endpoint.method.isHttpMethod())
        .map(endpoint -> endpoint.method + " " + endpoint.path)
        .toList();
  }

  /** Starts answering for a pipeline. Close the result just before that stops. */
  public AutoCloseable serve(Pipeline started) {
    calls.serve(started);
    return () -> stopping = true;
  }

  @Override
  public void close() {
    stopping = true;
    calls.cancel();
    server.stop();
  }

  private void route(RoutesConfig routes, Gate gate, Identity identity) {
    routes.before("/api/*", gate::admit);
    routes.get("/api/pipeline", request -> answer(request, () -> Reports.identity(identity)));
    routes.get("/api/status", request -> answer(request, calls.status(request)));
    routes.post("/api/wait", request -> answer(request, calls.await(request)));
    routes.post("/api/refresh", request -> answer(request, calls.refresh(request)));
    routes.post("/api/rebuild", request -> answer(request, calls.rebuild(request)));
    routes.post("/api/apply", request -> answer(request, calls.apply(request)));
    routes.post("/api/drop", request -> answer(request, calls.drop(request)));
    routes.post("/api/verify", request -> answer(request, calls.verify(request)));
    routes.post("/api/purge", request -> answer(request, calls.purge(request)));
    routes.get(
        "/api/tail",
        request -> {
          String view = new Arguments(request, "view").one("view");
          stream(request, lines -> calls.tail(view, lines));
        });
    routes.exception(Exception.class, (fault, request) -> refuse(request, explain(fault)));
  }

  private void answer(Context request, Callable<JsonNode> work) throws Exception {
    if (Lines.CONTENT_TYPE.equals(request.header(Header.ACCEPT))) {
      stream(request, lines -> lines.send(work.call()));
    } else {
      reply(request, work.call());
    }
  }

  /** The status is sent before the outcome is known, so a failure is the last line. */
  private void stream(Context request, Speech speech) throws IOException {
    Lines lines = new Lines(request);
    try {
      lines.during(
          () -> {
            speech.sendTo(lines);
            return true;
          });
    } catch (ExecutionException e) {
      lines.send(Reports.error(explain(Objects.requireNonNullElse(e.getCause(), e))));
    } catch (InterruptedException e) {
      lines.send(Reports.error(explain(e)));
    } finally {
      lines.end();
    }
  }

  private FreshetException explain(Throwable fault) {
    if (stopping) {
      LOG.debug("A call of the API was cut short", fault);
      return Outcomes.stopped();
    } else if (fault instanceof FreshetException error) {
      return error;
    }
    LOG.warn("A call of the API failed: {}", fault.toString(), fault);
    return new FreshetException(
        ErrorCode.INTERNAL,
        "the pipeline met a fault of its own: " + fault,
        "Report it as a bug, with freshet.log from the data directory.",
        fault);
  }

  private static void refuse(Context request, FreshetException error) {
    request.status(
        switch (error.code()) {
          case LOGIN_REFUSED -> HttpStatus.FORBIDDEN;
          case UNKNOWN_VIEW, UNKNOWN_READER -> HttpStatus.NOT_FOUND;
          case VIEW_FAILED, VIEW_IN_USE, TABLE_IN_USE, TABLE_NOT_OURS -> HttpStatus.CONFLICT;
          case INTERNAL -> HttpStatus.INTERNAL_SERVER_ERROR;
          default ->
              error.code().exitStatus() == ErrorCode.BAD_USAGE.exitStatus()
                  ? HttpStatus.BAD_REQUEST
                  : HttpStatus.SERVICE_UNAVAILABLE;
        });
    reply(request, Reports.error(error));
  }

  private static void reply(Context request, JsonNode report) {
    request.contentType(ContentType.APPLICATION_JSON).result(report.toString().getBytes(UTF_8));
  }
}
