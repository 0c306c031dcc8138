package io.freshet.pipeline.sink;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.Written;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.FrameReader;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one group's log to the target, on the thread of the group's stage. It holds a connection
 * only during a call.
 */
public final class GroupWriter {
  private static final Logger LOG = LoggerFactory.getLogger(GroupWriter.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration REFILL_AGAIN = Duration.ofSeconds(2);
  private static final Duration SETTLING = Duration.ofMillis(10);

  /** Under a backlog, epochs are summed for this long, so that more of them cancel. */
  private static final Duration LONGEST_SUM = Duration.ofSeconds(1);

  /** What a writer needs of whoever assigns the groups. */
  public interface Director {
    /** The greatest id of the last definition that all writers have been held against. */
    long settledId();

    /** Asks for new generations in place of these. */
    Future<?> refill(String pipelineId, Set<Long> generations);

    /** How much heap the deltas that one writer has at hand may take. */
    long bufferBytes();

    /** Hears that a view has gone live. */
    void shown();
  }

  private final Kafka kafka;
  private final Destination destination;
  private final Assignment assignment;
  private final Stage stage;
  private final Director director;
  private final Refusals refusals = new Refusals();
  private final Map<ViewName, Written> rows = new ConcurrentHashMap<>();
  private @Nullable Future<?> refill;
  private long refillNanos;
  private volatile @Nullable TargetState state;
  private volatile @Nullable Target writing;

  public GroupWriter(
      Kafka kafka, Destination destination, Assignment assignment, Stage stage, Director director) {
    this.kafka = kafka;
    this.destination = destination;
    this.assignment = assignment;
    this.stage = stage;
    this.director = director;
  }

  /** What the target held when it was last read or written; empty before that. */
  public Optional<TargetState> state() {
    return Optional.ofNullable(state);
  }

  /** What this writer has done to a view's table. */
  public Written rows(ViewName view) {
    return rows.getOrDefault(view, Written.NOTHING);
  }

  /** Has the next write try again the views whose tables refused their rows. */
  public void retryRefused() {
    refusals.expire();
  }

  /** From another thread, once the stage is stopping: breaks off the statement that is running. */
  public void cancel() {
    Target target = writing;
    if (target != null) {
      target.cancel();
    }
  }

  /** Reads the group's state, and starts it over if the log does not go on from there. */
  public void load() throws InterruptedException {
    write(null, (applier, reader) -> true);
  }

  /** Applies epochs as they come, until the stage stops. */
  public void follow() throws InterruptedException {
    write(FrameReader::following, null, (applier, reader) -> false);
  }

  /**
   * Applies epochs, and returns whether the refresh is over.
   *
   * @param giveWay asked while the log has nothing: whether to return, so that others may connect
   */
  public boolean refresh(Occasion occasion, BooleanSupplier giveWay) throws InterruptedException {
    AtomicBoolean over = new AtomicBoolean();
    write(
        occasion,
        (applier, reader) -> {
          over.set(applier.isDone());
          return over.get() || (!reader.isBehind() && giveWay.getAsBoolean());
        });
    return over.get();
  }

  /** Applies all that is in the log, and waits for what it has before an offset. */
  public void drain(long atLeastTo) throws InterruptedException {
    drain(null, atLeastTo);
  }

  /** Starts over at an offset, and applies the refresh that lies there again. */
  public void replay(long offset, String reason) throws InterruptedException {
    try (Target target = destination.open()) {
      target.reset(Checkpoint.startingAt(assignment.pipelineId(), assignment.id(), offset));
    }
    drain(Occasion.replay(reason), 0);
  }

  private void drain(@Nullable Occasion occasion, long atLeastTo) throws InterruptedException {
    retryRefused();
    write(
        occasion,
        (applier, reader) ->
            !reader.isBehind() && reader.position() >= Math.max(atLeastTo, reader.endOffset()));
  }

  private void write(@Nullable Occasion occasion, BiPredicate<Applier, FrameReader> done)
      throws InterruptedException {
    write(FrameReader::new, occasion, done);
  }

  private void write(
      BiFunction<Cluster, String, FrameReader> readers,
      @Nullable Occasion occasion,
      BiPredicate<Applier, FrameReader> done)
      throws InterruptedException {
    try (Target target = destination.open();
        FrameReader reader = readers.apply(kafka.cluster(), assignment.topic())) {
      writing = target;
      TargetState stored = open(target, reader);
      state = stored;
      reader.seek(stored.checkpoint().offset());
      try (Applier applier =
          new Applier(
              target,
              destination.connections(),
              director::bufferBytes,
              assignment,
              stored,
              refusals,
              occasion,
              this::written)) {
        while (!stage.isStopping() && !done.test(applier, reader)) {
          sum(reader, applier);
          applier.flushUnlessHeld();
          if (!applier.missed().isEmpty() && !assignment.isComplete()) {
            askForRefill(applier.missed());
          }
        }
      } catch (FreshetException fault) {
        throw fault.code() == ErrorCode.FENCED ? moved(fault) : fault;
      }
    } finally {
      writing = null;
    }
  }

  private void sum(FrameReader reader, Applier applier) throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_SUM.toNanos();
    do {
      for (FrameReader.Frame frame : reader.poll(POLL)) {
        List<Message> messages = frame.messages();
        if (!awaitDirector(messages)) {
          return;
        }
        applier.add(messages, frame.nextOffset());
      }
    } while (reader.isBehind() && System.nanoTime() - deadline < 0);
  }

