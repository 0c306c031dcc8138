package io.freshet.sql.function;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Values of each type: its edges, then seeded random ones. */
final class Samples {
  /** Another seed gives another run: {@code -Dfreshet.seed=2}. */
  static final long SEED = Long.getLong("freshet.seed", 1);

  /** A type of each kind that is not an array. */
  static final List<String> SCALARS =
      list(
          "boolean;smallint;int;bigint;numeric;real;float8;text;varchar;char(4);bytea;date;time;timestamp;timestamptz;interval;uuid;json;jsonb;mood");

  private static final int RANDOM = 16;

  private Samples() {}

  static List<String> of(Type type) {
    Random random = new Random(SEED * 31 + type.kind().name().hashCode());
    return switch (type.kind()) {
      case BOOLEAN -> list("t;f");
      case SMALLINT -> with("0;1;-1;2;7;32767;-32768", () -> random.nextInt(400) - 200);
      case INTEGER ->
          with(
              "0;1;-1;2;-2;3;4;5;12;24;31;60;233;2024;55296;2147483647;-2147483648",
              () -> random.nextInt() >> (20 + random.nextInt(10)));
      case BIGINT ->
          with(
              "0;1;-1;3;2147483648;9007199254740993;9223372036854775807;-9223372036854775808",
              () -> random.nextLong() >> random.nextInt(64));
      case NUMERIC ->
          with(
              "0;0.000;1;1.00;-1;2;3;10;100;0.5;-0.5;1.5;2.5;-2.5;0.9;1.05;9999;10000;0.0001;99999.99995;1e-30;1e40;1e400;"
                  + "2147483647.5;NaN;Infinity;-Infinity",
              () ->
                  BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(14)));
      case REAL ->
          with(
              "0;-0;1;-1;0.1;0.5;2.5;1e-45;3.4028235e38;16777216;1e6;NaN;Infinity;-Infinity",
              () -> (float) scattered(random));
      case DOUBLE ->
          with(
              "0;-0;1;-1;2;0.1;0.5;-0.5;1.5;2.5;59.9999999;60;5e-324;1e-300;1e23;1e15;1.7976931348623157e308;1700000000.5;"
                  + "2147483647.5;9.223372036854775807e18;NaN;Infinity;-Infinity",
              () -> scattered(random));
      case TEXT, VARCHAR, CHAR ->
          with(
              ";a;b;A;ab;ab  ; ;,;a,b,,c;0;-1;%;a%;%b%;_;a_%c;\\;a\\%;😀;😀 naïve 日本;Éa ßx İı;ΟΔΟΣ;\uFFFD;it's \"x\";a\tb\nc;Hello big-World 42;4142",
              () -> word(random, "abAB ,é%_1", 7));
      case BYTES ->
          list(
              "\\x;\\x00;\\x0001;\\x01;\\xff;abc;"
                  + "x".repeat(56)
                  + ";"
                  + "x".repeat(57)
                  + ";"
                  + "y".repeat(120));
      case DATE ->
          with(
              "2000-01-01;2024-01-31;2024-02-29;2024-03-10;2021-01-03;1999-12-31;0001-01-01;0001-12-31 BC;0044-03-15 BC;1001-06-01 BC;"
                  + "4714-11-24 BC;12345-06-07;294276-12-31;294277-01-01;5874897-12-31;infinity;-infinity",
              () -> moment(random).toLocalDate());
      case TIME ->
          with("00:00;24:00;12:00;23:59:59.999999;00:00:00.5", () -> moment(random).toLocalTime());
      case TIMESTAMP, TIMESTAMPTZ ->
          with(
              "2000-01-01;2024-01-31 12:00;2024-03-09 02:30;2024-03-10 02:30;2024-11-02 01:30;2024-11-03 01:30-04;2024-11-03 01:30-05;"
                  + "2018-11-04 00:30;2018-02-17 23:30;2021-01-03;1969-12-31 23:59:59.5;1999-12-31 23:59:59.999999;1800-01-01 01:02:03;"
                  + "0044-03-15 12:00 BC;0001-01-01;4713-02-01 BC;12345-07-07 08:09;294276-12-30 12:00;infinity;-infinity",
              () -> moment(random));
      case INTERVAL ->
          with(
              "0;1 day;24 hours;1 mon;30 days;-1 mon;1 year;1 hour;-90 minutes;0.000001;1 mon -1 day;-1 day +25 hours;"
                  + "1 year 2 mons 3 days 04:05:06.7;-1234 years -5 mons;2147483647 days;170000000 years;2000000000 hours;infinity;-infinity",
              () ->
                  "%d mons %d days %d microseconds"
                      .formatted(
                          random.nextInt(60) - 30,
                          random.nextInt(90) - 45,
                          random.nextInt() * 97L % 2_000_000_000));
      case UUID ->
          with(
              "00000000-0000-0000-0000-000000000000",
              () -> new UUID(random.nextLong(), random.nextLong()));
      case JSON, JSONB ->
          with(
              "null;true;false; [1 ] ; \"a\" ;1;1.0; -2.50e1 ;\"a\";\"\";\"\\u00e9\\n\\\"\";[];{};[1];[[1]];[\"a\", \"b\",1 , null];[[], {}];{\"a\":1};{\"a\": 1.00, \"b\": null};"
                  + "{\"a\": {\"b\": [1, 2]}, \"a\": 2};{\"b\":\"x\", \"ab\": [{\"a\": null}], \"é\": 1e2, \"\": false};{\"a\": {\"b\": {\"a\": 3}}, \"0\": 4}"
                  + (type.kind() == Type.Kind.JSON
                      ? ";{\"a\": 1, \"z\": \"\\u0000\"};[\"\\ud800\"]"
                      : ""),
              () -> document(random, 3));
      case ENUM -> type.labels();
      case ARRAY -> arrays(requireNonNull(type.element()), random);
      case OPAQUE, UNKNOWN -> throw new IllegalArgumentException(type.name());
    };
  }

  private static List<String> arrays(Type element, Random random) {
    List<String> values = of(element);
    Supplier<String> item =
        () ->
            '"'
                + values
                    .get(random.nextInt(values.size()) / (1 + random.nextInt(4)))
                    .replace("\\", "\\\\")
                    .replace("\"", "\\\"")
                + '"';
    List<String> arrays = new ArrayList<>(list("{};{NULL}"));
    for (String shape :
        list(
            "{?};{?};{?,?};{?,NULL,?};{?,?,?,?};[0:1]={?,?};{{?,?}};{{?,?},{?,NULL}};[2:3][-1:-1]={{?},{?}}")) {
      arrays.add(
          Pattern.compile("\\?")
              .matcher(shape)
              .replaceAll(match -> Matcher.quoteReplacement(item.get())));
    }
    if (element.kind() == Type.Kind.TEXT) {
      arrays.addAll(
          list("{a};{a,b};{a,b,-1};{0};{-1};{0,0};{9};{-9};{ab,0,a};{\"NULL\",\"\"};{a,a}"));
    }
    return arrays;
  }

  private static List<String> list(String values) {
    return List.of(values.split(";", -1));
  }

  private static List<String> with(String edges, Supplier<Object> random) {
    return Stream.concat(
            list(edges).stream(), Stream.generate(random).limit(RANDOM).map(Object::toString))
        .toList();
  }

  private static double scattered(Random random) {
    return random.nextGaussian() * Math.pow(10, random.nextInt(12) - 4);
  }

  private static LocalDateTime moment(Random random) {
    return LocalDateTime.of(1970, 1, 1, 0, 0)
        .plusNanos(random.nextLong(2_100_000_000_000_000L) * 1000);
  }

  static String word(Random random, String letters, int longest) {
    return random
        .ints(random.nextInt(longest + 1), 0, letters.length())
        .mapToObj(i -> letters.substring(i, i + 1))
        .collect(Collectors.joining());
  }

  private static String document(Random random, int depth) {
    int kind = random.nextInt(depth == 0 ? 2 : 6);
    if (kind < 2) {
      return kind == 0 ? String.valueOf(random.nextInt(3)) : '"' + word(random, "ab", 1) + '"';
    }
    StringJoiner out = kind < 4 ? new StringJoiner(",", "[", "]") : new StringJoiner(",", "{", "}");
    for (int i = random.nextInt(4); i > 0; i--) {
      out.add((kind < 4 ? "" : '"' + word(random, "ab", 2) + "\":") + document(random, depth - 1));
    }
    return out.toString();
  }
}
