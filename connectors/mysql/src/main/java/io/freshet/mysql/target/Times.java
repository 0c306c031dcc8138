package io.freshet.mysql.target;

import io.freshet.core.text.DateTimes;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.jdbc.storage.Storage;
import java.math.BigInteger;
import java.time.LocalDate;

/** Dates and times, which cross as text. A zero or invalid date is text already. */
final class Times {
  private static final long FIRST_DAY = DateTimes.days(LocalDate.of(1, 1, 1));
  private static final long END_DAY = DateTimes.days(LocalDate.of(10_000, 1, 1));
  private static final long UNIX_MICROS = DateTimes.UNIX_DAYS * DateTimes.DAY;
  private static final String YEARS = "it holds only the years 1 to 9999";

  private Times() {}

  static Storage date(Type type) {
    return column("date", 0, type).only(value -> isWithin(value, FIRST_DAY, END_DAY), YEARS);
  }

  static Storage time(Type type, int digits) {
    return exact(column("time", digits, type), digits)
        .only(
            value -> isWithin(value, 1 - 839 * DateTimes.HOUR, 839 * DateTimes.HOUR),
            "it holds less than 839 hours");
  }

  static Storage datetime(Type type, int digits) {
    return exact(column("datetime", digits, type), digits)
        .only(value -> isWithin(value, FIRST_DAY * DateTimes.DAY, END_DAY * DateTimes.DAY), YEARS);
  }

  /** Without its clause, the column might be given the current time. */
  static Storage timestamp(Type type, int digits, Server server) {
    boolean unsigned = server.mariaDb() && server.version() >= 110_500;
    long end = (1L << (unsigned ? 32 : 31)) * DateTimes.SECOND - UNIX_MICROS;
    return exact(column("timestamp", digits, type), digits)
        .withClause("NULL")
        .only(
            value -> isWithin(value, DateTimes.SECOND - UNIX_MICROS, end),
            "it holds only times from 1970 to " + (unsigned ? 2106 : 2038));
  }

  private static Storage column(String name, int digits, Type type) {
    return Storage.of(
            digits == 0 ? name : name + "(" + digits + ")",
            value -> ValueText.format(value, type).replace("+00", ""),
            cell -> ValueText.parse((String) cell, type))
        .through("#", "CAST(# AS CHAR)");
  }

  /** The server would round in silence. */
  private static Storage exact(Storage storage, int digits) {
    long unit = BigInteger.TEN.pow(6 - digits).longValue();
    return storage.only(
        value -> !(value instanceof Long micros) || micros % unit == 0,
        "it holds " + digits + " digits of a second");
  }

  private static boolean isWithin(Object value, long first, long end) {
    return !(value instanceof Long count) || (count >= first && count < end);
  }
}
