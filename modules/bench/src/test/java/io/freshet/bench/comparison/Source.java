package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.util.stream.Collectors;

/** One turn's copy of a workload's tables, and the changes that every turn makes to them alike. */
final class Source implements AutoCloseable {
  final Work work;
  final TestDatabase database;
  private int marks = 1;
  private int transactions;

  /** Takes over a database that {@link #build} has filled, or a copy of one. */
  Source(Work work, TestDatabase database, Contender contender) {
    this.work = work;
    this.database = database;
    if (work.logsOldRows() || contender == Contender.FLINK || contender == Contender.FLINK_DELAY) {
      work.tables()
          .forEach(table -> database.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL"));
    }
    database.execute("CHECKPOINT");
  }

  /** Fills the tables, with the first mark as their last rows. */
  static void build(Work work, TestDatabase database) {
    work.create(database);
    database.execute(work.mark(1));
    work.tables()
        .forEach(
            table -> database.execute("ALTER TABLE " + table + " SET (autovacuum_enabled = off)"));
    database.execute(
        """
        CREATE PROCEDURE backlog(first int, last int, INOUT changes bigint) LANGUAGE plpgsql AS $$
        DECLARE changed bigint;
        BEGIN FOR t IN first .. last LOOP
          SET LOCAL synchronous_commit = off;
          SET LOCAL enable_seqscan = off;
          %s
          COMMIT;
        END LOOP; END $$"""
            .formatted(
                work.transaction().stream()
                    .map(
                        sql ->
                            sql
                                + "; GET DIAGNOSTICS changed = ROW_COUNT; changes := changes + changed;\n")
                    .collect(Collectors.joining())));
    database.execute("VACUUM (FREEZE, ANALYZE)");
  }

  /** Commits the next mark, and returns its number. */
  int mark() {
    database.execute(work.mark(++marks));
    return marks;
  }

  int marks() {
    return marks;
  }

  /** Commits further transactions and then a mark, and returns how many rows the former changed. */
  long writeBacklog(int count) {
    String changes =
        database.value("CALL backlog(%d, %d, 0)".formatted(transactions, transactions + count - 1));
    transactions += count;
    mark();
    return Long.parseLong(changes);
  }

  @Override
  public void close() {
    database.close();
  }
}
