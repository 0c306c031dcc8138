package io.freshet.pipeline.capture;

import io.freshet.log.topic.TopologyGroup;
import java.util.concurrent.TimeUnit;

/**
 * Doles a load out beside live views, whose changes queue behind its frames. Only a few frames lie
 * ahead of the topology, each of a size that it has lately got through in a moment.
 */
final class Throttle implements Load.Pace {
  private static final int FRAMES_AHEAD = 2;
  private static final long FRAME_MILLIS = 200;
  private static final long LEAST_BYTES = 256 << 10;
  private static final long POLL_MILLIS = 25;

  private final TopologyGroup topology;
  private final Backlog backlog;
  private long bytes = LEAST_BYTES;
  private long lastFrame = System.nanoTime();

  Throttle(TopologyGroup topology, Backlog backlog) {
    this.topology = topology;
    this.backlog = backlog;
  }

  @Override
  public long batchBytes() {
    return bytes;
  }

  @Override
  public void awaitRoom() throws InterruptedException {
    while (backlog.loadFramesFrom(topology.offset().orElse(0)) >= FRAMES_AHEAD) {
      Thread.sleep(POLL_MILLIS);
    }
    long now = System.nanoTime();
    boolean quick = TimeUnit.NANOSECONDS.toMillis(now - lastFrame) < FRAME_MILLIS;
    lastFrame = now;
    // It shrinks faster than it grows, since frames are taken several at a time.
    bytes =
        quick
            ? Math.min(Load.Pace.super.batchBytes(), bytes * 9 / 8)
            : Math.max(LEAST_BYTES, bytes * 3 / 4);
  }
}
