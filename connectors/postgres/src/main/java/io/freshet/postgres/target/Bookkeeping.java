package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.sql.SQLException;
import java.util.List;

/** The schema {@code _freshet}, which pipelines share. */
final class Bookkeeping {
  static final String SCHEMA = "_freshet";
  static final List<String> TABLES =
      List.of("checkpoint", "generations", "views", "refresh_history", "tables");

  private static final int FORMAT = 1;

  /** The key of the advisory lock under which schemas are created: "freshet" in ASCII. */
  private static final long CREATION_LOCK = 0x66726573686574L;

  // Each table that we update has a primary key, since a publication FOR ALL TABLES may cover it.
  private static final String DEFINITIONS =
      """
      CREATE TABLE _freshet.format AS SELECT %d AS version;
      CREATE TABLE _freshet.checkpoint (
        pipeline text,
        group_id bigint,
        pipeline_id text NOT NULL,
        log_offset bigint NOT NULL,
        epoch bigint NOT NULL,
        source_position bigint NOT NULL,
        PRIMARY KEY (pipeline, group_id));
      CREATE TABLE _freshet.generations (
        pipeline text,
        group_id bigint,
        id bigint,
        definition text NOT NULL,
        reason text NOT NULL,
        published boolean NOT NULL,
        PRIMARY KEY (pipeline, group_id, id));
      CREATE TABLE _freshet.views (
        pipeline text,
        schema_name text,
        name text,
        state text NOT NULL,
        group_name text,
        method text,
        timing text,
        generation bigint NOT NULL,
        epoch bigint NOT NULL,
        committed_at timestamptz,
        refreshed_at timestamptz,
        error text,
        pipeline_id text,
        group_id bigint,
        PRIMARY KEY (pipeline, schema_name, name));
      COMMENT ON COLUMN _freshet.views.schema_name IS 'Empty if the view does not name a schema.';
      CREATE TABLE _freshet.refresh_history (
        pipeline text,
        schema_name text,
        name text,
        id bigint GENERATED ALWAYS AS IDENTITY,
        group_name text NOT NULL,
        method text NOT NULL,
        reason text NOT NULL,
        started_at timestamptz NOT NULL,
        finished_at timestamptz NOT NULL,
        rows_inserted bigint NOT NULL,
        rows_deleted bigint NOT NULL,
        compute_ms bigint NOT NULL,
        stage_ms bigint NOT NULL,
        apply_ms bigint NOT NULL,
        error text,
        PRIMARY KEY (pipeline, schema_name, name, id));
      CREATE TABLE _freshet.tables (
        schema_name text,
        name text,
        pipeline text NOT NULL,
        relation regclass NOT NULL,
        columns text NOT NULL,
        design text NOT NULL,
        expired boolean NOT NULL DEFAULT false,
        PRIMARY KEY (schema_name, name));
      """
          .formatted(FORMAT);

  private final TargetSession session;

  Bookkeeping(TargetSession session) {
    this.session = session;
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

  /** Creates the tables unless they are there, and commits. */
  void create() throws SQLException {
    if (!exists()) {
      lockCreation();
      if (!exists()) {
        createSchema(SCHEMA);
        session.execute(DEFINITIONS);
      }
    }
    session.commit();
  }

  /**
   * Creates a view's schema unless it is there. That commits at once on another connection, or a
   * second group with a view in the schema would wait for the end of this transaction.
   */
  void ensureSchema(String schema) throws SQLException {
    if (!hasSchema(schema)) {
      try (TargetSession aside = session.another()) {
        Bookkeeping creator = new Bookkeeping(aside);
        creator.lockCreation();
        creator.createSchema(schema);
        aside.commit();
      }
      // A server learns of others' DDL when it takes a lock that it does not yet hold.
      session.execute(
          "SAVEPOINT news; LOCK _freshet.views IN ROW SHARE MODE; ROLLBACK TO news; RELEASE news");
    }
  }

  /** Unlike IF NOT EXISTS, this needs no privilege on the database if the schema is there. */
  private void createSchema(String schema) throws SQLException {
    if (!hasSchema(schema)) {
      session.execute("CREATE SCHEMA " + quoteIdentifier(schema));
    }
  }

  private boolean hasSchema(String schema) throws SQLException {
    return session.exists("SELECT FROM pg_namespace WHERE nspname = ?::name", schema);
  }

  private void lockCreation() throws SQLException {
    session.execute("SELECT pg_advisory_xact_lock(" + CREATION_LOCK + ")");
  }
}
