package io.freshet.bench.comparison;

import static io.freshet.bench.comparison.Contender.DEBEZIUM;
import static io.freshet.bench.comparison.Contender.DIRECT;
import static io.freshet.bench.comparison.Contender.FLINK;
import static io.freshet.bench.comparison.Contender.FLINK_DELAY;
import static io.freshet.bench.comparison.Contender.POSTGRES;
import static io.freshet.bench.comparison.Workload.PACE;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What Freshet is to reach, and what it did: NaN if that was not measured. */
record Target(String title, Contender contender, double reached, Bound bound, double goal) {
  /** The heap and the default of {@code --memory}. */
  private static final int RSS_LIMIT_MIB = 1024 + 512;

  private static final double LEAST_RATE = 0.95 * Delays.PER_SECOND;

  enum Bound {
    AT_LEAST,
    AT_MOST,
    UNDER
  }

  static List<Target> all(Results results) {
    List<Target> all = new ArrayList<>();
    for (Contender path : List.of(DEBEZIUM, DIRECT)) {
      for (Workload workload : Workload.RACED) {
        double ratio = rate(results, workload, path) / rate(results, workload, FLINK);
        all.add(
            new Target(
                "drain / Flink's, " + workload.title,
                path,
                ratio,
                Bound.AT_LEAST,
                path == DIRECT ? 2 : 1));
      }
      if (path == DIRECT) {
        double share = rate(results, PACE, path) / rate(results, PACE, POSTGRES);
        all.add(new Target("share_of_limit", path, share, Bound.AT_LEAST, 0.65));
      }
      for (Workload workload : Workload.RACED) {
        double ratio =
            results.median(workload, path, Figure.LOAD_SECONDS)
                / results.median(workload, FLINK, Figure.LOAD_SECONDS);
        all.add(
            new Target("first load / Flink's, " + workload.title, path, ratio, Bound.AT_MOST, 0.5));
      }
      double p50 =
          results.median(PACE, path, Figure.P50_MILLIS)
              / results.median(PACE, FLINK_DELAY, Figure.P50_MILLIS);
      all.add(
          new Target(
              "p50 / that of Flink for delay" + shortfall(results, path, FLINK_DELAY),
              path,
              p50,
              Bound.AT_MOST,
              1));
      double p99 = results.median(PACE, path, Figure.P99_MILLIS);
      all.add(new Target("p99, ms" + shortfall(results, path), path, p99, Bound.UNDER, 100));
      if (Workload.TENFOLD.admits(path)) {
        double cost = rate(results, PACE, path) / rate(results, Workload.TENFOLD, path);
        all.add(new Target("ten times the rows: cost of a change", path, cost, Bound.AT_MOST, 1.5));
        double rss = results.median(Workload.TENFOLD, path, Figure.PEAK_RSS_MIB);
        all.add(
            new Target("ten times the rows: peak RSS, MiB", path, rss, Bound.UNDER, RSS_LIMIT_MIB));
      }
      double fifty = rate(results, Workload.ONE, path) / rate(results, Workload.FIFTY, path);
      all.add(new Target("fifty views / one: cost of a change", path, fifty, Bound.AT_MOST, 3));
      double idle = results.median(PACE, path, Figure.IDLE_PERCENT);
      all.add(new Target("idle, % of a core", path, idle, Bound.UNDER, 5));
    }
    return all;
  }

  String verdict() {
    if (Double.isNaN(reached)) {
      return "not measured";
    }
    boolean holds =
        switch (bound) {
          case AT_LEAST -> reached >= goal;
          case AT_MOST -> reached <= goal;
          case UNDER -> reached < goal;
        };
    return holds ? "holds" : "MISSED";
  }

  private static double rate(Results results, Workload workload, Contender contender) {
    return results.median(workload, contender, Figure.CHANGES_PER_SECOND);
  }

  /** A remark, if the writers fell behind their rate while a delay was measured. */
  private static String shortfall(Results results, Contender... contenders) {
    return Stream.of(contenders)
        .map(contender -> results.median(PACE, contender, Figure.TRANSACTIONS_PER_SECOND))
        .filter(rate -> rate < LEAST_RATE)
        .min(Double::compare)
        .map(rate -> ", at only " + Math.round(rate) + " transactions/s")
        .orElse("");
  }
}
