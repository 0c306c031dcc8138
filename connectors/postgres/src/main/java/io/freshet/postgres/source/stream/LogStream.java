package io.freshet.postgres.source.stream;

import io.freshet.core.catalog.Table;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Position;
import io.freshet.postgres.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a decoder until the stream fails or is closed. */
public final class LogStream implements ChangeStream {
  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(2);

  /** Names places in the log of one server. */
  public interface Positions {
    Position ofCommit(long end, Instant time);
  }

  /** Checks of the source, each of which throws if the stream must not go on. */
  public interface Guard {
    /** Before the slot is taken. Debezium would create one that is missing. */
    void beforeReading();

    /** Is shown the session that is about to take the slot. */
    Positions connected(Connection replication) throws SQLException;

    /** Once the slot is ours. The server skips silently to where a slot was advanced. */
    void onceReading();

    /**
     * Every second. This also notices a server that is gone or is shutting down, which would
     * otherwise wait for us to confirm all of its log.
     */
    void whileReading();
  }

  private final ChangeListener listener;
  private final Guard guard;
  private final LogReader reader;
  private final Thread runner;
  private final Thread watcher;
  private final AtomicBoolean ended = new AtomicBoolean();
  private final Object deliveryLock = new Object();
  private @Nullable Thread delivering;

  private LogStream(
      String name, Decoder decoder, LogReader reader, ChangeListener listener, Guard guard) {
    this.listener = listener;
    this.guard = guard;
    this.reader = reader;
    runner = new Thread(() -> run(decoder), name + "-stream");
    watcher = new Thread(this::watch, name + "-stream-watch");
  }

  /** Starts reading the pipeline's slot. Any fault goes to the listener. */
  public static LogStream start(
      Decoder decoder,
      Connections connections,
      Position after,
      List<Table> tables,
      ChangeListener listener,
      Guard guard) {
    LogStream stream =
        new LogStream(
            connections.pipelineName(),
            decoder,
            new LogReader(decoder, connections, after, tables, guard),
            listener,
            guard);
    for (Thread thread : List.of(stream.runner, stream.watcher)) {
      thread.setDaemon(true);
      thread.start();
    }
    return stream;
  }

  public boolean isRunning() {
    return !ended.get();
  }

  @Override
  public void confirm(Position position) {
    reader.confirm(position);
  }

  @Override
  public void close() {
    ended.set(true);
    reader.stop();
    watcher.interrupt();
    synchronized (deliveryLock) {
      if (Thread.currentThread().equals(delivering)) {
        return;
      } else if (delivering != null) {
        delivering.interrupt();
      }
    }
    try {
      runner.join(STOP_PATIENCE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    reader.disconnect();
  }

  private void run(Decoder decoder) {
    AtomicReference<@Nullable Throwable> cause = new AtomicReference<>();
    try {
      decoder.drive(reader::next, this::deliver);
    } catch (RuntimeException | Error e) {
      cause.set(e);
    }
    reader.close();
    watcher.interrupt();
    whileInterruptible(
        () -> fail(new IllegalStateException("the log's reader stopped", cause.get())));
  }

  private boolean deliver(Batch batch) {
    whileInterruptible(
        () -> {
          try {

            for (int i = 0; i < batch.events().size() && isRunning(); i++) {
              batch.events().get(i).accept(listener);
            }
            if (batch.fault() != null) {
              throw batch.fault();
            }
          } catch (RuntimeException e) {
            // Frees the slot first, since the listener may start another stream.
            reader.close();
            fail(e);
          }
        });
    return isRunning();
  }

  /** Lets {@link #close} interrupt the listener, and nothing of the decoder. */
  private void whileInterruptible(Runnable calls) {
    synchronized (deliveryLock) {
      delivering = Thread.currentThread();
    }
    try {
      calls.run();
    } finally {
      synchronized (deliveryLock) {
        delivering = null;
        Thread.interrupted();
      }
    }
  }

  private void fail(RuntimeException fault) {
    if (!ended.getAndSet(true)) {
      listener.failed(fault);
    }
  }

  private void watch() {
    try {
      while (isRunning()) {
        Thread.sleep(WATCH_INTERVAL.toMillis());
        guard.whileReading();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      reader.abort(e);
    }
  }
}
