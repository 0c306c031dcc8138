package io.freshet.pipeline.refresh;

import io.freshet.core.source.Position;
import io.freshet.pipeline.peers.Demand;
import io.freshet.pipeline.sink.Occasion;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Applies the deltas that have gathered in a group's log. */
final class FastRefresh implements Refresh {
  private static final Duration TURN = Duration.ofSeconds(2);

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
  public void run(String reason, @Nullable Demand demand) throws InterruptedException {
    Instant startedAt = Instant.now();
    // The checkpoint must hold the log before the mark's epoch comes, or that might be trimmed.
    context.inTarget(context.writer()::load);
    Optional<Position> mark =
        context.ask(() -> context.peers().capture().mark(context.assignment().id()));
    context.writer().retryRefused();
    AtomicBoolean over = new AtomicBoolean();
    while (mark.isPresent() && !over.get() && !context.stage().isStopping()) {
      context.inTarget(() -> over.set(takeTurn(Occasion.through(mark.get(), reason, startedAt))));
    }
  }

  /** A fill can be hours in coming, and must not keep other groups from the target. */
  private boolean takeTurn(Occasion occasion) throws InterruptedException {
    long began = System.nanoTime();
    return context
        .writer()
        .refresh(
            occasion,
            () ->
                System.nanoTime() - began > TURN.toNanos()
                    && context.connections().hasQueuedThreads());
  }
}
