package io.freshet.duckdb;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.ViewName;
import io.freshet.jdbc.engine.Cancellation;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.file.DatabaseFile;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;

/** A DuckDB file. */
final class DuckdbDatabase implements Database {
  /** The driver puts this before the error of a statement that had started to run. */
  private static final Pattern WRAPPER = Pattern.compile("(?s)^.*?pending query result\\s+Error: ");

  private static final Pattern OF_A_TABLE =
      Pattern.compile(
          "(?s)(Constraint|Conversion|Binder|Catalog|Parser|Invalid Input|Invalid type|Out of Range|Dependency|Not implemented) Error.*");

  private static final Pattern OUT_OF_MEMORY =
      Pattern.compile("Out of Memory Error|(could not|failed to) (allocate|pin)");

  private final DatabaseFile file;
  private final String memoryLimit;

  DuckdbDatabase(DatabaseFile file, String memoryLimit) {
    this.file = file;
    this.memoryLimit = memoryLimit;
  }

  @Override
  public String label() {
    return file.label();
  }

  @Override
  public Session connect(boolean writing, Cancellation cancellation) throws SQLException {
    return new DuckdbSession(
        Tenancy.of(file).enter(writing, cancellation), file, memoryLimit, cancellation);
  }

  @Override
  public Optional<Semaphore> writersTurn() {
    return Optional.of(file.writersTurn());
  }

  /** What {@code public} is to PostgreSQL, {@code main} is to DuckDB. */
  @Override
  public Place place(ViewName view) {
    String schema = view.schema();
    return new Place(schema == null || schema.equals("public") ? "main" : schema, view.name());
  }

  @Override
  public Place own(String name) {
    return new Place(Place.RESERVED, name);
  }

  @Override
  public Optional<String> rowAddress() {
    return Optional.of("rowid");
  }

  @Override
  public boolean blamesTable(SQLException error) {
    String words = words(error);
    return OF_A_TABLE.matcher(words).matches() && !words.contains("pending query result");
  }

  /**
   * Each transaction opens the file anew, which also mends a database that a fault has invalidated.
   */
  @Override
  public FreshetException explain(SQLException error) {
    String words = words(error);
    if (Tenancy.isHeldByOthers(error)) {
      return new RetriableException(
          ErrorCode.TARGET_FAILED,
          "another program has the target %s open: %s".formatted(label(), words),
          "Close the file there. Freshet then catches up by itself, and has lost nothing.",
          error);
    } else if (OUT_OF_MEMORY.matcher(words).find()) {
      return new RetriableException(
          ErrorCode.TARGET_FAILED,
          "the target %s needs more than its %s of memory".formatted(label(), memoryLimit),
          "Give it more by ending its URL with ?memory_limit=SIZE. Nothing is lost meanwhile.",
          error);
    } else if (words.matches(
        "(?s)(IO|Serialization) Error.*(not a valid DuckDB|Corrupt database|version number|deserialize).*")) {
      return file.notADatabase("DuckDB", error);
    }
    return file.unwritten(words, error);
  }

  private static String words(SQLException error) {
    return WRAPPER.matcher(String.valueOf(error.getMessage())).replaceFirst("");
  }
}
