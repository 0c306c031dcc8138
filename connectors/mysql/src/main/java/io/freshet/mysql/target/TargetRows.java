package io.freshet.mysql.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
import io.freshet.jdbc.engine.OversizedRow;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.engine.Sql;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Statements of many rows each, as large as the server's packets allow. */
final class TargetRows implements Rows {
  private static final long STATEMENT_BYTES = 1 << 20;

  /** With many more, the optimizer may give up on the index. */
  private static final int LOOKUPS = 500;

  /** Up to so many further copies of some rows are counted, to learn which have none. */
  private static final int COPIES_COUNTED = 2_000;

  /** The notes of a value that was changed to fit, which even a strict mode lets pass. */
  private static final Set<Integer> CHANGED = Set.of(1264, 1265, 1292, 1366, 1406);

  private final Sql sql;
  private final Server server;
  private final Function<Place, String> names;
  private final long statementBytes;

  TargetRows(Sql sql, Server server, Function<Place, String> names) {
    this.sql = sql;
    this.server = server;
    this.names = names;
    this.statementBytes = Math.min(STATEMENT_BYTES, server.packetBytes() / 2);
  }

  @Override
  public void insert(Shape table, List<Row> rows) throws SQLException {
    write(table, rows, "");
  }

  /** The server counts a row that it overwrites twice, and one that it had to insert once. */
  @Override
  public long update(Shape table, List<Row> rows) throws SQLException {
    // The key is assigned too, or ON UPDATE CURRENT_TIMESTAMP would change it.
    boolean aliased = !server.mariaDb() && server.version() >= 80_019;
    return write(
            table,
            rows,
            (aliased ? " AS _freshet_new" : "")
                + " ON DUPLICATE KEY UPDATE "
                + Shape.list(
                    table.fields(),
                    ", ",
                    field ->
                        field.quoted()
                            + (aliased ? " = _freshet_new.%s" : " = VALUES(%s)")
                                .formatted(field.quoted())))
        - rows.size();
  }

  private long write(Shape table, List<Row> rows, String tail) throws SQLException {
    String head =
        "INSERT INTO "
            + names.apply(table.place())
            + " ("
            + Shape.names(table.fields())
            + ") VALUES ";
    String tuple = "(" + Sql.repeat("?", ",", table.fields().size()) + ")";
    long affected = 0;
    for (int start = 0; start < rows.size(); ) {
      int end = start;
      for (long bytes = 0; end < rows.size(); end++) {
        bytes += mostBytes(rows.get(end));
        if (bytes > statementBytes) {
          break;
        }
      }
      affected +=
          end == start
              ? writeLarge(head, rows.get(start), start, tail)
              : checked(
                  head + Sql.repeat(tuple, ",", end - start) + tail,
                  Sql.flatten(rows.subList(start, end)));
      start = Math.max(end, start + 1);
    }
    return affected;
  }

  /** Sends the long values ahead in pieces, since escapes could double their size. */
  private long writeLarge(String head, Row row, int index, String tail) throws SQLException {
    List<@Nullable Object> parameters = new ArrayList<>();
    List<String> variables = new ArrayList<>();
    StringJoiner tuple = new StringJoiner(",", "(", ")");
    long size = 0;
    for (int i = 0; i < row.size(); i++) {
      Object cell = row.get(i);
      byte[] bytes =
          cell instanceof Bytes binary
              ? binary.array()
              : cell instanceof String text ? text.getBytes(UTF_8) : new byte[0];
      size += bytes.length + 32;
      if (size > server.packetBytes()) {
        throw new OversizedRow(
            index,
            "a row must fit in the server's max_allowed_packet, which is "
                + server.packetBytes()
                + " bytes unless it is raised");
      } else if (bytes.length < statementBytes / 4 / row.size()) {
        parameters.add(cell);
        tuple.add("?");
      } else {
        String variable = "@_freshet_" + i;
        upload(variable, bytes);
        variables.add(variable + " = NULL");
        tuple.add(cell instanceof String ? "CONVERT(" + variable + " USING utf8mb4)" : variable);
      }
    }
    long affected = checked(head + tuple + tail, parameters.toArray());
    if (!variables.isEmpty()) {
      sql.execute("SET " + String.join(", ", variables));
    }
    return affected;
  }

