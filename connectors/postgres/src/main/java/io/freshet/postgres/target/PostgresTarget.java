package io.freshet.postgres.target;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Group;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewTable;
import io.freshet.postgres.Connections;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A PostgreSQL database that holds views' tables. It may be the source itself. */
public final class PostgresTarget implements Target {
  /** What a session is asked outside a {@link TargetTransaction}. */
  private interface Question<T> {
    T ask(TargetSession session) throws SQLException;
  }

  /** What a server says that has become a standby in a failover. */
  private static final String READ_ONLY = "25006";

  private final Connections connections;
  private final String pipeline;
  private final Map<Long, TableWriter> writers = new HashMap<>();
  private TargetSession session;

  /** Connects, and changes nothing. */
  public PostgresTarget(DatabaseUrl url, String pipelineName) {
    this.connections = new Connections(url, Connections.Role.TARGET, pipelineName);
    this.pipeline = pipelineName;
    this.session = connect();
  }

  @Override
  public void check(List<ViewTable> tables) {
    alone(
        open -> {
          new Preflight(open, new Bookkeeping(open, pipeline), new Ownership(open, pipeline))
              .check(tables);
          return true;
        });
  }

  @Override
  public Optional<TargetState> state(long group) {
    return alone(
        open -> {
          open.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
          Bookkeeping bookkeeping = new Bookkeeping(open, pipeline);
          Optional<Checkpoint> checkpoint =
              bookkeeping.exists() ? bookkeeping.checkpoint() : Optional.empty();
          if (checkpoint.isEmpty()) {
            return Optional.empty();
          }
          return Optional.of(
              new TargetState(
                  checkpoint.get(),
                  bookkeeping.generations(),
                  new Staging(open, pipeline).generations(),
                  Set.of(),
                  bookkeeping.views()));
        });
  }

  @Override
  public void reset(Checkpoint start) {
    writers.clear();
    alone(
        open -> {
          new Bookkeeping(open, pipeline).reset(start);
          Staging staging = new Staging(open, pipeline);
          for (long generation : staging.generations()) {
            staging.drop(generation);
          }
          open.commit();
          return true;
        });
  }

  @Override
  public TargetTransaction begin(Checkpoint from, Checkpoint to) {
    try {
      if (new Bookkeeping(session(), pipeline).move(from, to)) {
        return new PostgresTransaction(session, pipeline, writers, this::failure);
      }
    } catch (SQLException e) {
      session.rollback();
      throw failure(e);
    }
    session.rollback();
    throw new FreshetException(
        ErrorCode.FENCED,
        "another writer has moved the target's checkpoint of the pipeline " + pipeline,
        "Run one instance for each name, or give this one another --name.");
  }

  @Override
  public String label() {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<FreshetException> diagnose(List<ViewTable> tables) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<Checkpoint> checkpoints() {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<ViewRecord> views() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void register(Map<ViewName, Group> kept) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void retire(long group) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void drop(List<ViewName> views, boolean preserveTables) {
    throw new UnsupportedOperationException();
  }

  @Override
  public TargetSnapshot snapshot(long group) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void destroy() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void checkDrop(List<ViewName> views, boolean preserveTables) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    session.close();
  }

  private <T> T alone(Question<T> question) {
    try {
      return question.ask(session());
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      session.rollback();
    }
  }

  private TargetSession session() throws SQLException {
    if (!session.isOpen()) {
      writers.clear();
      session = connect();
    }
    return session;
  }

  private TargetSession connect() {
    try {
      return new TargetSession(connections.open(Map.of("preferQueryMode", "extended")));
    } catch (SQLException e) {
      throw connections.translate("set up a session", e);
    }
  }

  /** After a fault that may pass we connect anew, since the address may lead elsewhere by then. */
  private FreshetException failure(SQLException error) {
    FreshetException failure = connections.translate("keep the views' tables", error);
    if (READ_ONLY.equals(error.getSQLState())) {
      failure =
          new RetriableException(
              failure.code(),
              failure.getMessage(),
              "Let the target's address lead to a primary server that takes writes.",
              error);
    }
    if (failure instanceof RetriableException) {
      session.close();
    }
    return failure;
  }
}
