package io.freshet.app.http;

import java.util.concurrent.TimeUnit;

/** Lets so many things through in each second, and counts the rest. */
final class Quota {
  private final long perSecond;
  private long beganNanos = System.nanoTime();
  private long asked;

  Quota(long perSecond) {
    this.perSecond = perSecond;
  }

  boolean admits() {
    return ++asked <= perSecond;
  }

  /** If the second is over, starts the next, and returns how many were not let through. */
  long renew() {
    long nowNanos = System.nanoTime();
    if (nowNanos - beganNanos < TimeUnit.SECONDS.toNanos(1)) {
      return 0;
    }
    long refused = Math.max(0, asked - perSecond);
    beganNanos = nowNanos;
    asked = 0;
    return refused;
  }
}
