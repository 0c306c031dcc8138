package io.freshet.jdbc.table;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Timestamps;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.books.Claims;
import io.freshet.jdbc.books.Staging;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The table of {@code KEEP DELTAS}. Until an entry expires, its entries sum to the view's table.
 */
final class DeltaTable {
  /** Bounds the delay that expiry adds to one transaction. */
  private static final int EXPIRY_ROWS = 20_000;

  private final Books books;
  private final Blueprint blueprint;
  private final List<Integer> viewColumns;

  DeltaTable(Books books, ViewTable view) {
    this.books = books;
    this.blueprint = Blueprint.ofDeltas(view, books.database());
    this.viewColumns = IntStream.range(0, view.columns().size()).boxed().toList();
  }

  void add(Deltas deltas, ViewTables.Stamp stamp) throws SQLException {
    KeptTable.open(books, blueprint).apply(entries(deltas, stamp));
  }

  /**
   * Adds the entries that lead to the view's new rows, while its table still has the old ones.
   *
   * <p>They start from this table's own sum, which neither tampering with the view's table nor a
   * time without the clause can falsify. Once entries have expired there is no such sum, and they
   * start from the view's table; if that will not do either, this table starts over.
   *
   * @param shown the claim to the view's table, if that is there
   */
  void publish(Staging staged, Optional<Claim> shown, ViewTables.Stamp stamp) throws SQLException {
    Optional<Claim> claim = Ownership.requireAvailable(books, blueprint);
    if (claim.isPresent()
        && claim.get().design().equals(new RowLayout(blueprint, books.session().types()).design())
        && goesOn(staged, shown, stamp)) {
      return;
    }
    try (Sum rows = new Sum(List.of())) {
      staged.read(false, rows::add);
      new Builder(books, blueprint, claim).build(entries(rows, stamp), false);
    }
  }

  private boolean goesOn(Staging staged, Optional<Claim> shown, ViewTables.Stamp stamp)
      throws SQLException {
    try (Sum difference = new Sum(List.of())) {
      KeptTable table = KeptTable.open(books, blueprint);
      if (!table.claim().expired()) {
        table.scan(
            entry ->
                difference.add(
                    entry.select(viewColumns),
                    entry.get(viewColumns.size()) instanceof Long weight ? -weight : 0));
      } else if (shown
          .filter(
              claim ->
                  claim.view().keepDeltasMillis() > 0
                      && claim.view().columns().equals(blueprint.view().columns()))
          .isPresent()) {
        KeptTable.open(books, Blueprint.ofRows(shown.orElseThrow().view(), books.database()))
            .scan(row -> difference.add(row, -1));
      } else {
        return false;
      }
      staged.read(false, difference::add);
      table.apply(entries(difference, stamp));
      return true;
    } catch (Refusal refusal) {
      if (refusal.isTampering()) {
        return false;
      }
      throw refusal;
    }
  }

  /** Deletes some of the entries that are due. Returns whether more may be. */
  boolean expire() throws SQLException {
    KeptTable table = KeptTable.open(books, blueprint);
    Shape shape = table.layout().shape();
    int time = shape.lookup().get(0);
    long keep = blueprint.view().keepDeltasMillis();
    if (keep >= System.currentTimeMillis()) {
      return false;
    }
    Object cutoff =
        shape
            .fields()
            .get(time)
            .storage()
            .toCell()
            .apply(Timestamps.of(Instant.now().minusMillis(keep)));
    long deleted = books.session().rows().deleteBelow(shape, time, cutoff, EXPIRY_ROWS);
    if (deleted > 0 && !table.claim().expired()) {
      new Claims(books).put(table.claim().afterExpiry());
    }
    return deleted == EXPIRY_ROWS;
  }

  private static Deltas entries(Deltas deltas, ViewTables.Stamp stamp) {
    long time = Timestamps.of(stamp.committedAt());
    return new Deltas() {
      @Override
      public void forEach(Batch batch) throws SQLException {
        deltas.forEach(
            rows ->
                batch.accept(
                    rows.stream()
                        .map(
                            row ->
                                new WeightedRow(
                                    row.row().concat(Row.of(row.weight(), stamp.epoch(), time)), 1))
                        .toList()));
      }

      @Override
      public boolean mayDelete() {
        return false;
      }
    };
  }
}
