package io.freshet.jdbc.books;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One group's checkpoint and generations. No row of these is shared with another group. */
public final class Progress {
  private static final String OF_GROUP = " WHERE pipeline = ? AND group_id = ?";

  private final Books books;
  private final String pipeline;
  private final long group;

  public Progress(Books books, long group) {
    this.books = books;
    this.pipeline = books.pipeline();
    this.group = group;
  }

  public static List<Checkpoint> checkpoints(Books books) {
    return books.query(
        Ledger.CHECKPOINT,
        "SELECT pipeline_id, group_id, log_offset, epoch, source_position FROM # WHERE pipeline = ? ORDER BY group_id",
        Entries::checkpoint,
        books.pipeline());
  }

  public Optional<TargetState> state() {
    return checkpoints(books).stream()
        .filter(checkpoint -> checkpoint.group() == group)
        .findAny()
        .map(this::state);
  }

  private TargetState state(Checkpoint checkpoint) {
    List<Generation> generations = generations();
    return new TargetState(
        checkpoint,
        generations,
        generations.stream()
            .map(Generation::id)
            .filter(id -> !staging(id).isEmpty())
            .collect(Collectors.toSet()),
        Set.copyOf(
            books.query(
                Ledger.GENERATIONS,
                "SELECT id FROM #" + OF_GROUP + " AND published = 1",
                row -> row.getLong(1),
                pipeline,
                group)),
        new Records(books).all());
  }

  public Staging staging(long generation) {
    return new Staging(books, group, generation);
  }

  public void reset(Checkpoint start) {
    retire();
    books.insert(
        Ledger.CHECKPOINT,
        List.of(
            Row.of(
                pipeline,
                group,
                start.pipelineId(),
                start.offset(),
                start.epoch(),
                start.position())));
  }

  public void retire() {
    for (Ledger ledger : List.of(Ledger.CHECKPOINT, Ledger.GENERATIONS, Ledger.STAGING)) {
      books.updateAll(ledger, "DELETE FROM #" + OF_GROUP, pipeline, group);
    }
  }

  /**
   * Moves the checkpoint, whose row then stays locked. It throws unless that is at {@code from}.
   */
  public void move(Checkpoint from, Checkpoint to) {
    if (!books.exist()
        || 1
            != books.update(
                Ledger.CHECKPOINT,
                "UPDATE # SET pipeline_id = ?, log_offset = ?, epoch = ?, source_position = ?"
                    + OF_GROUP
                    + " AND pipeline_id = ? AND log_offset = ? AND epoch = ? AND source_position = ?",
                to.pipelineId(),
                to.offset(),
                to.epoch(),
                to.position(),
                pipeline,
                group,
                from.pipelineId(),
                from.offset(),
                from.epoch(),
                from.position())) {
      throw fenced(pipeline);
    }
  }

  /** The error of a writer that finds the checkpoint elsewhere than it left it. */
  public static FreshetException fenced(String pipeline) {
    return new FreshetException(
        ErrorCode.FENCED,
        "another writer has moved the target's checkpoint of the pipeline " + pipeline,
        "Run one instance for each name, or give this one another --name.");
  }

  public void track(Generation generation) {
    forget(generation.id());
    books.insert(
        Ledger.GENERATIONS,
        List.of(
            Row.of(
                pipeline,
                group,
                generation.id(),
                Json.write(generation.table()),
                generation.reason(),
                0L)));
  }

  public void markPublished(long generation) {
    books.update(
        Ledger.GENERATIONS,
        "UPDATE # SET published = 1" + OF_GROUP + " AND id = ?",
        pipeline,
        group,
        generation);
  }

  public void forget(long generation) {
    books.update(
        Ledger.GENERATIONS,
        "DELETE FROM #" + OF_GROUP + " AND id = ?",
        pipeline,
        group,
        generation);
    staging(generation).clear(true);
  }

  public List<Generation> generations() {
    return books.query(
        Ledger.GENERATIONS,
        "SELECT id, definition, reason FROM #" + OF_GROUP + " ORDER BY id",
        Entries::generation,
        pipeline,
        group);
  }
}