  /**
   * A generation of a newer definition may not be passed over, since it may be meant for this
   * writer's successor. Returns false if this writer is to stop.
   */
  private boolean awaitDirector(List<Message> frame) throws InterruptedException {
    for (Message message : frame) {
      if (message instanceof Message.Start start) {
        while (start.generation().id() > director.settledId() && !stage.isStopping()) {
          stage.pause(SETTLING);
        }
      }
    }
    return !stage.isStopping();
  }

  /**
   * A group that starts over reads all that the log still has. It takes up the generations whose
   * start is there, and the others are filled anew.
   */
  private TargetState open(Target target, FrameReader reader) {
    if (!kafka.admin().lost(Map.of(assignment.topic(), assignment.topicId())).isEmpty()) {
      throw new RetriableException(
          ErrorCode.GAP,
          "Kafka has lost the topic " + assignment.topic(),
          "Capture starts the pipeline anew.",
          null);
    }
    TargetState stored = target.state(assignment.id()).orElse(null);
    long start = reader.startOffset();
    if (stored != null) {
      Checkpoint checkpoint = stored.checkpoint();
      if (!checkpoint.pipelineId().equals(assignment.pipelineId())) {
        throw new FreshetException(
            ErrorCode.FENCED,
            "the target's checkpoint has become another pipeline's",
            "If the target was restored, start Freshet again: it refills the views. If another pipeline writes there, give each its own --name.");
      }
      long end = reader.endOffset();
      if (checkpoint.offset() >= start && checkpoint.offset() <= end) {
        return stored;
      }
      LOG.warn(
          "The log of the group {} does not go on from the target's checkpoint. Its views are filled again.",
          assignment.group().name());
      start = checkpoint.offset() > end ? end : start;
    }
    target.reset(Checkpoint.startingAt(assignment.pipelineId(), assignment.id(), start));
    return target.state(assignment.id()).orElseThrow();
  }

  /** The new generations replace this writer, so while it lives the wish has not been met. */
  private void askForRefill(Set<Long> generations) {
    if (refill == null
        || (refill.isDone() && System.nanoTime() - refillNanos > REFILL_AGAIN.toNanos())) {
      refill = director.refill(assignment.pipelineId(), Set.copyOf(generations));
      refillNanos = System.nanoTime();
    }
  }

  /** The next attempt reads the checkpoint again, unless this process has lost its role. */
  private static RetriableException moved(FreshetException cause) {
    return new RetriableException(
        ErrorCode.TARGET_FAILED,
        "the target's checkpoint has moved, as after a restore or a write by another process",
        "Nothing is needed: its views catch up, or are filled again.",
        cause);
  }

  private void written(Write.Progress progress) {
    progress.rows().forEach((view, more) -> rows.merge(view, more, Written::plus));
    TargetState next = progress.target();
    TargetState before = requireNonNull(state);
    state = next;
    stage.succeeded();
    for (PlannedGeneration planned : assignment.generations()) {
      ViewState now = assignment.stateOf(planned, next);
      if (now == assignment.stateOf(planned, before)) {
        continue;
      }
      if (now == ViewState.FAILED) {
        LOG.warn(
            "{} has failed, and its table in {} is held as it is: {}",
            planned.view(),
            destination.label(),
            next.recordOf(planned.view()).orElseThrow().error());
      } else if (now == ViewState.LIVE) {
        director.shown();
        LOG.info("{} is live in {}.", planned.view(), destination.label());
      }
    }
  }
}
