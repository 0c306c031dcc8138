package io.freshet.pipeline.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.refresh.Timing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final Instant LAST = Instant.parse("2026-01-01T00:00:00Z");
  private static final Timing ON_CHANGE =
      Timing.onChange(Duration.ofMinutes(3), Duration.ofMinutes(30));
  private static final Schedule.Facts QUIET = new Schedule.Facts(null, LAST, false, false);
  private static final Schedule.Facts CHANGED = new Schedule.Facts(null, LAST, false, true);

  @Test
  void eachTimingCountsFromTheLastRefresh() {
    assertThat(new Schedule(Timing.ON_DEMAND).next(CHANGED)).isEmpty();
    assertThat(new Schedule(Timing.every(Duration.ofMinutes(5))).next(QUIET))
        .contains(due(300, "schedule"));
    assertThat(new Schedule(ON_CHANGE).next(CHANGED)).contains(due(180, "change"));
    assertThat(new Schedule(ON_CHANGE).next(QUIET)).contains(due(1800, "maximum age"));
  }

  @Test
  void aViewThatIsNotFilledIsDueWhateverItsTiming() {
    assertThat(
            new Schedule(Timing.ON_DEMAND)
                .next(new Schedule.Facts("first fill", null, false, false)))
        .contains(new Schedule.Due(Instant.EPOCH, "first fill"));
  }

  @Test
  void failuresBackOffUpToALimitWhateverTheSchedule() {
    Schedule schedule = new Schedule(Timing.every(Duration.ofSeconds(1)));
    Schedule.Facts failed = new Schedule.Facts(null, null, true, false);
    for (int seconds : List.of(2, 4, 8, 16, 32, 64, 128, 256, 300, 300)) {
      schedule.failed(LAST, false);
      assertThat(schedule.next(failed)).contains(due(seconds, "retry"));
    }
    assertThat(schedule.next(new Schedule.Facts(null, LAST, true, false)))
        .as("with a view that is live")
        .contains(due(1, "schedule"));

    schedule.failed(LAST, true);
    assertThat(schedule.next(QUIET))
        .as("after a refresh that broke off")
        .contains(due(300, "schedule"));
    schedule.succeeded();
    assertThat(schedule.next(QUIET)).contains(due(1, "schedule"));
  }

  private static Schedule.Due due(int seconds, String reason) {
    return new Schedule.Due(LAST.plusSeconds(seconds), reason);
  }
}
