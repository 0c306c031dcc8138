package io.freshet.sql.function;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The text of values, which lives in the core, held against PostgreSQL's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ValueTextTest {
  private final Oracle oracle = new Oracle("LOCALE 'C'", "UTC");

  @AfterAll
  void close() {
    oracle.close();
  }

  static List<String> types() {
    return Samples.SCALARS;
  }

  @ParameterizedTest
  @MethodSource("types")
  void writesWhatItReadAsPostgresPrintedIt(String name) {
    for (Type type : List.of(oracle.type(name), oracle.type(name + "[]"))) {
      assertThat(oracle.samples(type))
          .filteredOn(Objects::nonNull)
          .isNotEmpty()
          .allSatisfy(
              text ->
                  assertThat(ValueText.format(ValueText.parse(requireNonNull(text), type), type))
                      .isEqualTo(text));
    }
  }

  @Test
  void writesFloatsWithPostgresDigits() {
    Random random = new Random(Samples.SEED);
    List<Double> doubles = new ArrayList<>();
    List<Float> floats = new ArrayList<>();
    for (int i = 0; i < 3_000; i++) {
      double round = Double.parseDouble(random.nextInt(1000) + "e" + (random.nextInt(40) - 10));
      doubles.addAll(
          List.of(Double.longBitsToDouble(random.nextLong()), round, Math.scalb(1.0, i - 1074)));
      floats.addAll(
          List.of(
              Float.intBitsToFloat(random.nextInt()),
              (float) round,
              Math.scalb(1f, i % 280 - 149)));
    }
    assertThat(doubles.stream().map(value -> ValueText.format(value, Type.DOUBLE)))
        .isEqualTo(printed(doubles, "float8"));
    assertThat(floats.stream().map(value -> ValueText.format(value, Type.REAL)))
        .isEqualTo(printed(floats, "real"));
  }

  private List<String> printed(List<? extends Number> numbers, String type) {
    String array =
        numbers.stream().map(String::valueOf).collect(Collectors.joining(",", "'{", "}'"));
    return oracle.database.rows("SELECT unnest(" + array + "::" + type + "[])::text").stream()
        .map(row -> String.valueOf(row.get(0)))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "{1",
        "{1,}",
        "{{1},2}",
        "{{1},{2,3}}",
        "{1}x",
        "[1:2]",
        "{{{{{{{1}}}}}}}",
        "{a}"
      })
  void refusesMalformedArrays(String text) {
    assertThatThrownBy(() -> ValueText.parse(text, Type.arrayOf(Type.INTEGER)))
        .isInstanceOf(InvalidValueException.class);
  }
}
