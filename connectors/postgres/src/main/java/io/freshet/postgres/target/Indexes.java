package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;
import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.TableName;
import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.engine.Digest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The indexes that we build on a view's table. Those that the user made by hand are left alone. */
final class Indexes {
  private static final int STEM_BYTES = 40;

  private final TargetSession session;
  private final TableName table;
  private final RowLayout layout;

  Indexes(TargetSession session, TableName table, RowLayout layout) {
    this.session = session;
    this.table = table;
    this.layout = layout;
  }

  static boolean exists(TargetSession session, TableName table, String index) throws SQLException {
    return session.exists(
        """
        SELECT FROM pg_index i
          JOIN pg_class x ON x.oid = i.indexrelid
          JOIN pg_class t ON t.oid = i.indrelid
          JOIN pg_namespace n ON n.oid = t.relnamespace
        WHERE n.nspname = ?::name AND t.relname = ?::name AND x.relname = ?::name
        """,
        table.schema(),
        table.name(),
        index);
  }

  /**
   * The name for our index on a table. One that was renamed keeps its indexes' names, so this
   * derives from the table's identity and not only from its name.
   */
  static String ownName(TargetSession session, TableName table) throws SQLException {
    String oid = session.strings("SELECT to_regclass(?)::oid", quoteIdentifier(table)).get(0);
    return stem(table) + Digest.tag(oid) + "_key";
  }

  /** The design that the layout asks for. */
  Ownership.Design design(Optional<Ownership.Design> earlier) throws SQLException {
    ViewTable view = layout.view();
    String lookupIndex =
        earlier.isPresent() ? earlier.get().lookupIndex() : ownName(session, table);
    List<String> ours =
        earlier.stream()
            .flatMap(design -> design.indexes().stream())
            .map(index -> requireNonNull(index.name()))
            .toList();
    List<ViewTable.Index> indexes = new ArrayList<>();
    for (ViewTable.Index index : view.indexes()) {
      String name = index.name();
      if (name == null) {
        name = stem(table) + Digest.tag(lookupIndex + index.unique() + index.definition()) + "_idx";
      }
      // An index that came with a prebuilt table stays the user's, though the views file names it.
      if (!view.prebuilt() || ours.contains(name) || !exists(session, table, name)) {
        indexes.add(new ViewTable.Index(name, index.unique(), index.definition()));
      }
    }
    return new Ownership.Design(
        Ownership.Kind.of(view),
        layout.lookupDescription(),
        lookupIndex,
        indexes,
        view.keepDeltasMillis() > 0);
  }

  private static String stem(TableName table) {
    return RowLayout.clip(table.name(), STEM_BYTES) + "_";
  }

  /** Drops the view's indexes that the new design no longer has. */
  void dropObsolete(Ownership.Design earlier, Ownership.Design design) throws SQLException {
    for (ViewTable.Index index : earlier.indexes()) {
      if (!design.indexes().contains(index)) {
        drop(session, table, requireNonNull(index.name()));
      }
    }
  }

  /** Drops the index through which rows were found, and the NOT NULLs that came with it. */
  static void dropLookup(TargetSession session, TableName table, Ownership.Design earlier)
      throws SQLException {
    List<String> key =
        session.strings(
            """
            SELECT attname FROM pg_constraint
              JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
            WHERE conrelid = to_regclass(?) AND conname = ?::name
            """,
            quoteIdentifier(table),
            earlier.lookupIndex());
    if (key.isEmpty()) {
      drop(session, table, earlier.lookupIndex());
      return;
    }
    session.execute(
        "ALTER TABLE %s DROP CONSTRAINT %s, REPLICA IDENTITY FULL%s"
            .formatted(
                quoteIdentifier(table),
                quoteIdentifier(earlier.lookupIndex()),
                key.stream()
                    .map(column -> ", ALTER " + quoteIdentifier(column) + " DROP NOT NULL")
                    .collect(Collectors.joining())));
  }

  private static void drop(TargetSession session, TableName table, String index)
      throws SQLException {
    if (exists(session, table, index)) {
      session.execute("DROP INDEX " + quoteIdentifier(new TableName(table.schema(), index)));
    }
  }

  void createMissing(Ownership.Design design) throws SQLException {
    createLookup(design);
    for (ViewTable.Index index : design.indexes()) {
      String name = requireNonNull(index.name());
      if (!exists(session, table, name)) {
        create(name, index);
      }
    }
  }

  private void create(String name, ViewTable.Index index) throws SQLException {
    String statement =
        "CREATE %sINDEX %s ON %s %s"
            .formatted(
                index.unique() ? "UNIQUE " : "",
                quoteIdentifier(name),
                quoteIdentifier(table),
                index.definition());
    try {
      session.execute(statement);
    } catch (SQLException e) {
      throw Refusal.ofIndex(e, name + " " + index.definition()).orElseThrow(() -> e);
    }
  }

  /** Creates the index through which rows are found, unless it is there. */
  void createLookup(Ownership.Design design) throws SQLException {
    boolean prebuilt = layout.view().prebuilt();
    if (exists(session, table, design.lookupIndex()) || (prebuilt && primaryKeyServes())) {
      return;
    }
    String template = "CREATE INDEX %1$s ON %2$s (%3$s)";
    // Without a replica identity, a publication FOR ALL TABLES would make our deletes fail.
    if (!prebuilt && layout.keyed()) {
      template =
          "ALTER TABLE %2$s ADD CONSTRAINT %1$s PRIMARY KEY (%3$s), REPLICA IDENTITY DEFAULT";
    } else if (!prebuilt) {
      template += "; ALTER TABLE %2$s REPLICA IDENTITY FULL";
    }
    session.execute(
        template.formatted(
            quoteIdentifier(design.lookupIndex()),
            quoteIdentifier(table),
            RowLayout.list(layout.lookup(), layout::column)));
  }

  /** Whether the table's primary key keeps any two rows from agreeing in the lookup's cells. */
  boolean primaryKeyServes() throws SQLException {
    return session.exists(
        """
        SELECT FROM pg_constraint WHERE conrelid = to_regclass(?) AND contype = 'p'
          AND NOT condeferrable AND ? @> ARRAY(
          SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey))
        """,
        quoteIdentifier(table),
        layout.lookup().stream().map(layout::columnName).toArray(String[]::new));
  }
}
