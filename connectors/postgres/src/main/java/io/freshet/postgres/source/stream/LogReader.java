package io.freshet.postgres.source.debezium;

import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.freshet.core.catalog.Table;
import io.freshet.core.connector.DatabaseUrl;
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
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the slot through Debezium's replication connection, a batch at a time. A position is the
 * end of a commit record, and the server itself skips the transactions that commit before it.
 */
final class LogReader {
  private static final Logger LOG = LoggerFactory.getLogger(LogReader.class);

  private static final long BATCH_BYTES = 1 << 20;
  private static final long BATCH_NANOS = Duration.ofMillis(2).toNanos();
  private static final long CONFIRM_NANOS = Duration.ofMillis(50).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(10).toNanos();

  private final DatabaseUrl url;
  private final String name;
  private final Position after;
  private final List<Table> tables;
  private final DebeziumStream.Guard guard;
  private final Connections connections;

  private final AtomicLong confirmed = new AtomicLong();
  private final List<Connection> sockets = new CopyOnWriteArrayList<>();
  private volatile boolean stopped;
  private volatile @Nullable RuntimeException abortedBy;

  private @Nullable Reading reading;
  private long sent;
  private long sentAt = System.nanoTime();

  private record Reading(ReplicationStream stream, Decoding decoding, Events events) {}

  LogReader(
      DatabaseUrl url,
      String name,
      Position after,
      List<Table> tables,
      DebeziumStream.Guard guard) {
    this.url = url;
    this.name = name;
    this.after = after;
    this.tables = List.copyOf(tables);
    this.guard = guard;
    this.connections = new Connections(url, Connections.Role.SOURCE, name);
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
          reading == null ? List.of() : reading.events().take(),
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
      reading.stream().stopKeepAlive();
      try {
        sendConfirmation(reading.stream());
      } catch (SQLException e) {
        LOG.debug("The last position was not confirmed", e);
      }
      reading = null;
    }
    disconnect();
  }

  private void open() throws SQLException, InterruptedException {
    PostgresConnectorConfig config = config();
    Decoding.Metadata metadata = new Decoding.Metadata(config);
    sockets.add(metadata.connection());
    Decoding decoding = new Decoding(config, metadata);
    PostgresReplicationConnection replication =
        (PostgresReplicationConnection)
            ReplicationConnection.builder(config)
                .withSlot(name)
                .withPublication(name)
                .withPublicationAutocreateMode(PostgresConnectorConfig.AutoCreateMode.DISABLED)
                .withPlugin(PostgresConnectorConfig.LogicalDecoder.PGOUTPUT)
                .dropSlotOnClose(false)
                .statusUpdateInterval(Duration.ofSeconds(1))
                .withTypeRegistry(decoding.types())
                .withSchema(decoding.schema())
                .jdbcMetadataConnection(metadata)
                .build();
    sockets.add(replication.connection());
    Events events =
        new Events(metadata.connection(), tables, guard.connected(replication.connection()));
    decoding.connect(replication.connection().unwrap(RelationTap.class), events);
    // A locator without positions skips nothing.
    ReplicationStream stream =
        replication.startStreaming(Lsn.valueOf(after.order()), new WalPositionLocator());
    reading = new Reading(stream, decoding, events);
    // Tells the server that we are alive while the listener holds the stream back.
    stream.startKeepAlive(
        Executors.newSingleThreadExecutor(work -> new Thread(work, name + "-stream-keepalive")));
    guard.onceReading();
  }

  private PostgresConnectorConfig config() {
    return new PostgresConnectorConfig(
        Configuration.create()
            .with("topic.prefix", name)
            .with("plugin.name", "pgoutput")
            .with("slot.name", name)
            .with("publication.name", name)
            .with("database.connection.factory.class", SessionFactory.class.getName())
            .with("database.user", name)
            .with("database.password", url.secretText())
            .with("database.dbname", connections.database())
            // Otherwise the decoder warns of each column that it was told nothing about.
            .with("column.exclude.list", ".*")
            .with("skipped.operations", "none")
            .with("slot.max.retries", 0)
            // The driver's own flush, on keepalives, would confirm what we have not stored.
            .with("lsn.flush.mode", "connector")
            .build());
  }

  private List<Consumer<ChangeListener>> read(Reading from)
      throws SQLException, InterruptedException {
    Events events = from.events();
    long began = System.nanoTime();
    while (!stopped) {
      RuntimeException fault = abortedBy;
      if (fault != null) {
        throw fault;
      }
      boolean received = from.decoding().readPending(from.stream());
      long now = System.nanoTime();
      if (now - sentAt > CONFIRM_NANOS) {
        sendConfirmation(from.stream());
        sentAt = now;
      }
      if (!events.isEmpty()) {
        if (!received || events.bytes() > BATCH_BYTES || now - began > BATCH_NANOS) {
          break;
        }
      } else if (!received) {
        // A read that blocks would lock confirmations out, so this polls, ever more slowly.
        LockSupport.parkNanos(Math.min((now - began) / 16, LONGEST_PAUSE_NANOS));
      }
    }
    return events.take();
  }

  private void sendConfirmation(ReplicationStream stream) throws SQLException {
    long position = confirmed.get();
    if (position > sent) {
      stream.flushLsn(Lsn.valueOf(position));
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
