package io.freshet.sql.function;

import static java.util.Objects.requireNonNull;

import io.freshet.core.text.DateTimes;
import io.freshet.core.value.Interval;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the intervals that queries make of a number and a unit: {@code hours || ' hours'}. */
final class Quantities {
  private static final Pattern QUANTITY =
      Pattern.compile("(-?[0-9]{1,9}(?:\\.[0-9]{1,30})?) ?(millisecond|second|minute|hour|day)s?");
  private static final Map<String, Long> MICROS =
      Map.of(
          "millisecond", DateTimes.SECOND / 1000,
          "second", DateTimes.SECOND,
          "minute", DateTimes.MINUTE,
          "hour", DateTimes.HOUR,
          "day", DateTimes.DAY);

  /** Any nearer to half a microsecond, and the source's floating point decides the rounding. */
  private static final double MOST_ROUNDING = 0.4999;

  private Quantities() {}

  /** Null if the text is anything else. */
  static @Nullable Interval parse(String text) {
    Matcher quantity = QUANTITY.matcher(text);
    if (!quantity.matches()) {
      return null;
    }
    BigDecimal number = new BigDecimal(quantity.group(1));
    long unit = requireNonNull(MICROS.get(quantity.group(2)));
    int days = unit == DateTimes.DAY ? number.intValue() : 0;
    BigDecimal exact = number.subtract(BigDecimal.valueOf(days)).multiply(BigDecimal.valueOf(unit));
    BigDecimal micros = exact.setScale(0, RoundingMode.HALF_UP);
    return exact.subtract(micros).abs().doubleValue() > MOST_ROUNDING
        ? null
        : new Interval(0, days, micros.longValueExact());
  }
}