  private void upload(String variable, byte[] bytes) throws SQLException {
    int piece = (int) (server.packetBytes() / 4);
    for (int at = 0; at == 0 || at < bytes.length; at += piece) {
      sql.update(
          "SET " + variable + " = " + (at == 0 ? "?" : "CONCAT(" + variable + ", ?)"),
          new Bytes(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + piece))));
    }
  }

  private long checked(String statement, @Nullable Object[] parameters) throws SQLException {
    long affected = sql.update(statement, parameters);
    for (SQLWarning note = sql.connection().getWarnings();
        note != null;
        note = note.getNextWarning()) {
      if (CHANGED.contains(note.getErrorCode())) {
        throw new SQLException(note.getMessage(), "22000", note.getErrorCode());
      }
    }
    return affected;
  }

  /** The most that a row's literals can take. */
  private static long mostBytes(Row row) {
    long bytes = 0;
    for (int i = 0; i < row.size(); i++) {
      Object cell = row.get(i);
      bytes +=
          cell instanceof String text
              ? 4 + 3L * text.length()
              : cell instanceof Bytes binary
                  ? 12 + 2L * binary.array().length
                  : cell instanceof BigDecimal ? 70 : 22;
    }
    return bytes;
  }

  @Override
  public long delete(Shape table, List<WeightedRow> lookups) throws SQLException {
    String delete = "DELETE FROM " + names.apply(table.place()) + " WHERE ";
    int most =
        (int)
            Math.max(
                1,
                Math.min(
                    LOOKUPS,
                    statementBytes
                        / lookups.stream()
                            .mapToLong(
                                lookup -> mostBytes(lookup.row()) + 80L * lookup.row().size())
                            .max()
                            .orElse(1)));
    long deleted = 0;
    for (int at = 0; at < lookups.size(); at += most) {
      List<WeightedRow> some = lookups.subList(at, Math.min(lookups.size(), at + most));
      Map<Row, Long> copies = table.key().isEmpty() ? copies(table, some) : Map.of();
      List<Row> whole = new ArrayList<>();
      for (WeightedRow lookup : some) {
        if (!table.key().isEmpty() || copies.getOrDefault(lookup.row(), 0L) == lookup.weight()) {
          whole.add(lookup.row());
        } else {
          deleted +=
              sql.update(
                  delete + found(table, 1) + " LIMIT " + lookup.weight(), lookup.row().get(0));
        }
      }
      deleted +=
          whole.isEmpty() ? 0 : sql.update(delete + found(table, whole.size()), Sql.flatten(whole));
    }
    return deleted;
  }

  /** How many rows have each hash; nothing if there are too many to count. */
  private Map<Row, Long> copies(Shape table, List<WeightedRow> hashes) throws SQLException {
    int limit = hashes.size() + COPIES_COUNTED;
    List<Row> found =
        sql.query(
            "SELECT "
                + Shape.HASH
                + " FROM "
                + names.apply(table.place())
                + " WHERE "
                + found(table, hashes.size())
                + " LIMIT "
                + limit,
            row -> Row.of(new Bytes(row.getBytes(1))),
            Sql.flatten(hashes.stream().map(WeightedRow::row).toList()));
    return found.size() == limit
        ? Map.of()
        : found.stream().collect(Collectors.groupingBy(hash -> hash, Collectors.counting()));
  }

  private static String found(Shape table, int rows) {
    List<Shape.Field> lookup = table.select(table.lookup());
    return lookup.size() == 1
        ? lookup.get(0).quoted() + " IN (" + Sql.repeat("?", ",", rows) + ")"
        : Sql.repeat(
            "(" + Shape.list(lookup, " AND ", field -> field.quoted() + " = ?") + ")",
            " OR ",
            rows);
  }

  @Override
  public long deleteBelow(Shape table, int field, Object cell, int limit) throws SQLException {
    return sql.update(
        "DELETE FROM %s WHERE %2$s < ? ORDER BY %2$s LIMIT %3$d"
            .formatted(names.apply(table.place()), table.fields().get(field).quoted(), limit),
        cell);
  }
}
