package io.freshet.jdbc.target;

import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Progress;
import io.freshet.jdbc.books.Records;
import io.freshet.jdbc.books.Staging;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.table.ViewTables;
import io.freshet.jdbc.target.ExpirySchedule.Outcome;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transaction in which the checkpoint has already moved, or one aside, which locks it later. */
final class JdbcTransaction implements TargetTransaction {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcTransaction.class);

  private interface Step {
    void run(Books books, Progress progress) throws SQLException;
  }

  private interface Drain {
    Written run(ViewTables tables, Staging staged) throws SQLException;
  }

  private final Link link;
  private final ExpirySchedule expiry;
  private final boolean mayHaveApart;
  private Checkpoint checkpoint;
  private boolean aside;
  private boolean usable = true;
  private boolean ended;

  JdbcTransaction(
      Link link,
      ExpirySchedule expiry,
      Checkpoint checkpoint,
      boolean aside,
      boolean mayHaveApart) {
    this.link = link;
    this.expiry = expiry;
    this.checkpoint = checkpoint;
    this.aside = aside;
    this.mayHaveApart = mayHaveApart;
  }

  @Override
  public void track(Generation generation) {
    expiry.clear();
    run((books, progress) -> progress.track(generation));
  }

  @Override
  public void forget(Generation generation) {
    expiry.clear();
    run((books, progress) -> progress.forget(generation.id()));
  }

  @Override
  public void stage(Generation generation, List<WeightedRow> deltas) {
    run(
        (books, progress) -> {
          Staging staged = progress.staging(generation.id());
          if (mayHaveApart && !aside) {
            staged.takeIn();
          }
          staged.add(deltas, false);
        });
  }

  @Override
  public void stageApart(Generation generation, List<WeightedRow> deltas) {
    run((books, progress) -> progress.staging(generation.id()).add(deltas, true));
  }

  @Override
  public void join(Checkpoint current) {
    run((books, progress) -> progress.move(current, current));
    checkpoint = current;
    aside = false;
  }

  @Override
  public Written publish(Generation generation, Instant committedAt, boolean truncate) {
    Written written =
        drain(generation, (tables, staged) -> tables.publish(staged, stamp(committedAt), truncate));
    run((books, progress) -> progress.markPublished(generation.id()));
    return written;
  }

  @Override
  public Written applyStaged(Generation generation, Instant committedAt) {
    return drain(generation, (tables, staged) -> tables.applyStaged(staged, stamp(committedAt)));
  }

  @Override
  public Written apply(Generation generation, List<WeightedRow> deltas, Instant committedAt) {
    return deltas.isEmpty()
        ? Written.NOTHING
        : write(
            generation,
            books -> new ViewTables(books, generation.table()).apply(deltas, stamp(committedAt)));
  }

  @Override
  public void record(List<ViewRecord> views) {
    run(
        (books, progress) -> {
          // Expiry goes first, so that the records are locked only until the commit.
          for (ViewRecord view : views) {
            expiry.visit(view.generation(), progress::generations, table -> trim(books, table));
          }
          if (!views.isEmpty()) {
            new Records(books).record(checkpoint, views);
          }
        });
  }

  @Override
  public void log(List<RefreshRecord> refreshes) {
    run((books, progress) -> refreshes.forEach(new Records(books)::log));
  }

  @Override
  public void commit() {
    run((books, progress) -> books.session().commit());
    close();
  }

  @Override
  public void close() {
    usable = false;
    if (!ended) {
      ended = true;
      link.end();
    }
  }

  private static Outcome trim(Books books, ViewTable view) throws SQLException {
    try {
      return new ViewTables(books, view).expireDeltas() ? Outcome.MORE_DUE : Outcome.DONE;
    } catch (Refusal | SQLException fault) {
      if (fault instanceof SQLException error && !books.database().blamesTable(error)) {
        throw error;
      }
      LOG.warn("Old deltas of view {} stay for now: {}", view.name(), fault.getMessage());
      return Outcome.REFUSED;
    }
  }

  private ViewTables.Stamp stamp(Instant committedAt) {
    return new ViewTables.Stamp(checkpoint.epoch(), committedAt);
  }

  /** A write that uses up the generation's staged rows. */
  private Written drain(Generation generation, Drain drain) {
    stage(generation, List.of());
    return write(
        generation,
        books -> {
          Staging staged = new Progress(books, checkpoint.group()).staging(generation.id());
          Written written = drain.run(new ViewTables(books, generation.table()), staged);
          staged.clear(false);
          return written;
        });
  }

  private Written write(Generation generation, Link.Task<Written> task) {
    return guarded(() -> link.runOn(generation, task));
  }

  private void run(Step step) {
    guarded(
        () ->
            link.run(
                books -> {
                  step.run(books, new Progress(books, checkpoint.group()));
                  return true;
                }));
  }

  /** After any failure half of a write may be in place, so nothing more may commit. */
  private <T> T guarded(Supplier<T> work) {
    if (!usable) {
      throw new IllegalStateException("the transaction has failed or ended");
    }
    usable = false;
    T result = work.get();
    usable = true;
    return result;
  }
}
