package io.freshet.mysql.catalog;

import io.freshet.core.catalog.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/** The tables that Freshet writes where this server is a target. */
final class ViewTables {
  private static final String PREFIX = "_freshet";

  private ViewTables() {}

  static boolean isBookkeeping(TableName table) {
    return table.schema().equals(PREFIX) || table.name().startsWith(PREFIX);
  }

  static Set<TableName> all(Connection connection) throws SQLException {
    return Set.of();
  }
}
