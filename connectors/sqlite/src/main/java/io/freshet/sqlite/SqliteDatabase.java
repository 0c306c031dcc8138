package io.freshet.sqlite;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.ViewName;
import io.freshet.jdbc.engine.Cancellation;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.engine.Sql;
import io.freshet.jdbc.file.DatabaseFile;
import io.freshet.jdbc.file.NativeLibrary;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** A SQLite file. */
final class SqliteDatabase implements Database {
  private static final int BUSY_MILLIS = 3_000;

  private final DatabaseFile file;
  private boolean swept;

  SqliteDatabase(DatabaseFile file) {
    this.file = file;
  }

  @Override
  public String label() {
    return file.label();
  }

  /** Until something is written, an empty database in memory stands in for a missing file. */
  @Override
  public Session connect(boolean writing, Cancellation cancellation) throws SQLException {
    boolean real = file.exists() || writing;
    file.requireWritable();
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(BUSY_MILLIS);
    config.setGetGeneratedKeys(false);
    Sql sql =
        new Sql(
            config.createConnection("jdbc:sqlite:" + (real ? file.path() : ":memory:")),
            cancellation);
    if (!swept) {
      NativeLibrary.sweep("sqlite-*sqlitejdbc*");
      swept = true;
    }
    return new SqliteSession(sql, file, real);
  }

  @Override
  public Optional<Semaphore> writersTurn() {
    return Optional.of(file.writersTurn());
  }

  @Override
  public Place place(ViewName view) {
    return new Place("", view.name());
  }

  @Override
  public Optional<String> objection(String name) {
    return Place.fold(name).startsWith("sqlite_")
        ? Optional.of("starts with sqlite_, which SQLite keeps for itself")
        : Optional.empty();
  }

  @Override
  public Optional<String> rowAddress() {
    return Optional.of(SqliteRows.ADDRESS);
  }

  @Override
  public boolean blamesTable(SQLException error) {
    return switch (code(error)) {
      case SQLITE_ERROR, SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG -> true;
      default -> false;
    };
  }

  @Override
  public FreshetException explain(SQLException error) {
    String message =
        "cannot keep the views' tables in %s: %s".formatted(label(), error.getMessage());
    return switch (code(error)) {
      case SQLITE_NOTADB, SQLITE_CORRUPT -> file.notADatabase("SQLite", error);
      case SQLITE_BUSY, SQLITE_LOCKED ->
          new RetriableException(
              ErrorCode.TARGET_FAILED,
              message,
              "End the transaction that another program has open on the file. Freshet tries again by itself.",
              error);
      case SQLITE_READONLY, SQLITE_PERM ->
          new RetriableException(
              ErrorCode.TARGET_FAILED,
              message,
              "Let Freshet's user write the file, its directory, and the -wal and -shm files there.",
              error);
      case SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG ->
          new FreshetException(
              ErrorCode.TARGET_FAILED,
              message,
              "Let nothing but Freshet change the tables whose names start with _freshet.",
              error);
      default -> file.unwritten(error.getMessage(), error);
    };
  }

  private static SQLiteErrorCode code(SQLException error) {
    return SQLiteErrorCode.getErrorCode(error.getErrorCode() & 0xFF);
  }
}
