package io.freshet.mysql.target;

import io.freshet.core.row.Row;
import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Digest;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the creation, replacement and dropping of tables part of a transaction, though DDL commits.
 *
 * <p>New tables are built under other names. The transaction notes in a journal what is to be
 * renamed, and ends with one RENAME TABLE, which commits it and then renames all at once. Whoever
 * finds entries in the journal finishes that renaming. Each step can be repeated.
 */
final class Switches {
  private static final String JOURNAL = Place.RESERVED + "_switches";

  /**
   * One name's change of table.
   *
   * @param built the table that is to get the name; null for a drop
   * @param oldMark that of the table which is to lose it; null if there is none
   */
  private record Switch(String name, @Nullable String built, @Nullable String oldMark) {
    String retired() {
      return Place.RESERVED + "_old_" + oldMark;
    }
  }

  private final Wires wires;
  private final Sql sql;
  private final Definitions definitions;
  private final String pipeline;
  private final Map<String, Switch> pending = new LinkedHashMap<>();
  private final Set<Long> swept = new HashSet<>();
  private boolean hasJournal;
  private long group;

  Switches(Wires wires, Definitions definitions, String pipeline) {
    this.wires = wires;
    this.sql = wires.main();
    this.definitions = definitions;
    this.pipeline = Digest.tag(pipeline);
  }

  void createJournal() throws SQLException {
    sql.execute(
        "CREATE TABLE IF NOT EXISTS "
            + JOURNAL
            + " (pipeline char(16), name varchar(64), built varchar(64), old_mark char(16), PRIMARY KEY (pipeline, name)) ENGINE=InnoDB COLLATE=utf8mb4_bin");
  }

  boolean hasJournal() throws SQLException {
    hasJournal = hasJournal || definitions.exists(JOURNAL);
    return hasJournal;
  }

  void serve(long served) {
    group = served;
  }

  /**
   * Once a session, while it holds a group's checkpoint: drops what the group's dead writers built.
   */
  void sweep(long held) throws SQLException {
    serve(held);
    if (swept.add(held)) {
      List<String> left =
          sql.strings(
              "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name LIKE ?",
              prefix() + "%");
      for (String table : left) {
        if (table.startsWith(prefix())
            && journal().stream().noneMatch(entry -> table.equals(entry.built()))) {
          wires.ddl("DROP TABLE IF EXISTS " + Sql.quote(table));
        }
      }
    }
  }

  private String prefix() {
    return Place.RESERVED + "_new_" + Digest.tag(pipeline + group) + "_";
  }

  /** The table that a name stands for in this transaction. */
  String resolve(String name) {
    Switch entry = pending.get(name);
    return entry == null || entry.built() == null ? name : entry.built();
  }

  /** Returns the name under which to build a table. */
  String replace(String name, @Nullable String oldMark, String mark) throws SQLException {
    Switch earlier = pending.get(name);
    if (earlier != null) {
      throw new Refusal(
          "would be created twice in one transaction",
          "Nothing is needed: Freshet tries again by itself.");
    }
    pending.put(name, new Switch(name, prefix() + mark, oldMark));
    return prefix() + mark;
  }

  void drop(String name, @Nullable String mark) {
    pending.put(name, new Switch(name, null, mark));
  }

  void commit() throws SQLException {
    if (pending.isEmpty()) {
      sql.execute("COMMIT");
      return;
    }
    List<Switch> entries = List.copyOf(pending.values());
    // From here on only the journal knows whether the new tables are wanted.
    pending.clear();
    wires.exclusively(
        null,
        () -> {
          sql.batch(
              "INSERT INTO " + JOURNAL + " VALUES (?, ?, ?, ?)",
              entries.stream()
                  .map(entry -> Row.of(pipeline, entry.name(), entry.built(), entry.oldMark()))
                  .toList());
          perform(entries);
        });
  }

  /** After a rollback. */
  void abandon() throws SQLException {
    for (Switch entry : pending.values()) {
      if (entry.built() != null) {
        wires.ddl("DROP TABLE IF EXISTS " + Sql.quote(entry.built()));
      }
    }
    pending.clear();
  }

  boolean areUnfinished() throws SQLException {
    return !journal().isEmpty();
  }

  /** Outside a transaction. */
  void finish() throws SQLException {
    definitions.setCurrent(true);
    wires.exclusively(null, () -> perform(journal()));
  }

  private List<Switch> journal() throws SQLException {
    return sql.query(
        "SELECT name, built, old_mark FROM " + JOURNAL + " WHERE pipeline = ?",
        row -> new Switch(row.getString(1), row.getString(2), row.getString(3)),
        pipeline);
  }

  /** A table that someone else has meanwhile put under a name stays, and its view then fails. */
  private void perform(List<Switch> entries) throws SQLException {
    List<String> renames = new ArrayList<>();
    List<String> waste = new ArrayList<>();
    for (Switch entry : entries) {
      String built = entry.built();
      Optional<Description> occupant =
          definitions.of(entry.name()).map(Definitions.Definition::description);
      boolean ours =
          entry.oldMark() != null
              && occupant.map(Description::mark).equals(Optional.of(entry.oldMark()));
      boolean waiting = built != null && definitions.exists(built);
      if (ours && (built == null || waiting)) {
        renames.add(Sql.quote(entry.name()) + " TO " + entry.retired());
      }
      if (built != null && waiting && (ours || occupant.isEmpty())) {
        renames.add(built + " TO " + Sql.quote(entry.name()));
      } else if (built != null && waiting) {
        waste.add(built);
      }
      if (entry.oldMark() != null) {
        waste.add(entry.retired());
      }
    }
    sql.execute(renames.isEmpty() ? "COMMIT" : "RENAME TABLE " + String.join(", ", renames));
    if (!waste.isEmpty()) {
      sql.patiently(() -> sql.update("DROP TABLE IF EXISTS " + String.join(", ", waste)));
    }
    // Another group's renaming may have failed since this transaction began, and must stay noted.
    sql.batch(
        "DELETE FROM " + JOURNAL + " WHERE pipeline = ? AND name = ?",
        entries.stream().map(entry -> Row.of(pipeline, entry.name())).toList());
  }
}
