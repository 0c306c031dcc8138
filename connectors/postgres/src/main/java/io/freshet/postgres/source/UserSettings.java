package io.freshet.postgres.source;

import io.freshet.core.catalog.Column;
import io.freshet.core.value.Type;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Relations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/**
 * Has a query computed under the settings of a user's session, and its result spelled under ours.
 *
 * @param zone the time zone in which the database's sessions start
 * @param dateStyle their DateStyle
 */
record UserSettings(String zone, String dateStyle) {
  private static final String ADOPT =
      """
      SET LOCAL TimeZone = %s; SET LOCAL IntervalStyle TO DEFAULT; SET LOCAL jit TO DEFAULT;
      SET LOCAL extra_float_digits TO DEFAULT; SET LOCAL bytea_output TO DEFAULT;
      SET LOCAL quote_all_identifiers TO DEFAULT
      """;

  private static final String SPELLS_AS_WE_DO =
      """
      SELECT current_setting('IntervalStyle') = 'postgres' AND current_setting('bytea_output') = 'hex'
        AND current_setting('extra_float_digits')::integer > 0
      """;

  /**
   * Each WHERE is evaluated once, before its scan. So the server takes on the DateStyle, computes
   * the whole result, takes on our spelling, and only then prints. The driver hangs up on any
   * DateStyle but ISO, and is not told of one that ends with the statement.
   */
  private static final String RESPELLED =
      """
      WITH result AS MATERIALIZED (%s
      ) SELECT * FROM result WHERE 0 < (
        SELECT pg_catalog.count(pg_catalog.set_config(name, value, true))
        FROM (VALUES ('DateStyle', 'ISO'), %s) ours (name, value) WHERE 0 <= (
          SELECT pg_catalog.count(*) FROM result
          WHERE (SELECT pg_catalog.set_config('DateStyle', %s, true)) IS NOT NULL))
      """;

  /** Takes on the settings until the next rollback, and returns the query to run under them. */
  String adopt(Connection connection, String sql, List<Column> columns) throws SQLException {
    Session.execute(connection, ADOPT.formatted(Connections.quoteLiteral(zone)));
    String query = Relations.definition(sql);
    // Left as it is, a query may use parallel workers and needs no room for its result.
    boolean readable =
        dateStyle.startsWith("ISO")
            && columns.stream().noneMatch(UserSettings::isKeptAsText)
            && Session.query(connection, SPELLS_AS_WE_DO, row -> row.getBoolean(1)).get(0);
    return readable
        ? query
        : RESPELLED.formatted(query, Connections.SPELLING, Connections.quoteLiteral(dateStyle));
  }

  /** Such a value, a range of instants for one, is compared by its text, which must be in UTC. */
  private static boolean isKeptAsText(Column column) {
    Type type = column.type();
    return Objects.requireNonNullElse(type.element(), type).kind() == Type.Kind.OPAQUE;
  }
}
