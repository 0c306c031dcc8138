package io.freshet.jdbc.books;

import static io.freshet.jdbc.books.Entries.schemaName;

import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.row.Row;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.value.Timestamps;
import io.freshet.core.value.Type;
import io.freshet.jdbc.storage.Storage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One pipeline's records of its views, and their history. */
public final class Records {

  private static final String OF_VIEW = " WHERE pipeline = ? AND schema_name = ? AND name = ?";

  private record Kept(ViewName view, List<@Nullable String> group, boolean orphaned) {}

  private final Books books;
  private final String pipeline;
  private final Storage time;

  public Records(Books books) {
    this.books = books;
    this.pipeline = books.pipeline();
    this.time = books.session().types().of(Type.TIMESTAMPTZ);
  }

  public List<ViewRecord> all() {
    return books.query(
        Ledger.VIEWS,
        "SELECT schema_name, name, state, generation, epoch, %s, %s, error FROM # WHERE pipeline = ? ORDER BY schema_name, name"
            .formatted(time.read("committed_at"), time.read("refreshed_at")),
        row -> Entries.viewRecord(row, this::instant),
        pipeline);
  }

  /** Touches only the records that change, since other groups may be writing the rest. */
  public void register(Map<ViewName, Group> kept) {
    Map<ViewName, Group> unknown = new LinkedHashMap<>(kept);
    for (Kept known :
        books.query(
            Ledger.VIEWS,
            "SELECT schema_name, name, group_name, method, timing, state FROM # WHERE pipeline = ?",
            row ->
                new Kept(
                    Entries.viewName(row),
                    Arrays.asList(row.getString(3), row.getString(4), row.getString(5)),
                    row.getString(6).equals("orphaned")),
            pipeline)) {
      ViewName view = known.view();
      Group group = unknown.remove(view);
      if (group == null && !known.orphaned()) {
        books.update(
            Ledger.VIEWS,
            "UPDATE # SET state = 'orphaned', error = NULL" + OF_VIEW,
            pipeline,
            schemaName(view),
            view.name());
      } else if (group != null && (known.orphaned() || !known.group().equals(words(group)))) {
        books.update(
            Ledger.VIEWS,
            "UPDATE # SET group_name = ?, method = ?, timing = ?, state = CASE state WHEN 'orphaned' THEN 'loading' ELSE state END"
                + OF_VIEW,
            group.name(),
            group.method().label(),
            group.timing().toString(),
            pipeline,
            schemaName(view),
            view.name());
      }
    }
    List<Row> rows = new ArrayList<>();
    unknown.forEach(
        (view, group) ->
            rows.add(
                Row.of(
                    pipeline,
                    schemaName(view),
                    view.name(),
                    "loading",
                    group.name(),
                    group.method().label(),
                    group.timing().toString(),
                    0L,
                    0L,
                    null,
                    null,
                    null,
                    null,
                    null)));
    if (!rows.isEmpty()) {
      books.insert(Ledger.VIEWS, rows);
    }
  }

  /**
   * Takes the generation and epoch out of the records that this group or an earlier pipeline wrote.
   */
  public void disown(Checkpoint start) {
    books.update(
        Ledger.VIEWS,
        "UPDATE # SET generation = 0, epoch = 0 WHERE pipeline = ? AND (group_id = ? OR pipeline_id <> ?) AND (generation <> 0 OR epoch <> 0)",
        pipeline,
        start.group(),
        start.pipelineId());
  }

  public void record(Checkpoint writer, List<ViewRecord> views) {
    int[] found =
        books.batch(
            Ledger.VIEWS,
            "UPDATE # SET pipeline_id = ?, group_id = ?, state = ?, generation = ?, epoch = ?, committed_at = %1$s, refreshed_at = %1$s, error = ?"
                    .formatted(time.write("?"))
                + OF_VIEW,
            views.stream()
                .map(
                    record ->
                        Row.of(
                            writer.pipelineId(),
                            writer.group(),
                            record.state().label(),
                            record.generation(),
                            record.epoch(),
                            cell(record.committedAt()),
                            cell(record.refreshedAt()),
                            record.error(),
                            pipeline,
                            schemaName(record.view()),
                            record.view().name()))
                .toList());
    for (int i = 0; i < found.length; i++) {
      ViewRecord record = views.get(i);
      if (found[i] == 0) {
        books.insert(
            Ledger.VIEWS,
            List.of(
                Row.of(
                    pipeline,
                    schemaName(record.view()),
                    record.view().name(),
                    record.state().label(),
                    null,
                    null,
                    null,
                    record.generation(),
                    record.epoch(),
                    micros(record.committedAt()),
                    micros(record.refreshedAt()),
                    record.error(),
                    writer.pipelineId(),
                    writer.group())));
      }
    }
  }

  public void log(RefreshRecord refresh) {
    ViewName view = refresh.view();
    long id =
        1
            + books
                .query(
                    Ledger.REFRESH_HISTORY,
                    "SELECT max(id) FROM #" + OF_VIEW,
                    row -> row.getLong(1),
                    pipeline,
                    schemaName(view),
                    view.name())
                .get(0);
    books.insert(
        Ledger.REFRESH_HISTORY,
        List.of(
            Row.of(
                pipeline,
                schemaName(view),
                view.name(),
                id,
                refresh.group().name(),
                refresh.group().method().label(),
                refresh.reason(),
                micros(refresh.startedAt()),
                micros(refresh.finishedAt()),
                refresh.rows().inserted(),
                refresh.rows().deleted(),
                refresh.computeTime().toMillis(),
                refresh.stageTime().toMillis(),
                refresh.applyTime().toMillis(),
                refresh.error())));
    if (id > Entries.HISTORY_LENGTH) {
      books.update(
          Ledger.REFRESH_HISTORY,
          "DELETE FROM #" + OF_VIEW + " AND id <= ?",
          pipeline,
          schemaName(view),
          view.name(),
          id - Entries.HISTORY_LENGTH);
    }
  }

  public List<PastRefresh> history(ViewName view, int most) {
    return books.query(
        Ledger.REFRESH_HISTORY,
        "SELECT reason, %s, %s, rows_inserted, rows_deleted, error FROM #%s ORDER BY id DESC LIMIT %d"
            .formatted(time.read("started_at"), time.read("finished_at"), OF_VIEW, most),
        row -> Entries.pastRefresh(row, this::instant),
        pipeline,
        schemaName(view),
        view.name());
  }

  public void remove(ViewName view) {
    for (Ledger ledger : List.of(Ledger.VIEWS, Ledger.REFRESH_HISTORY)) {
      books.update(ledger, "DELETE FROM #" + OF_VIEW, pipeline, schemaName(view), view.name());
    }
  }

  private static List<String> words(Group group) {
    return List.of(group.name(), group.method().label(), group.timing().toString());
  }

  private static @Nullable Long micros(@Nullable Instant instant) {
    return instant == null ? null : Timestamps.of(instant);
  }

  private @Nullable Object cell(@Nullable Instant instant) {
    return instant == null ? null : time.toCell().apply(Timestamps.of(instant));
  }

  private @Nullable Instant instant(ResultSet row, int column) throws SQLException {
    return books.value(row, column, time) instanceof Long micros
        ? Timestamps.toInstant(micros)
        : null;
  }
}
