package io.freshet.pipeline.capture;

import io.freshet.core.catalog.Table;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.topic.FrameWriter;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.views.ViewSet;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Capture under one definition, until the source's tables change or something fails. */
final class Session implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration CATALOG_CHECK = Duration.ofSeconds(1);

  /**
   * How long an epoch may be in coming, so that the source can let its log go while we are idle.
   */
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);

  /** The same while a view reads the clock, which moves only with epochs. */
  private static final Duration CLOCK_TICK = Duration.ofMillis(500);

  private final Capture.Parts parts;
  private final FrameWriter writer;
  private final Opening opening;
  private final Outgoing outgoing;
  private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(2);
  private volatile long lastEpochNanos = System.nanoTime();

  private Session(Capture.Parts parts, FrameWriter writer, Opening opening) {
    this.parts = parts;
    this.writer = writer;
    this.opening = opening;
    this.outgoing = new Outgoing(opening.definition().tables(), opening.bookmark(), opening.cut());
  }

  static Session open(Capture.Parts parts, Set<Long> misfits, Predicate<String> needsRefill) {
    FrameWriter writer = new FrameWriter(parts.cluster(), parts.topics());
    try {
      return new Session(parts, writer, Opening.perform(parts, writer, misfits, needsRefill));
    } catch (RuntimeException fault) {
      writer.close();
      throw fault;
    }
  }

  Definition definition() {
    return opening.definition();
  }

  boolean isOver() {
    return outgoing.isClosed();
  }

  Set<Long> misfits() {
    return outgoing.misfits();
  }

  /** Writes frames until the stage stops or a new session is needed. */
  void run(Stage stage, Backlog backlog) throws InterruptedException {
    List<Table> tables = definition().tables().stream().map(MirroredTable::table).toList();
    Cut cut = opening.cut();
    if (cut != null) {
      Load load = new Load(cut, opening.loading(), outgoing);
      backlog.startLoad(load.estimateRows());
      load.start();
    }
    try (ChangeStream stream =
        parts.source().stream(opening.bookmark().position(), tables, outgoing)) {
      mark();
      Duration quiet = parts.views().readsClock() ? CLOCK_TICK : HEARTBEAT;
      every(CATALOG_CHECK, this::checkCatalog);
      every(quiet.dividedBy(2), () -> markIfQuietFor(quiet.dividedBy(2)));
      while (!stage.isStopping()) {
        Outgoing.Frame frame = outgoing.take(POLL);
        if (frame != null) {
          backlog.add(frame, writer.write(frame.messages()));
          stream.confirm(frame.bookmark().position());
          stage.succeeded();
          if (frame.oldest() != null) {
            lastEpochNanos = System.nanoTime();
          }
        } else if (isOver()) {
          outgoing.throwIfFailed();
          return;
        }
      }
    }
  }

  /** Names the present, and sees to it that an epoch ends at or after it. */
  Position mark() {
    Position mark = parts.source().mark();
    outgoing.expect(mark);
    return mark;
  }

  /** Ends the session if the source's tables have changed, which its log does not tell. */
  void checkCatalog() {
    if (catalogHasChanged()) {
      outgoing.close();
    }
  }

  boolean catalogHasChanged() {
    ViewSet.Relations now = parts.views().relationsNow();
    return !now.equals(opening.seen())
        || !parts.source().unpublishable(now.tableList()).equals(opening.unpublished());
  }

  @Override
  public void close() {
    outgoing.close();
    timers.shutdownNow();
    Cut cut = opening.cut();
    if (cut != null) {
      cut.close();
    }
    writer.close();
  }

  private void markIfQuietFor(Duration time) {
    if (System.nanoTime() - lastEpochNanos >= time.toNanos()) {
      mark();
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
    Future<?> unused =
        timers.scheduleWithFixedDelay(
            guarded, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }
}
