package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.ViewTable;
import io.freshet.postgres.Faults;
import io.freshet.postgres.target.Ownership.Design;
import io.freshet.postgres.target.Ownership.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/** Takes views out of the target. It touches only the tables that this pipeline has a claim to. */
final class Removal {
  private record Tracked(long group, Generation generation) {}

  /** A table that is dropped, or that stays without our column and index. */
  private record Fate(TableName table, Design design, boolean stays) {}

  /**
   * What keeps a table, or else its hash column, from being dropped along with some other tables.
   */
  private static final String DEPENDENTS =
      """
      SELECT DISTINCT regexp_replace(pg_describe_object(classid, objid, objsubid), '^rule _RETURN on ', '')
      FROM (VALUES (to_regclass(?), ?, ?::regclass[])) AS asked (relation, whole, dropped)
        JOIN pg_type t ON typrelid = relation
        JOIN pg_depend d ON deptype = 'n'
      WHERE ((refclassid, refobjid) = ('pg_class'::regclass, relation)
            AND (whole OR refobjsubid = (
              SELECT attnum FROM pg_attribute WHERE attrelid = relation AND attname = '%s'))
          OR whole AND refclassid = 'pg_type'::regclass AND refobjid IN (t.oid, typarray))
        AND NOT (classid = 'pg_class'::regclass AND objid = ANY (dropped))
        AND NOT EXISTS (SELECT FROM pg_depend part
          WHERE (part.classid, part.objid) = (d.classid, d.objid) AND part.deptype IN ('a', 'i')
            AND part.refclassid = 'pg_class'::regclass
            AND (part.refobjid = ANY (dropped) OR (part.refobjid, part.refobjsubid) = (d.refobjid, d.refobjsubid)))
      ORDER BY 1
      """
          .formatted(RowLayout.HASH_COLUMN);

  private final TargetSession session;
  private final String pipeline;
  private final Ownership ownership;
  private final List<ViewName> views;
  private final List<Tracked> generations;
  private final List<Fate> fates = new ArrayList<>();

  /** Finds what is to go, and changes nothing. */
  Removal(TargetSession session, String pipeline, List<ViewName> views, boolean preserveTables)
      throws SQLException {
    this.session = session;
    this.pipeline = pipeline;
    this.ownership = new Ownership(session, pipeline);
    this.views = views;
    this.generations =
        session
            .query(
                "SELECT group_id, id, definition FROM _freshet.generations WHERE pipeline = ? ORDER BY id",
                row ->
                    new Tracked(
                        row.getLong(1),
                        new Generation(
                            row.getLong(2), Json.read(row.getString(3), ViewTable.class), "")),
                pipeline)
            .stream()
            .filter(tracked -> views.contains(tracked.generation().table().name()))
            .toList();
    for (ViewName view : new LinkedHashSet<>(views)) {
      TableName table = ownership.place(view);
      // The clause protects a table even before the generation that has it is published.
      boolean prebuilt =
          generations.stream()
              .map(tracked -> tracked.generation().table())
              .anyMatch(shape -> shape.prebuilt() && shape.name().equals(view));
      if (!isSpelledOtherwise(view, table)) {
        ownership
            .ours(table)
            .filter(design -> design.kind() != Kind.DELTAS)
            .ifPresent(
                design ->
                    fates.add(
                        new Fate(
                            table,
                            design,
                            preserveTables || prebuilt || design.kind() == Kind.PREBUILT)));
        TableName deltas = DeltaTable.beside(table);
        ownership
            .ours(deltas)
            .filter(design -> design.kind() == Kind.DELTAS)
            .ifPresent(design -> fates.add(new Fate(deltas, design, preserveTables)));
      }
    }
  }

  /** Whether the table has passed to a view that stays, as from {@code v} to {@code public.v}. */
  private boolean isSpelledOtherwise(ViewName view, TableName table) throws SQLException {
    for (ViewRecord record : new ViewRecords(session, pipeline).all()) {
      ViewName other = record.view();
      if (other.name().equals(view.name())
          && !views.contains(other)
          && record.state() != ViewState.ORPHANED
          && ownership.place(other).equals(table)) {
        return true;
      }
    }
    return false;
  }

  void check() throws SQLException {
    for (Fate fate : fates) {
      String quoted = quoteIdentifier(fate.table());
      for (String grant : session.strings(Ownership.TAKE_OVER, quoted)) {
        throw new FreshetException(
            ErrorCode.PRIVILEGE_MISSING,
            "Freshet's role in the target needs to own the table " + fate.table(),
            grant);
      }
      List<String> dependents =
          session.strings(DEPENDENTS, quoted, !fate.stays(), dropped().toArray(String[]::new));
      if (!dependents.isEmpty()) {
        String part = fate.stays() ? "the column " + RowLayout.HASH_COLUMN + " of " : "";
        throw new FreshetException(
            ErrorCode.TABLE_IN_USE,
            "%sthe target's table %s is needed by %s"
                .formatted(part, fate.table(), String.join(", ", dependents)),
            fate.stays()
                ? "Define that again without the column, which goes when Freshet gives up the table."
                : "Drop that first, or keep the table with --preserve-table.");
      }
    }
  }

  /** The tables go first, so that no wait for one holds a row that a group may want. */
  void perform() throws SQLException {
    check();
    removeTables();
    for (Fate fate : fates) {
      ownership.release(fate.table());
    }
    for (ViewName view : views) {
      new ViewRecords(session, pipeline).remove(view);
    }
    for (Tracked tracked : generations) {
      new Progress(session, pipeline, tracked.group()).forget(tracked.generation());
    }
  }

  private void removeTables() throws SQLException {
    try {
      if (!dropped().isEmpty()) {
        session.execute("DROP TABLE " + String.join(", ", dropped()));
      }
      for (Fate fate : fates) {
        if (fate.stays()) {
          handOver(fate.table(), fate.design());
        }
      }
    } catch (SQLException e) {
      if (!Refusal.LOCKED.equals(e.getSQLState()) && !Refusal.DEPENDED_ON.equals(e.getSQLState())) {
        throw e;
      }
      throw new FreshetException(
          ErrorCode.TABLE_IN_USE,
          "another session is using the target's table %s: %s"
              .formatted(
                  String.join(" or ", fates.stream().map(fate -> fate.table().toString()).toList()),
                  Faults.message(e)),
          "Let that session finish, or end it: pg_locks shows it. Then drop the view again.",
          e);
    }
  }

  private void handOver(TableName table, Design design) throws SQLException {
    String quoted = quoteIdentifier(table);
    boolean referenced =
        session.exists(
            """
            SELECT FROM pg_constraint JOIN pg_class i ON i.oid = conindid
            WHERE contype = 'f' AND confrelid = to_regclass(?) AND i.relname = ?::name
            """,
            quoted,
            design.lookupIndex());
    if (!referenced) {
      Indexes.dropLookup(session, table, design);
    }
    if (TargetColumn.of(session, quoted).contains(TargetColumn.HASH)) {
      session.execute("ALTER TABLE " + quoted + " DROP " + RowLayout.HASH_COLUMN);
    }
  }

  private List<String> dropped() {
    return fates.stream()
        .filter(fate -> !fate.stays())
        .map(fate -> quoteIdentifier(fate.table()))
        .toList();
  }
}
