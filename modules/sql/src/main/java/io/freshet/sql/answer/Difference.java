package io.freshet.sql.answer;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.text.ValueText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table differs from the source's answer. A changed row is one missing and one extra.
 *
 * @param rows how many the source's answer has
 * @param samples a few of the rows that differ, a changed row's two sides next to each other
 * @param undecided why the table may be right all the same; null if it is the same, or is wrong
 */
public record Difference(
    long rows, long missing, long extra, List<Sample> samples, @Nullable String undecided) {
  private static final int MOST_SAMPLES = 20;
  private static final int MOST_CHARACTERS = 120;

  /**
   * A row that differs.
   *
   * @param values as text, shortened
   * @param weight negative if it is missing from the table, positive if it is extra
   */
  public record Sample(List<@Nullable String> values, long weight) {}

  /** Whether the table holds an answer that the source could give. */
  public boolean isNone() {
    return missing == 0 && extra == 0;
  }

  Difference explainedBy(Cause cause) {
    return new Difference(rows, missing, extra, samples, cause.explanation());
  }

  /** Counts the entries that one side has more often than the other. */
  static Difference of(long rows, List<Column> columns, Cursor entries) {
    long missing = 0;
    long extra = 0;
    List<Sample> samples = new ArrayList<>();
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      missing += Math.max(-entry.surplus(), 0);
      extra += Math.max(entry.surplus(), 0);
      if (entry.surplus() != 0 && samples.size() < MOST_SAMPLES) {
        samples.add(new Sample(texts(entry.row(), columns), entry.surplus()));
      }
    }
    return new Difference(rows, missing, extra, List.copyOf(samples), null);
  }

  private static List<@Nullable String> texts(Row row, List<Column> columns) {
    List<@Nullable String> texts = new ArrayList<>();
    for (Column column : columns) {
      Object value = row.get(texts.size());
      texts.add(value == null ? null : shortened(ValueText.format(value, column.type())));
    }
    return Collections.unmodifiableList(texts);
  }

  private static String shortened(String text) {
    return text.codePointCount(0, text.length()) <= MOST_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MOST_CHARACTERS - 3)) + "...";
  }
}
