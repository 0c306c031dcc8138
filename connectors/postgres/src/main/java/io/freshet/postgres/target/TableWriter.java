package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Written;
import io.freshet.jdbc.table.Edits;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Adds deltas to one view's table, at a cost that the deltas set. It serves many transactions. */
final class TableWriter {
  /** Bounds a round trip's parameters, which are held whole by both client and server. */
  private static final long TRIP_BYTES = 8 << 20;

  private final TargetSession session;
  private final RowLayout layout;
  private final Guard guard;
  private final Optional<DeltaTable> deltaTable;
  private final List<TargetColumn> columns;
  private final Statements statements;
  private final String delete;
  private final String update;
  private final String insert;

  /**
   * Whether a delete and an insert with one key become an UPDATE. Not so under another unique
   * index, since two rows that swap values would collide on the way.
   */
  private boolean updating;

  TableWriter(TargetSession session, Ownership ownership, RowLayout layout) throws SQLException {
    this.session = session;
    this.layout = layout;
    TableName table = ownership.place(layout.view().name());
    guard = ownership.guard(table, layout.view());
    deltaTable =
        layout.view().keepDeltasMillis() > 0
            ? Optional.of(new DeltaTable(session, ownership, table, layout))
            : Optional.empty();
    guard();
    Map<String, TargetColumn> byName = new HashMap<>();
    TargetColumn.of(session, quoteIdentifier(table))
        .forEach(column -> byName.put(column.name(), column));
    columns = new ArrayList<>();
    for (int cell : layout.cells()) {
      TargetColumn column = byName.get(layout.columnName(cell));
      if (column == null) {
        throw Refusal.tampered("has no column " + layout.column(cell));
      }
      columns.add(column);
    }
    statements = new Statements(table, layout, columns);
    delete = statements.delete(Statements.parameters(layout.lookup()));
    update = statements.update(Statements.parameters(layout.cells()));
    insert = statements.insert(Statements.parameters(layout.cells()));
  }

  /** Deletes go first, so that no unique index sees a key twice. */
  Written apply(List<WeightedRow> deltas, DeltaTable.Stamp stamp) throws SQLException {
    Edits edits = Edits.of(deltas, layout.view().key(), updating);

    Trip trip = new Trip();
    trip.add(delete, layout.lookup(), edits.deletes(), List.of(), TableWriter::count);
    trip.add(update, layout.cells(), edits.updates(), List.of(), TableWriter::count);
    trip.add(insert, layout.cells(), edits.inserts(), List.of(), TableWriter::count);
    if (deltaTable.isPresent()) {
      String keep = deltaTable.get().insert(Statements.parameters(layout.viewCells()), columns);
      trip.add(keep, layout.viewCells(), deltas, stamp.parameters(), List::size);
    }
    trip.send();
    int updated = edits.updates().size();
    return new Written(count(edits.inserts()) + updated, count(edits.deletes()) + updated);
  }

  Written applyStaged(Staging staging, long generation, DeltaTable.Stamp stamp)
      throws SQLException {
    guard();
    String sum = staging.sum(generation, layout, columns, updating);
    long deleted = write(statements::delete, sum, "weight < 0 AND NOT paired");
    long updated = updating ? write(statements::update, sum, "weight > 0 AND paired") : 0;
    long inserted = write(statements::insert, sum, "weight > 0 AND NOT paired");
    guard();
    if (deltaTable.isPresent()) {
      session.update(deltaTable.get().insert(sum + " AS d", columns), stamp.parameters().toArray());
      deltaTable.get().guard().check(session);
    }
    return new Written(inserted + updated, deleted + updated);
  }

