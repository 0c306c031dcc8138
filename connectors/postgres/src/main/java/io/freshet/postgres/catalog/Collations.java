package io.freshet.postgres.catalog;

import io.freshet.core.value.Collation;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Reads collations, whose catalog columns are named differently in each version. */
final class Collations {
  private static final String QUERY =
      """
      SELECT c.collname, c.collisdeterministic,
        coalesce(d ->> 'datlocprovider', replace(c.collprovider::text, 'd', 'c')) AS provider,
        coalesce(d ->> 'datcollate', j ->> 'collcollate') AS sorting,
        coalesce(d ->> 'datctype', j ->> 'collctype') AS casing,
        coalesce(d ->> 'datlocale', d ->> 'daticulocale', j ->> 'colllocale',
          j ->> 'colliculocale', j ->> 'collcollate') AS locale,
        coalesce(d ->> 'daticurules', j ->> 'collicurules') IS NOT NULL AS tailored
      FROM pg_collation c, to_jsonb(c) j
      LEFT JOIN LATERAL (
        SELECT to_jsonb(b) FROM pg_database b
        WHERE j ->> 'collprovider' = 'd' AND b.datname = current_database()) own (d) ON true
      WHERE c.oid = ?::oid
      """;

  /** Before glibc 2.35, some builds of C.UTF-8 misplaced characters such as these. */
  private static final List<String> IN_CODE_POINT_ORDER =
      IntStream.of('B', 'a', 0xE9, 0x7FF, 0x800, 0xFFFD, 0xFFFF, 0x10000, 0x1F600, 0x10FFFF)
          .mapToObj(Character::toString)
          .toList();

  private Collations() {}

  static Collation read(Connection connection, long oid) throws SQLException {
    return Session.query(connection, QUERY, row -> collation(connection, row), oid).get(0);
  }

  static List<String> sort(Connection connection, List<String> strings, String collation)
      throws SQLException {
    List<String> names =
        Session.query(
            connection,
            """
            SELECT oid::regcollation::text FROM pg_collation
            WHERE collname = ? AND collencoding IN (-1, pg_char_to_encoding(getdatabaseencoding()))
            ORDER BY pg_collation_is_visible(oid) DESC, oid
            """,
            row -> row.getString(1),
            collation);
    String name = names.isEmpty() ? Connections.quoteIdentifier(collation) : names.get(0);
    return Session.query(
        connection,
        "SELECT s FROM unnest(?::text[]) s ORDER BY s COLLATE " + name,
        row -> row.getString(1),
        (Object) strings.toArray(String[]::new));
  }

  private static Collation collation(Connection connection, ResultSet row) throws SQLException {
    String name = row.getString("collname");
    // Custom ICU rules cannot be told from the locale, so nothing may be assumed of them.
    boolean deterministic = row.getBoolean("collisdeterministic") && !row.getBoolean("tailored");
    return switch (row.getString("provider")) {
      case "i" ->
          new Collation(name, Collation.Provider.ICU, row.getString("locale"), deterministic);
      case "b" -> new Collation(name, Collation.Provider.BINARY, row.getString("locale"), true);
      default ->
          isBinary(connection, name, row.getString("sorting"))
              ? new Collation(name, Collation.Provider.BINARY, row.getString("casing"), true)
              : new Collation(name, Collation.Provider.LIBC, row.getString("sorting"), true);
    };
  }

  private static boolean isBinary(Connection connection, String name, String locale)
      throws SQLException {
    return locale.matches("C|POSIX")
        || (locale.matches("(?i)C\\.UTF-?8")
            && sort(connection, IN_CODE_POINT_ORDER, name).equals(IN_CODE_POINT_ORDER));
  }
}
