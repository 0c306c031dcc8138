package io.freshet.postgres.target;

import static io.freshet.jdbc.books.Progress.fenced;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.Side;
import io.freshet.postgres.Connections;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL database that holds views' tables. It may be the source itself. */
public final class PostgresTarget implements Target {
  /** What a session is asked outside a {@link TargetTransaction}. */
  private interface Question<T> {
    T ask(TargetSession session) throws SQLException;
  }

  /** What a session does outside a {@link TargetTransaction}. */
  private interface Change {
    void make(TargetSession session) throws SQLException;
  }

  private final Connections connections;
  private final String pipeline;
  private final Memory memory = new Memory();
  private volatile @Nullable TargetSession session;

  /** Reads the URL, and does not yet connect. */
  public PostgresTarget(DatabaseUrl url, String pipelineName) {
    this.connections = new Connections(url, Side.TARGET, pipelineName);
    this.pipeline = pipelineName;
  }

  @Override
  public String label() {
    return connections.label();
  }

  @Override
  public String identity() {
    return ask(open -> open.query(Connections.IDENTITY, row -> row.getString(1)).get(0));
  }

  @Override
  public List<FreshetException> diagnose(List<ViewTable> tables) {
    try {
      return ask(open -> new Preflight(open, pipeline).faults(tables));
    } catch (FreshetException e) {
      return List.of(e);
    }
  }

  @Override
  public List<Checkpoint> checkpoints() {
    return ask(
        open -> new Bookkeeping(open).exists() ? Progress.checkpoints(open, pipeline) : List.of());
  }

  @Override
  public List<ViewRecord> views() {
    return ask(
        open -> new Bookkeeping(open).exists() ? new ViewRecords(open, pipeline).all() : List.of());
  }

  @Override
  public List<PastRefresh> history(ViewName view, int most) {
    return ask(
        open ->
            new Bookkeeping(open).exists()
                ? new ViewRecords(open, pipeline).history(view, most)
                : List.of());
  }

  @Override
  public void register(Map<ViewName, Group> kept) {
    change(
        open -> {
          new Bookkeeping(open).create();
          new ViewRecords(open, pipeline).register(kept);
        });
  }

  @Override
  public void reset(Checkpoint start) {
    memory.clear();
    change(
        open -> {
          new Bookkeeping(open).create();
          new Progress(open, pipeline, start.group()).reset(start);
          new ViewRecords(open, pipeline).disown(start);
        });
  }

  @Override
  public void retire(long group) {
    memory.clear();
    change(
        open -> {
          if (new Bookkeeping(open).exists()) {
            new Progress(open, pipeline, group).retire();
          }
        });
  }

  @Override
  public void drop(List<ViewName> views, boolean preserveTables) {
    memory.clear();
    ask(
        open -> {
          if (new Bookkeeping(open).exists()) {
            new Removal(open, pipeline, views, preserveTables).perform();
            open.commit();
          }
          return true;
        });
  }

  @Override
  public void checkDrop(List<ViewName> views, boolean preserveTables) {
    ask(
        open -> {
          if (new Bookkeeping(open).exists()) {
            new Removal(open, pipeline, views, preserveTables).check();
          }
          return true;
        });
  }

  @Override
  public TargetTransaction begin(Checkpoint from, Checkpoint to) {
    try {
      TargetSession open = session();
      if (new Progress(open, pipeline, from.group()).move(from, to)) {
        return new PostgresTransaction(open, pipeline, to, false, memory, this::failure);
      }
    } catch (SQLException e) {
      rollback();
      throw failure(e);
    }
    rollback();
    throw fenced(pipeline);
  }

  @Override
  public boolean writesAside() {
    return true;
  }

  @Override
  public void takeOver() {
    ask(
        open -> {
          open.endRivals();
          return true;
        });
  }

  @Override
  public List<String> grants(List<ViewTable> tables) {
    return ask(open -> Grants.statements(open, tables));
  }

  @Override
  public TargetTransaction beginAside(Checkpoint at) {
    try {
      return new PostgresTransaction(session(), pipeline, at, true, memory, this::failure);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public TargetSnapshot snapshot(long group) {
    try {
      return new PostgresSnapshot(session(), pipeline, group, this::failure);
    } catch (SQLException e) {
      rollback();
      throw failure(e);
    } catch (RuntimeException e) {
      rollback();
      throw e;
    }
  }

  @Override
  public void cancel() {
    TargetSession open = session;
    if (open != null) {
      open.cancel();
    }
  }

  @Override
  public void close() {
    if (session != null) {
      session.close();
    }
  }

  /** It waits for locks as long as it takes: a group's transaction may be a long one. */
  private void change(Change change) {
    ask(
        open -> {
          open.patiently(() -> change.make(open));
          return true;
        });
  }

  private <T> T ask(Question<T> question) {
    try {
      return question.ask(session());
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      rollback();
    }
  }

  private void rollback() {
    if (session != null) {
      session.rollback();
    }
  }

  private TargetSession session() throws SQLException {
    if (session == null || !session.isOpen()) {
      memory.clear();
      session = new TargetSession(connections);
    }
    return session;
  }

  /** After a fault that may pass we connect anew, since the address may lead elsewhere by then. */
  private FreshetException failure(SQLException error) {
    FreshetException failure = connections.translate("keep the views' tables", error);

    if (failure instanceof RetriableException) {
      close();
    }
    return failure;
  }
}
