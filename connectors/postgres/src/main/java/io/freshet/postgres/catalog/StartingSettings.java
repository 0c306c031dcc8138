package io.freshet.postgres.catalog;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Finds the settings with which other clients' sessions start, where the driver sends its own. */
public final class StartingSettings {
  private static final String OF_ROLE_OR_DATABASE =
      """
      SELECT substr(setting, strpos(setting, '=') + 1) AS value
      FROM pg_db_role_setting, unnest(setconfig) setting
      WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
        AND split_part(setting, '=', 1) ILIKE '%s'
      ORDER BY setrole DESC, setdatabase DESC LIMIT 1
      """;

  /** Makes a session read 01/02/2003 as the database's others do, and still print ISO dates. */
  static final String ADOPT_DATE_ORDER =
      "SELECT set_config('DateStyle', value, false), set_config('DateStyle', 'ISO', false) FROM ("
          + OF_ROLE_OR_DATABASE.formatted("DateStyle")
          + ") own";

  private StartingSettings() {}

  /** Runs {@link #ADOPT_DATE_ORDER}, and returns the DateStyle of the others' sessions. */
  public static String adoptDateOrder(Connection connection) throws SQLException {
    return Session.query(connection, ADOPT_DATE_ORDER, row -> row.getString(1)).stream()
        .findFirst()
        .orElse("ISO");
  }

  /** A zone that the client names hides the server's own, even from a superuser. */
  public static String timeZone(Connections connections) {
    try (Connection connection = connections.openInServersZone()) {
      String unnamed =
          "SELECT setting FROM pg_settings WHERE name = 'TimeZone' AND source <> 'client'";
      for (String query : List.of(unnamed, OF_ROLE_OR_DATABASE.formatted("TimeZone"))) {
        List<String> zones = Session.query(connection, query, row -> row.getString(1));
        if (!zones.isEmpty()) {
          return zones.get(0);
        }
      }
    } catch (SQLException e) {
      throw connections.translate("read the time zone", e);
    }
    throw new FreshetException(
        ErrorCode.SOURCE_MISCONFIGURED,
        "the time zone of " + connections + " cannot be seen through this kind of connection",
        "Run this in psql:\nALTER ROLE %s SET timezone FROM CURRENT;"
            .formatted(Connections.quoteIdentifier(connections.user())));
  }
}
