package io.freshet.sql.answer;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Sorts entries and adds up those of one row, on disk once they outgrow a buffer. */
final class Tally implements AutoCloseable {
  private static final long BUFFER_BYTES = 4 << 20;

  /** A merge holds a row of each run, so this bounds the heap when rows are large. */
  private static final int FAN_IN = 12;

  private record Head(Entry entry, Cursor rest) {}

  private final Path directory;
  private final List<Entry> buffer = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();
  private long buffered;
  private long spills;

  Tally(Path directory) {
    this.directory = directory;
  }

  void add(Entry entry) {
    buffer.add(entry);
    buffered += entry.footprint();
    if (buffered >= BUFFER_BYTES) {
      spill();
      // Runs merge as the digits of a counter carry, so a row is rewritten a logarithm of times.
      for (long carry = ++spills; carry % FAN_IN == 0; carry /= FAN_IN) {
        mergeLastRuns();
      }
    }
  }

  /** Each row that either side has, once and in order. Nothing is added after the first call. */
  Cursor read() {
    if (runs.isEmpty()) {
      return sortedBuffer();
    }
    if (!buffer.isEmpty()) {
      spill();
    }
    while (runs.size() > FAN_IN) {
      mergeLastRuns();
    }
    return merged(runs.stream().map(Run::read).toList());
  }

  @Override
  public void close() {
    buffer.clear();
    runs.forEach(Run::close);
    runs.clear();
  }

  private Cursor sortedBuffer() {
    buffer.sort(Entry.ORDER);
    Iterator<Entry> entries = List.copyOf(buffer).iterator();
    return merged(List.of(() -> entries.hasNext() ? entries.next() : null));
  }

  private void spill() {
    newRun().write(sortedBuffer());
    buffer.clear();
    buffered = 0;
  }

  private void mergeLastRuns() {
    List<Run> last = List.copyOf(runs.subList(runs.size() - FAN_IN, runs.size()));
    newRun().write(merged(last.stream().map(Run::read).toList()));
    last.forEach(Run::close);
    runs.removeAll(last);
  }

  private Run newRun() {
    Run run = new Run(directory);
    runs.add(run);
    return run;
  }

  private static Cursor merged(List<Cursor> cursors) {
    PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::entry, Entry.ORDER));
    cursors.forEach(cursor -> advance(cursor, heads));
    return () -> nextSum(heads);
  }

  private static @Nullable Entry nextSum(PriorityQueue<Head> heads) {
    while (!heads.isEmpty()) {
      Entry sum = take(heads);
      while (!heads.isEmpty() && Entry.ORDER.compare(heads.element().entry(), sum) == 0) {
        sum = sum.plus(take(heads));
      }
      if (sum.expected() != 0 || sum.actual() != 0) {
        return sum;
      }
    }
    return null;
  }

  private static Entry take(PriorityQueue<Head> heads) {
    Head head = heads.remove();
    advance(head.rest(), heads);
    return head.entry();
  }

  private static void advance(Cursor cursor, PriorityQueue<Head> heads) {
    Entry entry = cursor.next();
    if (entry != null) {
      heads.add(new Head(entry, cursor));
    }
  }
}
