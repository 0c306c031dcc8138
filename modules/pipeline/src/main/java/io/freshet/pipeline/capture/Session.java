package io.freshet.pipeline.capture;

import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.log.definition.Definition;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameWriter;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.views.Relations;
import io.freshet.pipeline.views.Renewal;
import io.freshet.pipeline.views.ViewSet;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Capture under one definition, until the views or their tables change or something fails. */
final class Session implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration CATALOG_CHECK = Duration.ofSeconds(1);

  /**
   * How long an epoch may be in coming, so that the source can let its log go while we are idle.
   */
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);

  /** The same while a view reads the clock, which moves only with epochs. */
  private static final Duration CLOCK_TICK = Duration.ofMillis(500);

  /**
   * A load that stands still holds a snapshot and a lock in the source, so it does not for long.
   */
  private static final Duration LONGEST_HINDERED_LOAD = Duration.ofMinutes(1);

  private final Origin origin;
  private final Source source;
  private final ViewSet views;
  private final FrameWriter writer;
  private final Opening opening;
  private final Outgoing outgoing;
  private final Gate gate;
  private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(2);
  private volatile @Nullable Load load;
  private volatile long lastEpochNanos = System.nanoTime();
  private volatile Message.Bookmark written;

  private Session(Origin origin, ViewSet views, FrameWriter writer, Opening opening) {
    this.origin = origin;
    this.source = origin.source();
    this.views = views;
    this.writer = writer;
    this.opening = opening;
    this.written = opening.bookmark();
    this.outgoing =
        new Outgoing(opening.definition().tables(), opening.definition().watched(), written);
    this.gate = new Gate(outgoing);
  }

  static Session open(Origin origin, ViewSet views, Renewal renewal) {
    FrameWriter writer = origin.kafka().writer("capture");
    try {
      return new Session(origin, views, writer, Opening.perform(origin, writer, views, renewal));
    } catch (RuntimeException fault) {
      writer.close();
      throw fault;
    }
  }

  Definition definition() {
    return opening.definition();
  }

  ViewSet views() {
    return views;
  }

  /** The bookmark of the last frame that Kafka has. */
  Message.Bookmark written() {
    return written;
  }

  Outgoing outgoing() {
    return outgoing;
  }

  boolean isOver() {
    return outgoing.isClosed();
  }

  /** Writes frames until the stage stops or a new session is needed. */
  void run(Stage stage, Backlog backlog, Cadence cadence) throws InterruptedException {
    if (!written.loading().isEmpty()) {
      startLoad(backlog);
    }
    try (ChangeStream stream = source.stream(written.position(), definition().streamed(), gate)) {
      // This also stands in for the marks that the last session did not get to.
      mark(true);
      Duration quiet = views.readsClock() ? CLOCK_TICK : HEARTBEAT;
      every(CATALOG_CHECK, this::checkCatalog);
      every(quiet.dividedBy(2), () -> markIfQuietFor(quiet.dividedBy(2)));
      while (!stage.isStopping()) {
        awaitRoom(stage);
        Outgoing.Frame frame = outgoing.take(POLL);
        if (frame != null) {
          long began = System.nanoTime();
          backlog.add(
              frame, writer.write(origin.kafka().topics(definition()).changes(), frame.messages()));
          written = frame.bookmark();
          stream.confirm(frame.bookmark().position());
          stage.succeeded();
          if (frame.oldest() != null) {
            lastEpochNanos = System.nanoTime();
            outgoing.gather(cadence.after(written.position().order(), began, lastEpochNanos));
          }
        } else if (isOver()) {
          outgoing.throwIfFailed();
          return;
        }
      }
    }
  }

  /**
   * Names the present, and sees to it that an epoch ends at or after it.
   *
   * @param forAll whether the deferred groups' logs are to have that epoch's end too
   */
  Position mark(boolean forAll) {
    return outgoing.mark(source::mark, forAll);
  }

  /** Takes a cut, and ends an epoch just there, with the cut's time, for all groups. */
  Cut probe() throws InterruptedException {
    return cut(outgoing::endEpochAt);
  }

  /** Ends the session if the source's tables have changed, which its log does not tell. */
  void checkCatalog() {
    if (catalogHasChanged()) {
      outgoing.close();
    }
  }

  boolean catalogHasChanged() {
    Relations now = views.relationsNow();
    return !now.equals(opening.seen())
        || views.isOutdated(now)
        || !source.unpublishable(now.tableList()).equals(opening.unpublished());
  }

  @Override
  public void close() {
    outgoing.close();
    timers.shutdownNow();
    Load loading = load;
    if (loading != null) {
      loading.close();
    }
    Cut cut = opening.cut();
    if (cut != null) {
      cut.close();
    }
    writer.close();
  }

  private void awaitRoom(Stage stage) throws InterruptedException {
    long began = System.nanoTime();
    while (origin.hindrance().get().isPresent() && !isOver() && stage.pause(POLL)) {
      if (!written.loading().isEmpty()
          && System.nanoTime() - began > LONGEST_HINDERED_LOAD.toNanos()) {
        outgoing.close();
      }
    }
  }

  private void startLoad(Backlog backlog) {
    Cut first = opening.cut();
    if (first != null) {
      outgoing.startLoad(first);
    }
    Load.Pace pace =
        opening.hasLiveViews()
            ? new Throttle(origin.kafka().topology(definition()), backlog)
            : new Load.Pace() {};
    Load started =
        new Load(
            () -> first != null ? first : cut(outgoing::startLoad),
            opening.loading(),
            outgoing,
            backlog,
            pace,
            new Ration(origin.loadRate()));
    load = started;
    started.start();
  }

  /** The mark brings the stream past the cut, even if nothing else commits. */
  private Cut cut(Consumer<Cut> aligned) throws InterruptedException {
    Cut cut = gate.align(source::cut, aligned);
    try {
      mark(false);
      return cut;
    } catch (RuntimeException fault) {
      cut.close();
      throw fault;
    }
  }

  private void markIfQuietFor(Duration time) {
    if (System.nanoTime() - lastEpochNanos >= time.toNanos()) {
      mark(false);
    }
  }

  private void every(Duration period, Runnable task) {
    Runnable guarded =
        () -> {
          try {
            task.run();
          } catch (RuntimeException fault) {
            outgoing.failed(fault);
          }
        };
    try {
      Future<?> unused =
          timers.scheduleWithFixedDelay(
              guarded, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException closed) {
      // The session is over already.
    }
  }
}
