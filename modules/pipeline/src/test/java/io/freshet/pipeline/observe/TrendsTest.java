package io.freshet.pipeline.observe;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.TableName;
import io.freshet.pipeline.status.Status;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrendsTest {
  private static final TableName TABLE = new TableName("public", "sales");

  private final Trends trends = new Trends();

  @Test
  void aRateCountsFromZeroAfterAResetAndIsUnknownAtFirst() {
    sample(2, 100);
    sample(4, 160);
    sample(6, 20);
    assertThat(trends.after(Instant.EPOCH).changesPerSecond().get(TABLE))
        .containsExactly(Float.NaN, 30f, 10f);
  }

  @Test
  void onlyTheLastSamplesAreKeptAndNoneIsHandedOutTwice() {
    int last = Trends.SAMPLES + 50;
    IntStream.rangeClosed(1, last).forEach(second -> sample(second, second));
    assertThat(trends.after(Instant.EPOCH).backlog())
        .hasSize(Trends.SAMPLES)
        .startsWith(51f)
        .endsWith((float) last)
        .isSorted();
    assertThat(trends.after(Instant.ofEpochSecond(last - 1)).times())
        .containsExactly(Instant.ofEpochSecond(last));
  }

  private void sample(long second, long count) {
    Status status = new Status(List.of(), List.of(), null, List.of(), null, List.of());
    trends.add(
        new Figures(status, List.of(new Figures.OfTable(TABLE, count, null)), List.of(), count),
        Instant.ofEpochSecond(second),
        TimeUnit.SECONDS.toNanos(second));
  }
}
