package io.freshet.sqlite;

import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** SQLite's catalog and DDL. A table's mark is a comment in its definition, which SQLite keeps. */
final class SqliteSchema extends Schema {
  private record Entry(String kind, @Nullable String definition) {}

  SqliteSchema(Sql sql) {
    super(sql);
  }

  @Override
  public Optional<Description> describe(Place table) throws SQLException {
    List<Entry> entries =
        sql.query(
            "SELECT type, sql FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type <> 'trigger'",
            row -> new Entry(row.getString(1), row.getString(2)),
            table.name());
    if (entries.isEmpty() || !entries.get(0).kind().equals("table")) {
      return entries.stream().findAny().map(entry -> Description.ofOther(entry.kind()));
    }
    List<String> obstacles = new ArrayList<>();
    List<Description.Declared> columns =
        sql.query(
            """
            SELECT name, type, hidden, pk = 1 AND max(pk) OVER () = 1 AND upper(type) = 'INTEGER'
            FROM pragma_table_xinfo(?) ORDER BY cid
            """,
            row -> {
              if (row.getInt(3) != 0) {
                obstacles.add("column " + row.getString(1) + " is generated");
              }
              return new Description.Declared(
                  row.getString(1), row.getString(2), row.getBoolean(4));
            },
            table.name());
    return Optional.of(
        new Description("table", markIn(entries.get(0).definition()), columns, obstacles));
  }

  @Override
  public List<Index> indexes(Place table) throws SQLException {
    List<Index> indexes = new ArrayList<>();
    List<String> key =
        sql.strings("SELECT name FROM pragma_table_info(?) WHERE pk > 0", table.name());
    if (!key.isEmpty()) {
      indexes.add(new Index("", true, key, null));
    }
    for (Index index :
        sql.query(
            """
        SELECT name, i."unique", (SELECT sql FROM sqlite_master m WHERE m.name = i.name AND type = 'index')
        FROM pragma_index_list(?) i WHERE origin <> 'pk'
        """,
            row -> new Index(row.getString(1), row.getBoolean(2), List.of(), row.getString(3)),
            table.name())) {
      indexes.add(
          new Index(
              index.name(),
              index.unique(),
              sql.strings("SELECT coalesce(name, '') FROM pragma_index_info(?)", index.name()),
              index.clause()));
    }
    return indexes;
  }

  @Override
  public List<String> dependents(Place table) throws SQLException {
    return sql.strings(
        """
        SELECT DISTINCT m.name FROM sqlite_master m, pragma_foreign_key_list(m.name) k
        WHERE m.type = 'table' AND k."table" = ? COLLATE NOCASE AND m.name <> k."table"
        """,
        table.name());
  }

  /** Indexes are built last, which is much quicker than keeping them up row by row. */
  @Override
  public void create(Shape table, String mark, List<String> indexes, Loader loader)
      throws SQLException {
    Place place = table.place();
    List<String> triggers =
        sql.strings(
            "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE",
            place.name());
    sql.execute("DROP TABLE IF EXISTS " + name(place));
    sql.execute(
        "CREATE TABLE %s (/* %s */ %s)".formatted(name(place), comment(mark), table.definitions()));
    loader.load(new SqliteRows(sql), table);
    for (String index : indexes) {
      addIndex(place, index);
    }
    for (String trigger : triggers) {
      sql.execute(trigger);
    }
  }

  @Override
  public void createOwn(List<Shape> tables, Work then) throws SQLException {
    for (Shape table : tables) {
      sql.execute(
          "CREATE TABLE IF NOT EXISTS %s (%s)".formatted(name(table.place()), table.definitions()));
    }
    then.run();
  }
}
