package io.freshet.postgres.source;

import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A query finds its tables, their files and their partitions in today's catalog, whatever its
 * snapshot. One that was truncated, rewritten or replaced since would seem to be empty.
 */
final class LockedTables {
  private static final String LOCKED =
      """
      SELECT DISTINCT relation::bigint FROM pg_locks
      WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384
      """;

  private static final String STORAGE =
      """
      SELECT nspname || '.' || relname AS name, concat_ws(' ', c.oid, relfilenode, ARRAY(
        SELECT inhrelid || '.' || i.xmin FROM pg_inherits i WHERE inhparent = c.oid ORDER BY 1))
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE c.oid = ANY (?::oid[]) AND relkind IN ('r', 'p', 'm')
      """;

  private record Stored(String name, String place) {}

  private LockedTables() {}

  /** The name of a table that a transaction has locked, and that its snapshot knows otherwise. */
  static Optional<String> changedSinceSnapshot(Connection snapshot, Session present)
      throws SQLException {
    long[] locked =
        Session.query(snapshot, LOCKED, row -> row.getLong(1)).stream()
            .mapToLong(Long::longValue)
            .toArray();
    Set<Stored> then = new HashSet<>(stored(snapshot, locked));
    return present.call("inspect the tables", connection -> stored(connection, locked)).stream()
        .filter(now -> !then.contains(now))
        .map(Stored::name)
        .findFirst();
  }

  private static List<Stored> stored(Connection connection, long[] tables) throws SQLException {
    return Session.query(
        connection,
        STORAGE,
        row -> new Stored(row.getString(1), row.getString(2)),
        (Object) tables);
  }
}
