package io.freshet.postgres.catalog;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.TableName;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Lists the source's own materialized views. */
final class MaterializedViews {
  // A view's depth is its longest chain of views, plain ones included, down to the tables.
  private static final String QUERY =
      """
      WITH RECURSIVE reads (reader, oid, depth) AS (
        SELECT oid, oid, 0 FROM pg_class WHERE relkind = 'm'
        UNION
        SELECT reader, d.refobjid, depth + 1
        FROM reads
        JOIN pg_rewrite r ON r.ev_class = reads.oid AND r.ev_type = '1'
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
          AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> reads.oid
        WHERE depth < 1000)
      SELECT n.nspname, c.relname, pg_get_viewdef(c.oid) AS query,
        ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index
          WHERE indrelid = c.oid AND indisvalid ORDER BY indexrelid) AS indexes
      FROM (SELECT reader, max(depth) AS depth FROM reads GROUP BY reader) deepest
      JOIN pg_class c ON c.oid = reader
      JOIN pg_namespace n ON n.oid = c.relnamespace
      ORDER BY depth, n.nspname, c.relname
      """;

  private MaterializedViews() {}

  static List<Catalog.MaterializedView> list(Connection connection) throws SQLException {
    return Session.query(
        connection,
        QUERY,
        row ->
            new Catalog.MaterializedView(
                new TableName(row.getString("nspname"), row.getString("relname")),
                Relations.definition(row.getString("query")),
                Session.strings(row, "indexes")));
  }
}
