package io.freshet.jdbc.books;

import io.freshet.core.json.Json;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the rows of Freshet's own tables, which have the same columns in every target. */
public final class Entries {
  /** How many refreshes of each view the history keeps. */
  public static final int HISTORY_LENGTH = 100;

  /** Reads a time in the form in which one target gives it. */
  public interface TimeReader {
    @Nullable Instant read(ResultSet row, int column) throws SQLException;
  }

  private Entries() {}

  /** From {@code pipeline_id, group_id, log_offset, epoch, source_position}. */
  public static Checkpoint checkpoint(ResultSet row) throws SQLException {
    return new Checkpoint(
        row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5));
  }

  /** From {@code id, definition, reason}. */
  public static Generation generation(ResultSet row) throws SQLException {
    return new Generation(
        row.getLong(1), Json.read(row.getString(2), ViewTable.class), row.getString(3));
  }

  /**
   * From {@code schema_name, name, state, generation, epoch, committed_at, refreshed_at, error}.
   */
  public static ViewRecord viewRecord(ResultSet row, TimeReader times) throws SQLException {
    return new ViewRecord(
        viewName(row),
        ViewState.valueOf(row.getString(3).toUpperCase(Locale.ROOT)),
        row.getLong(4),
        row.getLong(5),
        times.read(row, 6),
        times.read(row, 7),
        row.getString(8));
  }

  /** From {@code reason, started_at, finished_at, rows_inserted, rows_deleted, error}. */
  public static PastRefresh pastRefresh(ResultSet row, TimeReader times) throws SQLException {
    return new PastRefresh(
        row.getString(1),
        Objects.requireNonNull(times.read(row, 2)),
        Objects.requireNonNull(times.read(row, 3)),
        new Written(row.getLong(4), row.getLong(5)),
        row.getString(6));
  }

  /** From {@code schema_name, name}. */
  static ViewName viewName(ResultSet row) throws SQLException {
    String schema = row.getString(1);
    return new ViewName(schema.isEmpty() ? null : schema, row.getString(2));
  }

  /** A view's {@code schema_name}, which is part of a key and so is never NULL. */
  public static String schemaName(ViewName view) {
    return Objects.requireNonNullElse(view.schema(), "");
  }
}
