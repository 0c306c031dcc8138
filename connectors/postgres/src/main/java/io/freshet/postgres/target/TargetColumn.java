package io.freshet.postgres.target;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.postgres.Connections;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column in the target's words.
 *
 * @param type as a cast spells it
 * @param collation quoted; null for the type's own
 */
record TargetColumn(String name, String type, @Nullable String collation) {
  static final TargetColumn HASH = new TargetColumn(RowLayout.HASH_COLUMN, "uuid", null);

  static String createTable(String table, List<TargetColumn> columns) {
    return columns.stream()
        .map(column -> Connections.quoteIdentifier(column.name()) + " " + column.definition())
        .collect(Collectors.joining(", ", "CREATE TABLE " + table + " (", ")"));
  }

  /** What follows the name in CREATE TABLE. */
  String definition() {
    return collation == null ? type : type + " COLLATE " + collation;
  }

  /** The columns of a table. Those of two tables are equal just if they are alike. */
  static List<TargetColumn> of(TargetSession session, String table) throws SQLException {
    return session.query(
        """
        SELECT attname, format_type(atttypid, atttypmod),
          CASE WHEN attcollation <> typcollation THEN attcollation::regcollation::text END
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
        """,
        row -> new TargetColumn(row.getString(1), row.getString(2), row.getString(3)),
        table);
  }

  /**
   * A column for each cell, as near to the source's as this target allows, and as {@link #of} would
   * give it.
   */
  static List<TargetColumn> wanted(TargetSession session, RowLayout layout) throws SQLException {
    List<TargetColumn> columns = new ArrayList<>();
    for (int cell : layout.viewCells()) {
      Type type = layout.type(cell);
      Type element = Objects.requireNonNullElse(type.element(), type);
      String fallback = type.element() == null ? "text" : "text[]";
      String name = element.builtIn() || has(session, element) ? type.sql() : fallback;
      columns.add(
          new TargetColumn(
              layout.columnName(cell),
              spelled(session, name),
              collation(session, element.collation(), name)));
    }
    if (layout.hashed()) {
      columns.add(HASH);
    }
    return columns;
  }

  /** Before version 17, only a plan tells the catalog's spelling of a type with its modifiers. */
  private static String spelled(TargetSession session, String type) throws SQLException {
    String output = session.strings("EXPLAIN (VERBOSE, COSTS OFF) SELECT NULL::" + type).get(1);
    return output.substring(output.indexOf("::") + 2);
  }

  /** An enum of the same name is of no use if it lacks a label. */
  private static boolean has(TargetSession session, Type type) throws SQLException {
    return session.exists(
        """
        SELECT FROM pg_type t
        WHERE oid = to_regtype(?) AND has_type_privilege(oid, 'USAGE') AND (typtype = 'e') = ?
          AND typtype <> 'd'
          AND ? <@ ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid)
        """,
        type.name(),
        type.kind() == Type.Kind.ENUM,
        type.labels().toArray(String[]::new));
  }

  private static @Nullable String collation(
      TargetSession session, @Nullable Collation collation, String type) throws SQLException {
    if (collation == null || collation.name().equals("default")) {
      return null;
    }
    return session
        .first(
            """
            SELECT oid::regcollation::text FROM pg_collation
            WHERE collname = ?::name AND collisdeterministic = ?
              AND collencoding IN (-1, pg_char_to_encoding(getdatabaseencoding()))
              AND has_schema_privilege(collnamespace, 'USAGE')
              AND oid <> (SELECT typcollation FROM pg_type WHERE oid = to_regtype(?))
            ORDER BY pg_collation_is_visible(oid) DESC, oid
            """,
            row -> row.getString(1),
            collation.name(),
            collation.deterministic(),
            type)
        .orElse(null);
  }
}
