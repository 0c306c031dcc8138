package io.freshet.postgres.catalog;

import io.freshet.core.catalog.TableName;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Finds where a query's rows come from, without running any part of it. */
final class Reads {
  private static final String LOCKED =
      """
      WITH RECURSIVE reached (oid) AS (
        SELECT coalesce(pg_partition_root(relation)::oid, relation) FROM pg_locks
        WHERE locktype = 'relation' AND pid = pg_backend_pid() AND relation >= 16384
        UNION SELECT i.inhrelid FROM reached r JOIN pg_inherits i ON i.inhparent = r.oid)
      SELECT n.nspname, c.relname
      FROM reached JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p', 'm', 'f') AND NOT c.relispartition
      ORDER BY 1, 2
      """;

  /** An extension's functions in C seldom read tables, and an immutable one has promised not to. */
  private static final String FUNCTIONS =
      """
      SELECT DISTINCT p.proname FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
      WHERE p.proname = ANY (?::name[]) AND p.oid >= 16384 AND p.provolatile <> 'i'
        AND l.lanname NOT IN ('c', 'internal')
      ORDER BY 1
      """;

  private static final String BOOKKEEPING_IS_READABLE =
      """
      SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname = '_freshet' AND c.relname = 'tables'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
      """;

  private static final String USERS_TABLES =
      """
      SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't'
        AND c.oid >= 16384 AND n.nspname NOT IN ('_freshet', 'information_schema')
        AND NOT EXISTS (SELECT FROM pg_depend
          WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
        %s
      ORDER BY 1, 2
      """;

  private Reads() {}

  /**
   * Parsing a query locks all that it reads, through views too. Planning it, as EXPLAIN does, would
   * also call its functions on constants.
   */
  static List<TableName> relations(Connection connection, String query) throws SQLException {
    Session.execute(connection, "BEGIN READ ONLY");
    Descriptions.fields(connection, query);
    List<TableName> tables =
        Session.query(connection, LOCKED, row -> new TableName(row.getString(1), row.getString(2)));
    Session.execute(connection, "ROLLBACK");
    return tables;
  }

  static List<String> functions(Connection connection, List<String> names) throws SQLException {
    return Session.query(
        connection,
        FUNCTIONS,
        row -> row.getString(1),
        connection.createArrayOf("text", names.toArray()));
  }

  static List<TableName> usersTables(Connection connection) throws SQLException {
    String notOurs =
        Session.query(connection, BOOKKEEPING_IS_READABLE, row -> true).isEmpty()
            ? ""
            : "AND NOT EXISTS (SELECT FROM _freshet.tables WHERE relation = c.oid)";
    return Session.query(
        connection,
        USERS_TABLES.formatted(notOurs),
        row -> new TableName(row.getString(1), row.getString(2)));
  }

  static boolean isViewTable(Connection connection, TableName table) throws SQLException {
    return !Session.query(connection, BOOKKEEPING_IS_READABLE, row -> true).isEmpty()
        && !Session.query(
                connection,
                "SELECT FROM _freshet.tables WHERE relation = to_regclass(?)",
                row -> true,
                Connections.quoteIdentifier(table.schema(), table.name()))
            .isEmpty();
  }
}
