package io.freshet.sqlite;

import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.engine.Sql;
import io.freshet.jdbc.file.DatabaseFile;
import io.freshet.jdbc.storage.Types;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A connection to the file. In WAL mode, readers and the one writer never wait for each other. */
final class SqliteSession implements Session {
  private final Sql sql;
  private final DatabaseFile file;
  private final Optional<Object> opened;
  private final Types types = new SqliteTypes();
  private final Schema schema;
  private final Rows rows;
  private boolean readyToWrite;
  private boolean open;

  SqliteSession(Sql sql, DatabaseFile file, boolean real) {
    this.sql = sql;
    this.file = file;
    this.opened = real ? fileKey() : Optional.empty();
    this.schema = new SqliteSchema(sql);
    this.rows = new SqliteRows(sql);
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
    return rows;
  }

  @Override
  public String identity() {
    return "sqlite " + file.realPath();
  }

  @Override
  public void begin(boolean writing) throws SQLException {
    if (writing && !readyToWrite) {
      for (String setting :
          List.of(
              "journal_mode = WAL",
              "synchronous = FULL",
              "fullfsync = ON",
              "journal_size_limit = 67108864",
              "cache_size = -16000")) {
        sql.execute("PRAGMA " + setting);
      }
      readyToWrite = true;
    }
    sql.execute(writing ? "BEGIN IMMEDIATE" : "BEGIN");
    open = true;
  }

  @Override
  public void commit() throws SQLException {
    sql.execute("COMMIT");
    open = false;
  }

  @Override
  public void end() throws SQLException {
    if (open) {
      sql.execute("ROLLBACK");
      open = false;
    }
  }

  /** SQLite would go on writing to a file that has been deleted or replaced. */
  @Override
  public boolean isReusable() {
    return opened.isPresent() && opened.equals(fileKey());
  }

  private Optional<Object> fileKey() {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file.path(), BasicFileAttributes.class);
      return Optional.of(
          Objects.requireNonNullElse(attributes.fileKey(), attributes.creationTime()));
    } catch (IOException gone) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    sql.close();
  }
}
