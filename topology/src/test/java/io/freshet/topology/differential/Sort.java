package io.freshet.topology.differential;

import java.util.List;
import java.util.stream.Stream;

/**
 * The kinds of value that queries are made of. Within a comparable one, equal values are spelled
 * alike and sums are exact, so that no answer depends on which of two rows the source sees first.
 */
enum Sort {
  INTEGER('i', List.of("int", "bigint", "smallint", "int"), "1", "0", "2", "3", "-2", "5", "12"),
  TEXT(
      't',
      List.of("text", "varchar(20)"),
      "'a'",
      "'b'",
      "'B'",
      "''",
      "'ab c'",
      "'é'",
      "'_x'",
      "'a,1'"),
  /** Always of scale 2. */
  NUMERIC('n', List.of("numeric(8, 2)"), "1.00", "0.00", "2.50", "-0.75", "3.00", "100.01"),
  BOOLEAN('b', List.of("boolean"), "true", "false"),
  DATE('d', List.of("date"), "DATE '2024-02-29'", "DATE '2023-12-31'", "DATE '2124-03-01'"),
  TIMESTAMP(
      's',
      List.of("timestamptz"),
      "TIMESTAMPTZ '2024-02-29 23:30:00+00'",
      "TIMESTAMPTZ '2123-12-31 01:02:03.5-08'"),
  /** Small multiples of a power of two. */
  FLOAT('f', List.of("float8"), "0.5::float8", "0::float8", "2::float8", "(-1.25)::float8"),
  ARRAY('a', List.of("int[]"), "ARRAY[1, 2]", "'{}'::int[]", "ARRAY[3]", "ARRAY[2, NULL, 2]"),
  JSON(
      'j',
      List.of("jsonb"),
      "'{\"k\": 1}'::jsonb",
      "'{\"k\": 2, \"name\": \"a\", \"list\": [1, 2]}'::jsonb",
      "'{\"name\": null, \"list\": []}'::jsonb"),
  /** Anything else, such as an average: it is shown, but never compared or computed with. */
  OTHER('o', List.of("interval"), "interval '1 day'", "interval '24 hours'", "interval '1 mon'");

  /** Each sort as often as it should turn up. */
  static final List<Sort> COMPARABLE =
      List.of(
          INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, TEXT, TEXT, TEXT, NUMERIC, NUMERIC, BOOLEAN,
          DATE, TIMESTAMP, FLOAT, ARRAY);

  static final List<Sort> ANY =
      Stream.concat(COMPARABLE.stream(), Stream.of(JSON, OTHER, OTHER)).toList();

  /** Stands for a value of this sort in a template. */
  final char letter;

  @SuppressWarnings("ImmutableEnumChecker") // Both lists are unmodifiable.
  final List<String> types;

  @SuppressWarnings("ImmutableEnumChecker")
  final List<String> literals;

  Sort(char letter, List<String> types, String... literals) {
    this.letter = letter;
    this.types = types;
    this.literals = List.of(literals);
  }

  static Sort of(char letter) {
    return Stream.of(values()).filter(sort -> sort.letter == letter).findFirst().orElseThrow();
  }

  boolean isComparable() {
    return this != JSON && this != OTHER;
  }
}
