package io.freshet.sql.answer;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.value.Bytes;
import java.util.Comparator;

/**
 * A row, and how often each side has it.
 *
 * @param key what it is sorted by, ahead of its own bytes
 * @param tied whether {@link Ties} found that another row may stand in its place
 */
record Entry(Bytes key, Bytes encoded, long expected, long actual, boolean tied) {
  static final Comparator<Entry> ORDER =
      Comparator.comparing(Entry::key).thenComparing(Entry::encoded);

  static Entry of(byte[] key, Row row, long expected, long actual) {
    return new Entry(new Bytes(key), new Bytes(RowCodec.encode(row)), expected, actual, false);
  }

  Row row() {
    return RowCodec.decode(encoded.array());
  }

  /** How many more the table has than the source. */
  long surplus() {
    return actual - expected;
  }

  Entry plus(Entry same) {
    return weighing(expected + same.expected, actual + same.actual);
  }

  Entry weighing(long inSource, long inTable) {
    return new Entry(key, encoded, inSource, inTable, tied);
  }

  Entry under(byte[] otherKey) {
    return new Entry(new Bytes(otherKey), encoded, expected, actual, tied);
  }

  Entry marked(boolean isTied) {
    return new Entry(key, encoded, expected, actual, isTied);
  }

  /** About how many bytes of heap it takes. */
  long footprint() {
    return 128L + key.array().length + encoded.array().length;
  }
}
