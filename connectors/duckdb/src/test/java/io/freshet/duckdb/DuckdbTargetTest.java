package io.freshet.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.freshet.contract.target.Counter;
import io.freshet.contract.target.FileTargetContract;
import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuckdbTargetTest extends FileTargetContract {
  @Override
  protected String scheme() {
    return "duckdb";
  }

  @Override
  protected String libraryName() {
    return "libduckdb_java1.so";
  }

  @Override
  protected Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:" + url());
  }

  @Override
  protected Set<String> unheld() {
    return Set.of(
        "huge numeric",
        "numeric nan",
        "decimal nan",
        "last timestamp",
        "matrix",
        "shifted array",
        "mysql zero date",
        "mysql zero datetime");
  }

  @Test
  void putsAViewInItsSchemaEvenIfTheFileHasThatName() {
    commit(
        transaction ->
            Stream.of("public", "shop é")
                .forEach(
                    schema ->
                        fill(
                            transaction,
                            generation(
                                new ViewTable(
                                    new ViewName(schema, "v"),
                                    List.of(ID),
                                    List.of(0),
                                    List.of(),
                                    false,
                                    0)),
                            row(1, 1L))));
    assertThat(lines("SELECT schema_name FROM duckdb_tables() WHERE table_name = 'v' ORDER BY 1"))
        .containsExactly("main", "shop é");
  }

  @Test
  void letsAnotherProgramInUnderSteadyTrafficAndWaitsForIt(@TempDir Path temp) throws Exception {
    try (Counter counter = Counter.start(List.of(), url(), temp)) {
      counter.await("epoch 2");
      long epoch;
      try (Connection visitor =
          await()
              .atMost(Duration.ofMinutes(1))
              .ignoreExceptions()
              .until(this::connect, Objects::nonNull)) {
        assertThat(counter.await("retry")).contains("another program has the target");
        epoch = Long.parseLong(lines("SELECT a.n FROM a JOIN b USING (n)").get(0));
        assertThat(visitor.isClosed()).isFalse();
      }
      assertThat(counter.await("epoch")).isEqualTo("epoch " + (epoch + 1));
    }
  }

  @Test
  void keepsTheWidestDecimals() {
    Generation view =
        view(
            "v",
            List.of(0),
            new Column("whole", Type.NUMERIC.withModifiers(List.of(38, 0)), false),
            new Column("fraction", Type.NUMERIC.withModifiers(List.of(38, 38)), false));
    BigDecimal nines = new BigDecimal("9".repeat(38));
    WeightedRow kept = row(1, nines.negate(), nines.movePointLeft(38).negate());
    publish(view, kept, row(1, nines, nines.movePointLeft(38)));
    apply(view, row(-1, nines, nines.movePointLeft(38)));
    assertThat(read(view)).containsExactly(kept);
  }

  @Test
  void saysWhenItsMemoryIsTooLittle() {
    Counter.step(target());
    assertFails(
        ErrorCode.BAD_SETTING, "not a size", () -> open(url() + "?memory_limit=lots", "shop"));
    Target tight = open(url() + "?memory_limit=1MiB", "shop");
    assertThat(tight.label()).isEqualTo(target().label());
    assertFails(ErrorCode.TARGET_FAILED, "more than its 1MiB of memory", () -> Counter.step(tight));
    assertThat(Counter.step(open(url() + "?memory_limit=256MiB", "shop"))).isEqualTo(2);
  }
}
