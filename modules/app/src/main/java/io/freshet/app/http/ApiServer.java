package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.app.settings.HttpAddress;
import io.freshet.core.call.Replies;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.Pipeline;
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
import java.util.concurrent.ExecutionException;

/** Serves the API. It listens before the pipeline starts, and a call waits for that. */
public final class ApiServer implements AutoCloseable {
  private interface Speech {
    void sendTo(Replies replies) throws InterruptedException;
  }

  private final Calls calls;
  private final Dispatcher dispatcher;
  private final Javalin server;

  public ApiServer(HttpAddress address, Identity identity) {
    Gate gate = new Gate(address);
    calls = new Calls(() -> Connector.serving(new DatabaseUrl(identity.source())).dialect());
    dispatcher = new Dispatcher(calls);
    server =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.jetty.modifyHttpConfiguration(
                  http -> http.setRequestHeaderSize(Call.MAX_HEAD_BYTES));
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
    dispatcher.serve(started);
    return dispatcher::stop;
  }

  @Override
  public void close() {
    dispatcher.stop();
    server.stop();
  }

  private void route(RoutesConfig routes, Gate gate, Identity identity) {
    routes.before("/api/*", gate::admit);
    routes.get(
        "/api/pipeline",
        request ->
            answer(request, false, replies -> replies.send(Reports.identity(identity).toString())));
    Calls.READING.forEach(
        route -> routes.get("/api/" + route, request -> dispatch(route, request)));
    Calls.CHANGING.forEach(
        route -> routes.post("/api/" + route, request -> dispatch(route, request)));
    routes.exception(
        Exception.class, (fault, request) -> refuse(request, dispatcher.explain(fault)));
  }

  private void dispatch(String route, Context request) throws IOException, InterruptedException {
    Call call = Call.of(route, request);
    Calls.Work work = calls.prepare(call);
    answer(request, route.equals("tail"), replies -> dispatcher.run(call, work, replies));
  }

  private void answer(Context request, boolean endless, Speech speech)
      throws IOException, InterruptedException {
    if (endless || Lines.CONTENT_TYPE.equals(request.header(Header.ACCEPT))) {
      stream(request, speech);
      return;
    }
    speech.sendTo(
        new Replies() {
          @Override
          public void send(String report) {
            reply(request, report);
          }

          @Override
          public boolean isOpen() {
            return true;
          }
        });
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
      lines.send(
          Reports.error(dispatcher.explain(Objects.requireNonNullElse(e.getCause(), e)))
              .toString());
    } catch (InterruptedException e) {
      lines.send(Reports.error(dispatcher.explain(e)).toString());
    } finally {
      lines.end();
    }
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
    reply(request, Reports.error(error).toString());
  }

  private static void reply(Context request, String report) {
    request.contentType(ContentType.APPLICATION_JSON).result(report.getBytes(UTF_8));
  }
}
