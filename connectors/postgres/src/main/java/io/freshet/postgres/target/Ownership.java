package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Which tables are ours. A claim holds the table's name and its {@code regclass}, which a dump
 * writes as a name and a restore looks up again, but which a table created anew does not match.
 */
final class Ownership {
  /**
   * What we built on a table.
   *
   * @param lookup as {@link Layout#lookupDescription} gives it
   * @param lookupIndex the name of the index through which rows are found
   * @param indexes the view's own, each with a name
   */
  record Design(String lookup, String lookupIndex, List<ViewTable.Index> indexes) {}

  /** A pipeline's claim to a table that exists. */
  record Claim(String pipeline, Design design) {}

  /** The columns of {@code relation}, in words that survive a restore and a type's renaming. */
  static final String COLUMNS =
      """
      (SELECT coalesce(string_agg(quote_ident(attname) || ' ' ||
          CASE WHEN atttypid < 16384 THEN format_type(atttypid, atttypmod) ELSE '' END,
          ', ' ORDER BY attnum), '')
        FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped)
      """;

  private final TargetSession session;
  private final String pipeline;

  Ownership(TargetSession session, String pipeline) {
    this.session = session;
    this.pipeline = pipeline;
  }

  /** Where a view's table goes. */
  TableName place(ViewName view) throws SQLException {
    String schema = view.schema();
    if (schema == null) {
      schema =
          session
              .first(
                  "SELECT current_schema() WHERE current_schema() IS NOT NULL",
                  row -> row.getString(1))
              .orElseThrow(
                  () ->
                      new FreshetException(
                          ErrorCode.TARGET_FAILED,
                          "view " + view + " names no schema, and the target has no default one",
                          "Name a schema in the view, or give Freshet's role a search_path with"
                              + " a schema that it may use."));
    }
    return new TableName(schema, view.name());
  }

  /** What bears a name, such as "table" or "index"; empty if a table could be given it. */
  Optional<String> occupant(TableName name) throws SQLException {
    return session.first(
        """
        SELECT coalesce(
          CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view'
            WHEN 'i' THEN 'index' WHEN 'I' THEN 'index' WHEN 'S' THEN 'sequence'
            WHEN 'r' THEN 'table' WHEN 'p' THEN 'table' WHEN 'f' THEN 'foreign table' END, 'type')
        FROM pg_namespace n
          LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = ?::name
          LEFT JOIN pg_type t ON t.typnamespace = n.oid AND t.typname = ?::name AND t.typelem = 0
        WHERE n.nspname = ?::name AND coalesce(c.oid, t.oid) IS NOT NULL
        """,
        row -> row.getString(1),
        name.name(),
        name.name(),
        name.schema());
  }

  Optional<Claim> claim(TableName table) throws SQLException {
    return session.first(
        """
        SELECT pipeline, design FROM _freshet.tables
        WHERE schema_name = ? AND name = ? AND relation = to_regclass(?)
        """,
        row -> new Claim(row.getString(1), Json.read(row.getString(2), Design.class)),
        table.schema(),
        table.name(),
        quoteIdentifier(table));
  }

  boolean isOurs(Optional<Claim> claim) {
    return claim.filter(held -> held.pipeline().equals(pipeline)).isPresent();
  }

  /** The error for a name that is taken by something that is not ours. */
  static FreshetException notOurs(TableName table, String occupant, Optional<Claim> claim) {
    return new FreshetException(
        ErrorCode.TABLE_NOT_OURS,
        "the target's %s %s %s"
            .formatted(
                occupant,
                table,
                claim
                    .map(held -> "belongs to the pipeline " + held.pipeline())
                    .orElse("was not created by Freshet")),
        "Give the view another name or schema, or drop or rename that " + occupant + ".");
  }

  /** Claims a table as it now is. */
  void register(TableName table, Design design) throws SQLException {
    session.update(
        """
        INSERT INTO _freshet.tables
        SELECT ?, ?, ?, relation, %s, ? FROM to_regclass(?) AS relation
        ON CONFLICT (schema_name, name) DO UPDATE SET
          pipeline = excluded.pipeline, relation = excluded.relation,
          columns = excluded.columns, design = excluded.design
        """
            .formatted(COLUMNS),
        table.schema(),
        table.name(),
        pipeline,
        Json.write(design),
        quoteIdentifier(table));
  }

  Guard guard(TableName table, ViewTable view) {
    String[] key =
        view.key().stream().map(place -> view.columns().get(place).name()).toArray(String[]::new);
    return new Guard(List.of(key, table.schema(), table.name(), pipeline, quoteIdentifier(table)));
  }
}
