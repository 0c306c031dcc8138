package io.freshet.jdbc.target;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.Generation;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.engine.Cancellation;
import io.freshet.jdbc.engine.Database;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.RejectedIndex;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A target's one session, and the transaction that is open on it. */
final class Link {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);
  private static final long CANCEL_POLL_MILLIS = 50;

  /** What is done in a transaction. */
  interface Task<T> {
    T run(Books books) throws SQLException;
  }

  private final Database database;
  private final String pipeline;
  private final Cancellation cancellation = new Cancellation();
  private @Nullable Books books;
  private @Nullable Semaphore turn;

  Link(Database database, String pipeline) {
    this.database = database;
    this.pipeline = pipeline;
  }

  /** Starts a transaction with a task, and leaves it open unless that fails. */
  <T> T begin(boolean writing, Task<T> task) {
    cancellation.reset();
    boolean begun = false;
    try {
      if (writing) {
        database.writersTurn().ifPresent(this::await);
      }
      connect(writing).session().begin(writing);
      T result = run(task);
      begun = true;
      return result;
    } catch (SQLException e) {
      disconnect();
      throw database.explain(e);
    } catch (RetriableException e) {
      disconnect(); // A session that was cancelled as it began may hold a lock.
      throw e;
    } finally {
      if (!begun) {
        end();
      }
    }
  }

  private Books connect(boolean writing) throws SQLException {
    if (books != null && !books.session().isReusable()) {
      disconnect();
    }
    if (books == null) {
      books = new Books(database, database.connect(writing, cancellation), pipeline);
    }
    return books;
  }

  /** It starts no transaction, since that might wait for the very writer that is to be ended. */
  void takeOver() {
    cancellation.reset();
    try {
      connect(false).session().takeOver();
    } catch (SQLException e) {
      disconnect();
      throw database.explain(e);
    } finally {
      end();
    }
  }

  private void await(Semaphore writers) {
    try {
      while (!writers.tryAcquire(CANCEL_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        cancellation.check();
      }
      turn = writers;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cancellation.check();
    }
  }

  /** After a fault that may pass we connect anew, since the address may lead elsewhere by then. */
  <T> T run(Task<T> task) {
    if (books == null) {
      throw new RetriableException(
          ErrorCode.TARGET_FAILED,
          "the connection to the target " + database.label() + " was lost",
          "Try again.",
          null);
    }
    try {
      return task.run(books);
    } catch (SQLException e) {
      disconnect();
      throw database.explain(RejectedIndex.unwrap(e));
    } catch (RetriableException e) {
      disconnect();
      throw e;
    }
  }

  /** Runs a task on a view's table, whose faults are that view's alone. */
  <T> T runOn(Generation generation, Task<T> task) {
    return run(
        open -> {
          try {
            return task.run(open);
          } catch (Refusal refusal) {
            throw refusal.of(generation);
          } catch (SQLException e) {
            if (database.blamesTable(RejectedIndex.unwrap(e))) {
              throw Refusal.of(e).of(generation);
            }
            throw e;
          }
        });
  }

  /** Rolls back what is not committed. A session that cannot is closed. */
  void end() {
    try {
      if (books != null) {
        cancellation.reset();
        books.session().end();
      }
    } catch (SQLException | RetriableException e) {
      LOG.debug("A transaction in the target did not end cleanly", e);
      disconnect();
    } finally {
      if (turn != null) {
        turn.release();
        turn = null;
      }
    }
  }

  void cancel() {
    cancellation.cancel();
  }

  void disconnect() {
    if (books != null) {
      books.session().close();
      books = null;
    }
  }
}
