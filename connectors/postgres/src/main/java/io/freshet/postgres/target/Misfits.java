package io.freshet.postgres.target;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.ArrayValue;
import io.freshet.postgres.Faults;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a value that the target cannot hold, naming its column and its row. */
final class Misfits {
  /** Finds a row with a cell that contains some text. */
  interface Search {
    Optional<Row> rowWith(String text) throws SQLException;
  }

  /** How the server spells a character that its encoding lacks, in any language. */
  private static final Pattern BYTES = Pattern.compile("0x\\p{XDigit}{2}( 0x\\p{XDigit}{2})*");

  private static final int LONGEST_VALUE = 60;

  private Misfits() {}

  /** Runs a write of the rows that a search looks through, unless one of them does not fit. */
  static <T> T unless(
      TargetSession session, RowLayout layout, Search search, TargetSession.Task<T> write)
      throws SQLException {
    Optional<Row> misfit = layout.mayMisfit() ? search.rowWith(Cells.MISFIT) : Optional.empty();
    if (misfit.isPresent()) {
      throw refusal(
          layout,
          misfit.get(),
          Cells.MISFIT,
          "",
          "Change that value at the source, or convert it in the view.");
    } else if (session.holdsUnicode()) {
      return write.run();
    }
    try {
      return session.contained(write);
    } catch (Refusal e) {
      Matcher bytes = BYTES.matcher(String.valueOf(e.getMessage()));
      if (e.getCause() instanceof SQLException cause
          && "22P05".equals(cause.getSQLState())
          && bytes.find()) {
        String character =
            new String(HexFormat.ofDelimiter(" ").withPrefix("0x").parseHex(bytes.group()), UTF_8);
        Row row = search.rowWith(character).orElseThrow(() -> e);
        throw refusal(
            layout,
            row,
            character,
            ": " + Faults.message(cause),
            "Use a target whose encoding is UTF8, or leave that value out of the view.");
      }
      throw e;
    }
  }

  static Search among(RowLayout layout, List<WeightedRow> deltas) {
    return text ->
        deltas.stream()
            .map(WeightedRow::row)
            .filter(row -> cellWith(layout, row, text).isPresent())
            .findFirst();
  }

  private static Optional<Integer> cellWith(RowLayout layout, Row row, String text) {
    return layout.viewCells().stream()
        .filter(
            cell ->
                row.get(cell) instanceof String
                    || row.get(cell) instanceof BigDecimal
                    || row.get(cell) instanceof ArrayValue)
        .filter(cell -> requireNonNull(layout.cell(row, cell)).contains(text))
        .findFirst();
  }

  private static Refusal refusal(
      RowLayout layout, Row row, String text, String reason, String fix) {
    int cell = cellWith(layout, row, text).orElseThrow();
    return new Refusal(
        "cannot hold the value %s of column %s as %s, in the row (%s)%s"
            .formatted(
                shown(layout, row, cell),
                layout.columnName(cell),
                layout.type(cell).sql(),
                RowLayout.list(
                    layout.identity(),
                    key -> layout.columnName(key) + " = " + shown(layout, row, key)),
                reason),
        fix);
  }

  private static String shown(RowLayout layout, Row row, int cell) {
    String text = layout.cell(row, cell);
    if (text == null) {
      return "NULL";
    }
    String plain = text.replaceFirst("^" + Cells.MISFIT, "").replace("\0", "\\0");
    return plain.codePointCount(0, plain.length()) <= LONGEST_VALUE
        ? plain
        : plain.substring(0, plain.offsetByCodePoints(0, LONGEST_VALUE)) + "...";
  }
}
