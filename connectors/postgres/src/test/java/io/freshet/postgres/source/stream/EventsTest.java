package io.freshet.postgres.source.stream;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventsTest {
  @ParameterizedTest
  @CsvSource({
    "700, 900, 700",
    "4294967290, 4294967300, 4294967290",
    "3, 4294967290, 4294967299",
    "2147483650, 10737418240, 10737418242"
  })
  void transactionIdsGoOnGrowingWhenTheLogsWrapAround(long logged, long near, long whole) {
    assertThat(Events.widen(logged, near)).isEqualTo(whole);
  }
}
