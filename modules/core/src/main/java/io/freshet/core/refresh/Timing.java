package io.freshet.core.refresh;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * When a group's tables change.
 *
 * @param minMillis for {@code ON CHANGE}, the least time between refreshes; else 0
 * @param maxMillis for {@code ON CHANGE} the most, and for {@code EVERY} the period; else 0
 */
public record Timing(Kind kind, long minMillis, long maxMillis) {
  public static final Timing ON_COMMIT = new Timing(Kind.ON_COMMIT, 0, 0);
  public static final Timing ON_DEMAND = new Timing(Kind.ON_DEMAND, 0, 0);

  /** The clause's first words. */
  public enum Kind {
    ON_COMMIT,
    ON_DEMAND,
    EVERY,
    ON_CHANGE
  }

  public static Timing every(Duration period) {
    return new Timing(Kind.EVERY, 0, period.toMillis());
  }

  public static Timing onChange(Duration min, Duration max) {
    return new Timing(Kind.ON_CHANGE, min.toMillis(), max.toMillis());
  }

  public boolean isDeferred() {
    return kind != Kind.ON_COMMIT;
  }

  /** The clause, as a views file spells it. */
  @Override
  public String toString() {
    return switch (kind) {
      case ON_COMMIT -> "ON COMMIT";
      case ON_DEMAND -> "ON DEMAND";
      case EVERY -> "EVERY '" + spell(maxMillis) + "'";
      case ON_CHANGE -> "ON CHANGE MIN '" + spell(minMillis) + "' MAX '" + spell(maxMillis) + "'";
    };
  }

  private static String spell(long millis) {
    for (TimeUnit unit : List.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES)) {
      if (millis > 0 && millis % unit.toMillis(1) == 0) {
        return spell(millis, unit);
      }
    }
    return spell(millis, millis % 1000 == 0 ? TimeUnit.SECONDS : TimeUnit.MILLISECONDS);
  }

  private static String spell(long millis, TimeUnit unit) {
    long count = millis / unit.toMillis(1);
    String plural = unit.name().toLowerCase(Locale.ROOT);
    return count + " " + (count == 1 ? plural.substring(0, plural.length() - 1) : plural);
  }
}
