package io.freshet.pipeline.sink;

import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewRefusedException;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes frames of the deltas topic in order, sums their whole epochs, and writes those to the
 * target with its checkpoint.
 */
final class Applier {
  /** Of heap, for the whole epochs at hand, and again for the open one. */
  private static final long MAX_BYTES = 32 << 20;

  private final Target target;
  private final Refusals refusals;
  private final Consumer<TargetState> onWrite;
  private TargetState state;
  private Pending whole = new Pending();
  private Pending open = new Pending();

  /** The end of the last epoch in {@link #whole}; null if that is empty. */
  private Message.@Nullable EpochEnd end;

  private long endOffset;

  Applier(Target target, TargetState state, Refusals refusals, Consumer<TargetState> onWrite) {
    this.target = target;
    this.state = state;
    this.refusals = refusals;
    this.onWrite = onWrite;
  }

  void add(FrameReader.Frame frame) {
    for (Message message : frame.messages()) {
      if (message instanceof Message.Start start) {
        open.start(start.generation());
      } else if (message instanceof Message.Deltas deltas) {
        open.add(deltas);
      } else {
        endEpoch((Message.EpochEnd) message, frame.nextOffset());
      }
    }
    if (whole.footprint() >= MAX_BYTES) {
      flush();
    }
    if (open.footprint() >= MAX_BYTES) {
      flush();
      Checkpoint last = state.checkpoint();
      write(
          new Checkpoint(last.pipelineId(), frame.nextOffset(), last.epoch(), last.position()),
          open,
          Write::stageAll);
      open = new Pending();
    }
  }

  /** Writes the whole epochs at hand. A view whose table refuses them is held back alone. */
  void flush() {
    Message.EpochEnd through = end;
    if (through == null) {
      return;
    }
    Checkpoint next =
        new Checkpoint(
            state.checkpoint().pipelineId(),
            endOffset,
            through.epoch(),
            through.commit().position());
    Map<Long, String> refused = refusals.standing();
    while (true) {
      try {
        write(next, whole, write -> write.applyThrough(through, refused));
        break;
      } catch (ViewRefusedException refusal) {
        refusals.add(refusal);
        if (refused.put(refusal.generation(), refusals.reason(refusal.generation())) != null) {
          throw refusal; // Not even staging takes its rows.
        }
      }
    }
    refusals.retain(refused.keySet());
    whole = new Pending();
    end = null;
  }

  private void endEpoch(Message.EpochEnd next, long offset) {
    // A view that fails or ends in this epoch is first brought to its last good state.
    if (end != null && !end.generations().equals(next.generations())) {
      flush();
    }
    whole.absorb(open);
    open = new Pending();
    end = next;
    endOffset = offset;
  }

  private void write(Checkpoint next, Pending pending, Function<Write, TargetState> action) {
    try (TargetTransaction transaction = target.begin(state.checkpoint(), next)) {
      state = action.apply(new Write(transaction, state, next, pending));
    }
    onWrite.accept(state);
  }
}
