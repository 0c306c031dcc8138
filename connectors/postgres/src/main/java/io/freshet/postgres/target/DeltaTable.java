package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.postgres.target.Ownership.Design;
import io.freshet.postgres.target.Ownership.Kind;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * The table of {@code KEEP DELTAS}. Until an entry expires, its entries sum to the view's table.
 */
final class DeltaTable {
  /** What each entry of one write says besides its row. */
  record Stamp(long epoch, Instant committedAt) {
    List<Object> parameters() {
      return List.of(epoch, ViewRecords.timestamp(committedAt));
    }
  }

  private static final String MULTIPLICITY = "_freshet_multiplicity";
  private static final String COMMITTED_AT = "_freshet_committed_at";
  private static final List<TargetColumn> OWN_COLUMNS =
      List.of(
          new TargetColumn(MULTIPLICITY, "bigint", null),
          new TargetColumn("_freshet_epoch", "bigint", null),
          new TargetColumn(COMMITTED_AT, "timestamp with time zone", null));

  static final List<String> OWN_NAMES = OWN_COLUMNS.stream().map(TargetColumn::name).toList();

  /** Bounds the delay that expiry adds to one transaction. */
  private static final int EXPIRY_ROWS = 20_000;

  private final TargetSession session;
  private final Ownership ownership;
  private final RowLayout layout;
  private final TableName table;
  private final String quoted;

  DeltaTable(TargetSession session, Ownership ownership, TableName viewTable, RowLayout layout) {
    this.session = session;
    this.ownership = ownership;
    this.layout = layout;
    this.table = beside(viewTable);
    this.quoted = quoteIdentifier(table);
  }

  static TableName beside(TableName viewTable) {
    return new TableName(viewTable.schema(), "delta_" + viewTable.name());
  }

  Guard guard() {
    return ownership.guard("has a table of deltas, " + table + ", that ", table, List.of());
  }

  /**
   * The statement that adds an entry for each row of a relation {@code d}. Its last parameters are
   * those of a {@link Stamp}.
   */
  String insert(String rows, List<TargetColumn> columns) {
    return """
        INSERT INTO %s (%s%s) SELECT d.weight, stamp.*%s
        FROM %s, (VALUES (?::bigint, ?::timestamptz)) AS stamp
        """
        .formatted(
            quoted,
            String.join(", ", OWN_NAMES),
            each(layout::column),
            each(cell -> "d.c" + cell + "::" + columns.get(cell).type()),
            rows);
  }

  /**
   * Creates or reshapes the table, and adds the entries that lead to the view's new rows.
   *
   * <p>They start from the table's own sum, which neither tampering with the view's table nor a
   * time without the clause can falsify. Once entries have expired there is no such sum, and they
   * start from the view's table; if that will not do either, the table starts over.
   *
   * @param rows the new rows, as a relation of {@code weight} and cells
   * @param shown the view's table, if its columns are as before and its deltas have been written
   */
  void publish(String rows, List<TargetColumn> columns, Optional<String> shown, Stamp stamp)
      throws SQLException {
    List<TargetColumn> wanted = new ArrayList<>(columns.subList(0, layout.view().columns().size()));
    wanted.addAll(OWN_COLUMNS);
    Shape shape = new Shape(session, table, wanted, Set.copyOf(OWN_NAMES), 100);
    Optional<Ownership.Claim> claim = ownership.requireAvailable(table, Kind.DELTAS);
    String before =
        "SELECT -%s%s FROM ONLY %s".formatted(MULTIPLICITY, each(layout::column), quoted);
    boolean expired = claim.isPresent() && claim.get().expired();
    if (claim.isEmpty()) {
      shape.create();
    } else if (!shape.fits() || (expired && shown.isEmpty())) {
      shape.change(() -> {});
      expired = false;
    } else if (expired) {
      before = "SELECT -1%s FROM ONLY %s".formatted(each(layout::column), shown.orElseThrow());
    }
    String cells = each(cell -> "c" + cell);
    // Not every type has equality, so rows are matched by their text.
    String difference =
        """
        (SELECT * FROM (
          SELECT sum(weight) OVER alike AS weight, row_number() OVER alike AS copy%1$s
          FROM (SELECT weight%1$s FROM %2$s AS d UNION ALL %3$s) AS d
          WINDOW alike AS (PARTITION BY ROW(0%1$s)::text COLLATE "C")) AS d
        WHERE copy = 1 AND weight <> 0) AS d
        """
            .formatted(cells, rows, before);
    session.update(insert(difference, columns), stamp.parameters().toArray());

    String index =
        claim.isPresent() ? claim.get().design().lookupIndex() : Indexes.ownName(session, table);
    if (!Indexes.exists(session, table, index)) {
      // Without a replica identity, a publication FOR ALL TABLES would make expiry fail.
      session.execute(
          "CREATE INDEX %s ON %2$s (%3$s); ALTER TABLE %2$s REPLICA IDENTITY FULL"
              .formatted(quoteIdentifier(index), quoted, COMMITTED_AT));
    }
    ownership.register(table, new Design(Kind.DELTAS, COMMITTED_AT, index, List.of(), false));
    ownership.setExpired(table, expired);
  }

  /** Deletes the oldest entries that are due, found by the index. Returns whether more may be. */
  boolean expire() throws SQLException {
    session.execute("LOCK ONLY " + quoted + " IN ROW EXCLUSIVE MODE NOWAIT");
    guard().check(session);
    long deleted =
        session.update(
            """
            DELETE FROM ONLY %1$s WHERE ctid = ANY (ARRAY(
              SELECT ctid FROM ONLY %1$s WHERE %2$s < now() - ? * interval '1 millisecond'
              ORDER BY %2$s LIMIT %3$d))
            """
                .formatted(quoted, COMMITTED_AT, EXPIRY_ROWS),
            // Nothing is older than 1970, and a time far enough back would be out of range.
            Math.min(layout.view().keepDeltasMillis(), System.currentTimeMillis()));
    if (deleted > 0) {
      ownership.setExpired(table, true);
    }
    return deleted == EXPIRY_ROWS;
  }

  /** Something for each of the view's columns, each after a comma. */
  private String each(IntFunction<String> text) {
    return RowLayout.following(layout.viewCells(), text);
  }
}
