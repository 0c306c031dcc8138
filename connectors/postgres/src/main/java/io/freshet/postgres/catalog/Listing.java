package io.freshet.postgres.catalog;

import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a publication that an administrator made carries one table. We can keep no record in such a
 * publication, so a gap shows in the table's version.
 *
 * @param stamp differs once the table has been out of the publication; empty if there is a fault
 * @param byName whether it is listed itself, and so cannot have been unlogged in between
 */
public record Listing(String stamp, boolean byName, @Nullable Fault fault) {
  /**
   * Why the log lacks some of the table's changes.
   *
   * @param reason completes a sentence that starts with the table's name
   */
  public record Fault(String reason, String statements) {}

  /** How the comment of a publication starts that Freshet made, in any format. */
  public static final String OWN_COMMENT = "freshet-[0-9]+ tables=";

  private static final String QUERY =
      """
      WITH in_schemas AS (%s)
      SELECT c.oid, format('%%s.%%I', c.relnamespace::regnamespace, c.relname) AS sql,
        p.oid || '.' || p.xmin AS settings, r.oid IS NOT NULL AS by_name,
        coalesce(r.oid::text, CASE WHEN puballtables THEN 'all' END, (
          SELECT min(s.oid || '.' || d.xmin) FROM in_schemas s, pg_depend d
          WHERE (pnpubid, pnnspid) = (p.oid, c.relnamespace)
            AND (d.classid, d.objid, d.refobjid) = ('pg_class'::regclass, c.oid, c.relnamespace))
        ) AS entry,
        pubinsert AND pubupdate AND pubdelete AND pubtruncate AS whole,
        coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL AS narrowed,
        c.relkind = 'p' AND NOT pubviaroot AS by_partition,
        to_jsonb(p) ->> 'pubgencols' = 'n' AND EXISTS (SELECT FROM pg_attribute
          WHERE attrelid = c.oid AND attgenerated = 's' AND NOT attisdropped) AS lacks_generated,
        pubviaroot AND EXISTS (
          SELECT FROM pg_partition_ancestors(c.oid) JOIN pg_class a ON a.oid = relid
          WHERE a.oid <> c.oid AND (puballtables
            OR (p.oid, a.oid) IN (SELECT prpubid, prrelid FROM pg_publication_rel)
            OR (p.oid, a.relnamespace) IN (SELECT pnpubid, pnnspid FROM in_schemas))) AS by_root
      FROM pg_publication p CROSS JOIN pg_class c
      LEFT JOIN pg_publication_rel r ON (r.prpubid, r.prrelid) = (p.oid, c.oid)
      WHERE pubname = ? AND c.oid = ANY (?::oid[])
        AND coalesce(obj_description(p.oid, 'pg_publication'), '') !~ ('^' || ?)
      """;

  /**
   * Those of the tables that exist, by number; none unless the publication is an administrator's.
   */
  public static Map<Long, Listing> read(
      Connection connection, String publication, List<Long> tables) throws SQLException {
    String schemas =
        connection.getMetaData().getDatabaseMajorVersion() >= 15
            ? "TABLE pg_publication_namespace"
            : "SELECT 0::oid AS oid, 0::oid AS pnpubid, 0::oid AS pnnspid";
    return Session.query(
            connection,
            QUERY.formatted(schemas),
            row -> Map.entry(row.getLong("oid"), listing(row, publication)),
            publication,
            tables.stream().mapToLong(Long::longValue).toArray(),
            OWN_COMMENT)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Listing listing(ResultSet row, String publication) throws SQLException {
    Fault fault = fault(row, publication);
    String stamp = fault == null ? row.getString("settings") + "." + row.getString("entry") : "";
    return new Listing(stamp, row.getBoolean("by_name"), fault);
  }

  private static @Nullable Fault fault(ResultSet row, String publication) throws SQLException {
    String where = " the publication " + publication;
    String alter = "ALTER PUBLICATION " + Connections.quoteIdentifier(publication);
    String table = " TABLE ONLY " + row.getString("sql") + ";";
    if (row.getBoolean("by_root")) {
      return new Fault("is a partition, whose changes" + where + " gives to its root", "");
    } else if (row.getString("entry") == null) {
      return new Fault("is not in" + where, alter + " ADD" + table);
    } else if (row.getBoolean("narrowed")) {
      return new Fault(
          "has a row filter or a column list in" + where,
          alter + " DROP" + table + "\n" + alter + " ADD" + table);
    } else if (!row.getBoolean("whole")) {
      return new Fault(
          "has only some kinds of change in" + where,
          alter + " SET (publish = 'insert, update, delete, truncate');");
    } else if (row.getBoolean("by_partition")) {
      return new Fault(
          "is partitioned, and its changes go by the partitions' names in" + where,
          alter + " SET (publish_via_partition_root = true);");
    } else if (row.getBoolean("lacks_generated")) {
      return new Fault(
          "has generated columns that are left out of" + where,
          alter + " SET (publish_generated_columns = stored);");
    }
    return null;
  }
}
