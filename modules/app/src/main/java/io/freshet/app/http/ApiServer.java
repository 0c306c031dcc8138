package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.app.metrics.Metrics;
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
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;

/**
 * Serves the API, the dashboard, the metrics and the probes. It listens before the pipeline starts,
 * and a call waits for that.
 */
public final class ApiServer implements AutoCloseable {
  /**
   * The page may load only its own files, may not be framed, and cannot turn a string into markup.
   */
  private static final String POLICY =
      String.join(
          "; ",
          "default-src 'none'",
          "script-src 'self'",
          "style-src 'self'",
          "img-src 'self'",
          "connect-src 'self'",
          "base-uri 'none'",
          "form-action 'none'",
          "frame-ancestors 'none'",
          "require-trusted-types-for 'script'",
          "trusted-types 'none'");

  /** The paths that need no token. Any other does, even one that has no route. */
  private static final Pattern OPEN = Pattern.compile("/|/assets/[\\w.-]+|/healthz|/readyz");

  private interface Speech {
    void sendTo(Replies replies) throws InterruptedException;
  }

  private final Calls calls;
  private final Dispatcher dispatcher;
  private final Metrics metrics;
  private final Javalin server;

  public ApiServer(HttpAddress address, Identity identity, Metrics metrics) {
    this.metrics = metrics;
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
    routes.before(
        request -> {
          request
              .header(Header.CONTENT_SECURITY_POLICY, POLICY)
              .header(Header.X_CONTENT_TYPE_OPTIONS, "nosniff")
              .header(Header.REFERRER_POLICY, "same-origin")
              .header(Header.CACHE_CONTROL, "no-store");
          if (OPEN.matcher(request.path()).matches()) {
            gate.admitVisitor(request);
          } else {
            gate.admit(request);
          }
        });
    routes.get("/", request -> Resources.serve("index.html", request));
    routes.get("/assets/{file}", request -> Resources.serve(request.pathParam("file"), request));
    routes.get("/healthz", request -> request.result("ok\n"));
    routes.get("/readyz", this::tellReadiness);
    routes.get(
        "/metrics",
        request ->
            request
                .contentType(Metrics.CONTENT_TYPE)
                .result(metrics.scrape(dispatcher.running().orElse(null)).getBytes(UTF_8)));
    routes.get("/api/openapi.json", request -> reply(request, Resources.description()));
    routes.get(
        "/api/pipeline",
        request ->
            answer(request, false, replies -> replies.send(Reports.identity(identity).toString())));
    Calls.READING.forEach(
        route -> routes.get("/api/" + route, request -> dispatch(route, request)));
    Calls.CHANGING.forEach(
        route -> routes.post("/api/" + route, request -> dispatch(route, request)));
    routes.exception(
        HttpResponseException.class, (unserved, request) -> refuseRoute(request, unserved));
    routes.exception(
        Exception.class, (fault, request) -> refuse(request, dispatcher.explain(fault)));
  }

  private void tellReadiness(Context request) {
    if (dispatcher.running().isPresent()) {
      request.result("ready\n");
    } else {
      request.status(HttpStatus.SERVICE_UNAVAILABLE).result("starting or stopping\n");
    }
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

  private static void refuseRoute(Context request, HttpResponseException unserved) {
    refuse(
        request,
        new FreshetException(
            ErrorCode.BAD_USAGE,
            "there is no route " + request.method() + " " + request.path(),
            "See /api/openapi.json for the routes and their methods."));
    request.status(unserved.getStatus());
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
