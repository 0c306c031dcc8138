package io.freshet.postgres.target;

import static io.freshet.jdbc.books.Entries.schemaName;

import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.jdbc.books.Entries;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One pipeline's rows of {@code _freshet.views} and {@code _freshet.refresh_history}. */
final class ViewRecords {

  private static final String OF_VIEW = "pipeline = ? AND schema_name = ? AND name = ?";

  private final TargetSession session;
  private final String pipeline;

  ViewRecords(TargetSession session, String pipeline) {
    this.session = session;
    this.pipeline = pipeline;
  }

  List<ViewRecord> all() throws SQLException {
    return session.query(
        """
        SELECT schema_name, name, state, generation, epoch, committed_at, refreshed_at,
          error
        FROM _freshet.views WHERE pipeline = ? ORDER BY schema_name, name
        """,
        row -> Entries.viewRecord(row, ViewRecords::instant),
        pipeline);
  }

  /**
   * Commits record by record, so that it never holds one group's record while it waits for
   * another's. A statement whose condition fails neither locks a record nor waits for it.
   */
  void register(Map<ViewName, Group> kept) throws SQLException {
    Set<ViewName> known = new HashSet<>();
    for (ViewRecord record : all()) {
      ViewName view = record.view();
      known.add(view);
      if (!kept.containsKey(view)) {
        session.update(
            "UPDATE _freshet.views SET state = 'orphaned', error = NULL WHERE state <> 'orphaned' AND "
                + OF_VIEW,
            pipeline,
            schemaName(view),
            view.name());
        session.commit();
      }
    }
    for (Map.Entry<ViewName, Group> entry : kept.entrySet()) {
      ViewName view = entry.getKey();
      Group group = entry.getValue();
      if (!known.contains(view)) {
        session.update(
            """
            INSERT INTO _freshet.views (pipeline, schema_name, name, state, generation, epoch)
            VALUES (?, ?, ?, 'loading', 0, 0) ON CONFLICT DO NOTHING
            """,
            pipeline,
            schemaName(view),
            view.name());
      }
      session.update(
          """
          UPDATE _freshet.views v SET group_name = g.label, method = g.method, timing = g.timing,
            state = CASE state WHEN 'orphaned' THEN 'loading' ELSE state END
          FROM (VALUES (?, ?, ?)) AS g (label, method, timing)
          WHERE (state = 'orphaned'
              OR (v.group_name, v.method, v.timing) IS DISTINCT FROM (g.label, g.method, g.timing))
            AND
          """
              + OF_VIEW,
          session.storable(group.name()),
          group.method().label(),
          group.timing().toString(),
          pipeline,
          schemaName(view),
          view.name());
      session.commit();
    }
  }

  /**
   * Takes the generation and epoch out of the records that this group or an earlier pipeline wrote.
   * One that is locked is being written anew by another group.
   */
  void disown(Checkpoint start) throws SQLException {
    session.update(
        """
        UPDATE _freshet.views SET generation = 0, epoch = 0
        WHERE (pipeline, schema_name, name) IN (
          SELECT pipeline, schema_name, name FROM _freshet.views
          WHERE pipeline = ? AND (group_id = ? OR pipeline_id <> ?) AND (generation, epoch) <> (0, 0)
          FOR UPDATE SKIP LOCKED)
        """,
        pipeline,
        start.group(),
        start.pipelineId());
  }

  void record(Checkpoint writer, List<ViewRecord> views) throws SQLException {
    session.update(
        """
        INSERT INTO _freshet.views (pipeline, pipeline_id, group_id, schema_name, name, state,
          generation, epoch, committed_at, refreshed_at, error)
        SELECT ?, ?, ?, schema_name, name, state, generation::bigint, epoch::bigint,
          committed_at::timestamptz, refreshed_at::timestamptz, error
        FROM unnest(?, ?, ?, ?, ?, ?, ?, ?)
          AS r(schema_name, name, state, generation, epoch, committed_at, refreshed_at, error)
        ON CONFLICT (pipeline, schema_name, name) DO UPDATE SET
          pipeline_id = excluded.pipeline_id, group_id = excluded.group_id,
          state = excluded.state, generation = excluded.generation, epoch = excluded.epoch,
          committed_at = excluded.committed_at, refreshed_at = excluded.refreshed_at,
          error = excluded.error
        """,
        pipeline,
        writer.pipelineId(),
        writer.group(),
        texts(views, view -> schemaName(view.view())),
        texts(views, view -> view.view().name()),
        texts(views, view -> view.state().label()),
        texts(views, ViewRecord::generation),
        texts(views, ViewRecord::epoch),
        texts(views, view -> view.committedAt() == null ? null : timestamp(view.committedAt())),
        texts(views, view -> view.refreshedAt() == null ? null : timestamp(view.refreshedAt())),
        texts(views, view -> view.error() == null ? null : session.storable(view.error())));
  }

  void log(RefreshRecord refresh) throws SQLException {
    ViewName view = refresh.view();
    session.update(
        """
        INSERT INTO _freshet.refresh_history
        VALUES (?, ?, ?, DEFAULT, ?, ?, ?, ?::timestamptz, ?::timestamptz, ?, ?, ?, ?, ?, ?)
        """,
        pipeline,
        schemaName(view),
        view.name(),
        session.storable(refresh.group().name()),
        refresh.group().method().label(),
        session.storable(refresh.reason()),
        timestamp(refresh.startedAt()),
        timestamp(refresh.finishedAt()),
        refresh.rows().inserted(),
        refresh.rows().deleted(),
        refresh.computeTime().toMillis(),
        refresh.stageTime().toMillis(),
        refresh.applyTime().toMillis(),
        refresh.error() == null ? null : session.storable(refresh.error()));
    session.update(
        """
        DELETE FROM _freshet.refresh_history WHERE %1$s AND id <= (
          SELECT id FROM _freshet.refresh_history WHERE %1$s ORDER BY id DESC OFFSET %2$d LIMIT 1)
        """
            .formatted(OF_VIEW, Entries.HISTORY_LENGTH),
        pipeline,
        schemaName(view),
        view.name(),
        pipeline,
        schemaName(view),
        view.name());
  }

  List<PastRefresh> history(ViewName view, int most) throws SQLException {
    return session.query(
        """
        SELECT reason, started_at, finished_at, rows_inserted, rows_deleted, error
        FROM _freshet.refresh_history WHERE %s ORDER BY id DESC LIMIT %d
        """
            .formatted(OF_VIEW, most),
        row -> Entries.pastRefresh(row, ViewRecords::instant),
        pipeline,
        schemaName(view),
        view.name());
  }

  void remove(ViewName view) throws SQLException {
    for (String table : List.of("views", "refresh_history")) {
      session.update(
          "DELETE FROM _freshet." + table + " WHERE " + OF_VIEW,
          pipeline,
          schemaName(view),
          view.name());
    }
  }

  /** The text of a {@code timestamptz}. */
  static String timestamp(Instant instant) {
    return instant.truncatedTo(ChronoUnit.MICROS).toString();
  }

  private static @Nullable String[] texts(
      List<ViewRecord> views, Function<ViewRecord, @Nullable Object> field) {
    @Nullable String[] texts = new String[views.size()];
    for (int i = 0; i < texts.length; i++) {
      Object value = field.apply(views.get(i));
      texts[i] = value == null ? null : value.toString();
    }
    return texts;
  }

  private static @Nullable Instant instant(ResultSet row, int column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }
}
