package io.freshet.postgres.source.debezium;

import static java.util.Objects.requireNonNull;

import io.debezium.DebeziumException;
import io.debezium.config.Configuration;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.ReplicationMessage;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.freshet.core.catalog.TableName;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;
import org.postgresql.core.TypeInfo;
import org.postgresql.jdbc.TypeInfoCache;

/**
 * The three things that Debezium's pgoutput decoder consults: types, schema and connection. These
 * tell it that every column is text, so it hands over each value as the server spelled it, and they
 * keep it from mixing today's catalog into the log's own description of a table.
 */
final class Decoding {
  /** Makes the decoder pass a column's type modifier on unchanged, as its length. */
  private static final TypeInfo RAW_MODIFIERS =
      new TypeInfoCache(null, -1) {
        @Override
        public int getPrecision(int oid, int modifier) {
          return modifier;
        }

        @Override
        public int getScale(int oid, int modifier) {
          return 0;
        }
      };

  private final Metadata metadata;
  private final Events events;
  private final TextTypes types;
  private final Layouts schema;
  private final Map<Integer, Table> described = new HashMap<>();

  /** The tables that the decoder has looked up, each for a message that it is about to give. */
  private final Queue<Integer> subjects = new ArrayDeque<>();

  private @Nullable IdentityTap tap;

  Decoding(PostgresConnectorConfig config, Metadata metadata, Events events) {
    this.metadata = metadata;
    this.events = events;
    types = new TextTypes(metadata);
    schema = new Layouts(config);
  }

  TypeRegistry types() {
    return types;
  }

  PostgresSchema schema() {
    return schema;
  }

  /** Names the tap of the connection whose messages are decoded. */
  void listenTo(IdentityTap tap) {
    this.tap = tap;
  }

  /** Decodes one message into events, and says whether there was one. */
  boolean readPending(ReplicationStream stream) throws SQLException, InterruptedException {
    try {
      return stream.readPending(message -> process(message, stream));
    } catch (DebeziumException e) {
      TableId refused = metadata.describing;
      if (refused == null) {
        throw e;
      }
      // The decoder refuses columns that differ only in case. That must not stop other tables.
      metadata.describing = null;
      described.values().removeIf(table -> table.id().equals(refused));
      events.undescribed(name(refused));
      return true;
    }
  }

  private void process(ReplicationMessage message, ReplicationStream stream) {
    switch (message.getOperation()) {
      case BEGIN -> events.begin(message.getTransactionId().orElseThrow());
      // The server sends a commit with the end of its record.
      case COMMIT -> events.commit(stream.lastReceivedLsn().asLong(), message.getCommitTime());
      case INSERT, UPDATE, DELETE, TRUNCATE -> {
        Integer subject = subjects.poll();
        if (subject != null) {
          events.change(Integer.toUnsignedLong(subject), message);
        }
      }
      default -> {}
    }
  }

  private static TableName name(TableId table) {
    return new TableName(table.schema(), table.table());
  }

  /** Answers the decoder's questions about keys and defaults without asking the server. */
  static final class Metadata extends PostgresConnection {
    /** The table whose description the decoder is in the middle of. */
    private @Nullable TableId describing;

    Metadata(PostgresConnectorConfig config) {
      super(config.getJdbcConfig(), CONNECTION_GENERAL);
    }

    @Override
    public List<Column> getTableColumnsForDecoder(TableId table, Tables.ColumnNameFilter filter) {
      describing = table;
      return List.of();
    }

    /** A name that no column has, since the decoder warns of an empty list. */
    @Override
    public List<String> readPrimaryKeyNames(DatabaseMetaData metadata, TableId table) {
      return new ArrayList<>(List.of(""));
    }
  }

  private static final class TextTypes extends TypeRegistry {
    private final PostgresType text = get(Oid.TEXT);

    TextTypes(PostgresConnection connection) {
      super(connection, Set.of("pg_catalog"));
    }

    @Override
    public PostgresType get(int oid) {
      return new PostgresType.Builder(this, "text", oid, Types.VARCHAR, -1, RAW_MODIFIERS).build();
    }

    @Override
    public PostgresType get(String schema, String name) {
      return text;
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
      metadata.describing = null;
      described.put(relation, table);
      events.describe(
          Integer.toUnsignedLong(relation),
          name(table.id()),
          table.columns(),
          requireNonNull(tap).last());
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
