package io.freshet.postgres.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.row.WeightedRow;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;

/**
 * Deltas that wait out of sight, in a table for each generation. Cells are staged as text, so that
 * staging takes even what the view's table refuses, and dropping the table leaves nothing to
 * vacuum.
 */
final class Staging {
  private static final int COPY_CHARACTERS = 1 << 16;

  private final TargetSession session;
  private final String prefix;

  Staging(TargetSession session, String pipeline) {
    this.session = session;
    this.prefix = "staging_" + Digest.tag(pipeline) + "_";
  }

  /** The ids of the generations that have staged rows. */
  Set<Long> generations() throws SQLException {
    return Set.copyOf(
        session.query(
            """
            SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = '_freshet' AND c.relkind = 'r' AND starts_with(relname, ?)
            """,
            row -> Long.parseLong(row.getString(1).substring(prefix.length())),
            prefix));
  }

  /** The generation's table, which is created if it is not there. */
  String open(long generation, Layout layout) throws SQLException {
    session.execute(
        "CREATE TABLE IF NOT EXISTS %s (weight bigint NOT NULL%s) WITH (autovacuum_enabled = off)"
            .formatted(
                table(generation), each(layout, cell -> "c" + cell + " text COLLATE \"C\"")));
    return table(generation);
  }

  void drop(long generation) throws SQLException {
    session.execute("DROP TABLE IF EXISTS " + table(generation) + ", " + sumTable(generation));
  }

  void add(long generation, Layout layout, List<WeightedRow> deltas) throws SQLException {
    CopyIn copy = session.copy("COPY " + open(generation, layout) + " FROM STDIN");
    try {
      StringBuilder lines = new StringBuilder();
      for (WeightedRow delta : deltas) {
        lines.append(delta.weight());
        for (int cell = 0; cell < layout.width(); cell++) {
          escape(layout.cell(delta.row(), cell), lines.append('\t'));
        }
        if (lines.append('\n').length() >= COPY_CHARACTERS) {
          send(lines, copy);
        }
      }
      send(lines, copy);
    } catch (RuntimeException e) {
      // The driver would have the rollback wait for ever for the copy to end.
      copy.cancelCopy();
      throw e;
    }
    copy.endCopy();
  }

  boolean holdsOnlyInserts(long generation) throws SQLException {
    return !session.exists("SELECT FROM " + table(generation) + " WHERE weight < 0 LIMIT 1");
  }

  /**
   * Adds up the staged rows in a table that lasts until {@link #drop}, and returns its name. Its
   * columns are {@code weight}, the cells in the given types, and {@code paired}.
   *
   * @param pairing whether to set {@code paired} on a delete and an insert that share a key
   */
  String sum(long generation, Layout layout, List<TargetColumn> columns, boolean pairing)
      throws SQLException {
    String sum = sumTable(generation);
    String cells = Layout.list(layout.cells(), cell -> "c" + cell);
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
                each(layout, cell -> "c" + cell + "::" + columns.get(cell).type()),
                pairing ? paired : "false",
                open(generation, layout),
                cells,
                Layout.list(layout.lookup(), cell -> "c" + cell)));
    return sum;
  }

  private String table(long generation) {
    return "_freshet." + prefix + generation;
  }

  private String sumTable(long generation) {
    return "_freshet.sum_of_" + prefix + generation;
  }

  private static String each(Layout layout, IntFunction<String> text) {
    return ", " + Layout.list(layout.cells(), text);
  }

  private static void send(StringBuilder lines, CopyIn copy) throws SQLException {
    byte[] bytes = lines.toString().getBytes(UTF_8);
    copy.writeToCopy(bytes, 0, bytes.length);
    lines.setLength(0);
  }

  private static void escape(@Nullable String text, StringBuilder out) {
    if (text == null) {
      out.append("\\N");
      return;
    }
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      switch (character) {
        case '\\' -> out.append("\\\\");
        case '\t' -> out.append("\\t");
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        default -> out.append(character);
      }
    }
  }
}
