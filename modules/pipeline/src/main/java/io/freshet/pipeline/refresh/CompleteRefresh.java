package io.freshet.pipeline.refresh;

import io.freshet.core.target.Checkpoint;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.pipeline.peers.Demand;
import io.freshet.pipeline.peers.Order;
import io.freshet.pipeline.sink.Assignment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Orders a group's result from capture, and takes it from the group's log to the target. */
final class CompleteRefresh implements Refresh {
  private final Context context;
  private final Assignment assignment;

  CompleteRefresh(Context context) {
    this.context = context;
    this.assignment = context.assignment();
  }

  @Override
  public boolean recover() throws InterruptedException {
    Optional<FrameReader.Frame> last;
    try (FrameReader reader = context.kafka().reader(assignment.topic())) {
      last = reader.lastFrame();
    }
    drain(0);
    return last.isPresent() && last.get().run().isEmpty();
  }

  @Override
  public void run(String reason, @Nullable Demand demand) throws InterruptedException {
    long readTo = checkpoint().offset();
    // This also keeps the source from being asked while the target is away.
    drain(0);
    Order order =
        new Order(
            assignment.id(),
            assignment.topic(),
            assignment.generations().stream().map(PlannedGeneration::id).toList(),
            reason,
            demand != null && demand.kind() == Demand.Kind.TRUNCATE,
            demand == null ? null : demand.askedAt(),
            readTo,
            checkpoint().epoch() + 1);
    Optional<Long> lastFrame = context.ask(() -> context.peers().capture().produce(order));
    if (lastFrame.isPresent()) {
      drain(lastFrame.get() + 1);
    }
  }

  @Override
  public boolean replay(String reason) throws InterruptedException {
    Optional<Long> start;
    try (FrameReader reader = context.kafka().reader(assignment.topic())) {
      start =
          reader
              .lastFrame()
              .flatMap(FrameReader.Frame::run)
              .map(Message.Run::firstOffset)
              .filter(offset -> offset >= reader.startOffset());
    }
    if (start.isPresent()) {
      context.inTarget(() -> context.writer().replay(start.get(), reason));
    }
    return start.isPresent();
  }

  @Override
  public boolean isBehind() {
    return context
        .capture()
        .map(report -> report.results().get(assignment.topic()))
        .filter(lastFrame -> lastFrame >= checkpoint().offset())
        .isPresent();
  }

  private void drain(long atLeastTo) throws InterruptedException {
    context.inTarget(() -> context.writer().drain(atLeastTo));
  }

  private Checkpoint checkpoint() {
    return context.writer().state().orElseThrow().checkpoint();
  }
}
