package io.freshet.mysql.target;

import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads tables' definitions. One statement tells whether a table is still as it was last described.
 */
final class Definitions {
  static final int NO_TABLE = 1146;

  private static final Pattern COUNTER = Pattern.compile(" AUTO_INCREMENT=\\d+");
  private static final Pattern KEY =
      Pattern.compile("(?m)^  ((?:UNIQUE |FULLTEXT |SPATIAL )?KEY \"((?:[^\"]|\"\")*)\" .*?),?$");
  private static final Pattern DISPLAY_WIDTH =
      Pattern.compile("^((?:tiny|small|medium|big)?int|year)\\(\\d+\\)");

  /** All that we know of a table. The text is its CREATE TABLE. */
  record Definition(String text, Description description, List<Schema.Index> indexes) {}

  private final Sql sql;
  private final Map<String, Definition> known = new HashMap<>();
  private boolean current = true;

  Definitions(Sql sql) {
    this.sql = sql;
  }

  /** Says whether information_schema is up to date, which in a snapshot it need not be. */
  void setCurrent(boolean isCurrent) {
    current = isCurrent;
  }

  Optional<Definition> of(String table) throws SQLException {
    Definition earlier = known.remove(table);
    if (earlier == null && current && !exists(table)) {
      return Optional.empty();
    }
    String text;
    try {
      text =
          sql.query(
                  "SHOW CREATE TABLE " + Sql.quote(table),
                  row -> COUNTER.matcher(row.getString(2)).replaceAll(""))
              .get(0);
    } catch (SQLException e) {
      if (e.getErrorCode() == NO_TABLE) {
        return Optional.empty();
      }
      throw e;
    }
    if (earlier != null && earlier.text().equals(text)) {
      known.put(table, earlier);
      return Optional.of(earlier);
    }
    Definition found =
        text.startsWith("CREATE TABLE")
            ? read(table, text)
            : new Definition(text, Description.ofOther("view"), List.of());
    if (current) {
      known.put(table, found);
    }
    return Optional.of(found);
  }

  boolean exists(String table) throws SQLException {
    return !sql.strings(
            "SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?",
            table)
        .isEmpty();
  }

  private Definition read(String table, String text) throws SQLException {
    String options = text.substring(text.lastIndexOf("\n)"));
    List<String> obstacles = new ArrayList<>();
    if (!options.contains("ENGINE=InnoDB")) {
      obstacles.add("its engine is not InnoDB");
    }
    List<Description.Declared> columns =
        sql.query(
            """
            SELECT column_name, column_type, extra,
              extra LIKE '%auto_increment%' OR (data_type = 'timestamp' AND is_nullable = 'NO')
            FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position
            """,
            row -> {
              if (row.getString(3).matches(".*(VIRTUAL|STORED) GENERATED.*")) {
                obstacles.add("column " + row.getString(1) + " is generated");
              }
              String type = row.getString(2);
              return new Description.Declared(
                  row.getString(1),
                  type.equals("tinyint(1)") ? type : DISPLAY_WIDTH.matcher(type).replaceFirst("$1"),
                  row.getBoolean(4));
            },
            table);
    Map<String, String> clauses =
        KEY.matcher(text)
            .results()
            .collect(
                Collectors.toMap(key -> key.group(2).replace("\"\"", "\""), key -> key.group(1)));
    Map<String, Schema.Index> indexes = new LinkedHashMap<>();
    sql.query(
        "SELECT index_name, non_unique, CASE WHEN sub_part IS NULL THEN column_name END FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name = ? ORDER BY index_name, seq_in_index",
        row -> {
          Schema.Index index =
              new Schema.Index(
                  row.getString(1),
                  row.getInt(2) == 0,
                  new ArrayList<>(),
                  clauses.get(row.getString(1)));
          return indexes
              .computeIfAbsent(index.name(), unused -> index)
              .columns()
              .add(Objects.toString(row.getString(3), ""));
        },
        table);
    return new Definition(
        text,
        new Description("table", Schema.markIn(options), columns, obstacles),
        List.copyOf(indexes.values()));
  }
}
