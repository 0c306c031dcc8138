package io.freshet.topology.dataflow;

import io.freshet.core.row.Row;
import io.freshet.log.frame.Message;
import io.freshet.topology.task.Cell;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How far each partition is known to have come. Level 0 is the mirror; level n holds the operators
 * with n - 1 others above them. A level closes an epoch only after every partition has closed it on
 * the level before, and messages keep their order, so by then all of the epoch's rows are here.
 */
final class Frontier {
  private final Cell cell;
  private final int self;

  /** By partition, then by level from 1. The number of levels never shrinks. */
  private final List<List<Long>> closed = new ArrayList<>();

  private long mirrorClosed;
  private long outputClosed;

  Frontier(Cell cell, int self, int partitions) {
    this.cell = cell;
    this.self = self;
    Row saved = cell.get();
    Iterator<Long> numbers =
        saved == null
            ? Stream.generate(() -> 0L).iterator()
            : IntStream.range(0, saved.size()).mapToObj(i -> (Long) saved.get(i)).iterator();
    mirrorClosed = numbers.next();
    outputClosed = numbers.next();
    for (int partition = 0; partition < partitions; partition++) {
      List<Long> levels = new ArrayList<>();
      for (long left = numbers.next(); left > 0; left--) {
        levels.add(numbers.next());
      }
      closed.add(levels);
    }
  }

  void save() {
    List<Long> numbers = new ArrayList<>(List.of(mirrorClosed, outputClosed));
    for (List<Long> levels : closed) {
      numbers.add((long) levels.size());
      numbers.addAll(levels);
    }
    cell.set(Row.of(numbers.toArray()));
  }

  int depth() {
    return closed.get(self).size();
  }

  void deepen(int depth) {
    while (depth() < depth) {
      closed.get(self).add(0L);
    }
  }

  /** The last epoch that this partition has closed on a level. */
  long closed(int level) {
    return closed.get(self).get(level - 1);
  }

  void close(int level, long epoch) {
    closed.get(self).set(level - 1, epoch);
  }

  /** The last epoch that all partitions have closed on a level. */
  long closedEverywhere(int level) {
    long epoch = mirrorClosed;
    for (int partition = 0; level > 0 && partition < closed.size(); partition++) {
      List<Long> levels = closed.get(partition);
      epoch = Math.min(epoch, level <= levels.size() ? levels.get(level - 1) : 0);
    }
    return epoch;
  }

  /** The last epoch in which this partition has nothing more to do. */
  long finished() {
    return self == 0 ? outputClosed : depth() == 0 ? mirrorClosed : closed(depth());
  }

  long outputClosed() {
    return outputClosed;
  }

  void closeOutput(long epoch) {
    outputClosed = epoch;
  }

  void closeMirror(long epoch) {
    mirrorClosed = epoch;
  }

  Message.Progress report() {
    return new Message.Progress(self, List.copyOf(closed.get(self)));
  }

  void hear(Message.Progress progress) {
    if (progress.partition() == Worker.MIRROR) {
      mirrorClosed = progress.closed().get(0);
      outputClosed = mirrorClosed;
    } else {
      closed.set(progress.partition(), progress.closed());
    }
  }
}
