package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MysqlTypesTest extends TargetFixture {
  private static final Collation FOLDING =
      new Collation("utf8mb4_0900_ai_ci", Collation.Provider.ICU, "", false);

  private record Sample(Type type, Object value, String stored, String printed) {}

  @Test
  void eachTypeKeepsItsValuesAndGivesThemBack() {
    BigDecimal largest = new BigDecimal("18446744073709551615");
    List<Sample> samples =
        List.of(
            new Sample(mysql(Kind.SMALLINT, "year"), 2155L, "smallint", "2155"),
            new Sample(mysql(Kind.INTEGER, "mediumint"), -8388608L, "integer", "-8388608"),
            new Sample(mysql(Kind.BIGINT, "bit", 33), 1L << 32, "bigint", "4294967296"),
            new Sample(
                mysql(Kind.NUMERIC, "bigint unsigned"),
                largest,
                "numeric(20,0)",
                largest.toString()),
            new Sample(
                mysql(Kind.NUMERIC, "bit", 64), largest, "numeric(20,0)", largest.toString()),
            new Sample(
                mysql(Kind.NUMERIC, "decimal", 3, 3),
                new BigDecimal("-0.990"),
                "numeric(3,3)",
                "-0.990"),
            new Sample(mysql(Kind.REAL, "float", 7, 2), 1.1f, "real", "1.1"),
            new Sample(
                mysql(Kind.DOUBLE, "double"), 0.1 + 0.2, "double precision", "0.30000000000000004"),
            new Sample(
                mysql(Kind.VARCHAR, "char", 2).withCollation(FOLDING),
                "😀 ",
                "character varying(2)",
                "😀 "),
            new Sample(mysql(Kind.VARCHAR, "char", 0), "", "text", ""),
            new Sample(mysql(Kind.TEXT, "set"), "a,b", "text", "a,b"),
            new Sample(mysql(Kind.ENUM, "enum"), "", "text", ""),
            new Sample(
                mysql(Kind.BYTES, "point"), new Bytes(new byte[] {0, -1}), "bytea", "\\x00ff"),
            new Sample(mysql(Kind.DATE, "date"), -1L, "date", "1999-12-31"),
            new Sample(
                mysql(Kind.TIMESTAMP, "datetime", 6),
                1L,
                "timestamp without time zone",
                "2000-01-01 00:00:00.000001"),
            new Sample(
                mysql(Kind.TIMESTAMPTZ, "timestamp"),
                0L,
                "timestamp with time zone",
                "2000-01-01 00:00:00+00"),
            new Sample(
                mysql(Kind.TIME, "time", 1), -3_020_398_500_000L, "interval", "-838:59:58.5"),
            new Sample(
                mysql(Kind.JSON, "json"),
                "{\"b\": 1.0, \"aa\": \"\\u0000\"}",
                "json",
                "{\"b\": 1.0, \"aa\": \"\\u0000\"}"),
            new Sample(mysql(Kind.OPAQUE, "inet6"), "::1", "text", "::1"));
    Generation generation =
        view(
            List.of(),
            IntStream.range(0, samples.size())
                .mapToObj(i -> new Column("c" + i, samples.get(i).type(), true))
                .toArray(Column[]::new));
    WeightedRow full = row(1, samples.stream().map(Sample::value).toArray());

    publish(generation, full);
    apply(generation, full);
    commit(transaction -> transaction.stage(generation, List.of(full)));

    for (int i = 0; i < samples.size(); i++) {
      assertThat(columns().get(i)).isEqualTo("c" + i + " " + samples.get(i).stored());
      assertThat(lines("SELECT c" + i + " FROM v"))
          .containsExactly(samples.get(i).printed(), samples.get(i).printed());
    }
    assertThat(read(generation)).containsExactly(full, full, full);
  }

  static Stream<Arguments> misfits() {
    return Stream.of(
        Arguments.of(mysql(Kind.DATE, "date"), "0000-00-00", "0000-00-00"),
        Arguments.of(
            mysql(Kind.TIMESTAMP, "datetime"), "2024-02-30 10:00:00", "2024-02-30 10:00:00"),
        Arguments.of(mysql(Kind.TEXT, "text"), "\0a\0", "\\0a\\0"),
        Arguments.of(mysql(Kind.VARCHAR, "varchar", 2), "abc", "abc"),
        Arguments.of(mysql(Kind.NUMERIC, "decimal", 3, 1), new BigDecimal("1.25"), "1.25"),
        Arguments.of(mysql(Kind.NUMERIC, "decimal", 3, 1), new BigDecimal("100.0"), "100.0"));
  }

  @ParameterizedTest
  @MethodSource("misfits")
  void aValueThatDoesNotFitIsNamedAndWaitsInStagingUntilItsRowChanges(
      Type type, Object value, String shown) {
    Generation generation = view(List.of(0), ID, new Column("odd", type, true));
    String words =
        "value %s of column odd as %s, in the row (id = 7)"
            .formatted(shown, new Cells(type).stored().sql());
    WeightedRow misfit = row(1, 7L, value);

    assertRefused(generation, words, () -> publish(generation, misfit));
    publish(generation, misfit, row(-1, 7L, value), row(1, 1L, null));
    assertRefused(generation, words, () -> apply(generation, misfit));
    assertRefused(generation, words, () -> applyStaged(generation, misfit));
    assertThat(read(generation)).containsExactly(row(1, 1L, null), misfit);

    applyStaged(generation, row(-1, 7L, value), row(1, 7L, null));
    assertThat(lines("SELECT * FROM v ORDER BY 1")).containsExactly("1|null", "7|null");
  }

  @Test
  void aLongNameIsCutAsAQueryCutsIt() {
    String name = "é".repeat(64);
    Column column = new Column(name, Type.INTEGER, false);
    Generation generation =
        generation(
            new ViewTable(
                new ViewName(null, name),
                List.of(column, NAME),
                List.of(0),
                List.of(new ViewTable.Index(name.replace('é', 'i'), false, "(name)")),
                false,
                0));

    target.check(List.of(generation.table()));
    publish(generation, row(1, 1L, "a"));
    apply(generation, row(-1, 1L, "a"), row(1, 1L, "b"));
    target.check(List.of(generation.table()));

    assertThat(lines("SELECT \"%1$s\", name FROM \"%1$s\"".formatted(name))).containsExactly("1|b");
    assertThat(read(generation)).containsExactly(row(1, 1L, "b"));
    Generation twins = view(List.of(), column, new Column(name.substring(1), Type.INTEGER, true));
    assertFails(ErrorCode.BAD_VIEWS_FILE, "63 bytes", () -> target.check(List.of(twins.table())));
  }

  private List<WeightedRow> read(Generation generation) {
    try (TargetSnapshot snapshot = target.snapshot(0)) {
      List<WeightedRow> rows = new ArrayList<>();
      snapshot.read(generation, rows::add);
      return rows;
    }
  }

  private static Type mysql(Kind kind, String name, Integer... modifiers) {
    return new Type(kind, name, List.of(modifiers), null, List.of(), null, true, Dialect.MYSQL);
  }
}
