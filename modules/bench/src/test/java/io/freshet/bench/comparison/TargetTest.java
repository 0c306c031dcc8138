package io.freshet.bench.comparison;

import static io.freshet.bench.comparison.Contender.DEBEZIUM;
import static io.freshet.bench.comparison.Contender.DIRECT;
import static io.freshet.bench.comparison.Contender.FLINK;
import static io.freshet.bench.comparison.Contender.FLINK_DELAY;
import static io.freshet.bench.comparison.Contender.POSTGRES;
import static io.freshet.bench.comparison.Figure.CHANGES_PER_SECOND;
import static io.freshet.bench.comparison.Figure.LOAD_SECONDS;
import static io.freshet.bench.comparison.Figure.P50_MILLIS;
import static io.freshet.bench.comparison.Figure.P99_MILLIS;
import static io.freshet.bench.comparison.Figure.TRANSACTIONS_PER_SECOND;
import static io.freshet.bench.comparison.Workload.PACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TargetTest {
  private static final int ROWS = 1000;
  private static final int BACKLOG = 100;

  @TempDir Path folder;

  @Test
  void quantilesInterpolate() {
    assertThat(Results.quantile(List.of(9.0, 1.0, 2.0), 0.5)).isEqualTo(2);
    assertThat(Results.quantile(List.of(4.0, 1.0), 0.5)).isEqualTo(2.5);
    assertThat(
            Results.quantile(
                IntStream.rangeClosed(0, 100).mapToObj(i -> (double) i).toList(), 0.99))
        .isEqualTo(99);
    assertThat(Results.quantile(List.of(), 0.5)).isNaN();
  }

  @Test
  void verdictsComeFromRatiosOfMedians() throws IOException {
    add(
        PACE,
        FLINK,
        1,
        Map.of(CHANGES_PER_SECOND, List.of(10.0, 40.0, 41.0), LOAD_SECONDS, List.of(20.0)));
    add(PACE, DEBEZIUM, 1, Map.of(CHANGES_PER_SECOND, List.of(40.0), LOAD_SECONDS, List.of(10.0)));
    add(
        PACE,
        DIRECT,
        1,
        Map.of(
            CHANGES_PER_SECOND,
            List.of(60.0),
            P50_MILLIS,
            List.of(30.0),
            P99_MILLIS,
            List.of(100.0),
            TRANSACTIONS_PER_SECOND,
            List.of(999.0)));
    add(
        PACE,
        FLINK_DELAY,
        1,
        Map.of(P50_MILLIS, List.of(24.0), TRANSACTIONS_PER_SECOND, List.of(800.0)));
    add(PACE, POSTGRES, 1, Map.of(CHANGES_PER_SECOND, List.of(80.0)));
    add(Workload.TENFOLD, DIRECT, 1, Map.of(CHANGES_PER_SECOND, List.of(30.0)));
    add(Workload.ONE, DIRECT, 1, Map.of(CHANGES_PER_SECOND, List.of(90.0)));
    add(Workload.FIFTY, DIRECT, 1, Map.of(CHANGES_PER_SECOND, List.of(30.0)));

    assertThat(Target.all(read(ROWS)))
        .filteredOn(target -> !target.verdict().equals("not measured"))
        .extracting(Target::title, Target::contender, Target::reached, Target::verdict)
        .containsExactly(
            tuple("drain / Flink's, two grouped views", DEBEZIUM, 1.0, "holds"),
            tuple("first load / Flink's, two grouped views", DEBEZIUM, 0.5, "holds"),
            tuple("drain / Flink's, two grouped views", DIRECT, 1.5, "MISSED"),
            tuple("share_of_limit", DIRECT, 0.75, "holds"),
            tuple(
                "p50 / that of Flink for delay, at only 800 transactions/s",
                DIRECT,
                1.25,
                "MISSED"),
            tuple("p99, ms", DIRECT, 100.0, "MISSED"),
            tuple("ten times the rows: cost of a change", DIRECT, 2.0, "MISSED"),
            tuple("fifty views / one: cost of a change", DIRECT, 3.0, "holds"));
  }

  @Test
  void aTurnTakenAgainReplacesTheEarlierOneAndOtherSizesStayApart() throws Exception {
    add(PACE, DIRECT, 1, Map.of(LOAD_SECONDS, List.of(99.0)));
    add(PACE, DIRECT, 2, Map.of(LOAD_SECONDS, List.of(7.0)));
    add(PACE, DIRECT, 1, Map.of(LOAD_SECONDS, List.of(5.0)));

    assertThat(read(ROWS).values(PACE, DIRECT, LOAD_SECONDS)).containsExactly(5.0, 7.0);
    assertThat(read(ROWS * 2).values(PACE, DIRECT, LOAD_SECONDS)).isEmpty();
    assertThat(Report.of(read(ROWS))).containsOnlyOnce("6.0 (2)");
    byte[] plot = Plot.of(read(ROWS)).getBytes(StandardCharsets.UTF_8);
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(plot))
                .getDocumentElement()
                .getTextContent())
        .contains("First load", "6.0")
        .doesNotContain("Backlog drain");
  }

  private void add(
      Workload workload, Contender contender, int number, Map<Figure, List<Double>> figures)
      throws IOException {
    read(ROWS).add(new Turn(workload, contender, number, ROWS, BACKLOG, figures));
  }

  private Results read(int rows) throws IOException {
    return new Results(folder.resolve("results.jsonl"), rows, BACKLOG);
  }
}
