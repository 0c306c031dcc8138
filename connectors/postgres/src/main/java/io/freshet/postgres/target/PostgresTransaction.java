package io.freshet.postgres.target;

import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.Written;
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

/** A transaction in which the checkpoint has already moved. */
final class PostgresTransaction implements TargetTransaction {
  private final TargetSession session;
  private final String pipeline;
  private final Function<SQLException, FreshetException> failure;
  private final Map<Long, TableWriter> writers;
  private final Checkpoint checkpoint;
  private final Progress progress;
  private final ViewRecords records;
  private final Staging staging;
  private final Map<Long, Generation> written = new LinkedHashMap<>();
  private boolean usable = true;
  private boolean ended;

  /** Takes the writers, by generation, that earlier transactions of the session have left. */
  PostgresTransaction(
      TargetSession session,
      String pipeline,
      Checkpoint checkpoint,
      Map<Long, TableWriter> writers,
      Function<SQLException, FreshetException> failure) {
    this.session = session;
    this.pipeline = pipeline;
    this.writers = writers;
    this.failure = failure;
    this.checkpoint = checkpoint;
    this.progress = new Progress(session, pipeline, checkpoint.group());
    this.records = new ViewRecords(session, pipeline);
    this.staging = progress.staging();
  }

  @Override
  public void track(Generation generation) {
    writers.remove(generation.id());
    run(() -> progress.track(generation));
  }

  @Override
  public void forget(Generation generation) {
    writers.remove(generation.id());
    run(() -> progress.forget(generation));
  }

  @Override
  public void stage(Generation generation, List<WeightedRow> deltas) {
    if (!deltas.isEmpty()) {
      run(() -> staging.add(generation.id(), new Layout(generation.table()), deltas));
    }
  }

  @Override
  public Written publish(Generation generation, Instant committedAt, boolean truncate) {
    writers.remove(generation.id());
    Written rows =
        drain(
            generation,
            () ->
                session.scanning(
                    () -> new Publisher(session, pipeline, staging, generation).publish(truncate)));
    run(() -> progress.markPublished(generation));
    return rows;
  }

  @Override
  public Written applyStaged(Generation generation, Instant committedAt) {
    return drain(generation, () -> writer(generation).applyStaged(staging, generation.id()));
  }

  @Override
  public Written apply(Generation generation, List<WeightedRow> deltas, Instant committedAt) {
    return deltas.isEmpty()
        ? Written.NOTHING
        : write(generation, () -> writer(generation).apply(deltas));
  }

  @Override
  public void record(List<ViewRecord> views) {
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
      writers.clear();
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

  private TableWriter writer(Generation generation) throws SQLException {
    TableWriter writer = writers.get(generation.id());
    if (writer == null) {
      writer =
          new TableWriter(
              session, new Ownership(session, pipeline), new Layout(generation.table()));
      writers.put(generation.id(), writer);
    }
    return writer;
  }

  /** A write that uses up the generation's staged rows. */
  private Written drain(Generation generation, TargetSession.Task<Written> task) {
    Written rows = write(generation, task);
    run(
        () -> {
          staging.dropSum(generation.id());
          staging.clear(generation.id());
        });
    return rows;
  }

  private Written write(Generation generation, TargetSession.Task<Written> task) {
    written.put(generation.id(), generation);
    return call(
        () -> {
          try {
            return task.run();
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
