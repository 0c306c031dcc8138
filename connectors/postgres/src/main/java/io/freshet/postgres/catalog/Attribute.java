package io.freshet.postgres.catalog;

import io.freshet.core.catalog.Column;
import io.freshet.core.value.Type;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as the catalog has it.
 *
 * @param generated {@code pg_attribute.attgenerated}
 * @param expression that of a generated column which the log lacks, unless a partition stores the
 *     values of another
 * @param version differs once the name means another column, or a type prints its values otherwise
 * @param stamp differs after any change to the column, harmless or not
 */
record Attribute(
    Column column, String generated, @Nullable String expression, String version, String stamp) {
  // An enum's labels and a composite's fields count, however deep in the column's type they are.
  private static final String QUERY =
      """
      SELECT a.attname, a.atttypid, a.atttypmod, a.attcollation, a.attnotnull, a.attgenerated::text,
        a.xmin::text AS stamp,
        CASE WHEN a.attgenerated = 'v' OR a.attgenerated = 's' AND NOT ? THEN (
          SELECT CASE count(DISTINCT printed) WHEN 1 THEN min(printed) END
          FROM pg_attribute p JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (p.attrelid, p.attnum),
            pg_get_expr(d.adbin, d.adrelid) printed
          WHERE p.attname = a.attname AND p.attrelid = ANY (
            CASE a.attgenerated WHEN 's' THEN ?::oid[] ELSE ARRAY[a.attrelid] END))
        END AS expression,
        concat_ws('.', a.attnum, CASE WHEN a.atttypid >= 16384 THEN (
          WITH RECURSIVE parts (oid) AS (
            SELECT a.atttypid
            UNION
            SELECT part FROM parts JOIN pg_type t USING (oid), unnest(
              ARRAY[t.typelem, t.typbasetype]
              || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid)
              || ARRAY(SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid))) part
            WHERE part >= 16384)
          SELECT md5(string_agg(trace, ' ' ORDER BY trace)) FROM parts, LATERAL (
            SELECT e.oid || ':' || e.xmin FROM pg_enum e WHERE e.enumtypid = parts.oid
            UNION ALL
            SELECT concat_ws(':', f.attrelid, f.attnum, f.atttypid)
            FROM pg_type t JOIN pg_attribute f ON f.attrelid = t.typrelid WHERE t.oid = parts.oid
          ) traces (trace)) END) AS version
      FROM pg_attribute a WHERE a.attrelid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped
      ORDER BY a.attnum
      """;

  /** The columns of a relation, which is given with its partitions. */
  static List<Attribute> read(Connection connection, List<Storage> tree) throws SQLException {
    Types types = new Types(connection);
    return Session.query(
        connection,
        QUERY,
        row -> {
          Type type =
              types.resolve(
                  row.getLong("atttypid"), row.getInt("atttypmod"), row.getLong("attcollation"));
          return new Attribute(
              new Column(row.getString("attname"), type, !row.getBoolean("attnotnull")),
              row.getString("attgenerated"),
              row.getString("expression"),
              row.getString("version"),
              row.getString("stamp"));
        },
        Relations.logsGeneratedColumns(connection),
        tree.stream().mapToLong(Storage::oid).toArray(),
        tree.get(0).oid());
  }
}
