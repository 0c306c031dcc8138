package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.TableName;
import io.freshet.core.target.ViewTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The indexes that we build on a view's table. Those that the user made by hand are left alone. */
final class Indexes {
  private static final int STEM_BYTES = 40;

  private final TargetSession session;
  private final TableName table;
  private final Layout layout;

  Indexes(TargetSession session, TableName table, Layout layout) {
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
   * The design that the layout asks for. A table that was renamed keeps its indexes' names, so ours
   * derive from the table's identity and not only from its name.
   */
  Ownership.Design design(Optional<Ownership.Design> earlier) throws SQLException {
    String oid = session.strings("SELECT to_regclass(?)::oid", quoteIdentifier(table)).get(0);
    String lookupIndex =
        earlier.map(Ownership.Design::lookupIndex).orElse(stem() + Digest.tag(oid) + "_key");
    List<ViewTable.Index> indexes = new ArrayList<>();
    for (ViewTable.Index index : layout.view().indexes()) {
      String name = index.name();
      if (name == null) {
        name = stem() + Digest.tag(lookupIndex + index.unique() + index.definition()) + "_idx";
      }
      indexes.add(new ViewTable.Index(name, index.unique(), index.definition()));
    }
    return new Ownership.Design(layout.lookupDescription(), lookupIndex, indexes);
  }

  private String stem() {
    String stem = table.name();
    while (stem.getBytes(UTF_8).length > STEM_BYTES) {
      stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
    }
    return stem + "_";
  }

  /** Drops the view's indexes that the new design no longer has. */
  void dropObsolete(Ownership.Design earlier, Ownership.Design design) throws SQLException {
    for (ViewTable.Index index : earlier.indexes()) {
      if (!design.indexes().contains(index)) {
        drop(requireNonNull(index.name()));
      }
    }
  }

  /** Drops the index through which rows were found, and the NOT NULLs that came with it. */
  void dropLookup(Ownership.Design earlier) throws SQLException {
    StringBuilder alter =
        new StringBuilder("ALTER TABLE ")
            .append(quoteIdentifier(table))
            .append(" DROP CONSTRAINT IF EXISTS ")
            .append(quoteIdentifier(earlier.lookupIndex()));
    List<String> key =
        session.strings(
            """
            SELECT attname FROM pg_constraint
              JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
            WHERE conrelid = to_regclass(?) AND conname = ?::name
            """,
            quoteIdentifier(table),
            earlier.lookupIndex());
    for (String column : key) {
      alter.append(", ALTER ").append(quoteIdentifier(column)).append(" DROP NOT NULL");
    }
    session.execute(alter.toString());
    drop(earlier.lookupIndex());
  }

  private void drop(String index) throws SQLException {
    if (exists(session, table, index)) {
      session.execute("DROP INDEX " + quoteIdentifier(new TableName(table.schema(), index)));
    }
  }

  void createMissing(Ownership.Design design) throws SQLException {
    if (!exists(session, table, design.lookupIndex())) {
      createLookup(quoteIdentifier(design.lookupIndex()));
    }
    for (ViewTable.Index index : design.indexes()) {
      String name = requireNonNull(index.name());
      if (!exists(session, table, name)) {
        session.execute(
            "CREATE %sINDEX %s ON %s %s"
                .formatted(
                    index.unique() ? "UNIQUE " : "",
                    quoteIdentifier(name),
                    quoteIdentifier(table),
                    index.definition()));
      }
    }
  }

  /** Without a replica identity, a publication FOR ALL TABLES would make our deletes fail. */
  private void createLookup(String name) throws SQLException {
    String template =
        layout.keyed()
            ? "ALTER TABLE %2$s ADD CONSTRAINT %1$s PRIMARY KEY (%3$s), REPLICA IDENTITY DEFAULT"
            : "CREATE INDEX %1$s ON %2$s (%3$s); ALTER TABLE %2$s REPLICA IDENTITY FULL";
    session.execute(
        template.formatted(
            name, quoteIdentifier(table), Layout.list(layout.lookup(), layout::column)));
  }
}
