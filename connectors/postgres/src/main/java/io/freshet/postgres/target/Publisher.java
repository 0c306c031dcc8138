package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Written;
import io.freshet.postgres.target.Ownership.Design;
import io.freshet.postgres.target.Ownership.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Makes a view's table hold one generation's staged rows, all inside the server. While the view
 * stays as it is, it runs no DDL on the table and blocks none of its readers.
 */
final class Publisher {
  private final TargetSession session;
  private final Ownership ownership;
  private final Staging staging;
  private final long generation;
  private final RowLayout layout;
  private final DeltaTable.Stamp stamp;
  private final TableName table;
  private final String quoted;
  private final Indexes indexes;
  private final List<TargetColumn> wanted;
  private final Shape shape;

  Publisher(
      TargetSession session,
      Ownership ownership,
      Staging staging,
      Generation generation,
      DeltaTable.Stamp stamp)
      throws SQLException {
    this.session = session;
    this.ownership = ownership;
    this.staging = staging;
    this.generation = generation.id();
    this.layout = new RowLayout(generation.table());
    this.stamp = stamp;
    this.table = ownership.place(generation.table().name());
    this.quoted = quoteIdentifier(table);
    this.indexes = new Indexes(session, table, layout);
    this.wanted = TargetColumn.wanted(session, layout);
    // The room left in each page lets an update stay there and leave the indexes alone.
    this.shape =
        new Shape(
            session, table, wanted, Set.of(RowLayout.HASH_COLUMN), layout.updatable() ? 90 : 100);
  }

  Written publish(boolean truncate) throws SQLException {
    try {
      Kind kind = Kind.of(layout.view());
      Optional<Design> earlier =
          ownership.requireAvailable(table, kind).map(Ownership.Claim::design);
      if (kind == Kind.PREBUILT) {
        return adopt(earlier, truncate);
      }
      return earlier.isPresent() ? replace(earlier.get(), truncate) : create();
    } catch (FreshetException e) {
      if (e.code() != ErrorCode.TABLE_NOT_OURS && e.code() != ErrorCode.PREBUILT_MISFIT) {
        throw e;
      }
      throw new Refusal("cannot be written: " + e.getMessage(), e.fix());
    }
  }

  /** Indexes are built last, which is much quicker than keeping them up row by row. */
  private Written create() throws SQLException {
    new Bookkeeping(session).ensureSchema(table.schema());
    String staged = staging.rows(generation, layout, wanted);
    boolean single = !session.exists("SELECT FROM " + staged + " AS d WHERE weight <> 1 LIMIT 1");
    boolean deletes = !single && hasDeletes(staged);
    String rows = deletes ? sum(wanted) : staged;
    keepDeltas(rows, Optional.empty());
    shape.create();
    Statements statements = new Statements(table, layout, wanted);
    long inserted =
        session.execute(
            single ? statements.insertOnce(rows + " AS d") : statements.insert(rows + " AS d"));
    Design design = indexes.design(Optional.empty());
    indexes.createMissing(design);
    ownership.register(table, design);
    return new Written(inserted, 0);
  }

  private Written replace(Design earlier, boolean truncate) throws SQLException {
    String sum = sum(wanted);
    keepDeltas(sum, Optional.of(earlier));
    Design design = indexes.design(Optional.of(earlier));
    indexes.dropObsolete(earlier, design);
    if (shape.fits() && earlier.lookup().equals(design.lookup())) {
      return finish(truncate ? reload(sum) : converge(sum, design), sum, design);
    }
    long deleted = count();
    shape.change(() -> Indexes.dropLookup(session, table, earlier));
    return finish(new Written(load(sum), deleted), sum, design);
  }

  private Written adopt(Optional<Design> earlier, boolean truncate) throws SQLException {
    Prebuilt.requireFit(session, ownership, table, layout);
    Design design = indexes.design(earlier);
    boolean rehash = earlier.filter(built -> built.lookup().equals(design.lookup())).isEmpty();
    boolean hasHash = TargetColumn.of(session, quoted).contains(TargetColumn.HASH);
    // Its collations may not be the view's, and values of two collations cannot be compared.
    List<TargetColumn> columns = new ArrayList<>(TargetColumn.of(session, quoted));
    columns.remove(TargetColumn.HASH);
    columns.add(TargetColumn.HASH);
    String sum = sum(columns);
    keepDeltas(sum, earlier);

    if (earlier.isPresent()) {
      indexes.dropObsolete(earlier.get(), design);
      if (rehash) {
        Indexes.dropLookup(session, table, earlier.get());
      }
    }
    if (hasHash != layout.hashed()) {
      String action = hasHash ? " DROP %s" : " ADD %s uuid";
      session.execute("ALTER TABLE " + quoted + action.formatted(RowLayout.HASH_COLUMN));
    }
    // Once a write has left a deferred constraint to be checked, the table takes no index.
    indexes.createLookup(design);
    if (truncate) {
      return finish(reload(sum), sum, design);
    }
    if (layout.hashed() && (rehash || !hasHash)) {
      session.execute(new Statements(table, layout, columns).rehash(sum));
    }
    return finish(converge(sum, design), sum, design);
  }

  /** Runs while the view's table still has its old rows. */
  private void keepDeltas(String rows, Optional<Design> earlier) throws SQLException {
    if (layout.view().keepDeltasMillis() > 0) {
      boolean comparable =
          earlier.filter(Design::keepsDeltas).isPresent()
              && (layout.view().prebuilt()
                  || TargetColumn.of(session, quoted)
                      .containsAll(wanted.subList(0, layout.view().columns().size())));
      new DeltaTable(session, ownership, table, layout)
          .publish(rows, wanted, comparable ? Optional.of(quoted) : Optional.empty(), stamp);
    }
  }

  private Written converge(String sum, Design design) throws SQLException {
    // The writer takes only a table that is claimed as it now is.
    ownership.register(table, design);
    return new TableWriter(session, ownership, layout).converge(sum, indexes.primaryKeyServes());
  }

  private Written reload(String sum) throws SQLException {
    long deleted = count();
    session.execute("TRUNCATE ONLY " + quoted);
    return new Written(load(sum), deleted);
  }

  private long load(String sum) throws SQLException {
    return session.execute(new Statements(table, layout, wanted).insert(sum + " AS d"));
  }

  private Written finish(Written written, String sum, Design design) throws SQLException {
    indexes.createMissing(design);
    ownership.register(table, design);
    if (session.exists(
        "SELECT WHERE (SELECT count(*) FROM ONLY %s) <> (SELECT coalesce(sum(weight), 0) FROM %s)"
            .formatted(quoted, sum))) {
      throw new Refusal(
          "cannot take its rows: a trigger or rule holds some back, or two share a key",
          "Drop the trigger or rule, and rebuild the view.");
    }
    return written;
  }

  private long count() throws SQLException {
    return session.query("SELECT count(*) FROM ONLY " + quoted, row -> row.getLong(1)).get(0);
  }

  private String sum(List<TargetColumn> columns) throws SQLException {
    String sum = staging.sum(generation, layout, columns, false);
    if (hasDeletes(sum)) {
      throw new Refusal(
          "cannot take its rows: a row is deleted more often than it is inserted",
          "Rebuild the view.");
    }
    return sum;
  }

  private boolean hasDeletes(String rows) throws SQLException {
    return session.exists("SELECT FROM " + rows + " AS d WHERE weight < 0 LIMIT 1");
  }
}
