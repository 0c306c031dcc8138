package io.freshet.mysql.source;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.ChangeListener;
import io.freshet.mysql.binlog.Event;
import io.freshet.mysql.binlog.Place;
import io.freshet.mysql.binlog.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the log's transactions begin and end, and puts the marks between them. A
 * transaction's id is the rank of its start, and a mark's is its order, negated.
 */
final class Transactions {
  private final Timeline timeline;
  private final ChangeListener listener;
  private final Changes changes;
  private final PreparedTransactions prepared;
  private final Token first;

  /** The server's clock less ours. */
  private final Duration skew;

  /** After the last whole transaction; null until the log is known to be the right one. */
  private @Nullable Token token;

  /** That of the last commit. */
  private long shift;

  private @Nullable Place start;
  private Place last;
  private boolean awaitsCommit;
  private Instant time = Instant.EPOCH;

  Transactions(
      Server server, Token first, long order, List<Table> tables, ChangeListener listener) {
    this.timeline = server.timeline();
    this.listener = listener;
    this.changes = new Changes(server, tables, listener);
    this.prepared = new PreparedTransactions(server.binlog(), first.place());
    this.first = first;
    this.last = first.place();
    this.shift = order - first.place().rank();
    this.skew = Duration.between(Instant.now(), server.now());
  }

  static RetriableException gap() {
    return new RetriableException(
        ErrorCode.SOURCE_FAILED,
        "the binary log is no longer the one that was being read",
        "It was reset, or another server has taken the address. Freshet now loads the tables again.",
        null);
  }

  /** Sends the latest mark that the stream has come to, unless it is within a transaction. */
  void sendMark() {
    Token here = token;
    if (here == null || start != null) {
      return;
    }
    long rank = here.place().rank();
    Timeline.Mark mark = timeline.markThrough(rank).orElse(null);
    if (mark != null && mark.shift() > shift) {
      shift = mark.shift();
      long order = rank + shift;
      listener.begin(-order);
      listener.commit(here.at(order), mark.time());
    }
  }

  void accept(Event event) {
    switch (event.kind()) {
      case FORMAT -> {
        if (token == null && !event.stamp().equals(first.stamp())) {
          throw gap();
        }
        breakOff();
        token = new Token(event.end(), event.stamp());
      }
      case GTID -> {
        breakOff();
        begin(event, event.commitTime());
        awaitsCommit = event.begins();
        if (event.beginsXa()) {
          prepared.begin(event.start());
        }
      }
      case OTHER -> {
        if (start == null) {
          token = new Token(event.end(), stamp());
        }
      }
      default -> {
        if (start == null) {
          begin(event, Instant.ofEpochSecond(event.seconds()));
        }
        within(event);
      }
    }
    last = event.end();
  }

  private void within(Event event) {
    Query query = event.kind() == Event.Kind.QUERY ? Query.of(event) : null;
    if (event.kind() == Event.Kind.COMMIT || (query != null && query.is("COMMIT"))) {
      awaitsCommit = false;
    } else if (event.kind() == Event.Kind.XA_PREPARE) {
      prepared.prepare(event.xid());
      if (event.isOnePhase()) {
        commitPrepared(event.xid());
      }
      awaitsCommit = false;
    } else if (query == null || !steer(query)) {
      if (prepared.isOpen()) {
        prepared.add(event);
      } else {
        changes.accept(event);
      }
    }
    if (!awaitsCommit) {
      commit(new Token(event.end(), stamp()));
    }
  }

  /** Returns whether the statement is one that steers a transaction. */
  private boolean steer(Query query) {
    if (query.is("BEGIN")) {
      awaitsCommit = true;
    } else if (query.is("ROLLBACK")) {
      changes.rollBack(0);
      awaitsCommit = false;
    } else if (query.startsWith("XA START ")) {
      prepared.begin(requireNonNull(start));
      awaitsCommit = true;
    } else if (query.startsWith("XA COMMIT ")) {
      commitPrepared(query.xid());
      awaitsCommit = false;
    } else if (query.startsWith("XA ROLLBACK ")) {
      prepared.rollBack(query.xid());
      awaitsCommit = false;
    } else {
      // MySQL logs CREATE TABLE ... SELECT as a CREATE TABLE that opens a transaction.
      awaitsCommit |= query.startsWith("CREATE TABLE ") && query.endsWith(" START TRANSACTION");
      return false;
    }
    return true;
  }

  private void commitPrepared(String xid) {
    if (!prepared.commit(xid, changes::accept)) {
      changes.spoilAll(
          "an XA transaction has committed whose rows were purged from the binary log");
    }
  }

  private void begin(Event event, Instant logged) {
    // A session can set its own clock, and views that read the time must not follow it ahead.
    Instant latest = Instant.now().plus(skew);
    time = logged.isAfter(latest) ? latest : logged;
    start = event.start();
    awaitsCommit = false;
    changes.begin();
    listener.begin(event.start().rank());
  }

  /** A transaction that has no end was cut short by a crash. */
  private void breakOff() {
    if (start != null) {
      changes.rollBack(0);
      commit(new Token(last, stamp()));
    }
  }

  private void commit(Token end) {
    prepared.abandon();
    start = null;
    token = end;
    long rank = end.place().rank();
    long order = timeline.commit(rank);
    shift = order - rank;
    listener.commit(end.at(order), time);
  }

  private String stamp() {
    return requireNonNull(token).stamp();
  }
}
