package io.freshet.postgres.catalog;

import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A relation as the server stores it: the table itself, or one of its partitions.
 *
 * @param sql its name, qualified, and quoted where that is needed
 * @param kind {@code pg_class.relkind}
 * @param persistence {@code pg_class.relpersistence}
 * @param identity {@code pg_class.relreplident}
 * @param key the columns of the index that is or could be its replica identity; empty if none
 * @param keyId differs once that key was dropped and made again; 0 if there is none
 * @param hasVirtualColumn whether it has a generated column that no publication can carry
 * @param file the number of the file that holds its rows
 * @param attachment differs once a partition was truncated, rewritten, or detached and attached
 */
public record Storage(
    long oid,
    String sql,
    char kind,
    char persistence,
    char identity,
    List<String> key,
    long keyId,
    boolean hasVirtualColumn,
    long file,
    String attachment) {

  // Walks pg_inherits because pg_partition_tree waits for locks. A key is known by its constraint
  // if it has one, since REINDEX CONCURRENTLY gives the index another number.
  private static final String TREE =
      """
      WITH RECURSIVE tree (oid, depth, link) AS (
        SELECT ?::oid, 0, ''
        UNION ALL
        SELECT i.inhrelid, depth + 1, i.xmin::text
        FROM tree JOIN pg_inherits i ON i.inhparent = tree.oid
        JOIN pg_class parent ON parent.oid = tree.oid AND parent.relkind = 'p')
      SELECT c.oid, format('%s.%I', c.relnamespace::regnamespace, c.relname) AS sql, c.relkind,
        c.relpersistence, c.relreplident, c.relfilenode,
        concat_ws('.', c.oid, c.relfilenode, link) AS attachment,
        ARRAY(
          SELECT a.attname::text
          FROM unnest(i.indkey) WITH ORDINALITY k (attnum, place), pg_attribute a
          WHERE place <= i.indnkeyatts AND a.attrelid = c.oid AND a.attnum = k.attnum
          ORDER BY place) AS key,
        coalesce((SELECT min(oid) FROM pg_constraint
          WHERE conrelid = c.oid AND conindid = i.indexrelid AND contype IN ('p', 'u')),
          i.indexrelid, 0) AS key_id,
        EXISTS (SELECT FROM pg_attribute
          WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped) AS has_virtual
      FROM tree JOIN pg_class c USING (oid)
      LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
        AND CASE c.relreplident WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false
          ELSE i.indisprimary END
      ORDER BY depth, c.oid
      """;

  /** A relation, followed by its partitions; empty if it is gone. */
  public static List<Storage> tree(Connection connection, long oid) throws SQLException {
    return Session.query(
        connection,
        TREE,
        row ->
            new Storage(
                row.getLong("oid"),
                row.getString("sql"),
                row.getString("relkind").charAt(0),
                row.getString("relpersistence").charAt(0),
                row.getString("relreplident").charAt(0),
                Session.strings(row, "key"),
                row.getLong("key_id"),
                row.getBoolean("has_virtual"),
                row.getLong("relfilenode"),
                row.getString("attachment")),
        oid);
  }

  public boolean holdsRows() {
    return kind == 'r';
  }

  /** Whether the log names old rows by less than the given key of the whole table. */
  public boolean needsIdentity(List<String> tableKey) {
    return holdsRows() && !logsWholeRows() && (tableKey.isEmpty() || !key.containsAll(tableKey));
  }

  /** Whether the server refuses updates and deletes of it while it is published. */
  public boolean isUnwritableIfPublished() {
    return needsIdentity(key) || (holdsRows() && logsWholeRows() && hasVirtualColumn);
  }

  public boolean logsWholeRows() {
    return identity == 'f';
  }
}
