package io.freshet.sql.file;

import io.freshet.core.error.FreshetException;
import io.freshet.sql.token.Token;
import io.freshet.sql.token.Tokens;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the lengths of time in a view's clauses, which are PostgreSQL's intervals. */
final class Durations {
  static final long SHORTEST_MILLIS = 100;
  private static final long LONGEST_MILLIS = Duration.ofDays(366).toMillis();
  private static final int LONGEST_TEXT = 200;
  private static final String EXAMPLES =
      "Write it as '5 minutes', '90 s', '1h 30m', '1 day' or '00:05:00'.";
  private static final Set<String> FIELDS =
      Set.of("year", "month", "day", "hour", "minute", "second");
  private static final String NUMBER = "(\\d++(?:\\.\\d*+)?|\\.\\d++)";
  private static final Pattern PART =
      Pattern.compile(
          "\\+?(?:(\\d++):([0-5]?\\d)(?::([0-5]?\\d(?:\\.\\d*+)?))?(?![\\d:.])|"
              + NUMBER
              + "\\s*+([a-z]*+))[\\s,]*+");
  private static final Pattern ISO = Pattern.compile("p([\\d.ymwd]*+)(?:t([\\d.hms]++))?");

  private enum Unit {
    MILLISECOND(1, "ms|msecs?|mseconds?|milliseconds?"),
    SECOND(1_000, "s|secs?|seconds?"),
    MINUTE(60_000, "m|mins?|minutes?"),
    HOUR(3_600_000, "h|hrs?|hours?"),
    DAY(86_400_000, "d|days?"),
    WEEK(604_800_000, "w|weeks?");

    private final long millis;
    private final String spellings;

    Unit(long millis, String spellings) {
      this.millis = millis;
      this.spellings = spellings;
    }
  }

  private final Token literal;
  private final Set<Unit> seen = EnumSet.noneOf(Unit.class);
  private BigDecimal millis = BigDecimal.ZERO;

  private Durations(Token literal) {
    this.literal = literal;
  }

  /** Takes {@code [INTERVAL] 'text' [field]} after a clause's keyword, and gives milliseconds. */
  static Stated<Long> take(Tokens tokens, String clause, long leastMillis) {
    tokens.accept("interval");
    Token literal = tokens.take();
    if (literal.kind() != Token.Kind.STRING) {
      throw Syntax.expected("an interval in single quotes after " + clause, literal, EXAMPLES);
    }
    String field = tokens.peek().isAny(FIELDS) ? " " + tokens.take().text() : "";
    BigDecimal millis = new Durations(literal).read(literal.text() + field);
    if (millis.compareTo(BigDecimal.valueOf(leastMillis)) < 0
        || millis.compareTo(BigDecimal.valueOf(LONGEST_MILLIS)) > 0) {
      throw Syntax.error(
          literal.place(),
          "the interval after " + clause + " is out of range",
          "Give one from '%d ms' to '366 days'.".formatted(leastMillis));
    }
    return new Stated<>(millis.setScale(0, RoundingMode.HALF_UP).longValue(), literal.place());
  }

  private BigDecimal read(String written) {
    String text = written.strip().toLowerCase(Locale.ROOT).replaceFirst("^@\\s*+", "");
    Matcher iso = ISO.matcher(text);
    if (iso.matches()) {
      text = iso.group(1).replace("m", "mon") + Objects.toString(iso.group(2), "");
    }
    if (text.isEmpty() || text.length() > LONGEST_TEXT) {
      throw unreadable();
    }
    Matcher part = PART.matcher(text);
    for (int at = 0; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt()) {
        throw unreadable();
      } else if (part.group(1) != null) {
        add(part.group(1), Unit.HOUR);
        add(part.group(2), Unit.MINUTE);
        add(Objects.toString(part.group(3), "0"), Unit.SECOND);
      } else if (!part.group(5).isEmpty()) {
        add(part.group(4), unit(part.group(5)));
      } else if (part.end() == text.length()) {
        add(part.group(4), Unit.SECOND);
      } else if (text.substring(part.end()).matches("\\d++:.*")) {
        add(part.group(4), Unit.DAY);
      } else {
        throw unreadable();
      }
    }
    return millis;
  }

  private void add(String count, Unit unit) {
    if (!seen.add(unit)) {
      throw unreadable();
    }
    millis = millis.add(new BigDecimal(count).multiply(BigDecimal.valueOf(unit.millis)));
  }

  private Unit unit(String word) {
    for (Unit unit : Unit.values()) {
      if (word.matches(unit.spellings)) {
        return unit;
      }
    }
    if (word.matches("mons?|months?|y|yrs?|years?")) {
      throw Syntax.error(
          literal.place(),
          "months and years have no exact length",
          "Write it in days, such as '30 days'.");
    }
    throw unreadable();
  }

  private FreshetException unreadable() {
    return Syntax.error(literal.place(), literal + " is not a length of time", EXAMPLES);
  }
}
