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
  /** How a table came to be ours. */
  enum Kind {
    CREATED,
    PREBUILT,
    DELTAS;

    static Kind of(ViewTable view) {
      return view.prebuilt() ? PREBUILT : CREATED;
    }
  }

  /**
   * What we built on a table.
   *
   * @param lookup as {@link RowLayout#lookupDescription} gives it
   * @param lookupIndex the name of the index through which rows are found
   * @param indexes those of the views file that we created, each with a name
   * @param keepsDeltas whether each change to the table is also written to a table of deltas
   */
  record Design(
      Kind kind,
      String lookup,
      String lookupIndex,
      List<ViewTable.Index> indexes,
      boolean keepsDeltas) {}

  /**
   * A pipeline's claim to a table that exists.
   *
   * @param running whether that pipeline has a checkpoint, which a destroyed one has not
   * @param expired whether a table of deltas has lost entries since it was last empty
   */
  record Claim(String pipeline, boolean running, Design design, boolean expired) {}

  /** Gives the statement that makes our role a table's owner, unless it has an owner's rights. */
  static final String TAKE_OVER =
      """
      SELECT format('ALTER TABLE %s OWNER TO %I;', oid::regclass, current_user)
      FROM pg_class WHERE oid = to_regclass(?) AND NOT pg_has_role(relowner, 'USAGE')
      """;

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
    return new TableName(
        RowLayout.clip(schema, RowLayout.LONGEST_NAME_BYTES),
        RowLayout.clip(view.name(), RowLayout.LONGEST_NAME_BYTES));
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

  /** What we built on a table, if it is ours. */
  Optional<Design> ours(TableName table) throws SQLException {
    return claim(table).filter(held -> held.pipeline().equals(pipeline)).map(Claim::design);
  }

  /**
   * Throws {@link ErrorCode#TABLE_NOT_OURS} unless we may keep a table of this name and kind.
   *
   * @return the claim that we go on from, if there is one
   */
  Optional<Claim> requireAvailable(TableName table, Kind kind) throws SQLException {
    Optional<String> occupant = occupant(table);
    if (occupant.isEmpty()) {
      return Optional.empty();
    }
    Optional<Claim> claim = new Bookkeeping(session).exists() ? claim(table) : Optional.empty();
    String taken = "the target's " + occupant.get() + " " + table;
    String rename =
        "Give the view another name or schema, or drop or rename that " + occupant.get() + ".";
    if (claim.isEmpty()) {
      if (kind == Kind.PREBUILT) {
        return claim;
      }
      boolean adoptable = kind == Kind.CREATED && occupant.get().equals("table");
      throw notOurs(
          taken + " was not created by Freshet",
          rename + (adoptable ? " ON PREBUILT TABLE adopts it." : ""));
    }
    Claim held = claim.get();
    Kind earlier = held.design().kind();
    if (!held.pipeline().equals(pipeline) && (held.running() || kind != Kind.PREBUILT)) {
      throw notOurs(taken + " belongs to the pipeline " + held.pipeline(), rename);
    } else if ((earlier == Kind.DELTAS) != (kind == Kind.DELTAS)) {
      throw notOurs(
          taken + " holds another view's " + (earlier == Kind.DELTAS ? "deltas" : "rows"), rename);
    } else if (earlier == Kind.PREBUILT && kind == Kind.CREATED) {
      throw notOurs(
          taken + " was adopted as a prebuilt one",
          "Keep ON PREBUILT TABLE in the view, or drop or rename that table.");
    }
    return claim;
  }

  private static FreshetException notOurs(String message, String fix) {
    return new FreshetException(ErrorCode.TABLE_NOT_OURS, message, fix);
  }

  private Optional<Claim> claim(TableName table) throws SQLException {
    return session.first(
        """
        SELECT pipeline, pipeline IN (SELECT pipeline FROM _freshet.checkpoint), design, expired
        FROM _freshet.tables WHERE schema_name = ? AND name = ? AND relation = to_regclass(?)
        """,
        row ->
            new Claim(
                row.getString(1),
                row.getBoolean(2),
                Json.read(row.getString(3), Design.class),
                row.getBoolean(4)),
        table.schema(),
        table.name(),
        quoteIdentifier(table));
  }

  /** Claims a table as it now is. */
  void register(TableName table, Design design) throws SQLException {
    session.update(
        """
        INSERT INTO _freshet.tables AS t
        SELECT ?, ?, ?, relation, %s, ? FROM to_regclass(?) AS relation
        ON CONFLICT (schema_name, name) DO UPDATE SET
          pipeline = excluded.pipeline, relation = excluded.relation,
          columns = excluded.columns, design = excluded.design
        WHERE (t.pipeline, t.relation, t.columns, t.design)
          <> (excluded.pipeline, excluded.relation, excluded.columns, excluded.design)
        """
            .formatted(COLUMNS),
        table.schema(),
        table.name(),
        pipeline,
        Json.write(design),
        quoteIdentifier(table));
  }

  void setExpired(TableName table, boolean expired) throws SQLException {
    session.update(
        "UPDATE _freshet.tables SET expired = ? WHERE schema_name = ? AND name = ? AND expired <> ?",
        expired,
        table.schema(),
        table.name(),
        expired);
  }

  void release(TableName table) throws SQLException {
    session.update(
        "DELETE FROM _freshet.tables WHERE schema_name = ? AND name = ?",
        table.schema(),
        table.name());
  }

  Guard guard(TableName table, ViewTable view) {
    return guard("", table, view.key().stream().map(new RowLayout(view)::columnName).toList());
  }

  Guard guard(String subject, TableName table, List<String> key) {
    return new Guard(
        subject,
        List.of(
            key.toArray(String[]::new),
            table.schema(),
            table.name(),
            pipeline,
            quoteIdentifier(table)));
  }
}
