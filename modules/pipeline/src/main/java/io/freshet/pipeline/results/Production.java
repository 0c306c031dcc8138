package io.freshet.pipeline.results;

import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Timing;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.capture.Origin;
import io.freshet.pipeline.peers.Order;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.views.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One complete refresh on the source's side: it runs a group's queries in one snapshot, and writes
 * their results to the group's log as one epoch. The targets get them from there.
 */
final class Production {
  private static final Logger LOG = LoggerFactory.getLogger(Production.class);
  private static final Duration POLL = Duration.ofMillis(20);

  /** Changes that capture reports later than this cost one refresh too many, and no more. */
  private static final Duration CAPTURE_PATIENCE = Duration.ofSeconds(2);

  /** A whole refresh in the log, and the offset at which its last frame starts. */
  record Result(List<Long> generations, Message.Run run, long lastFrame) {}

  private final Origin origin;
  private final Capture capture;
  private final Stage stage;
  private final Order order;
  private final Duration timeout;
  private final Definition definition;
  private volatile @Nullable Snapshot snapshot;

  Production(Origin origin, Capture capture, Stage stage, Order order, Duration timeout) {
    this.origin = origin;
    this.capture = capture;
    this.stage = stage;
    this.order = order;
    this.timeout = timeout;
    this.definition = capture.definition();
  }

  /** Whether the group still has just the generations that were ordered. */
  boolean isWanted() {
    return !stage.isStopping()
        && origin.hasRole().getAsBoolean()
        && isOrdered(definition)
        && isOrdered(capture.definition());
  }

  /** Breaks off the query that is running, from another thread. */
  void cancel() {
    Snapshot open = snapshot;
    if (open != null) {
      open.close();
    }
  }

  /**
   * Returns null once it is no longer wanted.
   *
   * @param begin counts this refresh among those since the last whole one, and returns their number
   */
  @Nullable Result run(Semaphore permits, IntSupplier begin) throws InterruptedException {
    // A watch may be long in beginning, which is not waited for with a permit.
    while (isWanted() && watches() && !capture.isWatching(order.group())) {
      capture.requireWell();
      stage.pause(POLL);
    }
    if (origin.hindrance().get().isPresent()) {
      capture.requireWell();
    }
    permits.acquire();
    try {
      Optional<Position> mark = Optional.empty();
      while (isWanted() && mark.isEmpty()) {
        mark =
            watches() ? capture.markFor(order.group(), false) : Optional.of(origin.source().mark());
        stage.pause(mark.isEmpty() ? POLL : Duration.ZERO);
      }
      return mark.isEmpty() ? null : write(mark.get(), begin);
    } catch (RuntimeException fault) {
      if (isWanted()) {
        // A former capture on its way out can fence this one's writer, once.
        throw fault instanceof FreshetException known && known.code() == ErrorCode.FENCED
            ? RetriableException.of(known)
            : fault;
      }
      return null;
    } finally {
      snapshot = null;
      permits.release();
    }
  }

  private boolean isOrdered(Definition in) {
    return in.group(order.group())
        .filter(group -> origin.kafka().topics(in).log(group).equals(order.topic()))
        .map(group -> in.generationsOf(group).stream().map(PlannedGeneration::id).toList())
        .filter(order.generations()::equals)
        .isPresent();
  }

  private PlannedGroup group() {
    return definition.group(order.group()).orElseThrow();
  }

  private boolean watches() {
    return group().group().timing().kind() == Timing.Kind.ON_CHANGE;
  }

  private @Nullable Result write(Position mark, IntSupplier begin) throws InterruptedException {
    long startedAt = System.currentTimeMillis();
    long streamed = watches() ? awaitCapture(mark) : mark.order();
    List<Message.Standing> standings = new ArrayList<>();
    Result result;
    try (FrameWriter log = origin.kafka().writer("refresh-" + order.group());
        FrameReader reader = origin.kafka().reader(order.topic());
        Snapshot taken = origin.source().snapshot()) {
      snapshot = taken;
      boolean first = begin.getAsInt() == 1;
      long firstOffset = reader.endOffset();
      long position = capture.shownThrough(order.group(), taken, streamed);
      ResultFrames frames = new ResultFrames(log, order.topic());
      Map<Long, Long> millis = new HashMap<>();
      for (PlannedGeneration planned : definition.generationsOf(group())) {
        long began = System.nanoTime();
        standings.add(
            new Message.Standing(planned.id(), true, query(taken, planned, frames, first)));
        millis.put(planned.id(), Duration.ofNanos(System.nanoTime() - began).toMillis());
        if (!isWanted()) {
          return null; // The query may have failed only because it was cancelled.
        }
      }
      Message.Run run =
          new Message.Run(firstOffset, order.reason(), startedAt, millis, order.truncate());
      result =
          new Result(
              order.generations(),
              run,
              frames.end(
                  run,
                  new Message.EpochEnd(
                      order.epoch(), new Message.Commit(position, taken.time(), true), standings)));
    }
    if (standings.stream().anyMatch(standing -> standing.error() != null)
        && capture.views().findOutdated()) {
      LOG.info("The columns of a complete view have changed in the source. It is planned again.");
      Future<?> unused = capture.redefine(null, Renewal.NONE);
    }
    return result;
  }

  /** Returns why there is no result, if there is none. */
  private @Nullable String query(
      Snapshot taken, PlannedGeneration planned, ResultFrames frames, boolean firstTry) {
    frames.start(planned.generation());
    if (planned.error() != null) {
      return planned.error();
    }
    try {
      taken.query(planned.program(), planned.generation().table().columns(), timeout, frames::add);
      return null;
    } catch (QueryRejectedException rejected) {
      return rejected.getMessage();
    } catch (RetriableException fault) {
      if (firstTry || frames.hasFailed()) {
        throw fault;
      }
      // A new snapshot has not helped, as when one view's table is truncated again and again.
      return fault.getMessage();
    }
  }

  /** Waits a while for capture to come to a position, and returns how far it has come. */
  private long awaitCapture(Position position) throws InterruptedException {
    long deadline = System.nanoTime() + CAPTURE_PATIENCE.toNanos();
    boolean going = true;
    while (going && capture.position() < position.order()) {
      going = stage.pause(POLL) && System.nanoTime() - deadline < 0;
    }
    return capture.position();
  }
}
