package io.freshet.bench.comparison;

import java.util.List;

/** The work that is compared, and who takes a turn at it. */
enum Workload {
  PACE("two grouped views"),
  UUID("random UUID keys"),
  JOIN("row-for-row join"),
  TPCH("TPC-H Q3 and Q5"),
  /** What {@link #FIFTY} is held against. */
  ONE("one view"),
  FIFTY("fifty views"),
  TENFOLD("ten times the rows");

  /** Those on which Freshet must drain as fast as Flink. */
  static final List<Workload> RACED = List.of(PACE, UUID, JOIN, TPCH);

  final String title;

  Workload(String title) {
    this.title = title;
  }

  boolean admits(Contender contender) {
    return switch (this) {
      case PACE -> true;
      case UUID, JOIN, TPCH, FIFTY -> contender != Contender.FLINK_DELAY;
      case ONE -> contender.isFreshet();
      // Both paths keep the same state, and the cheaper capture hides less of its cost.
      case TENFOLD -> contender == Contender.DIRECT;
    };
  }

  Work work(Options options) {
    int rows = options.rows();
    int transactions = options.transactions() * options.repeats();
    return switch (this) {
      case PACE -> Sales.withTwoViews(rows, transactions);
      case UUID -> Sales.withRandomKeys(rows, transactions);
      case JOIN -> new Orders(2 * rows, transactions);
      case TPCH -> new Tpch(rows / 1e7);
      case ONE -> Sales.withViews(1, rows / 5, transactions);
      case FIFTY -> Sales.withViews(50, rows / 5, transactions);
      case TENFOLD -> Sales.withTwoViews(rows * 10, transactions);
    };
  }
}
