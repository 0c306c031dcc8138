package io.freshet.pipeline.capture;

import io.freshet.core.row.Row;
import io.freshet.core.source.Cut;
import io.freshet.log.definition.MirroredTable;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads tables from a cut on a thread of its own, beside the stream. */
final class Load {
  private static final Logger LOG = LoggerFactory.getLogger(Load.class);
  private static final long BATCH_BYTES = 4 << 20;

  private final Cut cut;
  private final List<MirroredTable> tables;
  private final Outgoing outgoing;
  private List<Row> batch = new ArrayList<>();
  private long batchBytes;

  Load(Cut cut, List<MirroredTable> tables, Outgoing outgoing) {
    this.cut = cut;
    this.tables = tables;
    this.outgoing = outgoing;
  }

  long estimateRows() {
    return tables.stream().mapToLong(table -> cut.estimateRows(table.table())).sum();
  }

  void start() {
    Thread thread = new Thread(this::run, "freshet-load");
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    try (cut) {
      for (MirroredTable table : tables) {
        LOG.info("Loading {}.", table.table().name());
        cut.read(table.table(), row -> add(table.id(), row));
        flush(table.id());
      }
      outgoing.finishLoad();
    } catch (RuntimeException fault) {
      outgoing.failed(fault);
    } catch (Error fault) {
      outgoing.failed(new IllegalStateException("the load failed", fault));
    }
  }

  private void add(long table, Row row) {
    batch.add(row);
    batchBytes += row.footprint();
    if (batchBytes >= BATCH_BYTES) {
      flush(table);
    }
  }

  private void flush(long table) {
    if (!batch.isEmpty() && !outgoing.load(table, batch)) {
      throw new IllegalStateException("capture has stopped");
    }
    batch = new ArrayList<>();
    batchBytes = 0;
  }
}
