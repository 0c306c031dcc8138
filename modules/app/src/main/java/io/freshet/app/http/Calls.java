package io.freshet.app.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.core.call.Replies;
import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Dialect;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.tail.Tail;
import io.freshet.pipeline.views.ViewsText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** What the routes do, in the process that has the capture role. */
final class Calls {
  static final List<String> READING = List.of("status", "overview", "view", "tail");
  static final List<String> CHANGING =
      List.of("wait", "refresh", "rebuild", "apply", "drop", "verify", "purge");

  private static final Duration START_PATIENCE = Duration.ofSeconds(60);
  private static final Duration USUAL_WAIT = Duration.ofSeconds(60);

  /** Each has a consumer and two threads of its own. */
  private static final int MAX_TAILS = 16;

  /** Does what a call asks, and sends its report. */
  interface Action {
    void run(Lead lead, Duration waited, Replies replies) throws InterruptedException;
  }

  /**
   * A call that is well formed.
   *
   * @param patience for how long it waits for the pipeline to start; empty for as long as that
   *     takes
   */
  record Work(Optional<Duration> patience, Action action) {}

  private interface Report {
    JsonNode of(Lead lead) throws InterruptedException;
  }

  private final Supplier<Dialect> dialect;
  private final Semaphore tails = new Semaphore(MAX_TAILS);

  Calls(Supplier<Dialect> dialect) {
    this.dialect = dialect;
  }

  /** Checks a call at once, and returns its work. */
  Work prepare(Call call) {
    return switch (call.route()) {
      case "status" -> status(call);
      case "overview" -> overview(call);
      case "view" -> view(call);
      case "wait" -> await(call);
      case "refresh" -> refresh(call);
      case "rebuild" -> rebuild(call);
      case "apply" -> apply(call);
      case "drop" -> drop(call);
      case "verify" -> verify(call);
      case "purge" -> purge(call);
      case "tail" -> tail(call);
      default ->
          throw new FreshetException(
              ErrorCode.BAD_USAGE,
              "the process that captures has no route " + call.route(),
              "Run one release in all processes of a pipeline.");
    };
  }

  private Work status(Call call) {
    Arguments unused = new Arguments(call);
    return new Work(
        Optional.of(START_PATIENCE),
        (lead, waited, replies) ->
            replies.send(
                Reports.status(lead.monitor().status(), lead.logs().inquire().orElse(null))
                    .put("tails", MAX_TAILS - tails.availablePermits())
                    .toString()));
  }

  private static Work overview(Call call) {
    Instant after = new Arguments(call, "after_ms").time("after_ms").orElse(Instant.EPOCH);
    return glance(
        lead -> Overviews.overview(lead.observer().figures(), lead.observer().trends(after)));
  }

  private static Work view(Call call) {
    String view = new Arguments(call, "view").one("view");
    return glance(lead -> Overviews.description(lead.observer().describe(view)));
  }

  private static Work await(Call call) {
    Arguments arguments = new Arguments(call, "view", "timeout_ms");
    List<String> views = arguments.all("view");
    Duration timeout = arguments.millis("timeout_ms").orElse(USUAL_WAIT);
    return new Work(
        Optional.of(timeout),
        (lead, waited, replies) ->
            replies.send(
                Reports.awaited(
                        lead.monitor().await(views, timeout.minus(waited)), !views.isEmpty())
                    .toString()));
  }

  private static Work refresh(Call call) {
    Arguments arguments = new Arguments(call, "name", "complete", "no_atomic");
    List<String> names = arguments.atLeastOne("name");
    boolean complete = arguments.flag("complete");
    boolean atomic = !arguments.flag("no_atomic");
    return reporting(lead -> Reports.views(lead.refreshes().refresh(names, complete, atomic)));
  }

  private static Work rebuild(Call call) {
    Arguments arguments = new Arguments(call, "view", "from_source");
    List<String> views = arguments.atLeastOne("view");
    boolean fromSource = arguments.flag("from_source");
    return reporting(lead -> Reports.views(lead.refreshes().rebuild(views, fromSource)));
  }

  private Work apply(Call call) {
    Arguments arguments = new Arguments(call, "file", "dry_run");
    boolean dryRun = arguments.flag("dry_run");
    ViewsText file =
        new ViewsText(
            arguments.optional("file").filter(name -> !name.isEmpty()).orElse("views.sql"),
            call.body());
    List<String> notices = file.parse(dialect.get()).notices();
    return reporting(lead -> Reports.applied(lead.changes().apply(file, dryRun), notices, dryRun));
  }

  private static Work drop(Call call) {
    Arguments arguments = new Arguments(call, "view", "preserve_table");
    List<String> views = arguments.atLeastOne("view");
    boolean preserve = arguments.flag("preserve_table");
    return reporting(lead -> Reports.dropped(views, lead.changes().drop(views, preserve)));
  }

  private static Work verify(Call call) {
    Arguments arguments = new Arguments(call, "view", "repair");
    List<String> views = arguments.all("view");
    boolean repair = arguments.flag("repair");
    return reporting(lead -> Reports.verdicts(lead.verifier().verify(views, repair)));
  }

  private static Work purge(Call call) {
    Optional<String> release = new Arguments(call, "release").optional("release");
    return reporting(lead -> Reports.logs(lead.logs().purge(release.orElse(null))));
  }

  /** Sends a view's columns and then its deltas, for as long as the caller stays. */
  private Work tail(Call call) {
    Arguments arguments = new Arguments(call, "view", "per_second");
    String view = arguments.one("view");
    long perSecond = arguments.count("per_second").orElse(Long.MAX_VALUE);
    return new Work(
        Optional.empty(),
        (lead, waited, replies) -> {
          if (!tails.tryAcquire()) {
            throw new FreshetException(
                ErrorCode.LIMIT_EXCEEDED,
                "the pipeline already serves " + MAX_TAILS + " tails",
                "End one, or give the view KEEP DELTAS and read that table.");
          }
          try (Tail tail = lead.tail(view)) {
            List<String> columns = tail.columns().stream().map(Column::name).toList();
            replies.send(Reports.tailed(view, columns).toString());
            Quota quota = new Quota(perSecond);
            while (replies.isOpen()) {
              replies.flush();
              tail.poll(
                  delta -> {
                    if (quota.admits()) {
                      replies.send(Reports.delta(columns, delta).toString());
                    }
                  });
              long skipped = quota.renew();
              if (skipped > 0) {
                replies.send(Reports.skipped(skipped).toString());
              }
            }
          } finally {
            tails.release();
          }
        });
  }

  /** For a caller that will soon ask again, and would rather hear that the pipeline is starting. */
  private static Work glance(Report report) {
    return new Work(Optional.of(Duration.ZERO), reporting(report).action());
  }

  private static Work reporting(Report report) {
    return new Work(
        Optional.empty(), (lead, waited, replies) -> replies.send(report.of(lead).toString()));
  }
}
