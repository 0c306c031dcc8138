package io.freshet.pipeline.sink;

import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewRefusedException;
import io.freshet.core.target.ViewState;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes frames of a group's log in order, sums their whole epochs, and writes those to the target
 * with the group's checkpoint.
 */
final class Applier implements AutoCloseable {
  /** Of heap, for the whole epochs at hand, and again for the open one. */
  private static final long MAX_BYTES = 32 << 20;

  /** The same for a deferred group, for which nobody waits. */
  private static final long MAX_DEFERRED_BYTES = 8 << 20;

  /**
   * A view that waits for its table to be loaded again holds its group for this long, so that all
   * move together if the table is small.
   */
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(10);

  private final Target target;
  private final Supplier<Target> moreTargets;
  private final Assignment assignment;
  private final Refusals refusals;
  private final Consumer<Write.Progress> onWrite;
  private final LongSupplier bufferBytes;
  private @Nullable Long heldNanos;
  private final Set<Long> missed = new HashSet<>();
  private Write.Progress progress;
  private Pending whole = new Pending();
  private Pending open = new Pending();

  /** The end of the last epoch in {@link #whole}; null if that is empty. */
  private Message.@Nullable EpochEnd end;

  private long endOffset;

  /** The end of the last epoch that was written; null if part of a later one has been staged. */
  private Message.@Nullable EpochEnd written;

  private @Nullable Aside aside;

  /** The refresh that is under way, if any. */
  private @Nullable Occasion occasion;

  Applier(
      Target target,
      Supplier<Target> moreTargets,
      LongSupplier bufferBytes,
      Assignment assignment,
      TargetState state,
      Refusals refusals,
      @Nullable Occasion occasion,
      Consumer<Write.Progress> onWrite) {
    this.target = target;
    this.moreTargets = moreTargets;
    this.assignment = assignment;
    this.progress = new Write.Progress(state, Tally.resuming(state), Set.of(), Map.of());
    this.refusals = refusals;
    this.occasion = occasion;
    this.onWrite = onWrite;
    this.bufferBytes = bufferBytes;
  }

  void add(List<Message> frame, long nextOffset) {
    if (isDone() && !assignment.isComplete() && assignment.group().timing().isDeferred()) {
      return; // The rest is the next refresh's.
    }
    for (Message message : frame) {
      if (message instanceof Message.Start start) {
        open.start(start.generation());
      } else if (message instanceof Message.Deltas deltas) {
        open.add(deltas);
      } else if (message instanceof Message.Run run) {
        occasion = occasion != null ? occasion.with(run) : Occasion.of(run);
      } else {
        endEpoch((Message.EpochEnd) message, nextOffset);
      }
    }
    long maxBytes =
        Math.min(
            assignment.group().timing().isDeferred() ? MAX_DEFERRED_BYTES : MAX_BYTES,
            bufferBytes.getAsLong() / 2);
    if (whole.footprint() >= maxBytes) {
      flush();
    }
    if (open.footprint() >= maxBytes) {
      flush();
      Checkpoint last = checkpoint();
      write(last.movedTo(nextOffset, last.epoch(), last.position()), open, Write::stageAll);
      written = null;
      open = new Pending();
    }
  }

  /** Whether the refresh that it was given has been written. */
  boolean isDone() {
    return occasion == null;
  }

  /** The assigned generations whose start the target has missed, so that it cannot follow them. */
  Set<Long> missed() {
    return missed;
  }

  void flushUnlessHeld() {
    if (!isHeld()) {
      flush();
    }
  }

  /** Writes the whole epochs at hand. A view whose table refuses them is held back alone. */
  private void flush() {
    if (end != null) {
      writeThrough(end);
    }
    if (aside != null && aside.isDone() && written != null) {
      rejoin(aside, written);
    }
  }

  @Override
  public void close() {
    if (aside != null) {
      aside.close();
      aside = null;
      progress = new Write.Progress(progress.target(), progress.tallies(), Set.of(), Map.of());
    }
  }

