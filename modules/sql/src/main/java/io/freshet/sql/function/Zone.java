package io.freshet.sql.function;

import io.freshet.core.text.DateTimes;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A time zone, over timestamps that are finite. */
public record Zone(ZoneRules rules) {
  static final Zone UTC = new Zone(ZoneOffset.UTC.getRules());

  private static final long UNIX_SECONDS = DateTimes.UNIX_DAYS * 86_400;
  private static final Instant END_OF_PROBE = Instant.parse("2045-01-01T00:00:00Z");

  /** A fixed offset in the POSIX style, where east of Greenwich is negative. */
  private static final Pattern POSIX =
      Pattern.compile("(?:[A-Za-z]{3,}|<[^>]*>)?([+-]?)(1[0-5]|0?[0-9])(?::([0-5][0-9]))?");

  /** The hours of common abbreviations, which AT TIME ZONE prefers to zones of the same name. */
  private static final Map<String, Integer> ABBREVIATIONS =
      Map.ofEntries(
          Map.entry("Z", 0),
          Map.entry("EST", -5),
          Map.entry("EDT", -4),
          Map.entry("CST", -6),
          Map.entry("CDT", -5),
          Map.entry("MST", -7),
          Map.entry("MDT", -6),
          Map.entry("PST", -8),
          Map.entry("PDT", -7),
          Map.entry("HST", -10),
          Map.entry("WET", 0),
          Map.entry("BST", 1),
          Map.entry("CET", 1),
          Map.entry("CEST", 2),
          Map.entry("EET", 2),
          Map.entry("EEST", 3),
          Map.entry("JST", 9),
          Map.entry("AEST", 10));

  static Zone named(String name) {
    Integer hours = ABBREVIATIONS.get(name.toUpperCase(Locale.ROOT));
    return hours == null ? ofSetting(name) : new Zone(ZoneOffset.ofHours(hours).getRules());
  }

  /** A zone as the setting TimeZone names it. */
  static Zone ofSetting(String name) {
    if (name.equalsIgnoreCase("UTC")) {
      return UTC;
    }
    for (String id : ZoneId.getAvailableZoneIds()) {
      if (id.equalsIgnoreCase(name)) {
        return new Zone(ZoneId.of(id).getRules());
      }
    }
    Matcher posix = POSIX.matcher(name);
    if (!posix.matches()) {
      throw new NotFastException("the time zone " + name, "name a region, such as Europe/Paris");
    }
    int minutes = posix.group(3) == null ? 0 : Integer.parseInt(posix.group(3));
    int west = 3600 * Integer.parseInt(posix.group(2)) + 60 * minutes;
    return new Zone(
        ZoneOffset.ofTotalSeconds(posix.group(1).equals("-") ? west : -west).getRules());
  }

  /** The seconds by which the zone is ahead of UTC at an instant. */
  int offsetAt(long instant) {
    return offsetAtUnixSecond(Math.floorDiv(instant, DateTimes.SECOND) + UNIX_SECONDS);
  }

  private int offsetAtUnixSecond(long second) {
    return rules.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds();
  }

  long toLocal(long instant) {
    return instant + offsetAt(instant) * DateTimes.SECOND;
  }

  /** Of the two readings of a time that was skipped or repeated, PostgreSQL takes the later. */
  long toInstant(long local) {
    LocalDateTime time =
        LocalDateTime.ofEpochSecond(
            Math.floorDiv(local, DateTimes.SECOND) + UNIX_SECONDS, 0, ZoneOffset.UTC);
    ZoneOffsetTransition change = rules.getTransition(time);
    ZoneOffset offset =
        change == null
            ? rules.getOffset(time)
            : change.isGap() ? change.getOffsetBefore() : change.getOffsetAfter();
    return local - offset.getTotalSeconds() * DateTimes.SECOND;
  }

  /** Unix times since 1970 at which other rules would show: around each change, and monthly. */
  public List<Long> telltaleSeconds() {
    List<Long> seconds = new ArrayList<>();
    for (long second = 0; second < END_OF_PROBE.getEpochSecond(); second += 30 * 86_400) {
      seconds.add(second);
    }
    ZoneOffsetTransition change = rules.nextTransition(Instant.EPOCH);
    while (change != null && change.getInstant().isBefore(END_OF_PROBE)) {
      seconds.add(change.toEpochSecond() - 1);
      seconds.add(change.toEpochSecond());
      change = rules.nextTransition(change.getInstant());
    }
    return seconds;
  }

  /** The offsets in seconds at these Unix times, between commas, to hold against the source's. */
  public String offsetsAt(List<Long> seconds) {
    return seconds.stream()
        .map(second -> String.valueOf(offsetAtUnixSecond(second)))
        .collect(Collectors.joining(","));
  }
}
