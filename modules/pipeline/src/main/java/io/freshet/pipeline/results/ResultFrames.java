package io.freshet.pipeline.results;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameWriter;
import java.util.ArrayList;
import java.util.List;

/** Cuts the results of one complete refresh into frames. */
final class ResultFrames {
  /** Of heap. */
  private static final long MAX_BYTES = 4 << 20;

  private final FrameWriter log;
  private final String topic;
  private final List<Message> frame = new ArrayList<>();
  private List<WeightedRow> rows = new ArrayList<>();
  private long generation;
  private long bytes;
  private boolean writing;

  ResultFrames(FrameWriter log, String topic) {
    this.log = log;
    this.topic = topic;
  }

  void start(Generation next) {
    closeRows();
    generation = next.id();
    frame.add(new Message.Start(next));
  }

  void add(Row row) {
    rows.add(new WeightedRow(row, 1));
    bytes += row.footprint();
    if (bytes >= MAX_BYTES) {
      write(List.of());
    }
  }

  /** Returns where the last frame starts. */
  long end(Message.Run run, Message.EpochEnd end) {
    return write(List.of(run, end));
  }

  /** Whether a frame could not be written. */
  boolean hasFailed() {
    return writing;
  }

  private long write(List<Message> last) {
    closeRows();
    frame.addAll(last);
    writing = true;
    long offset = log.write(topic, frame);
    writing = false;
    frame.clear();
    bytes = 0;
    return offset;
  }

  private void closeRows() {
    if (!rows.isEmpty()) {
      frame.add(new Message.Deltas(generation, rows));
      rows = new ArrayList<>();
    }
  }
}