  /**
   * Makes the table hold just the rows of a sum without negative weights, and leaves alone those
   * that are right already. It compares values, not only hashes, and so mends what others changed.
   *
   * @param distinct whether the table is known to hold no key twice, which spares counting copies
   */
  Written converge(String sum, boolean distinct) throws SQLException {
    long deleted = session.execute(statements.deleteStrangers(sum, updating));
    deleted += distinct ? 0 : session.execute(statements.deleteSurplus(sum));
    long updated = updating ? session.execute(statements.updateDiffering(sum)) : 0;
    long inserted =
        session.execute(distinct ? statements.insertNewKeys(sum) : statements.insertMissing(sum));
    return new Written(inserted + updated, deleted + updated);
  }

  private long write(UnaryOperator<String> statement, String sum, String condition)
      throws SQLException {
    String rows = "(SELECT * FROM " + sum + " WHERE " + condition + ") AS d";
    long expected =
        session.query("SELECT sum(abs(weight)) FROM " + rows, row -> row.getLong(1)).get(0);
    requireAll(expected, session.execute(statement.apply(rows)));
    return expected;
  }

  private static long count(List<WeightedRow> rows) {
    return rows.stream().mapToLong(row -> Math.abs(row.weight())).sum();
  }

  private void guard() throws SQLException {
    adapt(guard.check(session));
  }

  private void adapt(boolean colliding) {
    updating = layout.updatable() && !colliding;
  }

  private static void requireAll(long expected, long written) {
    if (written != expected) {
      throw Refusal.tampered(
          "was changed by someone else: %d of %d rows to be written were missing or held back"
              .formatted(expected - written, expected));
    }
  }

  /** Statements that share a round trip. The guards go last, when the tables are locked. */
  private final class Trip {
    private final StringBuilder sql = new StringBuilder();
    private final List<Object> parameters = new ArrayList<>();
    private final List<Long> expected = new ArrayList<>();
    private long bytes;

    /**
     * Adds a statement for as many runs of the rows as their size takes.
     *
     * @param last the parameters that follow those of the rows
     * @param effect how many rows of its table the statement must write for a run
     */
    void add(
        String statement,
        List<Integer> cells,
        List<WeightedRow> rows,
        List<Object> last,
        ToLongFunction<List<WeightedRow>> effect)
        throws SQLException {
      int end = 0;
      while (end < rows.size()) {
        if (bytes >= TRIP_BYTES) {
          send();
        }
        int start = end;
        while (end < rows.size() && bytes < TRIP_BYTES) {
          bytes += rows.get(end++).row().footprint();
        }
        bind(statement, cells, rows.subList(start, end));
        parameters.addAll(last);
        expected.add(effect.applyAsLong(rows.subList(start, end)));
      }
    }

    private void bind(String statement, List<Integer> cells, List<WeightedRow> rows) {
      sql.append(statement).append(";\n");
      long[] weights = rows.stream().mapToLong(WeightedRow::weight).toArray();
      parameters.add(weights);
      for (int cell : cells) {
        @Nullable String[] texts = new String[rows.size()];
        for (int i = 0; i < texts.length; i++) {
          texts[i] = layout.cell(rows.get(i).row(), cell);
        }
        parameters.add(texts);
      }
    }

    void send() throws SQLException {
      Optional<Guard> deltaGuard = deltaTable.map(DeltaTable::guard);
      sql.append(Guard.QUERY);
      parameters.addAll(guard.parameters());
      if (deltaGuard.isPresent()) {
        sql.append(";\n").append(Guard.QUERY);
        parameters.addAll(deltaGuard.get().parameters());
      }
      long[] written = new long[expected.size()];
      try (PreparedStatement statement = session.prepare(sql.toString(), parameters)) {
        statement.execute();
        for (int i = 0; i < written.length; i++) {
          written[i] = statement.getLargeUpdateCount();
          statement.getMoreResults();
        }
        adapt(guard.read(statement.getResultSet()));
        if (deltaGuard.isPresent()) {
          statement.getMoreResults();
          deltaGuard.get().read(statement.getResultSet());
        }
      }
      for (int i = 0; i < written.length; i++) {
        requireAll(expected.get(i), written[i]);
      }
      sql.setLength(0);
      parameters.clear();
      expected.clear();
      bytes = 0;
    }
  }
}
