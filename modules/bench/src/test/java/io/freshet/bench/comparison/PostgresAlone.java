package io.freshet.bench.comparison;

import java.io.IOException;
import java.util.List;

/** What the source's own tools take: to compute the views anew, and to read a backlog unused. */
record PostgresAlone(Options options, Turn turn, Source source) {
  void run() throws IOException, InterruptedException {
    refresh();
    source.database.execute(
        "CREATE PUBLICATION raw FOR TABLE " + String.join(", ", source.work.tables()));
    // Nothing is held against the log of fifty views, which is that of one.
    for (int i = 0; i < options.repeats() && Workload.RACED.contains(turn.workload()); i++) {
      decode();
    }
  }

  private void refresh() {
    List<Work.View> views = source.work.views();
    for (Work.View view : views) {
      source.database.execute(
          "CREATE MATERIALIZED VIEW %s AS %s WITH NO DATA".formatted(view.name(), view.query()));
    }
    for (int i = 0; i < options.repeats(); i++) {
      long began = System.nanoTime();
      views.forEach(view -> source.database.execute("REFRESH MATERIALIZED VIEW " + view.name()));
      double seconds = (System.nanoTime() - began) / 1e9;
      turn.add(Figure.REFRESH_SECONDS, seconds);
      turn.say("REFRESH: %.2f s", seconds);
    }
  }

  /** With a new slot each time, since a used one would first read earlier backlogs again. */
  private void decode() throws IOException, InterruptedException {
    String slot = "raw_" + source.marks();
    source.database.execute(
        "SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
    long changes = source.writeBacklog(options.transactions());
    String end = source.database.value("SELECT pg_current_wal_flush_lsn()");
    long began = System.nanoTime();
    Commands.run(
        "pg_recvlogical",
        "--dbname=" + source.database.url(),
        "--slot=" + slot,
        "--start",
        "--no-loop",
        "--endpos=" + end,
        "--fsync-interval=0",
        "--file=/dev/null",
        "--option=proto_version=1",
        "--option=publication_names=raw");
    double rate = changes / ((System.nanoTime() - began) / 1e9);
    turn.add(Figure.CHANGES_PER_SECOND, rate);
    turn.say("pg_recvlogical: %,.0f changes/s", rate);
  }
}
