package io.freshet.pipeline.refresh;

import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Timing;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import io.freshet.core.target.Checkpoint;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.pipeline.sink.Assignment;
import io.freshet.pipeline.views.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the source run a group's queries in one snapshot, and writes their results to the group's log
 * as one epoch. The target gets them from there, after the snapshot has been let go.
 */
final class CompleteRefresh implements Refresh {
  private static final Logger LOG = LoggerFactory.getLogger(CompleteRefresh.class);

  /** Changes that capture reports later than this cost one refresh too many, and no more. */
  private static final Duration CAPTURE_PATIENCE = Duration.ofSeconds(2);

  /** The rows of refreshes that broke off pile up behind the last result, until that is let go. */
  private static final int MAX_BROKEN = 3;

  private final Context context;
  private final Assignment assignment;
  private volatile @Nullable Snapshot snapshot;

  /** Where the last whole refresh starts in the log. */
  private volatile long lastRun;

  /** How many refreshes have begun since the last whole one. */
  private final AtomicInteger begun = new AtomicInteger();

  CompleteRefresh(Context context) {
    this.context = context;
    this.assignment = context.assignment();
  }

  @Override
  public boolean recover() throws InterruptedException {
    openLog().close();
    List<Message> last;
    try (FrameReader reader = context.servers().reader(assignment.topic())) {
      last = reader.lastFrame().map(FrameReader.Frame::messages).orElse(List.of());
    }
    Optional<Message.Run> run =
        last.stream().filter(Message.Run.class::isInstance).map(Message.Run.class::cast).findAny();
    run.ifPresent(whole -> lastRun = whole.firstOffset());
    context.inTarget(context.writer()::drain);
    return !last.isEmpty() && run.isEmpty();
  }

  @Override
  public void run(String reason, boolean truncate) throws InterruptedException {
    // This also keeps the source from being asked while the target is away.
    context.inTarget(context.writer()::drain);
    if (watches() && context.mark(false).isEmpty()) {
      return; // Its watch may have been long in beginning, which is not waited for with a permit.
    }
    Limits.within(context.limits().queries(), context.stage(), () -> query(reason, truncate));
    context.inTarget(context.writer()::drain);
  }

  @Override
  public boolean replay(String reason) throws InterruptedException {
    try (FrameReader reader = context.servers().reader(assignment.topic())) {
      if (lastRun < reader.startOffset()) {
        return false;
      }
    }
    context.inTarget(() -> context.writer().replay(lastRun, reason));
    return true;
  }

  @Override
  public long keepFrom() {
    return begun.get() > MAX_BROKEN ? Long.MAX_VALUE : lastRun;
  }

  @Override
  public void cancel() {
    Snapshot open = snapshot;
    if (open != null) {
      open.close();
    }
  }

  private boolean watches() {
    return assignment.group().timing().kind() == Timing.Kind.ON_CHANGE;
  }

  private FrameWriter openLog() {
    return context.servers().writer("refresh-" + assignment.id());
  }

  private void query(String reason, boolean truncate) throws InterruptedException {
    Source source = context.servers().source();
    boolean watches = watches();
    Optional<Position> mark = watches ? context.mark(false) : Optional.of(source.mark());
    if (mark.isEmpty()) {
      return;
    }
    long startedAt = System.currentTimeMillis();
    long position =
        watches ? context.awaitCapture(mark.get(), CAPTURE_PATIENCE) : mark.get().order();
    Checkpoint last = context.writer().state().orElseThrow().checkpoint();
    List<Message.Standing> standings = new ArrayList<>();
    try (FrameWriter log = openLog();
        Snapshot taken = source.snapshot()) {
      snapshot = taken;
      begun.incrementAndGet();
      position = context.capture().shownThrough(assignment.id(), taken, position);
      ResultFrames frames = new ResultFrames(log, assignment.topic());
      Map<Long, Long> millis = new HashMap<>();
      for (PlannedGeneration planned : assignment.generations()) {
        if (context.stage().isStopping()) {
          return;
        }
        long began = System.nanoTime();
        standings.add(new Message.Standing(planned.id(), true, query(taken, planned, frames)));
        millis.put(planned.id(), Duration.ofNanos(System.nanoTime() - began).toMillis());
      }
      if (context.stage().isStopping()) {
        return; // The last query may have failed only because it was cancelled.
      }
      frames.end(
          new Message.Run(last.offset(), reason, startedAt, millis, truncate),
          new Message.EpochEnd(
              last.epoch() + 1, new Message.Commit(position, taken.time(), true), standings));
      lastRun = last.offset();
      begun.set(0);
    } finally {
      snapshot = null;
    }
    if (standings.stream().anyMatch(standing -> standing.error() != null)) {
      replanIfOutdated();
    }
  }

  /** Returns why there is no result, if there is none. */
  private @Nullable String query(Snapshot taken, PlannedGeneration planned, ResultFrames frames) {
    frames.start(planned.generation());
    if (planned.error() != null) {
      return planned.error();
    }
    try {
      taken.query(
          planned.program(),
          planned.generation().table().columns(),
          context.limits().queryTimeout(),
          frames::add);
      return null;
    } catch (QueryRejectedException rejected) {
      return rejected.getMessage();
    } catch (RetriableException fault) {
      if (begun.get() == 1) {
        throw fault;
      }
      // A new snapshot has not helped, as when one view's table is truncated again and again.
      return fault.getMessage();
    }
  }

  private void replanIfOutdated() {
    if (context.capture().views().findOutdated()) {
      LOG.info("The columns of a complete view have changed in the source. It is planned again.");
      Future<?> unused = context.capture().redefine(null, Renewal.NONE);
    }
  }
}