  private void rejoin(Aside done, Message.EpochEnd at) {
    try {
      Aside.Outcome outcome = done.outcome();
      progress =
          new Write(outcome.transaction(), assignment, progress, checkpoint(), new Pending())
              .rejoin(outcome.published(), at);
      onWrite.accept(progress);
    } catch (ViewRefusedException refusal) {
      refusals.add(refusal, Duration.ZERO);
    } finally {
      close();
    }
    // The same epoch again records a refusal, and publishes the others.
    if (!progress.target().published().containsAll(done.ids())) {
      writeThrough(at);
    }
  }

  private void writeThrough(Message.EpochEnd through) {
    if (aside != null && !aside.outlasts(through)) {
      close();
    }
    Occasion ending = isEnding(through) ? occasion : null;
    Checkpoint next = checkpoint().movedTo(endOffset, through.epoch(), through.commit().position());
    Map<Long, String> refused = refusals.standing();
    while (true) {
      long began = System.nanoTime();
      try {
        write(
            next,
            whole,
            write -> write.applyThrough(through, refused, ending, target.writesAside()));
        break;
      } catch (ViewRefusedException refusal) {
        boolean othersWait =
            assignment.generations().size() > 1 && !assignment.group().timing().isDeferred();
        refusals.add(
            refusal, othersWait ? Duration.ofNanos(System.nanoTime() - began) : Duration.ZERO);
        if (refused.put(refusal.generation(), refusals.reason(refusal.generation())) != null) {
          throw refusal; // Not even staging takes its rows.
        }
      }
    }
    refusals.retain(
        Stream.concat(refused.keySet().stream(), progress.aside().stream())
            .collect(Collectors.toSet()));
    if (aside == null && !progress.aside().isEmpty()) {
      List<Generation> generations =
          progress.target().generations().stream()
              .filter(generation -> progress.aside().contains(generation.id()))
              .toList();
      aside = new Aside(moreTargets.get(), checkpoint(), generations, through.commit().time());
    }
    written = through;
    whole = new Pending();
    end = null;
    through.generations().stream()
        .map(Message.Standing::generation)
        .filter(assignment::hasGeneration)
        .forEach(missed::add);
    progress.target().generations().forEach(tracked -> missed.remove(tracked.id()));
    if (assignment.isComplete() || (ending != null && missed.isEmpty())) {
      occasion = null;
    }
  }

  private boolean isHeld() {
    Message.EpochEnd last = end;
    if (last == null
        || assignment.group().timing().isDeferred()
        || assignment.generations().stream().noneMatch(planned -> awaitsReload(planned, last))) {
      return false;
    }
    heldNanos = heldNanos == null ? System.nanoTime() : heldNanos;
    return System.nanoTime() - heldNanos < LONGEST_HOLD.toNanos();
  }

  private boolean awaitsReload(PlannedGeneration planned, Message.EpochEnd at) {
    return planned.generation().reason().equals(Generation.TABLE_RELOADED)
        && !progress.target().published().contains(planned.id())
        && at.generations().contains(new Message.Standing(planned.id(), false, null))
        && progress
            .target()
            .recordOf(planned.view())
            .filter(record -> record.state() == ViewState.LIVE)
            .isPresent();
  }

  private boolean isEnding(Message.EpochEnd through) {
    return occasion != null && occasion.endsWith(through, assignment);
  }

  private void endEpoch(Message.EpochEnd next, long offset) {
    // A view that fails or ends in this epoch is first brought to its last good state.
    if (end != null && !end.generations().equals(next.generations())) {
      flushUnlessHeld();
    }
    whole.absorb(open);
    open = new Pending();
    end = next;
    endOffset = offset;
    if (assignment.isComplete() || isEnding(next)) {
      flush();
    }
  }

  private Checkpoint checkpoint() {
    return progress.target().checkpoint();
  }

  private void write(Checkpoint next, Pending pending, Function<Write, Write.Progress> action) {
    try (TargetTransaction transaction = target.begin(checkpoint(), next)) {
      progress = action.apply(new Write(transaction, assignment, progress, next, pending));
    }
    onWrite.accept(progress);
  }
}
