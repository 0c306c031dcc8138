package io.freshet.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AuditorTest {
  private static final long SEED = 7;

  private final Auditor auditor = new Auditor(Books.LIVE, SEED, () -> 100, () -> 100);

  @Test
  void itTakesTheSourcesStatesInOrder() {
    List.of(0, 0, 3, 100).forEach(number -> auditor.check(after(number)));
    assertThat(auditor.states()).isEqualTo(3);
  }

  @Test
  void anOlderStateIsAViolation() {
    auditor.check(after(5));
    assertThatThrownBy(() -> auditor.check(after(4))).hasMessageContaining("went back");
  }

  @Test
  void aStateThatTheSourceHasNotReachedIsAViolation() {
    assertThatThrownBy(() -> auditor.check(after(101))).hasMessageContaining("never committed");
  }

  @Test
  void oneTableThatIsATransferBehindIsAViolation() {
    List<String> torn =
        Stream.concat(
                after(50).stream().filter(line -> !line.startsWith(Books.COPY)),
                after(49).stream().filter(line -> line.startsWith(Books.COPY)))
            .toList();
    assertThatThrownBy(() -> auditor.check(torn)).hasMessageContaining("lacks [accounts");
  }

  @Test
  void anyRowThatIsLostOrRepeatedIsAViolation() {
    for (String line : after(50)) {
      List<String> lost = new ArrayList<>(after(50));
      lost.remove(line);
      assertThatThrownBy(() -> auditor.check(lost)).isInstanceOf(Auditor.Violation.class);
      List<String> repeated = new ArrayList<>(after(50));
      repeated.add(line);
      assertThatThrownBy(() -> auditor.check(repeated)).isInstanceOf(Auditor.Violation.class);
    }
  }

  private static List<String> after(long transfers) {
    Bank bank = new Bank(SEED);
    bank.advanceTo(transfers);
    return Books.LIVE.expected(bank);
  }
}
