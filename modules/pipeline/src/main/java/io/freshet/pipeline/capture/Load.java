package io.freshet.pipeline.capture;

import io.freshet.core.row.Row;
import io.freshet.core.source.Cut;
import io.freshet.log.definition.MirroredTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a cut and reads tables from it, on a thread of its own, beside the stream. */
final class Load implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Load.class);

  /** Gives the cut, once the stream knows of it. */
  interface Cuts {
    Cut take() throws InterruptedException;
  }

  /** How the rows are doled out. By default, as fast as Kafka takes them. */
  interface Pace {
    /** Of heap. */
    default long batchBytes() {
      return 4 << 20;
    }

    default void awaitRoom() throws InterruptedException {}
  }

  private final Cuts cuts;
  private final List<MirroredTable> tables;
  private final Outgoing outgoing;
  private final Backlog backlog;
  private final Pace pace;
  private final Ration ration;
  private final Thread thread = new Thread(this::run, "freshet-load");
  private volatile @Nullable Cut cut;
  private List<Row> batch = new ArrayList<>();
  private long batchBytes;

  Load(
      Cuts cuts,
      List<MirroredTable> tables,
      Outgoing outgoing,
      Backlog backlog,
      Pace pace,
      Ration ration) {
    this.ration = ration;
    this.cuts = cuts;
    this.tables = tables;
    this.outgoing = outgoing;
    this.backlog = backlog;
    this.pace = pace;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    thread.interrupt();
    Cut taken = cut;
    if (taken != null) {
      taken.close();
    }
  }

  private void run() {
    try (Cut taken = takeCut()) {
      backlog.startLoad(
          tables.stream().mapToLong(table -> taken.estimateRows(table.table())).sum());
      for (MirroredTable table : tables) {
        LOG.info("Loading {}.", table.table().name());
        taken.read(table.table(), row -> add(table.id(), row));
        flush(table.id());
        outgoing.finishLoad(table.id());
      }
    } catch (RuntimeException fault) {
      outgoing.failed(fault);
    } catch (InterruptedException | Error fault) {
      outgoing.failed(new IllegalStateException("the load failed", fault));
    }
  }

  private Cut takeCut() throws InterruptedException {
    Instant since = Instant.now();
    backlog.awaitCut(since);
    try {
      Cut taken = cuts.take();
      cut = taken;
      return taken;
    } finally {
      backlog.endWaitForCut(since);
    }
  }

  private void add(long table, Row row) {
    batch.add(row);
    batchBytes += row.footprint();
    if (batchBytes >= pace.batchBytes() || ration.isFull(batch.size())) {
      flush(table);
    }
  }

  private void flush(long table) {
    try {
      ration.spend(batch.size());
      pace.awaitRoom();
    } catch (InterruptedException e) {
      throw new IllegalStateException("capture has stopped", e);
    }
    if (!batch.isEmpty() && !outgoing.load(table, batch)) {
      throw new IllegalStateException("capture has stopped");
    }
    batch = new ArrayList<>();
    batchBytes = 0;
  }
}
