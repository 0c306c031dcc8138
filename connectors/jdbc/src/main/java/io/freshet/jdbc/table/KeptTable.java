package io.freshet.jdbc.table;

import io.freshet.core.row.Row;
import io.freshet.core.target.Written;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.books.Claims;
import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.engine.Shape;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A table that is ours, and whose columns are as we left them. */
final class KeptTable {
  private final Books books;
  private final Session session;
  private final Claim claim;
  private final RowLayout layout;

  KeptTable(Books books, Blueprint blueprint, Claim claim) {
    this.books = books;
    this.session = books.session();
    this.claim = claim;
    this.layout = new RowLayout(blueprint, session.types()).adapted(claim.columns());
  }

  /** It refuses a table that was tampered with. */
  static KeptTable open(Books books, Blueprint blueprint) throws SQLException {
    String subject =
        blueprint.kind() == Claim.Kind.DELTAS
            ? "has a table of deltas, " + blueprint.place() + ", that "
            : "";
    Claim claim =
        new Claims(books)
            .to(blueprint.place())
            .filter(held -> held.pipeline().equals(books.pipeline()))
            .orElse(null);
    Description table = books.session().schema().describe(blueprint.place()).orElse(null);
    if (claim == null || table == null || !claim.covers(table)) {
      throw Refusal.tampered(subject + "was dropped, renamed or replaced");
    }
    if (claim.columns().size() == blueprint.columns().size()) {
      KeptTable kept = new KeptTable(books, blueprint, claim);
      if (kept.isIntact(table)) {
        return kept;
      }
    }
    throw Refusal.tampered(subject + "was altered: its columns are no longer the view's");
  }

  boolean isIntact(Description table) {
    return table.visible().equals(claim.columns())
        && table.obstacles().isEmpty()
        && layout.shape().fields().stream().allMatch(field -> table.has(field.name()));
  }

  Claim claim() {
    return claim;
  }

  RowLayout layout() {
    return layout;
  }

  /** The table may have been replaced afterwards, so this object is of no further use. */
  Written apply(Deltas deltas) throws SQLException {
    if (claim.kind() == Claim.Kind.PREBUILT || !Scales.areOutgrown(layout, deltas)) {
      return new Writer(session.rows(), layout, layout.shape(), updatesInPlace()).apply(deltas);
    }
    try (Sum rows = new Sum(layout.shape().key())) {
      long[] counts = new long[2];
      scan(row -> rows.add(row, 1));
      deltas.forEach(
          batch ->
              batch.forEach(
                  delta -> {
                    rows.add(delta);
                    counts[delta.weight() > 0 ? 0 : 1] += Math.abs(delta.weight());
                  }));
      new Builder(books, layout.blueprint(), Optional.of(claim)).build(rows, claim.expired());
      return new Written(counts[0], counts[1]);
    }
  }

  /** Under another unique index, two rows that swap values would collide on the way. */
  private boolean updatesInPlace() throws SQLException {
    Shape shape = layout.shape();
    if (layout.isHashed()
        || shape.key().isEmpty()
        || shape.key().size() == shape.fields().size()
        || !session.rows().updates()) {
      return false;
    }
    List<Shape.Field> key = shape.select(shape.key());
    List<Schema.Index> unique =
        session.schema().indexes(shape.place()).stream().filter(Schema.Index::unique).toList();
    return !unique.isEmpty() && unique.stream().allMatch(index -> index.isOn(key));
  }

  /** The consumer runs no statement. */
  void scan(Consumer<Row> rows) throws SQLException {
    scanCells(cells -> rows.accept(layout.row(cells)));
  }

  /** As {@link #scan}, but it refuses a row that a delete would not find. */
  void scanFindable(Consumer<Row> rows) throws SQLException {
    scanCells(
        cells -> {
          Row row = layout.row(cells);
          if (!layout.finds(row, cells)) {
            throw Refusal.tampered("has rows that Freshet did not write");
          }
          rows.accept(row);
        });
  }

  private void scanCells(Consumer<Row> rows) throws SQLException {
    List<Shape.Field> fields = layout.shape().fields();
    session.sql().stream(
        "SELECT "
            + Shape.list(fields, ", ", field -> field.storage().read(field.quoted()))
            + " FROM "
            + name(),
        result -> {
          @Nullable Object[] cells = new Object[fields.size()];
          for (int i = 0; i < cells.length; i++) {
            cells[i] = session.rows().cell(result, i + 1, fields.get(i).storage());
          }
          rows.accept(Row.of(cells));
        });
  }

  /** Returns how many rows it had. */
  long empty() throws SQLException {
    return session.sql().patiently(() -> session.sql().update("DELETE FROM " + name()));
  }

  private String name() {
    return session.schema().name(layout.shape().place());
  }
}
