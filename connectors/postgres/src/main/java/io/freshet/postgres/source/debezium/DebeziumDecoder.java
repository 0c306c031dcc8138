package io.freshet.postgres.source.debezium;

import static java.util.Objects.requireNonNull;

import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.debezium.embedded.Connect;
import io.debezium.embedded.async.AsyncEmbeddedEngine;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.StopEngineException;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Position;
import io.freshet.postgres.Connections;
import io.freshet.postgres.source.stream.Batch;
import io.freshet.postgres.source.stream.Decoder;
import io.freshet.postgres.source.stream.Events;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads the slot through Debezium's replication connection, in its engine. The engine polls one
 * batch and hands it on before it polls the next, so nothing queues between the two.
 */
public final class DebeziumDecoder implements Decoder {
  private final String name;
  private final PostgresConnectorConfig config;
  private @Nullable AsyncEmbeddedEngine<?> engine;
  private Decoding.@Nullable Metadata metadata;
  private @Nullable Decoding decoding;
  private @Nullable PostgresReplicationConnection replication;
  private @Nullable ReplicationStream stream;

  public DebeziumDecoder(DatabaseUrl url, Connections connections) {
    name = connections.pipelineName();
    config =
        new PostgresConnectorConfig(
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

  @Override
  public void drive(Supplier<Batch> batches, Predicate<Batch> delivery) {
    Properties settings = new Properties();
    settings.setProperty("name", name);
    settings.setProperty("connector.class", LogConnector.class.getName());
    // The position is the pipeline's to keep, so the engine is never given an offset.
    settings.setProperty(
        "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
    settings.setProperty("errors.max.retries", "0");
    settings.setProperty("record.processing.threads", "1");
    AtomicReference<@Nullable Throwable> cause = new AtomicReference<>();
    engine =
        (AsyncEmbeddedEngine<?>)
            DebeziumEngine.create(Connect.class)
                .using(settings)
                .using(new Attachment(batches))
                .using((success, message, error) -> cause.set(error))
                .notifying(
                    (records, committer) -> {
                      for (ChangeEvent<SourceRecord, SourceRecord> record : records) {
                        if (!delivery.test((Batch) record.value().value())) {
                          throw new StopEngineException("the stream has ended");
                        }
                      }
                    })
                .build();
    engine.run();
    if (cause.get() != null) {
      throw new IllegalStateException("Debezium stopped", cause.get());
    }
  }

  @Override
  public Connection connectForCatalog() throws SQLException {
    metadata = new Decoding.Metadata(config);
    return metadata.connection();
  }

  @Override
  public Connection connectForLog() throws SQLException {
    decoding = new Decoding(config, requireNonNull(metadata));
    replication =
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
    return replication.connection();
  }

  @Override
  public void start(Position after, Events events) throws SQLException, InterruptedException {
    PostgresReplicationConnection connected = requireNonNull(replication);
    requireNonNull(decoding).connect(connected.connection().unwrap(RelationTap.class), events);
    // A locator without positions skips nothing.
    stream = connected.startStreaming(Lsn.valueOf(after.order()), new WalPositionLocator());
    stream.startKeepAlive(
        Executors.newSingleThreadExecutor(work -> new Thread(work, name + "-stream-keepalive")));
  }

  @Override
  public boolean readPending() throws SQLException, InterruptedException {
    return requireNonNull(decoding).readPending(requireNonNull(stream));
  }

  @Override
  public void confirm(long position) throws SQLException {
    requireNonNull(stream).flushLsn(Lsn.valueOf(position));
  }

  @Override
  public void stop() {
    requireNonNull(stream).stopKeepAlive();
  }

  /** The engine creates its task by name, so the task is given its batches afterwards. */
  private final class Attachment implements DebeziumEngine.ConnectorCallback {
    private final Supplier<Batch> batches;

    Attachment(Supplier<Batch> batches) {
      this.batches = batches;
    }

    @Override
    public void taskStarted() {
      requireNonNull(engine).runWithTask(task -> ((LogConnector.Task) task).attach(batches));
    }
  }
}
