package io.freshet.app.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.Pipeline;
import io.freshet.pipeline.logs.LogStatus;
import io.freshet.pipeline.status.Inquiry;
import io.freshet.pipeline.status.Monitor;
import io.freshet.pipeline.tail.Tail;
import io.freshet.sql.file.ViewsFile;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** What the routes do. Each checks its request at once, and returns the work. */
final class Calls {
  private static final Duration START_PATIENCE = Duration.ofSeconds(60);
  private static final Duration USUAL_WAIT = Duration.ofSeconds(60);

  /** Each has a consumer and two threads of its own. */
  private static final int MAX_TAILS = 16;

  private final CompletableFuture<Pipeline> pipeline = new CompletableFuture<>();
  private final Inquiry<List<LogStatus>> logs = new Inquiry<>(() -> started().logs().status());
  private final Semaphore tails = new Semaphore(MAX_TAILS);

  void serve(Pipeline started) {
    pipeline.complete(started);
  }

  /** Fails the calls that wait for the pipeline to start. */
  void cancel() {
    pipeline.cancel(false);
  }

  Callable<JsonNode> status(Context request) {
    Arguments unused = new Arguments(request);
    return () ->
        Reports.status(started(START_PATIENCE).monitor().status(), logs.answer().orElse(null))
            .put("tails", MAX_TAILS - tails.availablePermits());
  }

  Callable<JsonNode> await(Context request) {
    Arguments arguments = new Arguments(request, "view", "timeout_ms");
    List<String> views = arguments.all("view");
    Duration timeout = arguments.millis("timeout_ms").orElse(USUAL_WAIT);
    return () -> {
      long began = System.nanoTime();
      Monitor monitor = started(timeout).monitor();
      return Reports.awaited(
          monitor.await(views, timeout.minusNanos(System.nanoTime() - began)), !views.isEmpty());
    };
  }

  Callable<JsonNode> refresh(Context request) {
    Arguments arguments = new Arguments(request, "name", "complete", "no_atomic");
    List<String> names = arguments.atLeastOne("name");
    boolean complete = arguments.flag("complete");
    boolean atomic = !arguments.flag("no_atomic");
    return () -> Reports.views(started().refreshes().refresh(names, complete, atomic));
  }

  Callable<JsonNode> rebuild(Context request) {
    Arguments arguments = new Arguments(request, "view", "from_source");
    List<String> views = arguments.atLeastOne("view");
    boolean fromSource = arguments.flag("from_source");
    return () -> Reports.views(started().refreshes().rebuild(views, fromSource));
  }

  Callable<JsonNode> apply(Context request) throws IOException {
    Arguments arguments = new Arguments(request, "file", "dry_run");
    boolean dryRun = arguments.flag("dry_run");
    String name = arguments.optional("file").orElse("views.sql");
    ViewsFile file = ViewsFile.parse(name, arguments.body());
    return () -> Reports.applied(started().changes().apply(file, dryRun), file.notices(), dryRun);
  }

  Callable<JsonNode> drop(Context request) {
    Arguments arguments = new Arguments(request, "view", "preserve_table");
    List<String> views = arguments.atLeastOne("view");
    boolean preserve = arguments.flag("preserve_table");
    return () -> Reports.dropped(views, started().changes().drop(views, preserve));
  }

  Callable<JsonNode> verify(Context request) {
    Arguments arguments = new Arguments(request, "view", "repair");
    List<String> views = arguments.all("view");
    boolean repair = arguments.flag("repair");
    return () -> Reports.verdicts(started().verifier().verify(views, repair));
  }

  Callable<JsonNode> purge(Context request) {
    Optional<String> release = new Arguments(request, "release").optional("release");
    return () -> Reports.logs(started().logs().purge(release.orElse(null)));
  }

  /** Sends a view's columns and then its deltas, for as long as the caller stays. */
  void tail(String view, Lines lines) throws InterruptedException, ExecutionException {
    if (!tails.tryAcquire()) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          "the pipeline already serves " + MAX_TAILS + " tails",
          "End one, or give the view KEEP DELTAS and read that table.");
    }
    try (Tail tail = started().tail(view)) {
      List<String> columns = tail.columns().stream().map(Column::name).toList();
      lines.send(Reports.tailed(view, columns));
      while (lines.isOpen()) {
        lines.flush();
        tail.poll(delta -> lines.send(Reports.delta(columns, delta)));
      }
    } finally {
      tails.release();
    }
  }

  private Pipeline started() throws InterruptedException, ExecutionException {
    return pipeline.get();
  }

  private Pipeline started(Duration patience) throws InterruptedException, ExecutionException {
    try {
      return pipeline.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new FreshetException(
          ErrorCode.PIPELINE_UNREACHABLE,
          "the pipeline is still starting",
          "See the output of `freshet run`.",
          e);
    }
  }
}
