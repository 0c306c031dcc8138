package io.freshet.postgres.source.debezium;

import static java.util.Objects.requireNonNull;

import io.debezium.config.Configuration;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.ReplicationMessage;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.value.Unchanged;
import io.freshet.postgres.source.stream.Events;
import io.freshet.postgres.source.stream.LoggedChange;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The three things that Debezium's pgoutput decoder consults: types, schema and connection. These
 * keep it from mixing today's catalog into the log's own description of a table.
 */
final class Decoding {

  private final TypeRegistry types;
  private final Layouts schema;
  private final Map<Integer, Table> described = new HashMap<>();

  /** The tables that the decoder has looked up, each for a message that it is about to give. */
  private final Queue<Integer> subjects = new ArrayDeque<>();

  private @Nullable RelationTap tap;
  private @Nullable Events events;

  Decoding(PostgresConnectorConfig config, Metadata metadata) {
    types = new TypeRegistry(metadata, Set.of("pg_catalog"));
    schema = new Layouts(config);
  }

  TypeRegistry types() {
    return types;
  }

  PostgresSchema schema() {
    return schema;
  }

  /** Names the tap of the connection whose messages are decoded, and where they go. */
  void connect(RelationTap tap, Events events) {
    this.events = events;
    this.tap = tap;
  }

  /** Decodes one message into events, and says whether there was one. */
  boolean readPending(ReplicationStream stream) throws SQLException, InterruptedException {
    return stream.readPending(message -> process(message, stream));
  }

  private void process(ReplicationMessage message, ReplicationStream stream) {
    Events events = requireNonNull(this.events);
    switch (message.getOperation()) {
      case BEGIN -> events.begin(message.getTransactionId().orElseThrow());
      // The server sends a commit with the end of its record.
      case COMMIT -> events.commit(stream.lastReceivedLsn().asLong(), message.getCommitTime());
      case MESSAGE -> events.mark();
      case INSERT, UPDATE, DELETE, TRUNCATE -> {
        Integer subject = subjects.poll();
        if (subject != null) {
          events.change(Integer.toUnsignedLong(subject), logged(message));
        }
      }
      default -> {}
    }
  }

  private static LoggedChange logged(ReplicationMessage message) {
    return switch (message.getOperation()) {
      case INSERT -> new LoggedChange(Change.Kind.INSERT, null, row(message.getNewTupleList()));
      case UPDATE ->
          new LoggedChange(
              Change.Kind.UPDATE,
              message.getOldTupleList() == null ? null : row(message.getOldTupleList()),
              row(message.getNewTupleList()));
      case DELETE ->
          new LoggedChange(Change.Kind.DELETE, row(message.getOldTupleList()), Row.EMPTY);
      default -> LoggedChange.TRUNCATE;
    };
  }

  private static Row row(List<ReplicationMessage.Column> columns) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      ReplicationMessage.Column column = columns.get(i);
      values[i] = column.isToastedColumn() ? Unchanged.VALUE : column.getValue(null, false);
    }
    return Row.of(values);
  }

  /** Answers the decoder's questions about keys and defaults without asking the server. */
  static final class Metadata extends PostgresConnection {

    Metadata(PostgresConnectorConfig config) {
      super(config.getJdbcConfig(), CONNECTION_GENERAL);
    }

    @Override
    public List<Column> getTableColumnsForDecoder(TableId table, Tables.ColumnNameFilter filter) {

      return List.of();
    }

    /** A name that no column has, since the decoder warns of an empty list. */
    @Override
    public List<String> readPrimaryKeyNames(DatabaseMetaData metadata, TableId table) {
      return new ArrayList<>(List.of(""));
    }
  }

  private final class Layouts extends PostgresSchema {
    Layouts(PostgresConnectorConfig config) {
      super(
          new CdcSourceTaskContext<>(Configuration.empty(), config, Map.of()),
          null,
          null,
          null,
          null);
    }

    @Override
    public void applySchemaChangesForTable(int relation, Table table) {

      described.put(relation, table);
      requireNonNull(events).describe(requireNonNull(tap).last());
    }

    @Override
    public @Nullable Table tableFor(int relation) {
      Table table = described.get(relation);
      if (table != null) {
        subjects.add(relation);
      }
      return table;
    }
  }
}
