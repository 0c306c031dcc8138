package io.freshet.app.metrics;

import java.util.List;
import java.util.Locale;

/**
 * Each of Freshet's meters. One whose name ends in {@code _TOTAL} is a counter, and the rest are
 * gauges.
 */
public enum Meter {
  READY("1 once this process has started, until it stops."),
  ROLE_ACTIVE(
      "For each role that this process was given: 1 if it plays it, 0 if it stands by.", "role"),
  WARNINGS_TOTAL("The warnings that this process has logged."),
  DATA_DIRECTORY_FREE_BYTES("What is left on the disk of this process's data directory."),
  VIEW_STATE(
      "1 for the view's state in the target where it stands worst, and 0 for the others.",
      "view",
      "state"),
  VIEW_LAG_SECONDS("How far the view's table is behind the source.", "view", "target", "timing"),
  VIEW_LAST_REFRESH_TIMESTAMP_SECONDS(
      "When the view's table was last brought up to date.", "view", "target"),
  VIEW_REFRESH_FAILURES("How many refreshes in a row have failed.", "view", "target"),
  VIEW_ROWS_TOTAL(
      "The rows that the view's table has gained and lost.", "view", "target", "change"),
  VIEW_STATE_BYTES("About how large the state of a fast view's operators is.", "view"),
  TABLE_CHANGES_TOTAL("The changes that capture has read.", "table"),
  TABLE_STATE_BYTES("About how large the table's mirror is.", "table"),
  BACKLOG_CHANGES("The changes that capture has read, and that the slowest target does not show."),
  LOAD_ROWS("The rows that the load under way has taken in."),
  LOAD_EXPECTED_ROWS("About how many rows the load under way has."),
  SOURCE_HELD_BYTES("The log that the source keeps for this pipeline."),
  SOURCE_LIMIT_BYTES("Past this, the source lets its log go."),
  LOG_BYTES("What one of Freshet's logs takes in Kafka.", "log"),
  RETRIES("The faults that are being retried, and what else holds views back.");

  private final String help;
  private final String labels;

  Meter(String help, String... labels) {
    this.help = help;
    this.labels = String.join(" ", labels);
  }

  /** As Prometheus shows it. */
  public String metric() {
    return "freshet_" + name().toLowerCase(Locale.ROOT);
  }

  public String help() {
    return help;
  }

  public List<String> labels() {
    return labels.isEmpty() ? List.of() : List.of(labels.split(" ", -1));
  }

  boolean isCounter() {
    return name().endsWith("_TOTAL");
  }
}
