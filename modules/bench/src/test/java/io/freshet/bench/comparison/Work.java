package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.util.List;

/**
 * A workload's tables, views and changes.
 *
 * <p>Flink reads each table through a slot of its own, so no table beside them could tell how far
 * it has come. Instead a numbered <em>mark</em> adds a row to each table that changes, and shows in
 * the views once all of those rows have arrived.
 */
interface Work {
  /** The query is valid in both PostgreSQL and Flink. Flink's sink needs the key's columns. */
  record View(String name, String key, String query) {}

  /** Creates the tables and fills them. */
  void create(TestDatabase source);

  List<String> tables();

  List<View> views();

  /** The statements of the backlog's transaction number {@code t}: about 100 changes. */
  List<String> transaction();

  /** Statements that commit a mark. Marks count from 1. */
  String mark(int number);

  /** A cheap query on the target for the number of the last mark that it shows. */
  String lastMark();

  /** Whether Freshet too gets {@code REPLICA IDENTITY FULL}, which Flink always does. */
  default boolean logsOldRows() {
    return true;
  }
}
