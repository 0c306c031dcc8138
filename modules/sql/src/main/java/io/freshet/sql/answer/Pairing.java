package io.freshet.sql.answer;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.store.Keys;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.NonFinite;
import io.freshet.core.value.Type;
import io.freshet.sql.answer.Likeness.Near;
import io.freshet.sql.order.KeyEncoder;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the source's rows off with the table's. Rows are sorted by all that must be alike, and then
 * by the numbers that must be near. With one such number no pairing leaves fewer rows over. With
 * more, rows that nothing else tells apart may be left over although they have partners.
 */
final class Pairing {
  private static final int DIGEST_BYTES = 32;

  private final Shape shape;
  private final boolean lenient;
  private final List<Integer> numbers;
  private final double[] largest;
  private final List<@Nullable KeyEncoder> equalities = new ArrayList<>();

  /**
   * @param lenient whether to pair all that might be right, or only what is as good as the same
   * @param numbers the columns of near numbers to look at
   * @param largest for each column, the greatest magnitude in the source's answer
   */
  Pairing(Shape shape, List<Type> types, boolean lenient, List<Integer> numbers, double[] largest) {
    this.shape = shape;
    this.lenient = lenient;
    this.numbers = numbers;
    this.largest = largest;
    for (int place = 0; place < types.size(); place++) {
      equalities.add(
          shape.column(place).likeness() instanceof Likeness.Equal
              ? KeyEncoder.equality(types, List.of(place))
              : null);
    }
  }

  /** Passes on the rows that find no partner. */
  void leaveOver(Cursor entries, Path directory, Consumer<Entry> unpaired) {
    try (Tally sorted = new Tally(directory)) {
      entries.forEach(
          entry -> {
            // A row pairs with itself, unless being near could make a chain of pairs through it.
            long common =
                numbers.isEmpty()
                    ? Math.min(entry.expected(), entry.actual())
                    : Math.min(0, entry.actual());
            Entry rest = entry.weighing(entry.expected() - common, entry.actual() - common);
            if (rest.expected() != 0 || rest.actual() != 0) {
              sorted.add(rest.under(key(rest)));
            }
          });
      merge(
          new Side(sorted.read(), Entry::expected),
          new Side(sorted.read(), Entry::actual),
          unpaired);
    }
  }

  private void merge(Side source, Side table, Consumer<Entry> unpaired) {
    while (true) {
      Entry expected = source.entry;
      Entry actual = table.entry;
      if (expected != null && actual != null && areAlike(expected, actual)) {
        long pairs = Math.min(source.left, table.left);
        source.take(pairs);
        table.take(pairs);
      } else if (expected != null
          && (actual == null || Entry.ORDER.compare(expected, actual) < 0)) {
        unpaired.accept(expected.weighing(source.left, 0));
        source.take(source.left);
      } else if (actual != null) {
        unpaired.accept(actual.weighing(0, table.left));
        table.take(table.left);
      } else {
        return;
      }
    }
  }

  private byte[] key(Entry entry) {
    Row row = entry.row();
    @Nullable Object[] alike = new Object[row.size()];
    for (int place = 0; place < alike.length; place++) {
      alike[place] = isIgnored(place, entry) ? null : essence(row, place);
    }
    ByteBuffer key = ByteBuffer.allocate(DIGEST_BYTES + 2 * Long.BYTES * numbers.size());
    key.put(Keys.digest(RowCodec.encode(Row.of(alike).concat(Row.of(lenient && entry.tied())))));
    double[] values = numbers(entry);
    // Coarse values come first, so that the errors of one column do not disturb the next's order.
    Arrays.stream(values).forEach(value -> key.put(sortable((float) value)));
    Arrays.stream(values).forEach(value -> key.put(sortable(value)));
    return key.array();
  }

  private boolean isIgnored(int place, Entry entry) {
    Freedom column = shape.column(place);
    return lenient && column.open() != null && (entry.tied() || !column.onlyIfTied());
  }

  /** What every right value in this place has in common. */
  private @Nullable Object essence(Row row, int place) {
    Object value = row.get(place);
    Likeness likeness = shape.column(place).likeness();
    KeyEncoder equality = equalities.get(place);
    if (value == null || likeness instanceof Likeness.Same) {
      return value;
    } else if (equality != null) {
      return new Bytes(equality.encode(row));
    } else if (likeness instanceof Likeness.Shuffled shuffled) {
      return Elements.digest(value, shuffled);
    } else if (value instanceof NonFinite) {
      return value;
    }
    double number = ((Number) value).doubleValue();
    return Double.isFinite(number) ? 0.0 : number;
  }

  private boolean areAlike(Entry expected, Entry actual) {
    if (!Arrays.equals(
        expected.key().array(), 0, DIGEST_BYTES, actual.key().array(), 0, DIGEST_BYTES)) {
      return false;
    }
    double[] first = numbers(expected);
    double[] second = numbers(actual);
    return IntStream.range(0, first.length)
        .allMatch(i -> areNear(numbers.get(i), first[i], second[i]));
  }

  private boolean areNear(int place, double first, double second) {
    Near near = (Near) shape.column(place).likeness();
    double magnitude = Math.max(Math.abs(first), Math.abs(second));
    return Math.abs(first - second)
        <= (lenient
            ? near.possibleError(magnitude, largest[place])
            : near.usualError(magnitude, largest[place]));
  }

  private double[] numbers(Entry entry) {
    Row row = numbers.isEmpty() ? Row.EMPTY : entry.row();
    return numbers.stream()
        .mapToDouble(place -> isIgnored(place, entry) ? 0 : finite(row.get(place)))
        .toArray();
  }

  /** A finite number's value, and zero for anything else. */
  static double finite(@Nullable Object value) {
    return value instanceof Number number && Double.isFinite(number.doubleValue())
        ? number.doubleValue() + 0.0
        : 0;
  }

  private static byte[] sortable(double value) {
    long bits = Double.doubleToLongBits(value);
    return Keys.ofLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
  }

  /** Steps through the rows that one side has. */
  private static final class Side {
    private final Cursor cursor;
    private final ToLongFunction<Entry> weight;
    private @Nullable Entry entry;
    private long left;

    Side(Cursor cursor, ToLongFunction<Entry> weight) {
      this.cursor = cursor;
      this.weight = weight;
      take(0);
    }

    void take(long copies) {
      left -= copies;
      while (left == 0) {
        entry = cursor.next();
        if (entry == null) {
          return;
        }
        left = weight.applyAsLong(entry);
      }
    }
  }
}
