package io.freshet.postgres.source.direct;

import static java.util.Objects.requireNonNull;

import io.freshet.core.source.Position;
import io.freshet.postgres.Connections;
import io.freshet.postgres.source.stream.Batch;
import io.freshet.postgres.source.stream.Decoder;
import io.freshet.postgres.source.stream.Events;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** Reads the slot through the driver's own replication stream. */
public final class DirectDecoder implements Decoder {
  private final Connections connections;
  private final String name;
  private final ScheduledExecutorService keepAlive;
  private @Nullable Connection replication;
  private @Nullable PGReplicationStream stream;
  private @Nullable Pgoutput messages;

  public DirectDecoder(Connections connections) {
    this.connections = connections;
    this.name = connections.pipelineName();
    this.keepAlive =
        Executors.newSingleThreadScheduledExecutor(
            work -> new Thread(work, name + "-stream-keepalive"));
  }

  @Override
  public void drive(Supplier<Batch> batches, Predicate<Batch> delivery) {
    boolean wanted = true;
    while (wanted) {
      wanted = delivery.test(batches.get());
    }
  }

  @Override
  public Connection connectForCatalog() {
    return connections.open(Map.of("socketTimeout", "120"));
  }

  @Override
  public Connection connectForLog() {
    replication = connections.openForStreaming();
    return replication;
  }

  @Override
  public void start(Position after, Events events) throws SQLException {
    PGReplicationStream started =
        requireNonNull(replication)
            .unwrap(PGConnection.class)
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName(name)
            .withStartPosition(LogSequenceNumber.valueOf(after.order()))
            .withSlotOption("proto_version", 1)
            .withSlotOption("publication_names", name)
            .withSlotOption("messages", true)
            .withStatusInterval(1, TimeUnit.SECONDS)
            // The driver's own flush, on keepalives, would confirm what we have not stored.
            .withAutomaticFlush(false)
            .start();
    stream = started;
    messages = new Pgoutput(events);
    // A fault ends this, and the next read reports it.
    Future<?> unused =
        keepAlive.submit(
            () -> {
              while (true) {
                Thread.sleep(1_000);
                started.forceUpdateStatus();
              }
            });
  }

  @Override
  public boolean readPending() throws SQLException {
    ByteBuffer message = requireNonNull(stream).readPending();
    if (message != null) {
      requireNonNull(messages).read(message);
    }
    return message != null;
  }

  @Override
  public void confirm(long position) throws SQLException {
    PGReplicationStream started = requireNonNull(stream);
    started.setFlushedLSN(LogSequenceNumber.valueOf(position));
    started.setAppliedLSN(LogSequenceNumber.valueOf(position));
    started.forceUpdateStatus();
  }

  @Override
  public void stop() {
    keepAlive.shutdownNow();
  }
}
