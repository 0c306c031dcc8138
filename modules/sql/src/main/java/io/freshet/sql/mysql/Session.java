package io.freshet.sql.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.catalog.TableName;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.Zone;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The settings under which the source runs a query, and its habits. MySQL's versions differ from
 * each other and from MariaDB, so a habit is found by trying it. Each question is asked once.
 */
public final class Session {
  /** The rows 1, 0 and 0, whose average has endless digits. */
  private static final String THIRD =
      " FROM (SELECT 1 AS a UNION ALL SELECT 0 UNION ALL SELECT 0) t";

  private final Catalog catalog;
  private final Map<String, String> answers = new HashMap<>();
  private final Map<String, Optional<ZoneId>> zones = new HashMap<>();

  public Session(Catalog catalog) {
    this.catalog = catalog;
  }

  /** The text of an expression over constants. */
  String ask(String expression) {
    return answers.computeIfAbsent(expression, catalog::evaluate);
  }

  /** As {@link #ask}, for a question too large to be worth remembering. */
  String askOnce(String expression) {
    return catalog.evaluate(expression);
  }

  private boolean holds(String condition) {
    try {
      return ask(condition).equals("1");
    } catch (QueryRejectedException e) {
      answers.put(condition, "0");
      return false;
    }
  }

  public boolean isMariaDb() {
    return version().contains("MariaDB");
  }

  String version() {
    return ask("VERSION()");
  }

  /** Whether our own sessions have a mode. */
  public boolean hasMode(String mode) {
    return List.of(ask("@@session.sql_mode").split(",", -1)).contains(mode);
  }

  /** Whether the user's sessions, in which a query was written, may have a mode. */
  public boolean mayHaveMode(String mode) {
    return hasMode(mode) || List.of(ask("@@global.sql_mode").split(",", -1)).contains(mode);
  }

  public boolean foldsTables() {
    return !ask("@@lower_case_table_names").equals("0");
  }

  /** That of literals. */
  public String collation() {
    return ask("@@session.collation_connection");
  }

  /** That of the literals in a view of the source, which its maker's session decided. */
  public String collation(TableName view) {
    return ask(
        ("(SELECT collation_connection FROM information_schema.views"
                + " WHERE table_schema = %s AND table_name = %s)")
            .formatted(literal(view.schema()), literal(view.name())));
  }

  /** Whether a column of the table is printed with leading zeros, which its type does not tell. */
  boolean fillsWithZeros(TableName table) {
    return !ask(("(SELECT COUNT(*) FROM information_schema.columns WHERE table_schema = %s AND table_name = %s"
                + " AND column_type LIKE '%%zerofill')")
            .formatted(literal(table.schema()), literal(table.name())))
        .equals("0");
  }

  /** A string in a spelling that no mode changes. */
  static String literal(String text) {
    return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
  }

  long number(String setting) {
    return new BigInteger(ask("@@session." + setting))
        .min(BigInteger.valueOf(Long.MAX_VALUE))
        .longValue();
  }

  /** Whether a quotient has no more digits than its type shows. An average has more regardless. */
  boolean roundsQuotients() {
    return holds("(SELECT (MAX(a) / 3 - " + shownThird() + ") * 1e0 = 0" + THIRD + ")");
  }

  /** Whether =, < and their like see only the digits that a decimal shows. */
  boolean roundsToCompare() {
    return holds("(SELECT AVG(a) = " + shownThird() + THIRD + ")");
  }

  boolean roundsWindowAverages() {
    return holds("(SELECT (AVG(a) OVER () - " + shownThird() + ") * 1e0 = 0" + THIRD + " LIMIT 1)");
  }

  private String shownThird() {
    return "0." + "3".repeat((int) number("div_precision_increment"));
  }

  /** Whether ROUND and TRUNCATE can add digits. */
  boolean roundingWidens() {
    return holds("(SELECT LENGTH(ROUND(MAX(a) * 1.0, 3)) = 5" + THIRD + ")");
  }

  /** Whether a whole number is signed, so that a larger one can be taken from it. */
  boolean isSigned(String number) {
    return holds("(SELECT " + number + " - 10000 < 0" + THIRD + " LIMIT 1)");
  }

  /** Whether a cast to fewer digits of a second rounds. */
  boolean roundsTimes() {
    return holds("SECOND(CAST(TIMESTAMP '2000-01-01 00:00:00.9' AS DATETIME)) = 1");
  }

  /** Whether ROLLUP gives its grand total even of no rows. */
  public boolean rollsUpNothing() {
    return holds(
        "(SELECT COUNT(*) FROM (SELECT a" + THIRD + " WHERE a > 1 GROUP BY a WITH ROLLUP) r)");
  }

  /** The zone in which the source reads a TIMESTAMP, once its rules have been found to be ours. */
  ZoneId zone() {
    String name = ask("IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)");
    return zones
        .computeIfAbsent(
            name,
            unused ->
                Stream.of(name, catalog.timeZone(), ZoneId.systemDefault().getId())
                    .flatMap(Session::zoneNamed)
                    .filter(this::hasSameOffsets)
                    .findFirst())
        .orElseThrow(
            () ->
                new NotFastException(
                    "the time zone " + name + ", whose rules this Java runtime does not share",
                    "set the source's time_zone to an offset, or to a region's name"));
  }

  private static Stream<ZoneId> zoneNamed(String name) {
    try {
      return Stream.of(ZoneId.of(name).normalized());
    } catch (DateTimeException unknown) {
      return Stream.of();
    }
  }

  private boolean hasSameOffsets(ZoneId id) {
    Zone zone = new Zone(id.getRules());
    List<Long> seconds =
        zone.telltaleSeconds().stream().filter(s -> s > 0 && s < Integer.MAX_VALUE).toList();
    String question =
        seconds.stream()
            .map(s -> "TIMESTAMPDIFF(SECOND,'1970-01-01',FROM_UNIXTIME(%d))-%1$d".formatted(s))
            .collect(Collectors.joining(",", "CONCAT_WS(',',", ")"));
    return askOnce(question).equals(zone.offsetsAt(seconds));
  }
}
