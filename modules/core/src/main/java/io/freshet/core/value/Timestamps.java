package io.freshet.core.value;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Converts between instants and the values of {@link Type.Kind#TIMESTAMPTZ}. */
public final class Timestamps {
  private static final Instant ORIGIN = Instant.parse("2000-01-01T00:00:00Z");

  private Timestamps() {}

  public static long of(Instant instant) {
    return ChronoUnit.MICROS.between(ORIGIN, instant);
  }

  public static Instant toInstant(long micros) {
    return ORIGIN.plus(micros, ChronoUnit.MICROS);
  }
}
