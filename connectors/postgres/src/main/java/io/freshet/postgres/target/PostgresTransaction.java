package io.freshet.postgres.target;

import static io.freshet.jdbc.books.Progress.fenced;

import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.jdbc.target.ExpirySchedule.Outcome;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transaction in which the checkpoint has already moved, or one aside, which locks it later. */
final class PostgresTransaction implements TargetTransaction {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresTransaction.class);

  private final TargetSession session;
  private final String pipeline;
  private final Ownership ownership;
  private final Function<SQLException, FreshetException> failure;
  private final Memory memory;

  private final Progress progress;
  private final ViewRecords records;
  private final Staging staging;
  private final Map<Long, Generation> written = new LinkedHashMap<>();
  private Checkpoint checkpoint;
  private boolean aside;
  private boolean usable = true;
  private boolean ended;

  PostgresTransaction(
      TargetSession session,
      String pipeline,
      Checkpoint checkpoint,
      boolean aside,
      Memory memory,
      Function<SQLException, FreshetException> failure) {
    this.session = session;
    this.pipeline = pipeline;
    this.ownership = new Ownership(session, pipeline);
    this.memory = memory;
    this.failure = failure;
    this.checkpoint = checkpoint;
    this.aside = aside;
    this.progress = new Progress(session, pipeline, checkpoint.group());
    this.records = new ViewRecords(session, pipeline);
    this.staging = progress.staging();
  }

  @Override
  public void track(Generation generation) {
    memory.forget(generation);
    run(() -> progress.track(generation));
  }

  @Override
  public void forget(Generation generation) {
    memory.forget(generation);
    run(() -> progress.forget(generation));
  }

  @Override
  public void stage(Generation generation, List<WeightedRow> deltas) {
    takeInApart(generation);
    stage(staging, generation, deltas);
  }

  @Override
  public void stageApart(Generation generation, List<WeightedRow> deltas) {
    stage(progress.apart(), generation, deltas);
  }

  @Override
  public void join(Checkpoint current) {
    if (!call(() -> progress.move(current, current))) {
      usable = false;
      throw fenced(pipeline);
    }
    checkpoint = current;
    aside = false;
  }

  @Override
  public Written publish(Generation generation, Instant committedAt, boolean truncate) {
    memory.forget(generation);
    Written rows =
        drain(
            generation,
            () ->
                session.scanning(
                    () ->
                        new Publisher(session, ownership, staging, generation, stamp(committedAt))
                            .publish(truncate)));
    run(() -> progress.markPublished(generation));
    return rows;
  }

  @Override
  public Written applyStaged(Generation generation, Instant committedAt) {
    return drain(
        generation,
        () -> writer(generation).applyStaged(staging, generation.id(), stamp(committedAt)));
  }

  @Override
  public Written apply(Generation generation, List<WeightedRow> deltas, Instant committedAt) {
    return deltas.isEmpty()
        ? Written.NOTHING
        : write(
            generation,
            layout -> Misfits.among(layout, deltas),
            () -> writer(generation).apply(deltas, stamp(committedAt)));
  }

  @Override
  public void record(List<ViewRecord> views) {
    // Expiry goes first, so that the records are locked for no longer than it takes to commit.
    for (ViewRecord view : views) {
      run(() -> memory.expiry().visit(view.generation(), progress::generations, this::trim));
    }
    if (!views.isEmpty()) {
      run(() -> records.record(checkpoint, views));
    }
  }

  @Override
  public void commit() {
    run(
        () -> {
          try {
            session.commit();
          } catch (SQLException e) {
            Optional<Refusal> refusal = Refusal.of(e);
            if (refusal.isPresent() && !written.isEmpty()) {
              throw refusal.get().of(culprit(e));
            }
            throw e;
          }
        });
    usable = false;
    ended = true;
  }

  @Override
  public void log(List<RefreshRecord> refreshes) {
    for (RefreshRecord refresh : refreshes) {
      run(() -> records.log(refresh));
    }
  }

  @Override
  public void close() {
    if (!ended) {
      usable = false;
      ended = true;
      memory.clear();
      session.rollback();
    }
  }

  /** The view whose deferred constraint or trigger failed: the one that the error names first. */
  private Generation culprit(SQLException error) {
    ServerErrorMessage server =
        error instanceof PSQLException refused ? refused.getServerErrorMessage() : null;
    String words = server == null ? "" : server.getMessage() + " \"" + server.getTable() + "\"";
    return written.values().stream()
        .min(
            Comparator.comparingLong(
                generation ->
                    Integer.toUnsignedLong(
                        words.indexOf('"' + generation.table().name().name() + '"'))))
        .orElseThrow();
  }

  private Outcome trim(ViewTable view) throws SQLException {
    DeltaTable deltas =
        new DeltaTable(session, ownership, ownership.place(view.name()), new RowLayout(view));
    try {
      return session.contained(deltas::expire) ? Outcome.MORE_DUE : Outcome.DONE;
    } catch (Refusal refusal) {
      LOG.warn("Old deltas stay for now: view {} {}", view.name(), refusal.getMessage());
      return Outcome.REFUSED;
    }
  }

  private DeltaTable.Stamp stamp(Instant committedAt) {
    return new DeltaTable.Stamp(checkpoint.epoch(), committedAt);
  }

  private TableWriter writer(Generation generation) throws SQLException {
    TableWriter writer = memory.writers().get(generation.id());
    if (writer == null) {
      writer = new TableWriter(session, ownership, new RowLayout(generation.table()));
      memory.writers().put(generation.id(), writer);
    }
    return writer;
  }

  private void stage(Staging into, Generation generation, List<WeightedRow> deltas) {
    if (!deltas.isEmpty()) {
      run(() -> into.add(generation.id(), new RowLayout(generation.table()), deltas));
    }
  }

  private void takeInApart(Generation generation) {
    if (!aside) {
      run(
          () ->
              staging.takeIn(progress.apart(), generation.id(), new RowLayout(generation.table())));
    }
  }

  /** A write that uses up the generation's staged rows. */
  private Written drain(Generation generation, TargetSession.Task<Written> task) {
    takeInApart(generation);
    Written rows =
        write(generation, layout -> text -> staging.rowWith(generation.id(), layout, text), task);
    run(
        () -> {
          staging.dropSum(generation.id());
          staging.clear(generation.id());
        });
    return rows;
  }

  private Written write(
      Generation generation,
      Function<RowLayout, Misfits.Search> rows,
      TargetSession.Task<Written> task) {
    RowLayout layout = new RowLayout(generation.table());
    written.put(generation.id(), generation);
    return call(
        () -> {
          try {
            return Misfits.unless(session, layout, rows.apply(layout), task);
          } catch (Refusal refusal) {
            throw refusal.of(generation);
          } catch (SQLException e) {
            throw Refusal.of(e).orElseThrow(() -> e).of(generation);
          }
        });
  }

  private void run(TargetSession.Work work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }

  /** After any failure half of a write may be in place, so nothing more may commit. */
  private <T> T call(TargetSession.Task<T> task) {
    if (!usable) {
      throw new IllegalStateException("the transaction has failed or ended");
    }
    usable = false;
    try {
      T result = task.run();
      usable = true;
      return result;
    } catch (SQLException e) {
      throw failure.apply(e);
    }
  }
}
