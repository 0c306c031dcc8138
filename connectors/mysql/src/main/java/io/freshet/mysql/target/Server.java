package io.freshet.mysql.target;

import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.Set;

/**
 * What differs between servers.
 *
 * @param version as 80023 stands for 8.0.23
 * @param packetBytes the most that a statement or a row may have
 */
record Server(boolean mariaDb, int version, long packetBytes, Set<String> collations) {
  static Server of(Sql sql) throws SQLException {
    var version =
        sql.connection().unwrap(org.mariadb.jdbc.Connection.class).getContext().getVersion();
    return new Server(
        version.isMariaDBServer(),
        version.getMajorVersion() * 10_000
            + version.getMinorVersion() * 100
            + version.getPatchVersion(),
        sql.query("SELECT @@max_allowed_packet", row -> row.getLong(1)).get(0),
        Set.copyOf(sql.strings("SHOW COLLATION")));
  }

  /** The collation under which only identical strings are equal, trailing spaces and all. */
  String exactCollation() {
    return mariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
  }

  /** What keeps a column out of {@code SELECT *}. */
  String invisible() {
    return version >= 80_023 ? " INVISIBLE" : "";
  }
}
