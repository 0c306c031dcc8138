package io.freshet.app.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times and sizes, as flags and reports spell them. */
public final class Amounts {
  private static final String NUMBER = "(\\d{1,6}(?:\\.\\d{1,3})?) ?";
  private static final Pattern TIME =
      Pattern.compile(
          NUMBER + "(?:(ms)|(m|mins?|minutes?)|(h|hours?)|s|secs?|seconds?|)",
          Pattern.CASE_INSENSITIVE);
  private static final List<String> SIZE_UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");
  private static final Pattern SIZE =
      Pattern.compile(NUMBER + "(" + String.join("|", SIZE_UNITS) + ")", Pattern.CASE_INSENSITIVE);

  private Amounts() {}

  /** Such as 500ms, 90s, 5m or 1h. A bare number counts seconds. */
  public static Optional<Duration> time(String text) {
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    Duration unit = Duration.ofSeconds(1);
    if (parts.group(2) != null) {
      unit = Duration.ofMillis(1);
    } else if (parts.group(3) != null) {
      unit = Duration.ofMinutes(1);
    } else if (parts.group(4) != null) {
      unit = Duration.ofHours(1);
    }
    return Optional.of(Duration.ofMillis(times(parts.group(1), unit.toMillis())));
  }

  /** Such as 512MiB or 10GiB. */
  static Optional<Long> bytes(String text) {
    Matcher parts = SIZE.matcher(text);
    for (int unit = 0; unit < SIZE_UNITS.size() && parts.matches(); unit++) {
      if (SIZE_UNITS.get(unit).equalsIgnoreCase(parts.group(2))) {
        return Optional.of(times(parts.group(1), 1L << (10 * unit)));
      }
    }
    return Optional.empty();
  }

  public static String spellBytes(long bytes) {
    int unit = 0;
    double size = (double) bytes;
    for (; size >= 1024 && unit < SIZE_UNITS.size() - 1; unit++) {
      size /= 1024;
    }
    return String.format(
        Locale.ROOT, unit == 0 ? "%.0f %s" : "%.1f %s", size, SIZE_UNITS.get(unit));
  }

  private static long times(String number, long unit) {
    return new BigDecimal(number).multiply(BigDecimal.valueOf(unit)).longValue();
  }
}
