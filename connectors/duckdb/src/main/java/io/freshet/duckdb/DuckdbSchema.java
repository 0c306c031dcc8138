package io.freshet.duckdb;

import io.freshet.core.json.Json;
import io.freshet.jdbc.RowReader;
import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** DuckDB's catalog and DDL. */
final class DuckdbSchema extends Schema {
  private static final String OF_TABLE =
      " WHERE database_name = current_database() AND lower(schema_name) = lower(?) AND lower(%s) = lower(?)";

  private final String catalog;
  private final Rows rows;

  DuckdbSchema(Sql sql, String catalog) {
    super(sql);
    this.catalog = Sql.quote(catalog);
    this.rows = new DuckdbRows(sql, this);
  }

  Rows rows() {
    return rows;
  }

  /** Without the catalog, a schema that is named like the file would be ambiguous. */
  @Override
  public String name(Place table) {
    return catalog + "." + Sql.quote(table.schema()) + "." + Sql.quote(table.name());
  }

  @Override
  public Optional<Description> describe(Place table) throws SQLException {
    List<String> comments =
        ask(
            "SELECT coalesce(comment, '') FROM duckdb_tables()",
            "table_name",
            table,
            row -> row.getString(1));
    if (comments.isEmpty()) {
      return ask(
              "SELECT 'view' FROM duckdb_views()",
              "view_name",
              table,
              row -> Description.ofOther(row.getString(1)))
          .stream()
          .findAny();
    }
    List<Description.Declared> columns =
        sql.query(
            "DESCRIBE " + name(table),
            row -> new Description.Declared(row.getString(1), row.getString(2), false));
    return Optional.of(new Description("table", markIn(comments.get(0)), columns, List.of()));
  }

  @Override
  public List<Index> indexes(Place table) throws SQLException {
    List<Index> indexes =
        new ArrayList<>(
            ask(
                "SELECT to_json(constraint_column_names)::VARCHAR FROM (FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE'))",
                "table_name",
                table,
                row ->
                    new Index(
                        "", true, List.of(Json.read(row.getString(1), String[].class)), null)));
    indexes.addAll(
        ask(
            "SELECT index_name, is_unique, expressions, sql FROM duckdb_indexes()",
            "table_name",
            table,
            row ->
                new Index(
                    row.getString(1),
                    row.getBoolean(2),
                    List.of(column(row.getString(3))),
                    qualified(row.getString(4), table))));
    return indexes;
  }

  /** The one column in a list of expressions, since only such an index is used to find rows. */
  private static String column(String expressions) {
    String name = expressions.substring(1, expressions.length() - 1);
    return name.startsWith("'\"") && name.endsWith("\"'")
        ? name.substring(2, name.length() - 2).replace("\"\"", "\"").replace("\\'", "'")
        : name;
  }

  /** The catalog prints a statement with the table's name as short as it can be. */
  private String qualified(String statement, Place table) {
    String word = "(?:\"(?:[^\"]|\"\")*\"|[^\\s\".(]+)";
    Matcher head =
        Pattern.compile("^(CREATE (?:UNIQUE )?INDEX %1$s ON )%1$s(?:\\.%1$s)*".formatted(word))
            .matcher(statement);
    return head.find() ? head.group(1) + name(table) + statement.substring(head.end()) : statement;
  }

  @Override
  public List<String> dependents(Place table) throws SQLException {
    return ask(
        "SELECT DISTINCT table_name FROM (FROM duckdb_constraints() WHERE table_name <> referenced_table)",
        "referenced_table",
        table,
        row -> row.getString(1));
  }

  /** Indexes come first, so that a unique one objects to a row at once, and not at the commit. */
  @Override
  public void create(Shape table, String mark, List<String> indexes, Loader loader)
      throws SQLException {
    Place place = table.place();
    createSchema(place);
    sql.execute("DROP TABLE IF EXISTS " + name(place));
    sql.execute("CREATE TABLE %s (%s)".formatted(name(place), table.definitions()));
    sql.execute("COMMENT ON TABLE %s IS '%s'".formatted(name(place), comment(mark)));
    for (String index : indexes) {
      addIndex(place, index);
    }
    loader.load(rows, table);
  }

  @Override
  public void createOwn(List<Shape> tables, Work then) throws SQLException {
    for (Shape table : tables) {
      createSchema(table.place());
      sql.execute(
          "CREATE TABLE IF NOT EXISTS %s (%s)".formatted(name(table.place()), table.definitions()));
    }
    then.run();
  }

  private void createSchema(Place table) throws SQLException {
    sql.execute("CREATE SCHEMA IF NOT EXISTS " + catalog + "." + Sql.quote(table.schema()));
  }

  private <T> List<T> ask(String query, String nameColumn, Place table, RowReader<T> reader)
      throws SQLException {
    return sql.query(query + OF_TABLE.formatted(nameColumn), reader, table.schema(), table.name());
  }
}
