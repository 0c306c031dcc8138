package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.ViewTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One pipeline's rows in the schema {@code _freshet}, which pipelines share. */
final class Bookkeeping {
  static final String SCHEMA = "_freshet";
  static final List<String> TABLES = List.of("checkpoint", "generations", "views", "tables");

  private static final int FORMAT = 1;

  /** The key of the advisory lock under which schemas are created: "freshet" in ASCII. */
  private static final long CREATION_LOCK = 0x66726573686574L;

  // Each table that we update has a primary key, since a publication FOR ALL TABLES may cover it.
  private static final String DEFINITIONS =
      """
      CREATE TABLE _freshet.format AS SELECT %d AS version;
      CREATE TABLE _freshet.checkpoint (
        pipeline text PRIMARY KEY,
        pipeline_id text NOT NULL,
        log_offset bigint NOT NULL,
        epoch bigint NOT NULL,
        source_position bigint NOT NULL);
      CREATE TABLE _freshet.generations (
        pipeline text,
        id bigint,
        definition text NOT NULL,
        PRIMARY KEY (pipeline, id));
      CREATE TABLE _freshet.views (
        pipeline text,
        schema_name text,
        name text,
        state text NOT NULL,
        generation bigint NOT NULL,
        epoch bigint NOT NULL,
        committed_at timestamptz,
        refreshed_at timestamptz,
        error text,
        PRIMARY KEY (pipeline, schema_name, name));
      COMMENT ON COLUMN _freshet.views.schema_name IS 'Empty if the view does not name a schema.';
      CREATE TABLE _freshet.tables (
        schema_name text,
        name text,
        pipeline text NOT NULL,
        relation regclass NOT NULL,
        columns text NOT NULL,
        design text NOT NULL,
        PRIMARY KEY (schema_name, name));
      """
          .formatted(FORMAT);

  private final TargetSession session;
  private final String pipeline;

  Bookkeeping(TargetSession session, String pipeline) {
    this.session = session;
    this.pipeline = pipeline;
  }

  /** Whether the tables are there. It throws if they are in a format that we do not know. */
  boolean exists() throws SQLException {
    if (!session.exists(
        """
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = '_freshet' AND c.relname = 'format'
        """)) {
      return false;
    }
    List<String> versions = session.strings("SELECT version FROM _freshet.format");
    if (!versions.equals(List.of(String.valueOf(FORMAT)))) {
      throw new FreshetException(
          ErrorCode.FORMAT_UNKNOWN,
          "the target's schema _freshet is in format %s, but this release reads format %d"
              .formatted(String.join(", ", versions), FORMAT),
          "Run the release of Freshet that wrote it, or a later one.");
    }
    return true;
  }

  /** Creates a schema unless it is there, which needs no privilege on the database. */
  void ensureSchema(String schema) throws SQLException {
    String query = "SELECT FROM pg_namespace WHERE nspname = ?::name";
    if (!session.exists(query, schema)) {
      lockCreation();
      if (!session.exists(query, schema)) {
        session.execute("CREATE SCHEMA " + quoteIdentifier(schema));
      }
    }
  }

  private void lockCreation() throws SQLException {
    session.execute("SELECT pg_advisory_xact_lock(" + CREATION_LOCK + ")");
  }

  void reset(Checkpoint start) throws SQLException {
    lockCreation();
    if (!exists()) {
      ensureSchema(SCHEMA);
      session.execute(DEFINITIONS);
    }
    // Others may go on while we wait for a writer of our own name to end its transaction.
    session.commit();
    session.update(
        """
        INSERT INTO _freshet.checkpoint VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (pipeline) DO UPDATE SET
          pipeline_id = excluded.pipeline_id, log_offset = excluded.log_offset,
          epoch = excluded.epoch, source_position = excluded.source_position
        """,
        pipeline,
        start.pipelineId(),
        start.offset(),
        start.epoch(),
        start.position());
    session.update("DELETE FROM _freshet.generations WHERE pipeline = ?", pipeline);
    session.update(
        "UPDATE _freshet.views SET generation = 0, epoch = 0 WHERE pipeline = ?", pipeline);
  }

