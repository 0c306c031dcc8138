package io.freshet.topology.operator.window;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.core.value.Bytes;
import io.freshet.sql.plan.WindowCall;
import io.freshet.topology.operator.aggregate.Collector;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A string, array or JSON aggregate of a frame, which is read whole for each new value. */
final class FrameListing extends FrameTracker {
  private final int filter;
  private final Supplier<Collector> collectors;
  private @Nullable Known known;

  private record Known(Bytes start, Bytes end, Collector collector) {}

  FrameListing(
      WindowCall.Frame frame,
      int filter,
      Supplier<Collector> collectors,
      Checkpoint.Reader state,
      SortedRows rows) {
    super(frame, state, rows);
    this.filter = filter;
    this.collectors = collectors;
  }

  @Override
  boolean stepInFrame(SortedRows.Entry current) {
    return false;
  }

  @Override
  public @Nullable Object value(SortedRows.Entry current) {
    Bytes start = new Bytes(frame.start());
    Bytes end = new Bytes(frame.end());
    if (known == null || !known.start().equals(start) || !known.end().equals(end)) {
      Collector collector = collectors.get();
      SortedRows.Entry entry = rows.next(start.array(), end.array());
      while (entry != null && (!counts(entry.row) || collector.add(entry.row, 1))) {
        entry = rows.next(Keys.after(entry.key), end.array());
      }
      known = new Known(start, end, collector);
    }
    return known.collector().result();
  }

  @Override
  public byte[] floor() {
    return frame.start();
  }

  @Override
  void writeOwn(Checkpoint.Writer state) {}

  private boolean counts(Row row) {
    return filter < 0 || Boolean.TRUE.equals(row.get(filter));
  }
}
