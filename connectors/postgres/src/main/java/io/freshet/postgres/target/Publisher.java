package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Written;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes a view's table hold one generation's staged rows, all inside the server. */
final class Publisher {
  private final TargetSession session;
  private final Bookkeeping bookkeeping;
  private final Ownership ownership;
  private final Staging staging;
  private final long generation;
  private final Layout layout;
  private final TableName table;
  private final String quoted;
  private final Indexes indexes;
  private final List<TargetColumn> wanted;

  Publisher(TargetSession session, String pipeline, Staging staging, Generation generation)
      throws SQLException {
    this.session = session;
    this.bookkeeping = new Bookkeeping(session);
    this.ownership = new Ownership(session, pipeline);
    this.staging = staging;
    this.generation = generation.id();
    this.layout = new Layout(generation.table());
    this.table = ownership.place(generation.table().name());
    this.quoted = quoteIdentifier(table);
    this.indexes = new Indexes(session, table, layout);
    this.wanted = TargetColumn.wanted(session, layout);
  }

  Written publish(boolean truncate) throws SQLException {
    Optional<String> occupant = ownership.occupant(table);
    if (occupant.isEmpty()) {
      bookkeeping.ensureSchema(table.schema());
      String staged = staging.rows(generation, layout, wanted);
      create();
      boolean deletes = session.exists("SELECT FROM " + staged + " AS d WHERE weight < 0 LIMIT 1");
      return new Written(fill(deletes ? sum() : staged, indexes.design(Optional.empty())), 0);
    }
    Optional<Ownership.Claim> claim = ownership.claim(table);
    if (!ownership.isOurs(claim)) {
      FreshetException taken = Ownership.notOurs(table, occupant.get(), claim);
      throw new Refusal("cannot be created: " + taken.getMessage(), taken.fix());
    }
    return replaceRows(claim.orElseThrow().design(), truncate);
  }

  private Written replaceRows(Ownership.Design earlier, boolean truncate) throws SQLException {
    String sum = sum();
    Ownership.Design design = indexes.design(Optional.of(earlier));
    indexes.dropObsolete(earlier, design);
    List<TargetColumn> present = TargetColumn.of(session, quoted);
    List<TargetColumn> columns = asCatalogSpells(sum);
    boolean sameOrder = keepsOrder(names(present), names(columns));
    if (sameOrder
        && Set.copyOf(present).equals(Set.copyOf(columns))
        && earlier.lookup().equals(design.lookup())) {
      ownership.register(table, design);
      long emptied = truncate ? count() : 0;
      if (truncate) {
        session.execute("TRUNCATE ONLY " + quoted);
      }
      Written written = new TableWriter(session, ownership, layout).converge(sum);
      indexes.createMissing(design);
      requireRowsOf(sum);
      return written.plus(new Written(0, emptied));
    }
    long deleted = count();
    if (sameOrder) {
      session.execute("DELETE FROM ONLY " + quoted);
      indexes.dropLookup(earlier);
      alter(present, columns);
    } else {
      recreate();
    }
    return new Written(fill(sum, design), deleted);
  }

  private long count() throws SQLException {
    return session.query("SELECT count(*) FROM ONLY " + quoted, row -> row.getLong(1)).get(0);
  }

  private String sum() throws SQLException {
    String sum = staging.sum(generation, layout, wanted, false);
    if (session.exists("SELECT FROM " + sum + " WHERE weight < 0 LIMIT 1")) {
      throw new Refusal(
          "cannot take its rows: a row is deleted more often than it is inserted",
          "Rebuild the view.");
    }
    return sum;
  }

  /** Indexes are built last, which is much quicker than keeping them up row by row. */
  private long fill(String rows, Ownership.Design design) throws SQLException {
    long inserted = session.execute(new Statements(table, layout, wanted).insert(rows + " AS d"));
    indexes.createMissing(design);
    ownership.register(table, design);
    requireRowsOf(rows);
    return inserted;
  }

  private void requireRowsOf(String rows) throws SQLException {
    if (session.exists(
        "SELECT WHERE (SELECT count(*) FROM ONLY %s) <> (SELECT coalesce(sum(weight), 0) FROM %s AS d)"
            .formatted(quoted, rows))) {
      throw new Refusal(
          "cannot take its rows: a trigger or rule holds some back, or two share a key",
          "Drop the trigger or rule, and rebuild the view.");
    }
  }

  /** The wanted columns in a form that compares with the table's, read off the sum's. */
  private List<TargetColumn> asCatalogSpells(String sum) throws SQLException {
    List<TargetColumn> afterWeight = TargetColumn.of(session, sum).subList(1, layout.width() + 1);
    List<TargetColumn> columns = new ArrayList<>();
    for (int cell : layout.cells()) {
      TargetColumn column = afterWeight.get(cell);
      columns.add(new TargetColumn(layout.columnName(cell), column.type(), column.collation()));
    }
    return columns;
  }

  /** The room left in each page lets an update stay there and leave the indexes alone. */
  private void create() throws SQLException {
    session.execute(
        "CREATE TABLE %s (%s) WITH (fillfactor = %d)"
            .formatted(
                quoted,
                Layout.list(
                    layout.cells(),
                    cell -> layout.column(cell) + " " + wanted.get(cell).definition()),
                layout.updatable() ? 90 : 100));
  }

  private void recreate() throws SQLException {
    if (session.exists(
        "SELECT FROM pg_class WHERE oid = to_regclass(?) AND relrowsecurity", quoted)) {
      throw new Refusal(
          "must be created anew for its new order of columns, and would lose its row security",
          "Keep the columns in their order and add new ones at the end, or drop the table and"
              + " set up its policies again once the view is live.");
    }
    Grants grants = Grants.on(session, quoted);
    session.execute("DROP TABLE " + quoted);
    create();
    grants.restore(session, quoted, Set.copyOf(names(wanted)));
  }

  private void alter(List<TargetColumn> present, List<TargetColumn> columns) throws SQLException {
    List<String> actions = new ArrayList<>();
    for (TargetColumn column : present) {
      if (columns.stream().noneMatch(kept -> kept.name().equals(column.name()))) {
        actions.add("DROP " + quoteIdentifier(column.name()));
      }
    }
    for (TargetColumn column : columns) {
      String name = quoteIdentifier(column.name());
      if (present.stream().noneMatch(kept -> kept.name().equals(column.name()))) {
        actions.add("ADD " + name + " " + column.definition());
      } else if (!present.contains(column)) {
        actions.add("ALTER " + name + " TYPE " + column.definition() + " USING NULL");
      }
    }
    if (!actions.isEmpty()) {
      session.execute("ALTER TABLE " + quoted + " " + String.join(", ", actions));
    }
  }

  /** Whether dropping columns and appending others can give the wanted order. */
  private static boolean keepsOrder(List<String> present, List<String> wanted) {
    List<String> kept = present.stream().filter(wanted::contains).toList();
    return kept.equals(wanted.subList(0, kept.size()));
  }

  /** The names but the hash column's, which may be anywhere. */
  private static List<String> names(List<TargetColumn> columns) {
    return columns.stream()
        .map(TargetColumn::name)
        .filter(name -> !name.equals(Layout.HASH_COLUMN))
        .toList();
  }
}
