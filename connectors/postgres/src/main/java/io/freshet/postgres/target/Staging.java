package io.freshet.postgres.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.jdbc.engine.Digest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * One group's deltas that wait out of sight, in a table for each generation. A cell is staged as
 * the bytes of its text, so that staging takes even what the view's table or the database's
 * encoding refuses. Dropping the table leaves nothing to vacuum.
 */
final class Staging {
  private final TargetSession session;
  private final String prefix;

  /** Each kind has tables of its own. */
  Staging(TargetSession session, String kind, String pipeline, long group) {
    this.session = session;
    this.prefix = kind + "_" + Digest.tag(group + " " + pipeline) + "_";
  }

  /**
   * Keeps the tables from being dropped until the transaction ends.
   *
   * @return false if one has been dropped since the transaction's snapshot was taken
   */
  boolean pin() throws SQLException {
    for (long generation : generations()) {
      if (!session.attempt(
              () -> session.execute("LOCK " + table(generation) + " IN ACCESS SHARE MODE"))
          || !session.seesStorageOf(table(generation))) {
        return false;
      }
    }
    return true;
  }

  /** The ids of the generations that have staged rows. */
  Set<Long> filled() throws SQLException {
    Set<Long> filled = new HashSet<>();
    for (long generation : generations()) {
      if (hasRows(generation)) {
        filled.add(generation);
      }
    }
    return Set.copyOf(filled);
  }

  void add(long generation, RowLayout layout, List<WeightedRow> deltas) throws SQLException {
    BinaryCopy.write(session, open(generation, layout), layout, deltas);
  }

  /** Moves a generation's rows here from another kind of staging. */
  void takeIn(Staging other, long generation, RowLayout layout) throws SQLException {
    if (other.generations().contains(generation)) {
      session.execute(
          "INSERT INTO " + open(generation, layout) + " TABLE " + other.table(generation));
      other.clear(generation);
    }
  }

  void read(long generation, BinaryCopy.Receiver receiver) throws SQLException {
    BinaryCopy.read(session, "TABLE " + table(generation), receiver);
  }

  /** A row with a cell that contains some text, and that has not been deleted again. */
  Optional<Row> rowWith(long generation, RowLayout layout, String text) throws SQLException {
    String bytes = "'\\x" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'::bytea";
    String cells = each(layout, cell -> "c" + cell);
    List<Row> found = new ArrayList<>();
    BinaryCopy.read(
        session,
        "SELECT 1::bigint%1$s FROM %2$s WHERE true IN (false%3$s) GROUP BY ()%1$s HAVING sum(weight) <> 0 LIMIT 1"
            .formatted(
                cells,
                open(generation, layout),
                each(layout, cell -> "position(" + bytes + " IN c" + cell + ") > 0")),
        (weight, values) -> found.add(layout.row(values)));
    return found.stream().findFirst();
  }

  /** Never waits for a reader, such as a snapshot or a backup: the table then stays, empty. */
  void clear(long generation) throws SQLException {
    if (generations().contains(generation) && !tryDrop(generation)) {
      session.execute("DELETE FROM " + table(generation));
    }
  }

  /** Drops the tables that {@link #clear} had to leave. */
  void dropEmpty() throws SQLException {
    for (long generation : generations()) {
      session.attempt(
          () -> {
            session.execute("LOCK " + table(generation) + " IN ACCESS SHARE MODE NOWAIT");
            if (!hasRows(generation)) {
              tryDrop(generation);
            }
          });
    }
  }

  /** Waits for readers, since the next generation of such an id may have other columns. */
  void dropAll() throws SQLException {
    for (long generation : generations()) {
      session.execute("DROP TABLE IF EXISTS " + table(generation));
    }
  }

  /** The staged rows as they came, as a relation of {@code weight} and the cells in these types. */
  String rows(long generation, RowLayout layout, List<TargetColumn> columns) throws SQLException {
    return "(SELECT weight%s FROM %s)"
        .formatted(
            each(layout, cell -> value(cell, columns) + " AS c" + cell), open(generation, layout));
  }

  /**
   * Adds up the staged rows in a table that lasts until {@link #dropSum}, and returns its name. Its
   * columns are {@code weight}, the cells in the given types, and {@code paired}.
   *
   * @param pairing whether to set {@code paired} on a delete and an insert that share a key
   */
  String sum(long generation, RowLayout layout, List<TargetColumn> columns, boolean pairing)
      throws SQLException {
    String sum = sumTable(generation);
    String cells = RowLayout.list(layout.cells(), cell -> "c" + cell);
    String paired =
        "count(*) OVER key = 2 AND sum(sum(weight)) OVER key = 0 AND abs(sum(weight)) = 1";
    session.execute(
        "CREATE UNLOGGED TABLE %s (weight bigint%s, paired boolean)"
            .formatted(
                sum, each(layout, cell -> "c" + cell + " " + columns.get(cell).definition())));
    session.execute(
        """
        INSERT INTO %s SELECT sum(weight)%s, %s FROM %s
        GROUP BY %s HAVING sum(weight) <> 0 WINDOW key AS (PARTITION BY %s)
        """
            .formatted(
                sum,
                each(layout, cell -> value(cell, columns)),
                pairing ? paired : "false",
                open(generation, layout),
                cells,
                RowLayout.list(layout.lookup(), cell -> "c" + cell)));
    return sum;
  }

  void dropSum(long generation) throws SQLException {
    session.execute("DROP TABLE IF EXISTS " + sumTable(generation));
  }

  private List<Long> generations() throws SQLException {
    return session.query(
        """
        SELECT relname FROM pg_class
        WHERE relnamespace = '_freshet'::regnamespace AND relkind = 'r' AND relname BETWEEN ?::name AND ?::name
        """,
        row -> Long.parseLong(row.getString(1).substring(prefix.length())),
        prefix,
        prefix + "~");
  }

  /** The generation's table, which is created if it is not there. */
  private String open(long generation, RowLayout layout) throws SQLException {
    if (!generations().contains(generation)) {
      // Without a replica identity, a publication FOR ALL TABLES would make our delete fail.
      session.execute(
          """
          CREATE TABLE %1$s (weight bigint NOT NULL%2$s) WITH (autovacuum_enabled = off);
          ALTER TABLE %1$s REPLICA IDENTITY FULL
          """
              .formatted(table(generation), each(layout, cell -> "c" + cell + " bytea")));
    }
    return table(generation);
  }

  private boolean hasRows(long generation) throws SQLException {
    return session.exists("SELECT FROM " + table(generation) + " LIMIT 1");
  }

  private boolean tryDrop(long generation) throws SQLException {
    return session.attempt(
        () -> session.execute("LOCK %1$s NOWAIT; DROP TABLE %1$s".formatted(table(generation))));
  }

  private String table(long generation) {
    return "_freshet." + prefix + generation;
  }

  private String sumTable(long generation) {
    return "_freshet.sum_of_" + prefix + generation;
  }

  private static String value(int cell, List<TargetColumn> columns) {
    return "(convert_from(c%d, 'UTF8') COLLATE \"default\")::%s"
        .formatted(cell, columns.get(cell).type());
  }

  private static String each(RowLayout layout, IntFunction<String> text) {
    return RowLayout.following(layout.cells(), text);
  }
}