  /** Moves the checkpoint if it is at {@code from}. Its row stays locked, which fences others. */
  boolean move(Checkpoint from, Checkpoint to) throws SQLException {
    return 1
        == session.update(
            """
            UPDATE _freshet.checkpoint
            SET pipeline_id = ?, log_offset = ?, epoch = ?, source_position = ?
            WHERE pipeline = ? AND (pipeline_id, log_offset, epoch, source_position) = (?, ?, ?, ?)
            """,
            to.pipelineId(),
            to.offset(),
            to.epoch(),
            to.position(),
            pipeline,
            from.pipelineId(),
            from.offset(),
            from.epoch(),
            from.position());
  }

  Optional<Checkpoint> checkpoint() throws SQLException {
    return session.first(
        """
        SELECT pipeline_id, log_offset, epoch, source_position
        FROM _freshet.checkpoint WHERE pipeline = ?
        """,
        row -> new Checkpoint(row.getString(1), 0, row.getLong(2), row.getLong(3), row.getLong(4)),
        pipeline);
  }

  void track(Generation generation) throws SQLException {
    session.update(
        """
        INSERT INTO _freshet.generations VALUES (?, ?, ?)
        ON CONFLICT (pipeline, id) DO UPDATE SET definition = excluded.definition
        """,
        pipeline,
        generation.id(),
        Json.write(generation.table()));
  }

  void forget(Generation generation) throws SQLException {
    session.update(
        "DELETE FROM _freshet.generations WHERE pipeline = ? AND id = ?",
        pipeline,
        generation.id());
  }

  List<Generation> generations() throws SQLException {
    return session.query(
        "SELECT id, definition FROM _freshet.generations WHERE pipeline = ? ORDER BY id",
        row -> new Generation(row.getLong(1), Json.read(row.getString(2), ViewTable.class), ""),
        pipeline);
  }

  void record(List<ViewRecord> views) throws SQLException {
    session.update(
        """
        INSERT INTO _freshet.views
        SELECT ?, schema_name, name, state, generation::bigint, epoch::bigint,
          committed_at::timestamptz, refreshed_at::timestamptz, error
        FROM unnest(?, ?, ?, ?, ?, ?, ?, ?)
          AS r(schema_name, name, state, generation, epoch, committed_at, refreshed_at, error)
        ON CONFLICT (pipeline, schema_name, name) DO UPDATE SET
          state = excluded.state, generation = excluded.generation, epoch = excluded.epoch,
          committed_at = excluded.committed_at, refreshed_at = excluded.refreshed_at,
          error = excluded.error
        """,
        pipeline,
        texts(views, view -> Objects.requireNonNullElse(view.view().schema(), "")),
        texts(views, view -> view.view().name()),
        texts(views, view -> view.state().label()),
        texts(views, ViewRecord::generation),
        texts(views, ViewRecord::epoch),
        texts(views, view -> micros(view.committedAt())),
        texts(views, view -> micros(view.refreshedAt())),
        texts(views, ViewRecord::error));
  }

  private static @Nullable String[] texts(
      List<ViewRecord> views, Function<ViewRecord, @Nullable Object> field) {
    @Nullable String[] texts = new String[views.size()];
    for (int i = 0; i < texts.length; i++) {
      Object value = field.apply(views.get(i));
      // An error may quote any value, and text cannot hold NUL.
      texts[i] = value == null ? null : value.toString().replace('\0', '\uFFFD');
    }
    return texts;
  }

  private static @Nullable Instant micros(@Nullable Instant instant) {
    return instant == null ? null : instant.truncatedTo(ChronoUnit.MICROS);
  }

  List<ViewRecord> views() throws SQLException {
    return session.query(
        """
        SELECT nullif(schema_name, ''), name, state, generation, epoch, committed_at, refreshed_at,
          error
        FROM _freshet.views WHERE pipeline = ? ORDER BY schema_name, name
        """,
        row ->
            new ViewRecord(
                new ViewName(row.getString(1), row.getString(2)),
                ViewState.valueOf(row.getString(3).toUpperCase(Locale.ROOT)),
                row.getLong(4),
                row.getLong(5),
                instant(row, 6),
                instant(row, 7),
                row.getString(8)),
        pipeline);
  }

  private static @Nullable Instant instant(ResultSet row, int column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }
}
