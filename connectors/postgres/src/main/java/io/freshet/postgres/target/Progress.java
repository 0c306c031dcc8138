package io.freshet.postgres.target;

import io.freshet.core.json.Json;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetState;
import io.freshet.jdbc.books.Entries;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One group's checkpoint and generations. No row of these is shared with another group. */
final class Progress {
  private final TargetSession session;
  private final String pipeline;
  private final long group;

  Progress(TargetSession session, String pipeline, long group) {
    this.session = session;
    this.pipeline = pipeline;
    this.group = group;
  }

  static List<Checkpoint> checkpoints(TargetSession session, String pipeline) throws SQLException {
    return session.query(
        """
        SELECT pipeline_id, group_id, log_offset, epoch, source_position
        FROM _freshet.checkpoint WHERE pipeline = ? ORDER BY group_id
        """,
        Entries::checkpoint,
        pipeline);
  }

  /** It takes several statements, which agree only under REPEATABLE READ. */
  Optional<TargetState> state() throws SQLException {
    for (Checkpoint checkpoint : checkpoints(session, pipeline)) {
      if (checkpoint.group() == group) {
        return Optional.of(
            new TargetState(
                checkpoint,
                generations(),
                staging().filled(),
                published(),
                new ViewRecords(session, pipeline).all()));
      }
    }
    return Optional.empty();
  }

  Staging staging() {
    return new Staging(session, "staging", pipeline, group);
  }

  /** For the deltas that come while a generation's staged rows are being published. */
  Staging apart() {
    return new Staging(session, "apart", pipeline, group);
  }

  void reset(Checkpoint start) throws SQLException {
    session.update(
        """
        INSERT INTO _freshet.checkpoint VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT (pipeline, group_id) DO UPDATE SET
          pipeline_id = excluded.pipeline_id, log_offset = excluded.log_offset,
          epoch = excluded.epoch, source_position = excluded.source_position
        """,
        pipeline,
        group,
        start.pipelineId(),
        start.offset(),
        start.epoch(),
        start.position());
    forgetAll();
  }

  void retire() throws SQLException {
    session.update(
        "DELETE FROM _freshet.checkpoint WHERE pipeline = ? AND group_id = ?", pipeline, group);
    forgetAll();
  }

  private void forgetAll() throws SQLException {
    session.update(
        "DELETE FROM _freshet.generations WHERE pipeline = ? AND group_id = ?", pipeline, group);
    staging().dropAll();
    apart().dropAll();
  }

  /** Moves the checkpoint if it is at {@code from}. Its row stays locked, which fences others. */
  boolean move(Checkpoint from, Checkpoint to) throws SQLException {
    return 1
        == session.update(
            """
            UPDATE _freshet.checkpoint
            SET pipeline_id = ?, log_offset = ?, epoch = ?, source_position = ?
            WHERE pipeline = ? AND group_id = ?
              AND (pipeline_id, log_offset, epoch, source_position) = (?, ?, ?, ?)
            """,
            to.pipelineId(),
            to.offset(),
            to.epoch(),
            to.position(),
            pipeline,
            group,
            from.pipelineId(),
            from.offset(),
            from.epoch(),
            from.position());
  }

  void track(Generation generation) throws SQLException {
    session.update(
        """
        INSERT INTO _freshet.generations VALUES (?, ?, ?, ?, ?, false)
        ON CONFLICT (pipeline, group_id, id) DO UPDATE SET
          definition = excluded.definition, reason = excluded.reason, published = false
        """,
        pipeline,
        group,
        generation.id(),
        session.storable(Json.write(generation.table())),
        session.storable(generation.reason()));
    staging().clear(generation.id());
    apart().clear(generation.id());
  }

  void markPublished(Generation generation) throws SQLException {
    session.update(
        "UPDATE _freshet.generations SET published = true WHERE (pipeline, group_id, id) = (?, ?, ?)",
        pipeline,
        group,
        generation.id());
  }

  void forget(Generation generation) throws SQLException {
    session.update(
        "DELETE FROM _freshet.generations WHERE (pipeline, group_id, id) = (?, ?, ?)",
        pipeline,
        group,
        generation.id());
    staging().clear(generation.id());
    staging().dropEmpty();
    apart().clear(generation.id());
    apart().dropEmpty();
  }

  List<Generation> generations() throws SQLException {
    return session.query(
        """
        SELECT id, definition, reason FROM _freshet.generations
        WHERE pipeline = ? AND group_id = ? ORDER BY id
        """,
        Entries::generation,
        pipeline,
        group);
  }

  private Set<Long> published() throws SQLException {
    return Set.copyOf(
        session.query(
            "SELECT id FROM _freshet.generations WHERE pipeline = ? AND group_id = ? AND published",
            row -> row.getLong(1),
            pipeline,
            group));
  }
}
