package io.freshet.pipeline.refresh;

import io.freshet.core.source.Position;
import io.freshet.pipeline.sink.Occasion;
import java.time.Instant;
import java.util.Optional;

/** Applies the deltas that have gathered in a group's log. */
final class FastRefresh implements Refresh {
  private final Context context;

  FastRefresh(Context context) {
    this.context = context;
  }

  @Override
  public boolean recover() throws InterruptedException {
    context.inTarget(context.writer()::load);
    return false;
  }

  @Override
  public void run(String reason, boolean truncate) throws InterruptedException {
    Instant startedAt = Instant.now();
    // The checkpoint must hold the log before the mark's epoch comes, or that might be trimmed.
    context.inTarget(context.writer()::load);
    Optional<Position> mark = context.mark(true);
    if (mark.isPresent()) {
      context.inTarget(
          () -> context.writer().refresh(Occasion.through(mark.get(), reason, startedAt)));
    }
  }
}
