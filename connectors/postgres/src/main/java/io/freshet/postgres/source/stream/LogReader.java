package io.freshet.postgres.source.stream;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.Position;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the slot through a decoder, a batch at a time. A position is the end of a commit record,
 * and the server itself skips the transactions that commit before it.
 */
final class LogReader {
  private static final Logger LOG = LoggerFactory.getLogger(LogReader.class);

  private static final long BATCH_BYTES = 1 << 20;
  private static final long BATCH_NANOS = Duration.ofMillis(2).toNanos();
  private static final long CONFIRM_NANOS = Duration.ofMillis(50).toNanos();
  private static final long SHORTEST_PAUSE_NANOS = Duration.ofMillis(1).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(50).toNanos();

  /**
   * After a batch smaller than this, messages gather for a moment. Each would wake the reader
   * otherwise.
   */
  private static final long TRICKLE_BYTES = 4 << 10;

  private static final long TRICKLE_PAUSE_NANOS = Duration.ofMillis(4).toNanos();

  private final Decoder decoder;
  private final Position after;
  private final List<Table> tables;
  private final LogStream.Guard guard;
  private final Connections connections;

  private final AtomicLong confirmed = new AtomicLong();
  private final List<Connection> sockets = new CopyOnWriteArrayList<>();
  private volatile boolean stopped;
  private volatile @Nullable RuntimeException abortedBy;

  private @Nullable Events reading;
  private long sent;
  private boolean trickling;
  private long sentAt = System.nanoTime();

  LogReader(
      Decoder decoder,
      Connections connections,
      Position after,
      List<Table> tables,
      LogStream.Guard guard) {
    this.decoder = decoder;
    this.after = after;
    this.tables = List.copyOf(tables);
    this.guard = guard;
    this.connections = connections;
  }

  /** Waits for events. The batch is empty only if the reader was stopped or has failed. */
  Batch next() {
    try {
      if (reading == null) {
        guard.beforeReading();
        if (!stopped) {
          open();
        }
      }
      return new Batch(reading == null ? List.of() : read(reading), null);
    } catch (SQLException | InterruptedException | RuntimeException e) {
      return new Batch(
          reading == null ? List.of() : reading.take(),
          Objects.requireNonNullElseGet(abortedBy, () -> explain(e)));
    }
  }

  /** Any thread may call this and the three methods below. */
  void confirm(Position position) {
    confirmed.accumulateAndGet(position.order(), Math::max);
  }

  void stop() {
    stopped = true;
  }

  /** Makes the reader fail with this fault, even if it is waiting for the server. */
  void abort(RuntimeException fault) {
    abortedBy = fault;
    disconnect();
  }

  void disconnect() {
    sockets.forEach(Session::discard);
  }

  /** Confirms what is left to confirm, and disconnects. No batch is being read. */
  void close() {
    if (reading != null) {
      decoder.stop();
      try {
        sendConfirmation();
      } catch (SQLException e) {
        LOG.debug("The last position was not confirmed", e);
      }
      reading = null;
    }
    disconnect();
  }

  private void open() throws SQLException, InterruptedException {
    Connection metadata = decoder.connectForCatalog();
    sockets.add(metadata);
    Connection replication = decoder.connectForLog();
    sockets.add(replication);
    Events events = new Events(metadata, tables, guard.connected(replication));
    decoder.start(after, events);
    reading = events;
    guard.onceReading();
  }

  private List<Consumer<ChangeListener>> read(Events events)
      throws SQLException, InterruptedException {

    if (trickling) {
      LockSupport.parkNanos(TRICKLE_PAUSE_NANOS);
    }
    long began = System.nanoTime();
    while (!stopped) {
      RuntimeException fault = abortedBy;
      if (fault != null) {
        throw fault;
      }
      boolean received = decoder.readPending();
      long now = System.nanoTime();
      if (now - sentAt > CONFIRM_NANOS) {
        sendConfirmation();
        sentAt = now;
      }
      if (!events.isEmpty()) {
        if (!received || events.bytes() > BATCH_BYTES || now - began > BATCH_NANOS) {
          break;
        }
      } else if (!received) {
        // A read that blocks would lock confirmations out, so this polls, ever more slowly.
        LockSupport.parkNanos(
            Math.min(SHORTEST_PAUSE_NANOS + (now - began) / 32, LONGEST_PAUSE_NANOS));
      }
    }
    trickling = events.bytes() < TRICKLE_BYTES;
    return events.take();
  }

  private void sendConfirmation() throws SQLException {
    long position = confirmed.get();
    if (position > sent) {
      decoder.confirm(position);
      sent = position;
    }
  }

  private RuntimeException explain(Exception fault) {
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      if (cause instanceof FreshetException ours) {
        return ours;
      } else if (cause instanceof SQLException sql) {
        FreshetException explained = connections.translate("read the log", sql);
        // A slot or publication that is gone or invalid: the pipeline starts over, and finds out.
        return Objects.toString(sql.getSQLState(), "").matches("42704|55000|58P01")
            ? new RetriableException(explained.code(), explained.getMessage(), explained.fix(), sql)
            : explained;
      }
    }
    return new FreshetException(
        ErrorCode.SOURCE_FAILED,
        "cannot read the log (" + connections + "): " + fault,
        "Run with --verbose, and report this.",
        fault);
  }
}
