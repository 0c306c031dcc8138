package io.freshet.mysql.target;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.ViewName;
import io.freshet.jdbc.Side;
import io.freshet.jdbc.engine.Cancellation;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Session;
import io.freshet.mysql.Connections;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;

/** The database that a URL names. It holds every view's table, whatever the view's schema. */
public final class TargetDatabase implements Database {
  static final String PRIVILEGES = "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER";

  private static final int LONGEST_NAME = 64;
  private static final int LOCK_TIMEOUT = 1205;
  private static final Set<Integer> READ_ONLY = Set.of(1036, 1290, 1792, 1836, 1874);

  /** Besides those that every session retries: files, disks, memory, the binlog and a cluster. */
  private static final Set<Integer> OF_THE_SERVER =
      Set.of(
          3, 1004, 1005, 1015, 1016, 1024, 1026, 1030, 1038, 1047, 1135, 1180, 1197, 1206, 1598,
          1637, 1878, 3100, 3101, 3675);

  private final Connections connections;
  private final String pipeline;

  /** Reads the URL, and does not yet connect. */
  public TargetDatabase(DatabaseUrl url, String pipelineName) {
    this.connections = new Connections(url, Side.TARGET, pipelineName);
    this.pipeline = pipelineName;
  }

  @Override
  public String label() {
    return connections.label();
  }

  @Override
  public Session connect(boolean writing, Cancellation cancellation) throws SQLException {
    Wires wires = new Wires(connections, pipeline, cancellation);
    try {
      return new TargetSession(this, wires, pipeline);
    } catch (SQLException | RuntimeException e) {
      wires.close();
      throw e;
    }
  }

  @Override
  public Optional<Semaphore> writersTurn() {
    return Optional.empty();
  }

  @Override
  public Place place(ViewName view) {
    return new Place("", view.name());
  }

  @Override
  public Optional<String> objection(String name) {
    if (name.length() > LONGEST_NAME) {
      return Optional.of("is longer than " + LONGEST_NAME + " characters");
    } else if (name.endsWith("\\") || name.contains("\\\"")) {
      // The driver would take the quote for an escaped one, and put parameters in the wrong places.
      return Optional.of("has a backslash at its end or before a double quote");
    }
    return name.endsWith(" ") || name.chars().anyMatch(unit -> Character.isSurrogate((char) unit))
        ? Optional.of("ends with a space, or has a character beyond U+FFFF")
        : Optional.empty();
  }

  @Override
  public boolean blamesTable(SQLException error) {
    return error.getErrorCode() == LOCK_TIMEOUT || !(explain(error) instanceof RetriableException);
  }

  @Override
  public FreshetException explain(SQLException error) {
    FreshetException fault = connections.translate("keep the views' tables", error);
    int code = error.getErrorCode();
    if (isReadOnly(error)) {
      return new RetriableException(
          fault.code(),
          fault.getMessage(),
          "Let the target's address lead to a server that takes writes, or run: SET GLOBAL read_only = OFF;",
          error);
    } else if (!(fault instanceof RetriableException)
        && (code <= 0 || OF_THE_SERVER.contains(code))) {
      return new RetriableException(
          fault.code(),
          fault.getMessage(),
          "See the server's log, and check that its disks have room.",
          error);
    }
    return fault;
  }

  static boolean isReadOnly(SQLException error) {
    return READ_ONLY.contains(error.getErrorCode());
  }

  @Override
  public List<String> grants() {
    return List.of(grant(connections.user(), "%"));
  }

  String grant(String user, String host) {
    return "GRANT %s ON %s.* TO %s@%s;"
        .formatted(
            PRIVILEGES,
            Connections.quoteIdentifier(connections.database()),
            Connections.quoteIdentifier(user),
            Connections.quoteIdentifier(host));
  }
}
