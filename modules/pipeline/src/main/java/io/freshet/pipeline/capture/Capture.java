package io.freshet.pipeline.capture;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.views.Renewal;
import io.freshet.pipeline.views.ViewSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes the source's changes to the changes topic, one {@link Session} after another. */
public final class Capture implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  private record Request(
      @Nullable ViewSet views, Renewal renewal, CompletableFuture<Definition> done) {}

  private final Origin origin;
  private final Stage stage;
  private final Backlog backlog = new Backlog();
  private final List<Request> requests = new ArrayList<>();
  private volatile Session session;

  /** Prepares the source and writes the definition, but does not yet stream. */
  public Capture(Origin origin, ViewSet views) {
    this.origin = origin;
    this.stage = new Stage("capture", origin.hasRole(), false);
    this.session = Session.open(origin, views, Renewal.NONE);
    backlog.begin(position());
  }

  /**
   * Starts streaming.
   *
   * @param shown the furthest position that a target shows; empty if none follows every commit
   */
  public void start(Supplier<OptionalLong> shown, Consumer<Throwable> onFailure) {
    stage.start(() -> attempt(new Cadence(shown)), onFailure);
  }

  public Definition definition() {
    return session.definition();
  }

  public ViewSet views() {
    return session.views();
  }

  public Backlog backlog() {
    return backlog;
  }

  public Optional<String> trouble() {
    return origin.hindrance().get().or(stage::trouble);
  }

  /**
   * Asks for a new definition. If that fails, capture goes on under the old one.
   *
   * @param views null for the same as now
   */
  public synchronized CompletableFuture<Definition> redefine(
      @Nullable ViewSet views, Renewal renewal) {
    if (stage.isStopping()) {
      throw Outcomes.stopped();
    }
    Request request = new Request(views, renewal, new CompletableFuture<>());
    requests.add(request);
    session.outgoing().close();
    return request.done();
  }

  /**
   * Names the present, after a look at the catalog. Empty while capture is between sessions.
   *
   * @param forAll whether the deferred groups' logs are to have an epoch's end at or after it too
   */
  public Optional<Position> mark(boolean forAll) {
    Session current = session;
    try {
      current.checkCatalog();
      return current.isOver() ? Optional.empty() : Optional.of(current.mark(forAll));
    } catch (RetriableException sourceIsAway) {
      return Optional.empty();
    }
  }

  /** As {@link #mark}, but also empty until all is watched that a group watches. */
  public Optional<Position> markFor(long group, boolean forAll) {
    Optional<Position> mark = isWatching(group) ? mark(forAll) : Optional.empty();
    if (mark.isEmpty()) {
      requireWell();
    }
    return mark;
  }

  /** Throws the fault that is being retried, if there is one. */
  public void requireWell() {
    Optional<String> trouble = trouble();
    if (trouble.isPresent()) {
      throw new RetriableException(
          ErrorCode.SOURCE_FAILED, trouble.get(), "Try again once capture works.", null);
    }
  }

  /**
   * Ends the session, even in a write that will never be answered, and has the next start the
   * pipeline anew.
   */
  void startAnew(Loss loss) {
    Session current = session;
    origin.gaps().report(loss);
    current.close();
  }

  /**
   * Takes a cut, and ends an epoch just there in every fast group's log, with the cut's time as the
   * clock. If the session ends first, those logs go past the cut without such an epoch.
   */
  public Cut probe() throws InterruptedException {
    Session current = session;
    current.checkCatalog();
    Cut cut = current.probe();
    if (current.isOver()) {
      cut.close();
      throw new RetriableException(
          ErrorCode.SOURCE_FAILED,
          "capture started again while a cut was being taken",
          "Try again.",
          null);
    }
    return cut;
  }

  /** The position up to which Kafka has the source's transactions. */
  public long position() {
    return session.written().position().order();
  }

  /** Whether all that a group watches is being watched. */
  public boolean isWatching(long group) {
    Session current = session;
    return Collections.disjoint(watchedBy(current, group), current.written().loading());
  }

  /**
   * For each group that watches something, the position of its last change; the greatest long if
   * that is not known.
   */
  public Map<Long, Long> lastChanges() {
    Session current = session;
    Map<Long, Long> changed = current.written().changed();
    Map<Long, Long> byGroup = new HashMap<>();
    current
        .definition()
        .groups()
        .forEach(
            group ->
                group
                    .watched()
                    .forEach(
                        table ->
                            byGroup.merge(
                                group.id(),
                                changed.getOrDefault(table, Long.MAX_VALUE),
                                Math::max)));
    return byGroup;
  }

  /**
   * The position up to which a snapshot shows all changes to what a group watches.
   *
   * @param streamed what {@link #position} said before the snapshot was taken
   */
  public long shownThrough(long group, Snapshot snapshot, long streamed) {
    Session current = session;
    return current.outgoing().shownThrough(watchedBy(current, group), snapshot, streamed);
  }

  @Override
  public void close() {
    stage.close();
    session.close();
    takeRequests().forEach(request -> request.done().completeExceptionally(Outcomes.stopped()));
  }

  private static List<Long> watchedBy(Session session, long group) {
    return session.definition().group(group).map(PlannedGroup::watched).orElse(List.of());
  }

  private void attempt(Cadence cadence) throws InterruptedException {
    if (session.isOver()) {
      session.close();
      if (origin.hindrance().get().isEmpty() || hasRequests()) {
        reopen();
      } else {
        stage.pause(POLL);
      }
      return;
    }
    try (Session current = session) {
      current.run(stage, backlog, cadence);
    } catch (RuntimeException fault) {
      // A migration can fail a load or the stream before the catalog check has seen it.
      if (fault instanceof RetriableException
          || (!origin.gaps().isReported(definition()) && !session.catalogHasChanged())) {
        throw fault;
      }
    }
  }

  private void reopen() {
    List<Request> taken = takeRequests();
    ViewSet views = session.views();
    Renewal renewal = session.outgoing().misfits();
    for (Request request : taken) {
      views = Objects.requireNonNullElse(request.views(), views);
      renewal = renewal.and(request.renewal());
    }
    try {
      install(Session.open(origin, views, renewal));
      taken.forEach(request -> request.done().complete(definition()));
    } catch (RuntimeException fault) {
      taken.forEach(request -> request.done().completeExceptionally(fault));
      if (taken.isEmpty()
          || (fault instanceof FreshetException known && known.code() == ErrorCode.FENCED)) {
        throw fault;
      }
    }
  }

  private synchronized void install(Session next) {
    backlog.begin(next.written().position().order());
    session = next;
    if (stage.isStopping()) {
      next.close();
    } else if (!requests.isEmpty()) {
      next.outgoing().close();
    }
  }

  private synchronized boolean hasRequests() {
    return !requests.isEmpty();
  }

  private synchronized List<Request> takeRequests() {
    List<Request> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }
}
