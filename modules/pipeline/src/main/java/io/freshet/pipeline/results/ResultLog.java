package io.freshet.pipeline.results;

import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.pipeline.peers.Order;
import io.freshet.pipeline.stage.Kafka;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** What one complete group's log holds, and who is writing to it. */
final class ResultLog {
  /** The rows of refreshes that broke off pile up behind the last result, until that is let go. */
  private static final int MAX_BROKEN = 3;

  private final Kafka kafka;
  private final String topic;
  private final ReentrantLock writing = new ReentrantLock(true);

  /** How many refreshes have begun since the last whole one. */
  private final AtomicInteger begun = new AtomicInteger();

  private volatile @Nullable Production running;
  private volatile Production.@Nullable Result last;

  /** Where the last whole refresh started, before any was written here. */
  private volatile @Nullable Long inherited;

  ResultLog(Kafka kafka, String topic) {
    this.kafka = kafka;
    this.topic = topic;
  }

  /**
   * Returns where the last frame of a result that meets the order starts; null if none is wanted.
   */
  @Nullable Long serve(Order order, Production production, Semaphore permits)
      throws InterruptedException {
    writing.lockInterruptibly();
    try {
      Production.Result known = last;
      if (known != null && meets(known, order)) {
        return known.lastFrame();
      }
      inherit();
      running = production;
      Production.Result result = production.run(permits, begun::incrementAndGet);
      if (result == null) {
        return null;
      }
      last = result;
      begun.set(0);
      return result.lastFrame();
    } finally {
      running = null;
      writing.unlock();
    }
  }

  long keepFrom() {
    Production.Result known = last;
    return begun.get() > MAX_BROKEN
        ? Long.MAX_VALUE
        : known != null ? known.run().firstOffset() : inherit();
  }

  Optional<Long> lastFrame() {
    return Optional.ofNullable(last).map(Production.Result::lastFrame);
  }

  void cancelIfUnwanted() {
    Production now = running;
    if (now != null && !now.isWanted()) {
      now.cancel();
    }
  }

  private boolean meets(Production.Result result, Order order) {
    Long askedAt = order.askedAt();
    if (!result.generations().equals(order.generations())
        || (askedAt == null
            ? result.lastFrame() < order.readTo()
            : result.run().startedAt() <= askedAt)) {
      return false;
    }
    try (FrameReader reader = kafka.reader(topic)) {
      return result.run().firstOffset() >= reader.startOffset();
    }
  }

  private long inherit() {
    Long known = inherited;
    if (known == null) {
      try (FrameReader reader = kafka.reader(topic)) {
        known =
            reader
                .lastFrame()
                .flatMap(FrameReader.Frame::run)
                .map(Message.Run::firstOffset)
                .orElse(0L);
      }
      inherited = known;
    }
    return known;
  }
}
