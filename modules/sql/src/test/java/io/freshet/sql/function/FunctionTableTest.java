package io.freshet.sql.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every entry of the table, against PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FunctionTableTest {
  private static final int ROWS = Integer.getInteger("functions.rows", 250);
  private static final List<String> ELEMENTS =
      List.of(
          "int",
          "numeric",
          "float8",
          "text",
          "char(3)",
          "boolean",
          "date",
          "timestamp",
          "timestamptz",
          "interval",
          "bytea",
          "jsonb",
          "mood");
  private static final List<String> UNITS =
      List.of(
          "microseconds",
          "ms",
          "SECOND",
          "minute",
          "hours",
          "day",
          "week",
          "month",
          "quarter",
          "year",
          "decade",
          "century",
          "millennium",
          "isoyear",
          "epoch",
          "dow",
          "isodow",
          "doy",
          "timezone");
  private static final List<String> ZONES =
      List.of(
          "UTC",
          "America/Sao_Paulo",
          "asia/kolkata",
          "Australia/Lord_Howe",
          "PST",
          "CET",
          "UTC+3",
          "-05:30");
  private static final List<String> REGEXES =
      List.of("a", "", "^[A-Z]", "b*", "(a+)(.?)", "\\s+", "[^\\w,]", "a|ab|B$");

  private final Oracle oracle = new Oracle("LOCALE 'C'", "America/New_York");

  @AfterAll
  void close() {
    oracle.close();
  }

  static Stream<String> families() {
    return Functions.TABLE.entries().stream().map(FunctionTable.Entry::family).distinct();
  }

  @ParameterizedTest
  @MethodSource("families")
  void everyEntryGivesPostgresTypeValuesAndErrors(String family) {
    List<String> untested = new ArrayList<>();
    for (FunctionTable.Entry entry : Functions.TABLE.entries()) {
      boolean absent = entry.signature().name().equals("regexp_like") && oracle.version < 15;
      if (entry.family().equals(family)
          && (entry.scalar() != null || entry.set() != null)
          && !absent
          && check(entry) == 0) {
        untested.add(entry.signature().text());
      }
    }
    assertThat(oracle.takeDifferences()).isEmpty();
    assertThat(untested).as("entries that gave no value to compare").isEmpty();
  }

  private int check(FunctionTable.Entry entry) {
    Signature signature = entry.signature();
    boolean polymorphic = signature.parameters().stream().anyMatch(Parameter.Any.class::isInstance);
    int values = 0;
    for (String element : polymorphic ? ELEMENTS : List.of("int")) {
      int count = signature.parameters().size() + (signature.variadic() ? 1 : 0);
      List<Type> columns =
          IntStream.range(0, count)
              .mapToObj(i -> concrete(signature.parameter(i), oracle.type(element)))
              .toList();
      List<List<Term>> calls = arguments(signature, columns);
      for (List<Term> arguments : calls) {
        List<List<@Nullable String>> rows =
            oracle.rows(columns, polymorphic || calls.size() > 1 ? ROWS / 5 : ROWS);
        try {
          values +=
              entry.set() == null
                  ? oracle.check(Term.call(signature.name(), arguments), columns, rows)
                  : oracle.checkSet(signature.name(), arguments, columns, rows);
        } catch (NotFastException e) {
          assertThat(calls).as(e.reason()).hasSizeGreaterThan(1);
        }
      }
    }
    return values;
  }

  private Type concrete(Parameter parameter, Type element) {
    if (parameter instanceof Parameter.Exact exact) {
      return oracle.type(exact.type().kind() == Type.Kind.CHAR ? "char(4)" : exact.type().sql());
    }
    return ((Parameter.Any) parameter).isArray() ? Type.arrayOf(element) : element;
  }

  private static List<List<Term>> arguments(Signature signature, List<Type> columns) {
    List<List<Term>> calls = List.of(List.of());
    for (int i = 0; i < columns.size(); i++) {
      List<String> constants =
          Types.isString(columns.get(i))
              ? constants(signature.name(), columns.get(0), i)
              : List.of();
      List<Term> choices =
          constants.isEmpty()
              ? List.of(Term.column(i, columns.get(i)))
              : constants.stream().map(Term::literal).toList();
      calls =
          calls.stream()
              .flatMap(
                  start ->
                      choices.stream()
                          .map(next -> Stream.concat(start.stream(), Stream.of(next)).toList()))
              .toList();
    }
    return calls;
  }

  /** The values to try for an argument that has to be a constant. */
  private static List<String> constants(String name, Type first, int index) {
    if (name.equals("to_char") && Types.category(first) == Types.Category.NUMBER) {
      return Stream.of(
              "9",
              "000",
              "9.99",
              "0.9",
              "990.00",
              "9,999,999",
              "$999,990.099",
              "90,999.90%",
              "9,099.909",
              "99,9.0")
          .flatMap(pattern -> Stream.of(pattern, "FM" + pattern))
          .toList();
    }
    if (name.matches("!?~\\*?|regexp_.*|substring")) {
      int flags = name.equals("regexp_replace") ? 3 : 2;
      if (index == 2 && flags == 3) {
        return List.of("-", "<\\1\\2\\&\\\\\\x>\\");
      }
      return index == 1 ? REGEXES : index == flags ? List.of("i", "g") : List.of();
    }
    if (name.contains("_extract_path")) {
      return List.of("a", "b", "0");
    }
    return switch (name + " " + index) {
      case "extract 0", "date_part 0", "date_trunc 0" -> UNITS;
      case "timezone 0" -> ZONES;
      case "date_trunc 2" -> ZONES.subList(1, 3);
      case "to_date 0", "to_timestamp 0" ->
          List.of(
              "2024-03-10",
              "2023-02-29",
              "0000-00-00",
              "20241103 01:30:15",
              "20240310 02:30:00",
              "20240101 24:00:00",
              "20240101 00:00:60",
              "13/2024",
              "02/1999",
              "2024-3-1");
      case "to_date 1", "to_timestamp 1" -> List.of("YYYY-MM-DD", "yyyymmdd HH24:MI:SS", "MM/YYYY");
      case "format 0" -> List.of("%s", "100%% of %s and %s.");
      case "encode 1", "decode 1" -> List.of("hex", "BASE64", "escape");
      case "convert_to 1" -> List.of("UTF8");
      case "similar_to_escape 0" -> List.of("%(a|b)_", "[a-c%]+.^$", "a\\%#_\\");
      case "similar_to_escape 1" -> List.of("#", "");
      case "to_char 1" ->
          List.of(
              "",
              "YYYY-MM-DD\"T\"HH24:MI:SS.US OF",
              "YYY YY Y IYYY IYY IY I-IW-ID Q WW W DDD D BC",
              "FMYYYY FMYY FMMM FMDD FMHH12 FMMI FMSS FMMS FMDDD",
              "Month MONTH month Mon MON mon FMMonth Day DAY day Dy DY dy FMDay",
              "HH hh12 AM pm a.m. P.M. MS FF1 FF4 SSSS",
              "DDth FMDDTH yyyy/mm/dd é");
      default -> List.of();
    };
  }
}
