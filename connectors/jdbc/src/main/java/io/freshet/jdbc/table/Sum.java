package io.freshet.jdbc.table;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Bytes;
import io.freshet.jdbc.engine.Digest;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds up any number of weighted rows in bounded memory, by a merge sort. They come out in about
 * the order of their key, in which an index takes them most cheaply.
 */
final class Sum implements Deltas, AutoCloseable {
  private static final long BUFFER_BYTES = 16 << 20;
  private static final long BATCH_BYTES = 4 << 20;
  private static final int ENTRY_BYTES = 96;

  private record Entry(Run.Head head, Bytes row) {}

  private final List<Integer> key;
  private final Digest digest = new Digest();
  private final List<Entry> buffer = new ArrayList<>();
  private final Spill spill = new Spill();
  private long buffered;
  private boolean mayDelete;

  Sum(List<Integer> key) {
    this.key = key;
  }

  void add(WeightedRow delta) {
    add(delta.row(), delta.weight());
  }

  void add(Row row, long weight) {
    byte[] bytes = RowCodec.encode(row);
    ByteBuffer hash = ByteBuffer.wrap(digest.of(bytes));
    long high = hash.getLong();
    Run.Head head =
        key.isEmpty()
            ? new Run.Head(
                order(row.size() == 0 ? null : row.get(0)), high, high, hash.getLong(), weight)
            : new Run.Head(
                order(row.get(key.get(0))),
                row.select(key).hashCode(),
                high,
                hash.getLong(),
                weight);
    buffer.add(new Entry(head, new Bytes(bytes)));
    mayDelete |= weight < 0;
    buffered += ENTRY_BYTES + bytes.length;
    if (buffered >= BUFFER_BYTES) {
      spill.write(sorted());
      buffer.clear();
      buffered = 0;
    }
  }

  /** A number that grows with the commonest kinds of key. */
  private static long order(@Nullable Object value) {
    if (value instanceof String text) {
      long prefix = 0;
      for (int i = 0; i < Long.BYTES; i++) {
        prefix =
            prefix << Byte.SIZE
                | (i < text.length() ? Math.min(text.charAt(i), Byte.MAX_VALUE) : 0);
      }
      return prefix;
    }
    return value instanceof Number number ? number.longValue() : 0;
  }

  @Override
  public boolean mayDelete() {
    return mayDelete;
  }

  @Override
  public void forEach(Batch batch) throws SQLException {
    Queue<Run> runs = new PriorityQueue<>(Comparator.comparing(Run::head));
    Stream.concat(spill.runs().stream(), Stream.of(sorted()))
        .filter(Run::advance)
        .forEach(runs::add);
    List<WeightedRow> rows = new ArrayList<>();
    long bytes = 0;
    while (!runs.isEmpty()) {
      Run.Head head = runs.element().head();
      byte[] encoded = runs.element().row();
      long weight = 0;
      while (!runs.isEmpty() && runs.element().head().compareTo(head) == 0) {
        Run run = runs.remove();
        weight = Math.addExact(weight, run.head().weight());
        if (run.advance()) {
          runs.add(run);
        }
      }
      if (weight != 0) {
        Row row = RowCodec.decode(encoded);
        rows.add(new WeightedRow(row, weight));
        bytes += row.footprint();
      }
      if (!rows.isEmpty()
          && (runs.isEmpty()
              || (bytes >= BATCH_BYTES && !runs.element().head().mayShareKey(head)))) {
        batch.accept(rows);
        rows = new ArrayList<>();
        bytes = 0;
      }
    }
  }

  private Run sorted() {
    buffer.sort(Comparator.comparing(Entry::head));
    return new Run() {
      private int at = -1;

      @Override
      public boolean advance() {
        return ++at < buffer.size();
      }

      @Override
      public Head head() {
        return buffer.get(at).head();
      }

      @Override
      public byte[] row() {
        return buffer.get(at).row().array();
      }
    };
  }

  @Override
  public void close() {
    spill.close();
  }
}
