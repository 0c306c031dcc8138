package io.freshet.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.contract.target.FileTargetContract;
import io.freshet.core.catalog.Column;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Written;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SqliteTargetTest extends FileTargetContract {
  @Override
  protected String scheme() {
    return "sqlite";
  }

  @Override
  protected String libraryName() {
    return "sqlite-3.0-0000-libsqlitejdbc.so";
  }

  @Override
  protected Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:" + url());
  }

  @Override
  protected String own(String table) {
    return "_freshet_" + table;
  }

  @Override
  protected Set<String> unheld() {
    return Set.of("shifted array");
  }

  @Test
  void storesValuesAsItsFunctionsReadThem() {
    Generation view =
        view(
            "v",
            List.of(0),
            ID,
            new Column("at", Type.TIMESTAMPTZ, true),
            new Column("tags", Type.arrayOf(Type.INTEGER), true),
            AMOUNT);
    publish(
        view, row(1, 1L, 0L, ArrayValue.of(List.of(4L, 5L)), new BigDecimal("3.3333333333333333")));
    assertThat(lines("SELECT date(at), tags ->> 1, amount, round(amount * 3) FROM v"))
        .containsExactly("2000-01-01|5|3.3333333333333333|10.0");
  }

  @Test
  void sumsMoreRowsThanItKeepsInMemory() {
    Generation view = named("v");
    String padding = "x".repeat(1_000);
    Written written =
        write(
            transaction -> {
              transaction.track(view);
              transaction.stage(
                  view,
                  LongStream.range(0, 25_000)
                      .mapToObj(id -> row(1, id * 7 % 25_000, padding + id * 7 % 25_000))
                      .toList());
              transaction.stage(
                  view,
                  LongStream.range(0, 12_500)
                      .mapToObj(id -> row(-1, id * 2, padding + id * 2))
                      .toList());
              return transaction.publish(view, NOW, false);
            });
    assertThat(written).isEqualTo(new Written(12_500, 0));
    assertThat(
            lines(
                "SELECT count(*) FROM v WHERE id % 2 = 1 AND substr(name, 1001) = CAST(id AS TEXT)"))
        .containsExactly("12500");
  }

  @Test
  void retriesWhileAnotherProgramWrites() throws SQLException {
    checkpoint();
    try (Connection other = connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
      assertRetriable(() -> begin().close());
    }
    assertThat(publish(named("v"), row(1, 1L, "a"))).isEqualTo(new Written(1, 0));
  }

  @Test
  void refusesANullThatWouldBecomeARowsNumber() {
    execute("CREATE TABLE v (n INTEGER PRIMARY KEY)");
    Generation view = with(view("v", List.of(), new Column("n", Type.INTEGER, true)), true, 0);
    publish(view, row(1, 5L));
    assertRefused(view, "NULL in the column n", () -> apply(view, row(1, (Object) null)));
  }
}
