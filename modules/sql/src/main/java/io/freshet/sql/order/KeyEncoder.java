package io.freshet.sql.order;

import io.freshet.core.row.Row;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.SortKey;
import java.util.List;
import java.util.stream.Stream;

/**
 * Turns some columns of a row into a key. No key is a prefix of another, and two keys are equal
 * exactly when the columns are NOT DISTINCT. Keys are stored, so their bytes must not change.
 */
public final class KeyEncoder {
  private static final int NULL_FIRST = 0;
  private static final int PRESENT = 1;
  private static final int NULL_LAST = 2;

  private record Part(SortKey key, ValueKeys.Writer writer) {}

  private final Part[] parts;

  private KeyEncoder(Stream<Part> parts) {
    this.parts = parts.toArray(Part[]::new);
  }

  /** Keys that sort as unsigned bytes in SQL's order. */
  public static KeyEncoder ordering(List<Type> rowTypes, List<SortKey> keys) {
    return new KeyEncoder(
        keys.stream().map(key -> new Part(key, ValueKeys.ordering(rowTypes.get(key.column())))));
  }

  /** Keys in no useful order, which are shorter and depend on no collation. */
  public static KeyEncoder equality(List<Type> rowTypes, List<Integer> columns) {
    return new KeyEncoder(
        columns.stream()
            .map(
                at ->
                    new Part(new SortKey(at, false, false), ValueKeys.equality(rowTypes.get(at)))));
  }

  public byte[] encode(Row row) {
    KeyBuffer out = new KeyBuffer();
    for (Part part : parts) {
      Object value = row.get(part.key.column());
      if (value == null) {
        out.add(part.key.nullsFirst() ? NULL_FIRST : NULL_LAST);
        continue;
      }
      out.add(PRESENT);
      int start = out.size();
      part.writer.write(value, out);
      if (part.key.descending()) {
        out.invertFrom(start);
      }
    }
    return out.toArray();
  }
}
