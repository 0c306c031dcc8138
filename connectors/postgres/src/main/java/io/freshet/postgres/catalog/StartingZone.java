package io.freshet.postgres.catalog;

import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Finds the time zone in which a session starts whose client names none. The driver always names
 * the JVM's, which hides that setting from the session itself.
 */
final class StartingZone {
  private static final String OF_ROLE_OR_DATABASE =
      """
      SELECT substr(setting, length('TimeZone=') + 1)
      FROM pg_db_role_setting, unnest(setconfig) setting
      WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
        AND setting ILIKE 'TimeZone=%'
      ORDER BY setrole DESC, setdatabase DESC
      """;

  private StartingZone() {}

  static String read(Connection connection) throws SQLException {
    List<String> zones = Session.query(connection, OF_ROLE_OR_DATABASE, row -> row.getString(1));
    return zones.isEmpty()
        ? Session.query(connection, "SHOW log_timezone", row -> row.getString(1)).get(0)
        : zones.get(0);
  }
}
