package io.freshet.sql.function;

import io.freshet.core.text.DateTimes;
import io.freshet.sql.expression.EvaluationException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * {@code to_date} and {@code to_timestamp}, for patterns of numbers alone. PostgreSQL forgives much
 * in the text; we read only text that follows the pattern digit for digit.
 */
final class TimestampParsing {
  private static final List<String> FIELDS = List.of("YYYY", "MM", "DD", "HH24", "MI", "SS");
  private static final Pattern TOKEN =
      Pattern.compile("YYYY|yyyy|MM|mm|DD|dd|HH24|hh24|MI|mi|SS|ss|([-/.:, ])(?=[A-Za-z])");

  private final String pattern;
  private final List<String> fields = new ArrayList<>();
  private final Pattern shape;

  private TimestampParsing(Site site) {
    pattern = site.constant(1, "pattern");
    StringBuilder regex = new StringBuilder();
    Matcher token = TOKEN.matcher(pattern);
    for (int at = 0; at < pattern.length(); at = token.end()) {
      if (!token.region(at, pattern.length()).lookingAt()
          || fields.contains(token.group().toUpperCase(Locale.ROOT))
          || (at == 0 && token.group(1) != null)) {
        throw new NotFastException(site.name() + " with the pattern '" + pattern + "'", null);
      }
      if (token.group(1) == null) {
        fields.add(token.group().toUpperCase(Locale.ROOT));
        regex.append(token.group().equalsIgnoreCase("YYYY") ? "([0-9]{4})" : "([0-9]{2})");
      } else {
        regex.append(Pattern.quote(token.group()));
      }
    }
    if (!fields.contains("YYYY")) {
      throw new NotFastException(site.name() + " with a pattern that has no YYYY", null);
    }
    shape = Pattern.compile(regex.toString());
  }

  static void register(FunctionTable.Section table) {
    table.bound(
        "to_date(text, text): date",
        site -> {
          TimestampParsing parsing = new TimestampParsing(site);
          return site.unary((String text) -> Math.floorDiv(parsing.read(text), DateTimes.DAY));
        });
    table.bound(
        "to_timestamp(text, text): timestamptz",
        site -> {
          TimestampParsing parsing = new TimestampParsing(site);
          Zone zone = site.traits().zone();
          return site.unary((String text) -> zone.toInstant(parsing.read(text)));
        });
  }

  private long read(String text) {
    Matcher matcher = shape.matcher(text);
    if (!matcher.matches()) {
      throw new EvaluationException(
          "\"%s\" does not follow the pattern \"%s\" digit for digit, as Freshet needs"
              .formatted(text, pattern));
    }
    int[] values = new int[FIELDS.size()];
    for (int i = 0; i < fields.size(); i++) {
      values[FIELDS.indexOf(fields.get(i))] = Integer.parseInt(matcher.group(i + 1));
    }
    try {
      // PostgreSQL takes a month or a day of zero as one that was not given.
      LocalDateTime time =
          LocalDateTime.of(
              values[0],
              Math.max(values[1], 1),
              Math.max(values[2], 1),
              values[3],
              values[4],
              values[5]);
      return DateTimes.days(time.toLocalDate()) * DateTimes.DAY
          + time.toLocalTime().toSecondOfDay() * DateTimes.SECOND;
    } catch (DateTimeException e) {
      throw new EvaluationException("date/time field value out of range: \"" + text + "\"");
    }
  }
}
