package io.freshet.bench.comparison;

/** What takes a turn at a workload. */
enum Contender {
  DEBEZIUM("Freshet, Debezium"),
  DIRECT("Freshet, direct"),
  FLINK("Flink for throughput"),
  FLINK_DELAY("Flink for delay"),
  /** The source's own tools: {@code pg_recvlogical} and {@code REFRESH MATERIALIZED VIEW}. */
  POSTGRES("PostgreSQL alone");

  final String title;

  Contender(String title) {
    this.title = title;
  }

  boolean isFreshet() {
    return this == DEBEZIUM || this == DIRECT;
  }
}
