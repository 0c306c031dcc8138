package io.freshet.core.row;

import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable tuple of values. Rows are equal when they are spelled alike, which is stricter than
 * SQL's equality: 1.0 and 1.00 differ here.
 */
public final class Row {
  public static final Row EMPTY = new Row(new Object[0]);

  private final @Nullable Object[] values;
  private int hash;

  private Row(@Nullable Object[] values) {
    this.values = values;
  }

  /** Takes the array over: nobody changes it afterwards. */
  public static Row of(@Nullable Object... values) {
    return new Row(values);
  }

  public int size() {
    return values.length;
  }

  public @Nullable Object get(int index) {
    return values[index];
  }

  /** The values at the given places, in that order. */
  public Row select(List<Integer> indexes) {
    @Nullable Object[] selected = new Object[indexes.size()];
    for (int i = 0; i < selected.length; i++) {
      selected[i] = values[indexes.get(i)];
    }
    return new Row(selected);
  }

  public Row concat(Row other) {
    @Nullable Object[] both = Arrays.copyOf(values, values.length + other.values.length);
    System.arraycopy(other.values, 0, both, values.length, other.values.length);
    return new Row(both);
  }

  /** About how many bytes of heap the row takes, for bounding buffers. */
  public long footprint() {
    long bytes = 48;
    for (Object value : values) {
      bytes += footprint(value);
    }
    return bytes;
  }

  private static long footprint(@Nullable Object value) {
    if (value instanceof String text) {
      return 48L + text.length();
    } else if (value instanceof Bytes bytes) {
      return 48L + bytes.array().length;
    } else if (value instanceof BigDecimal decimal) {
      return 48L + decimal.precision() / 2;
    } else if (value instanceof ArrayValue array) {
      return 96 + array.elements().stream().mapToLong(Row::footprint).sum();
    }
    return 24;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row && Arrays.equals(values, row.values);
  }

  @Override
  public int hashCode() {
    if (hash == 0) {
      // A large multiplier keeps rows of small numbers, such as (1, 31) and (2, 0), apart.
      int mixed = 1;
      for (Object value : values) {
        mixed = mixed * 0x9E3779B1 + Objects.hashCode(value);
      }
      hash = mixed;
    }
    return hash;
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
