package io.freshet.sql.answer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.value.Type;
import io.freshet.sql.answer.Difference.Sample;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.sql.plan.SortKey;
import io.freshet.testing.LongTest;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
  private static final Plan NOTES =
      new Plan.Scan(
          new TableName("public", "notes"), columns(List.of(Type.TEXT, Type.BIGINT)), List.of(1));
  private static final Plan READINGS =
      new Plan.Scan(
          new TableName("public", "readings"),
          columns(List.of(Type.BIGINT, Type.DOUBLE)),
          List.of());

  @TempDir Path scratch;

  @Test
  void deltasCancelInAnyOrder() {
    try (Comparison comparison = new Comparison(columns(NOTES.types()), Latitude.NONE, scratch)) {
      comparison.actual(new WeightedRow(Row.of("old", 1L), -2));
      comparison.expected(new WeightedRow(Row.of("new", 1L), 2));
      comparison.actual(new WeightedRow(Row.of("new", 1L), 1));
      comparison.actual(new WeightedRow(Row.of("old", 1L), 2));
      comparison.actual(new WeightedRow(Row.of("new", 1L), 1));

      assertThat(comparison.finish()).isEqualTo(new Difference(2, 0, 0, List.of(), null));
    }
  }

  @Test
  void withoutLatitudeTheSpellingCounts() {
    try (Comparison comparison =
        new Comparison(columns(List.of(Type.NUMERIC)), Latitude.NONE, scratch)) {
      comparison.expected(new WeightedRow(Row.of(new BigDecimal("1.0")), 3));
      comparison.actual(new WeightedRow(Row.of(new BigDecimal("1.00")), 1));

      assertThat(comparison.finish())
          .isEqualTo(
              new Difference(
                  3,
                  3,
                  1,
                  List.of(new Sample(List.of("1.0"), -3), new Sample(List.of("1.00"), 1)),
                  null));
    }
  }

  @Test
  void samplesAreFewAndShortAndAChangedRowsSidesAreNeighbours() {
    Difference difference =
        compare(
            NOTES,
            IntStream.range(0, 50).mapToObj(i -> Row.of(null, (long) i)).toList(),
            IntStream.range(0, 50).mapToObj(i -> Row.of("😀".repeat(500), (long) i)).toList());

    assertThat(difference.missing()).isEqualTo(50);
    assertThat(difference.extra()).isEqualTo(50);
    assertThat(difference.samples())
        .hasSize(20)
        .startsWith(
            new Sample(Arrays.asList(null, "0"), -1),
            new Sample(List.of("😀".repeat(117) + "...", "0"), 1),
            new Sample(Arrays.asList(null, "1"), -1));
  }

  @ParameterizedTest
  @CsvSource({
    "100, 100.00000000001, same",
    "0, 1e-13, undecided",
    "1e9, 1000000100, undecided",
    "100, 100.01, wrong",
    "1e-20, 1.0000000001e-20, same",
    "1e-20, 2e-20, undecided",
    "0, -0, same",
    "NaN, NaN, same",
    "NaN, 0, wrong",
    "Infinity, 1e308, wrong"
  })
  void aFloatingPointSumIsJudgedByItsError(double source, double table, String verdict) {
    Difference difference = compare(sums(1), List.of(Row.of(source)), List.of(Row.of(table)));

    assertThat(
            difference.isNone() ? "same" : difference.undecided() == null ? "wrong" : "undecided")
        .isEqualTo(verdict);
  }

  @Test
  void aSumThatCancelsIsMeasuredByTheOthersOfItsColumn() {
    assertThat(
            compare(
                    sums(1),
                    List.of(Row.of(5e-17), Row.of(8.0)),
                    List.of(Row.of(-3e-17), Row.of(8.0)))
                .isNone())
        .isTrue();
  }

  @Test
  void errorsThatReorderRowsWithoutAKeyRaiseNoAlarm() {
    assertThat(
            compare(
                    sums(2),
                    List.of(Row.of(0.1 + 0.2, 1.0), Row.of(0.3, 2.0)),
                    List.of(Row.of(0.3, 1.0), Row.of(0.1 + 0.2, 2.0)))
                .isNone())
        .isTrue();
    Difference crossed =
        compare(
            sums(2),
            List.of(Row.of(-1e-17, 1.0), Row.of(1e-17, 2.0), Row.of(5.0, 5.0)),
            List.of(Row.of(1e-17, 1.0), Row.of(-1e-17, 2.0), Row.of(5.0, 5.0)));
    assertThat(crossed.isNone() || crossed.undecided() != null).isTrue();
  }

  @Test
  void aDirectoryThatCannotBeWrittenIsNamed() throws IOException {
    Path file = Files.createFile(scratch.resolve("file"));
    try (Comparison comparison = new Comparison(columns(NOTES.types()), Latitude.NONE, file)) {
      assertThatThrownBy(
              () -> comparison.actual(new WeightedRow(Row.of("x".repeat(5 << 20), 1L), 1)))
          .isInstanceOfSatisfying(
              FreshetException.class,
              fault -> assertThat(fault.code()).isEqualTo(ErrorCode.DATA_DIRECTORY_UNUSABLE))
          .hasMessageContaining(file.toString());
    }
  }

  @LongTest
  @Test
  void rowsFarLargerThanTheHeapAreCompared(@TempDir Path logs) throws Exception {
    Path output = logs.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx48m",
                "-cp",
                System.getProperty("java.class.path"),
                Large.class.getName(),
                scratch.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    child.waitFor();

    assertThat(Files.readAllLines(output))
        .containsSubsequence(
            "all differ: 60000 60000 false", "all equal: 0 1 false", "all tied: 60000 60000 true");
    assertThat(scratch).isEmptyDirectory();
  }

  /** Compares 120 MB of rows at a time. */
  static final class Large {
    private static final int ROWS = 60_000;
    private static final String TEXT = "x".repeat(1000);

    private Large() {}

    public static void main(String[] arguments) {
      Path directory = Path.of(arguments[0]);
      Plan tied =
          new Plan.TopN(NOTES, List.of(), List.of(new SortKey(0, false, false)), 0, ROWS, false);
      run("all differ", NOTES, 1, ROWS, directory);
      run("all equal", NOTES, 0, ROWS + 1, directory);
      run("all tied", tied, 1, ROWS, directory);
    }

    private static void run(String title, Plan plan, long step, int tableRows, Path directory) {
      try (Comparison comparison = comparison(plan, directory)) {
        for (long i = 0; i < ROWS; i++) {
          comparison.expected(new WeightedRow(Row.of(TEXT, i * step), 1));
        }
        for (long i = 1; i <= tableRows; i++) {
          comparison.actual(new WeightedRow(Row.of(TEXT, -i * step), 1));
        }
        Difference found = comparison.finish();
        System.out.println(
            title
                + ": "
                + found.missing()
                + " "
                + found.extra()
                + " "
                + (found.undecided() != null));
      }
    }
  }

  /** Sums of groups whose keys are not shown. */
  private static Plan sums(int count) {
    AggregateCall sum =
        new AggregateCall(
            AggregateCall.Kind.SUM, List.of(1), false, -1, List.of(), List.of(), Type.DOUBLE);
    return new Plan.Project(
        new Plan.Aggregate(READINGS, List.of(0), List.of(sum, sum)),
        IntStream.rangeClosed(1, count)
            .<Expression>mapToObj(place -> new Expression.Field(place, Type.DOUBLE))
            .toList());
  }

  private Difference compare(Plan plan, List<Row> source, List<Row> table) {
    try (Comparison comparison = comparison(plan, scratch)) {
      source.forEach(row -> comparison.expected(new WeightedRow(row, 1)));
      table.forEach(row -> comparison.actual(new WeightedRow(row, 1)));
      return comparison.finish();
    }
  }

  private static Comparison comparison(Plan plan, Path directory) {
    return new Comparison(columns(plan.types()), Latitude.of(new Program(plan, "UTC")), directory);
  }

  private static List<Column> columns(List<Type> types) {
    return types.stream().map(type -> new Column(type.name(), type, true)).toList();
  }
}
