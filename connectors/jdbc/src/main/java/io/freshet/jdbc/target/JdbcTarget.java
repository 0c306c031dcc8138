package io.freshet.jdbc.target;

import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewTable;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Progress;
import io.freshet.jdbc.books.Records;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.table.Preflight;
import io.freshet.jdbc.table.Removal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A database that holds views' tables, written with little but plain SQL. */
public final class JdbcTarget implements Target {
  private interface Change {
    void make(Books books) throws SQLException;
  }

  private final Database database;
  private final Link link;
  private final ExpirySchedule expiry = new ExpirySchedule();

  /** It does not yet connect. */
  public JdbcTarget(Database database, String pipelineName) {
    this.database = database;
    this.link = new Link(database, pipelineName);
  }

  @Override
  public String label() {
    return database.label();
  }

  @Override
  public String identity() {
    return ask(books -> books.session().identity());
  }

  @Override
  public List<FreshetException> diagnose(List<ViewTable> tables) {
    try {
      return ask(books -> new Preflight(books).faults(tables));
    } catch (FreshetException e) {
      return List.of(e);
    }
  }

  @Override
  public List<Checkpoint> checkpoints() {
    return ask(books -> books.exist() ? Progress.checkpoints(books) : List.of());
  }

  @Override
  public List<ViewRecord> views() {
    return ask(books -> books.exist() ? new Records(books).all() : List.of());
  }

  @Override
  public List<PastRefresh> history(ViewName view, int most) {
    return ask(books -> books.exist() ? new Records(books).history(view, most) : List.of());
  }

  @Override
  public void register(Map<ViewName, Group> kept) {
    change(
        books -> {
          books.create();
          new Records(books).register(kept);
          books.session().commit();
        });
  }

  @Override
  public void reset(Checkpoint start) {
    change(
        books -> {
          books.create();
          new Progress(books, start.group()).reset(start);
          new Records(books).disown(start);
          books.session().commit();
        });
  }

  @Override
  public void retire(long group) {
    if (ask(Books::exist)) {
      change(
          books -> {
            new Progress(books, group).retire();
            books.session().holds(group);
            books.session().commit();
          });
    }
  }

  @Override
  public void drop(List<ViewName> views, boolean preserveTables) {
    if (ask(Books::exist)) {
      change(books -> new Removal(books, views, preserveTables).perform());
    }
  }

  @Override
  public void checkDrop(List<ViewName> views, boolean preserveTables) {
    ask(
        books -> {
          if (books.exist()) {
            new Removal(books, views, preserveTables).check();
          }
          return true;
        });
  }

  @Override
  public TargetTransaction begin(Checkpoint from, Checkpoint to) {
    return link.begin(
        true,
        books -> {
          new Progress(books, from.group()).move(from, to);
          books.session().holds(from.group());
          return new JdbcTransaction(link, expiry, to, false, writesAside());
        });
  }

  @Override
  public boolean writesAside() {
    return database.writersTurn().isEmpty();
  }

  @Override
  public TargetTransaction beginAside(Checkpoint at) {
    if (!writesAside()) {
      throw new IllegalStateException(label() + " takes one writer at a time");
    }
    return link.begin(
        true,
        books -> {
          books.session().serves(at.group());
          return new JdbcTransaction(link, expiry, at, true, true);
        });
  }

  @Override
  public void takeOver() {
    if (writesAside()) {
      link.takeOver();
    }
  }

  @Override
  public List<String> grants(List<ViewTable> tables) {
    return database.grants();
  }

  @Override
  public TargetSnapshot snapshot(long group) {
    return link.begin(
        false,
        books ->
            new JdbcSnapshot(
                link,
                group,
                books.exist() ? new Progress(books, group).state() : Optional.empty()));
  }

  @Override
  public void cancel() {
    link.cancel();
  }

  @Override
  public void close() {
    link.disconnect();
    link.end();
  }

  private <T> T ask(Link.Task<T> question) {
    T answer = link.begin(false, question);
    link.end();
    return answer;
  }

  private void change(Change change) {
    expiry.clear();
    link.begin(
        true,
        books -> {
          change.make(books);
          return true;
        });
    link.end();
  }
}
