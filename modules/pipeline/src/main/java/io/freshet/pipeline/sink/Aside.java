package io.freshet.pipeline.sink;

import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.Written;
import io.freshet.log.frame.Message;
import io.freshet.pipeline.stage.Outcomes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Publishes filled generations on a connection and a thread of its own, so that their group's other
 * views need not wait. Nothing of it is seen until the group's writer has taken the transaction
 * over and committed it, and closing it before that leaves the rows in staging.
 */
final class Aside implements AutoCloseable {
  /** A cancel that falls between two statements is lost. */
  private static final Duration CANCEL_AGAIN = Duration.ofMillis(50);

  /** What publishing one generation came to. */
  record Published(Generation generation, Written rows, Duration time) {}

  /** The transaction, which is still open, and what it has done. */
  record Outcome(TargetTransaction transaction, List<Published> published) {}

  private final Target target;
  private final Set<Long> ids;
  private final Future<Outcome> work;

  Aside(Target target, Checkpoint checkpoint, List<Generation> generations, Instant committedAt) {
    this.target = target;
    this.ids = generations.stream().map(Generation::id).collect(Collectors.toSet());
    this.work =
        Outcomes.inBackground(
            "freshet-publish",
            () -> publish(target.beginAside(checkpoint), generations, committedAt));
  }

  Set<Long> ids() {
    return ids;
  }

  boolean isDone() {
    return work.isDone();
  }

  /** Whether all its generations are still good at the end of an epoch. */
  boolean outlasts(Message.EpochEnd end) {
    return end.generations().stream()
            .filter(standing -> ids.contains(standing.generation()) && standing.error() == null)
            .count()
        == ids.size();
  }

  /** Waits for it, and throws what it threw. */
  Outcome outcome() {
    try {
      return Outcomes.await(work);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Outcomes.stopped();
    }
  }

  /**
   * Breaks it off and waits for that, since it holds locks that the next writer of its generations
   * needs.
   */
  @Override
  public void close() {
    try (target) {
      while (!work.isDone()) {
        target.cancel();
        LockSupport.parkNanos(CANCEL_AGAIN.toNanos());
      }
      outcome().transaction().close();
    } catch (FreshetException ofNoMoreInterest) {
      // Its transaction has been rolled back, which is all that is wanted.
    }
  }

  private static Outcome publish(
      TargetTransaction transaction, List<Generation> generations, Instant committedAt) {
    try {
      List<Published> published = new ArrayList<>();
      for (Generation generation : generations) {
        long began = System.nanoTime();
        Written rows = transaction.publish(generation, committedAt, false);
        published.add(new Published(generation, rows, Duration.ofNanos(System.nanoTime() - began)));
      }
      return new Outcome(transaction, published);
    } catch (RuntimeException fault) {
      transaction.close();
      throw fault;
    }
  }
}
