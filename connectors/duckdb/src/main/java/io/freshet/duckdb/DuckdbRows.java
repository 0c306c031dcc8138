package io.freshet.duckdb;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Inserts through the appender, and deletes through an index. Every cell is text. */
final class DuckdbRows implements Rows {
  /** DuckDB scans the whole table for a filter that matches more than 2,048 rows. */
  private static final int LOOKUPS = 1_000;

  private final Sql sql;
  private final Schema schema;

  DuckdbRows(Sql sql, Schema schema) {
    this.sql = sql;
    this.schema = schema;
  }

  /** The appender lacks some types and hides errors until it flushes, so it fills a buffer. */
  @Override
  public void insert(Shape table, List<Row> rows) throws SQLException {
    int width = table.fields().size();
    String buffer = "cells";
    sql.execute(
        "CREATE TEMP TABLE %s (%s)".formatted(buffer, each(width, i -> "c" + i + " VARCHAR")));
    try (DuckDBAppender appender =
        sql.connection().unwrap(DuckDBConnection.class).createAppender("temp", "main", buffer)) {
      for (Row row : rows) {
        appender.beginRow();
        for (int i = 0; i < width; i++) {
          appender.append((String) row.get(i));
        }
        appender.endRow();
      }
      appender.flush();
    }
    long inserted =
        sql.update(
            "INSERT INTO %s (%s) SELECT %s FROM temp.main.%s"
                .formatted(
                    schema.name(table.place()),
                    Shape.names(table.fields()),
                    each(width, i -> table.fields().get(i).storage().write("c" + i)),
                    buffer));
    if (inserted != rows.size()) {
      throw new SQLException(
          "the appender passed on %d of %d rows".formatted(inserted, rows.size()));
    }
    sql.execute("DROP TABLE temp.main." + buffer);
  }

  private static String each(int width, IntFunction<String> text) {
    return IntStream.range(0, width).mapToObj(text).collect(Collectors.joining(", "));
  }

  /**
   * DuckDB uses an index only for one column that is compared with constants, and never in a join.
   */
  @Override
  public long delete(Shape table, List<WeightedRow> lookups) throws SQLException {
    Shape.Field field = table.fields().get(table.lookup().get(0));
    String name = schema.name(table.place());
    long deleted = 0;
    for (int at = 0; at < lookups.size(); at += LOOKUPS) {
      Map<String, Long> copies = new HashMap<>();
      for (WeightedRow lookup : lookups.subList(at, Math.min(lookups.size(), at + LOOKUPS))) {
        copies.put((String) requireNonNull(lookup.row().get(0)), lookup.weight());
      }
      if (table.key().isEmpty()) {
        deleted += deleteSomeCopies(name, field, copies);
      }
      if (!copies.isEmpty()) {
        deleted += sql.update("DELETE FROM " + name + " WHERE " + found(field, copies.keySet()));
      }
    }
    return deleted;
  }

  /**
   * Deals with the rows of which copies stay, and takes them out of the map. It takes two
   * statements, since DuckDB passes over an index if the filter has a second column.
   */
  private long deleteSomeCopies(String table, Shape.Field hash, Map<String, Long> copies)
      throws SQLException {
    Map<String, Long> all = Map.copyOf(copies);
    Map<String, Long> seen = new HashMap<>();
    Map<String, List<String>> addresses = new HashMap<>();
    sql.stream(
        "SELECT %s, rowid FROM %s WHERE %s"
            .formatted(hash.storage().read(hash.quoted()), table, found(hash, all.keySet())),
        row -> {
          String cell = row.getString(1);
          if (seen.merge(cell, 1L, Long::sum) <= all.getOrDefault(cell, 0L)) {
            addresses.computeIfAbsent(cell, unused -> new ArrayList<>()).add(row.getString(2));
          } else {
            copies.remove(cell);
          }
        });
    addresses.keySet().removeAll(copies.keySet());
    return addresses.isEmpty()
        ? 0
        : sql.update(
            addresses.values().stream()
                .flatMap(List::stream)
                .collect(
                    Collectors.joining(", ", "DELETE FROM " + table + " WHERE rowid IN (", ")")));
  }

  private static String found(Shape.Field field, Set<String> cells) {
    return cells.stream()
        .map(cell -> field.storage().write(literal(cell)))
        .collect(Collectors.joining(", ", field.quoted() + " IN (", ")"));
  }

  private static String literal(String text) {
    String quoted = "'" + text.replace("'", "''") + "'";
    return text.indexOf(0) < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
  }

  /** DuckDB itself deletes and inserts a row of a table that has an index. */
  @Override
  public boolean updates() {
    return false;
  }

  @Override
  public long update(Shape table, List<Row> rows) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long deleteBelow(Shape table, int field, Object cell, int limit) throws SQLException {
    Shape.Field time = table.fields().get(field);
    return sql.update(
        "DELETE FROM %1$s WHERE %2$s AND rowid IN (SELECT rowid FROM %1$s WHERE %2$s LIMIT %3$d)"
            .formatted(
                schema.name(table.place()),
                time.quoted() + " < " + time.storage().write(literal((String) cell)),
                limit));
  }

  /** Letting the file go writes the last group of 122,880 rows again, so these must be small. */
  @Override
  public int stagingBytes() {
    return 512;
  }
}
