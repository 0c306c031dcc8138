package io.freshet.duckdb;

import io.freshet.jdbc.engine.Cancellation;
import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.engine.Sql;
import io.freshet.jdbc.file.DatabaseFile;
import io.freshet.jdbc.storage.Types;
import java.sql.SQLException;

/** A connection that lasts for one transaction. */
final class DuckdbSession implements Session {
  /** Each has buffers of its own, which count against the limit on memory. */
  private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

  private final Tenancy.Stay stay;
  private final DatabaseFile file;
  private final Sql sql;
  private final Types types = new DuckdbTypes();
  private final DuckdbSchema schema;
  private boolean closed;

  DuckdbSession(Tenancy.Stay stay, DatabaseFile file, String memoryLimit, Cancellation cancellation)
      throws SQLException {
    this.stay = stay;
    this.file = file;
    this.sql = new Sql(stay.connection(), cancellation);
    try {
      sql.execute("SET autoinstall_known_extensions = false");
      sql.execute("SET threads = " + THREADS);
      sql.execute("SET memory_limit = '" + memoryLimit + "'");
      this.schema = new DuckdbSchema(sql, sql.strings("SELECT current_database()").get(0));
    } catch (SQLException | RuntimeException e) {
      stay.leave().run();
      throw e;
    }
  }

  @Override
  public Sql sql() {
    return sql;
  }

  @Override
  public Types types() {
    return types;
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Rows rows() {
    return schema.rows();
  }

  @Override
  public String identity() {
    return "duckdb " + file.realPath();
  }

  @Override
  public void begin(boolean writing) throws SQLException {
    sql.connection().setAutoCommit(false);
  }

  @Override
  public void commit() throws SQLException {
    sql.connection().commit();
  }

  @Override
  public void rollback() throws SQLException {
    sql.connection().rollback();
  }

  @Override
  public void end() {
    close();
  }

  @Override
  public boolean isReusable() {
    return !closed;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      stay.leave().run();
    }
  }
}
