package io.freshet.topology.dataflow;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import java.util.List;
import java.util.StringJoiner;

/** Errors as weighted rows. Each row is the text that the user will read. */
final class Errors {
  private static final int MAX_VALUE_CHARS = 80;
  private static final int MAX_MESSAGE_CHARS = 400;

  private final RowSum rows = new RowSum();

  void add(String message, Row row, List<Type> types, long weight) {
    StringJoiner values = new StringJoiner(", ", ", for the row (", ")").setEmptyValue("");
    for (int i = 0; i < row.size(); i++) {
      Object value = row.get(i);
      values.add(
          value == null ? "NULL" : shorten(ValueText.format(value, types.get(i)), MAX_VALUE_CHARS));
    }
    rows.add(Row.of(shorten(message, MAX_MESSAGE_CHARS) + values), weight);
  }

  List<WeightedRow> toList() {
    return rows.toList();
  }

  private static String shorten(String text, int limit) {
    return text.codePointCount(0, text.length()) <= limit
        ? text
        : text.substring(0, text.offsetByCodePoints(0, limit)) + "...";
  }
}
