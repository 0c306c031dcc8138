package io.freshet.duckdb;

import static java.util.Objects.requireNonNull;

import io.freshet.jdbc.engine.Cancellation;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Sql;
import io.freshet.jdbc.file.DatabaseFile;
import io.freshet.jdbc.file.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.duckdb.DuckDBDriver;

/**
 * This process's use of one file. While any connection to it is open, no other program can open it,
 * so each transaction has a connection of its own, and busy spells are followed by gaps.
 */
final class Tenancy {
  /**
   * Transactions may follow each other for so long, and then the file is left alone for as long.
   */
  private static final long SPELL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(3);
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int MAGIC_OFFSET = 8;

  /** A lock on a file belongs to the whole process. */
  private static final Map<Path, Tenancy> FILES = new ConcurrentHashMap<>();

  /** An open connection. Closing it may let the file go. */
  record Stay(Connection connection, Runnable leave) {}

  private final DatabaseFile file;
  private int connections;
  private long spellStart = System.nanoTime();
  private long lastLeft = spellStart;
  private boolean swept;

  private Tenancy(DatabaseFile file) {
    this.file = file;
  }

  static Tenancy of(DatabaseFile file) {
    return FILES.computeIfAbsent(file.realPath(), unused -> new Tenancy(file));
  }

  static boolean isHeldByOthers(SQLException error) {
    return String.valueOf(error.getMessage())
        .matches("(?s).*(Could not set lock|used by another process).*");
  }

  /** Until something is written, an empty database in memory stands in for a missing file. */
  Stay enter(boolean writing, Cancellation cancellation) throws SQLException {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    while (true) {
      try {
        Optional<Stay> stay = tryEnter(writing);
        if (stay.isPresent()) {
          return stay.get();
        }
      } catch (SQLException e) {
        if (!isHeldByOthers(e) || System.nanoTime() - deadline > 0) {
          throw e;
        }
      } catch (IOException e) {
        throw file.unwritten(e.toString(), e);
      }
      cancellation.pause(POLL_NANOS);
    }
  }

  /** Empty during a gap. */
  private synchronized Optional<Stay> tryEnter(boolean writing) throws SQLException, IOException {
    long now = System.nanoTime();
    if (connections == 0) {
      boolean exists = file.exists();
      file.requireWritable();
      if (!exists && !writing) {
        Connection nothing = open("");
        return Optional.of(new Stay(nothing, () -> Sql.close(nothing)));
      } else if (now - lastLeft >= SPELL_NANOS) {
        spellStart = now;
      } else if (lastLeft - spellStart >= SPELL_NANOS) {
        return Optional.empty();
      }
      if (exists) {
        requireMagic();
      } else {
        create();
      }
    }
    Connection connection = open(file.realPath().toString());
    connections++;
    return Optional.of(new Stay(connection, () -> leave(connection)));
  }

  private synchronized void leave(Connection connection) {
    Sql.close(connection);
    connections--;
    lastLeft = System.nanoTime();
  }

  /**
   * DuckDB would open a file of another kind as a view in memory. Closing a file drops our lock on
   * it.
   */
  private void requireMagic() throws IOException {
    try (InputStream in = Files.newInputStream(file.path())) {
      if (new String(in.readNBytes(MAGIC_OFFSET + 4), StandardCharsets.ISO_8859_1)
              .indexOf("DUCK", MAGIC_OFFSET)
          < 0) {
        throw file.notADatabase("DuckDB", null);
      }
    }
  }

  /**
   * It gets its name only once it is whole, since DuckDB cannot open what a crash leaves of a new
   * file.
   */
  private void create() throws SQLException, IOException {
    Path path = file.realPath();
    Path draft = Path.of(path + ".new" + Place.RESERVED);
    Files.deleteIfExists(draft);
    open(draft.toString()).close();
    if (!file.exists()) {
      Files.deleteIfExists(Path.of(path + ".wal"));
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private Connection open(String path) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    Connection connection =
        requireNonNull(new DuckDBDriver().connect("jdbc:duckdb:" + path, properties));
    if (!swept) {
      NativeLibrary.sweep("libduckdb_java*.so");
      swept = true;
    }
    return connection;
  }
}
