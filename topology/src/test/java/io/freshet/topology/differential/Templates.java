package io.freshet.topology.differential;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;

/**
 * The expressions, aggregates and window functions that queries draw from, by the sort that they
 * give. A letter in braces is a value of that {@link Sort}, and {x} is one of the sort at hand.
 * None of them can fail, since which rows an expression is tried on is up to the source's planner.
 */
final class Templates {
  private Templates() {}

  static final List<String> OF_ANY_SORT =
      List.of(
          "COALESCE({x}, {x})",
          "CASE WHEN {b} THEN {x} ELSE {x} END",
          "CASE WHEN {b} THEN {x} WHEN {b} THEN {x} END",
          "CASE {i} WHEN 1 THEN {x} WHEN {i} THEN {x} END",
          "CASE WHEN {b} THEN NULL ELSE {x} END",
          "NULLIF({x}, {x})",
          "GREATEST({x}, {x})",
          "LEAST({x}, {x})");

  /** For want of a column of a sort, these keep an answer dependent on the data. */
  static final Map<Sort, String> FROM_INTEGER =
      Map.of(
          Sort.TEXT, "chr(97 + abs({i} % 3)::int)",
          Sort.NUMERIC, "({i} * 0.50)",
          Sort.BOOLEAN, "({i} > 1)",
          Sort.DATE, "(DATE '2024-01-30' + {i}::int)",
          Sort.TIMESTAMP, "to_timestamp({i} * 50000.0)",
          Sort.FLOAT, "({i} / 4::float8)",
          Sort.ARRAY, "ARRAY[{i}::int]",
          Sort.JSON, "jsonb_build_object('k', {i})",
          Sort.OTHER, "({i} / 7.0)");

  static final List<String> COMPARISONS =
      List.of(
          "({x} = {x})",
          "({x} < {x})",
          "({x} >= {x})",
          "({x} <> {x})",
          "({x} IS NULL)",
          "({x} IS NOT NULL)",
          "({x} IS DISTINCT FROM {x})",
          "({x} IS NOT DISTINCT FROM {x})",
          "({x} BETWEEN {x} AND {x})",
          "({x} IN ({x}, {x}))",
          "({x} NOT IN ({x}, {x}))",
          "(({x}, {i}) < ({x}, {i}))");

  static final Map<Sort, List<String>> EXPRESSIONS =
      Map.ofEntries(
          entry(
              Sort.INTEGER,
              List.of(
                  "({i} + 1)",
                  "({i} - {i})",
                  "({i} % 3)",
                  "({i}::bigint * {i} % 50)",
                  "({i} / NULLIF({i}, 0))",
                  "CASE WHEN {i} <> 0 THEN 60 / {=} END",
                  "abs({i})",
                  "(- {i})",
                  "length({t})",
                  "strpos({t}, 'a')",
                  "{n}::int",
                  "{b}::int",
                  "extract(dow FROM {d})::int",
                  "cardinality({a})",
                  "({a})[1]",
                  "({j} ->> 'k')::int")),
          entry(
              Sort.TEXT,
              List.of(
                  "upper({t})",
                  "COALESCE({t}, 'none')",
                  "lower({t})",
                  "({t} || {t})",
                  "concat({t}, '-', {i})",
                  "left({t}, 1)",
                  "substring({t} FROM 2 FOR 2)",
                  "trim(BOTH 'a' FROM {t})",
                  "replace({t}, 'a', 'zz')",
                  "split_part({t}, ',', 1)",
                  "{i}::text",
                  "CAST({n} AS text)",
                  "to_char({d}, 'YYYY-MM')",
                  "array_to_string({a}, ',')",
                  "({j} ->> 'name')")),
          entry(
              Sort.NUMERIC,
              List.of(
                  "({n} + {n})",
                  "({n} - {i})",
                  "({n} * 2)",
                  "round({n} * {n} % 1000, 2)",
                  "round({n} / NULLIF({i}, 0), 2)",
                  "abs({n})",
                  "{i}::numeric(20, 2)")),
          entry(
              Sort.BOOLEAN,
              List.of(
                  "({b} AND {b})",
                  "({b} OR {b})",
                  "({b} OR {b})",
                  "(NOT {b})",
                  "({b} IS NOT TRUE)",
                  "({i} > {n})",
                  "({t} > 'a')",
                  "({t} IN ('a', 'B', NULL))",
                  "({d} < '2024-02-02')",
                  "({i} = {f})",
                  "({i} IN (1, 2, 3))",
                  "({i} NOT IN (0, 5))",
                  "({i} = ANY ({a}))",
                  "({i} <> ALL ({a}))",
                  "({a} && {a})",
                  "({t} LIKE 'a%')",
                  "({t} ILIKE '%b%')",
                  "({t} ~ '^[ab]')",
                  "({j} @> '{\"k\": 1}')",
                  "({d} >= CURRENT_DATE - 2)",
                  "({d} = CURRENT_DATE)",
                  "({s} < now())",
                  "({d} < CURRENT_DATE - ({i} % 4)::int)",
                  "(extract(day FROM now() - {s}::timestamptz) = 1)",
                  "(COALESCE({s}, now()) > {s})",
                  "(now() - {s} < interval '1 day')",
                  "({s} BETWEEN now() - interval '2 days' AND now())")),
          entry(
              Sort.DATE,
              List.of(
                  "({d} + 1)", "({d} - {i}::int)", "{s}::date", "date_trunc('month', {d})::date")),
          entry(
              Sort.TIMESTAMP,
              List.of(
                  "date_trunc('day', {s})",
                  "({s} + interval '1 month')",
                  "({s} - {i} * interval '1 hour')",
                  "{d}::timestamptz")),
          entry(Sort.FLOAT, List.of("({f} + {f})", "({f} * 0.5)", "abs({f})", "{i}::float8")),
          entry(
              Sort.ARRAY,
              List.of("ARRAY[{i}::int, 2]", "({a} || {a})", "array_remove({a}, 2)", "({a})[1:1]")),
          entry(
              Sort.JSON,
              List.of("jsonb_build_object('k', {i}, 'name', {t})", "({j} || {j})", "({j} - 'k')")),
          entry(
              Sort.OTHER,
              List.of(
                  "({n} / 3)",
                  "({n} * {n})",
                  "({s} - {s})",
                  "to_json({t})",
                  "({j} -> 'list')",
                  "extract(epoch FROM {s})",
                  "sqrt(abs({f}))",
                  "({s} AT TIME ZONE 'Europe/Paris')")));

  /** Those that may also be window functions, over any frame. */
  static final Map<Sort, List<String>> AGGREGATES =
      Map.of(
          Sort.INTEGER,
          List.of("count(*)", "count({x})", "sum({i}::int)", "count({t})"),
          Sort.NUMERIC,
          List.of("sum({n})"),
          Sort.FLOAT,
          List.of("sum({f})"),
          Sort.BOOLEAN,
          List.of("bool_and({b})", "bool_or({b})", "every({b})"),
          Sort.OTHER,
          List.of(
              "avg({i})",
              "avg({n})",
              "avg({f})",
              "sum({i})",
              "sum({s} - {s})",
              "var_pop({i})",
              "variance({n})",
              "stddev({n})",
              "stddev_pop({f})"));

  /** Those for GROUP BY alone. {=} repeats the first value, and {^} is a direction. */
  static final Map<Sort, List<String>> GROUP_AGGREGATES =
      Map.of(
          Sort.INTEGER,
          List.of("count(DISTINCT {i})", "count(DISTINCT {t})", "sum(DISTINCT {i}::int)"),
          Sort.NUMERIC,
          List.of("sum(DISTINCT {n})"),
          Sort.TEXT,
          List.of(
              "string_agg({t}, ',' ORDER BY {=}{^})",
              "string_agg({t}, '' ORDER BY {i}{^}, {=})",
              "string_agg(DISTINCT {t}, ';')"),
          Sort.ARRAY,
          List.of("array_agg({i}::int ORDER BY {=}{^})", "array_agg(DISTINCT {i}::int)"),
          Sort.JSON,
          List.of("jsonb_object_agg(COALESCE({t}, 'none'), length({=}))"),
          Sort.OTHER,
          List.of(
              "avg(DISTINCT {i})",
              "json_agg({t} ORDER BY {=}{^})",
              "jsonb_agg({n} ORDER BY {=})",
              "array_agg({d} ORDER BY {t}{^}, {=})",
              "json_object_agg(COALESCE({t}, ''), 1 ORDER BY {=})",
              "percentile_cont(0.25) WITHIN GROUP (ORDER BY {i}{^})",
              "percentile_cont(ARRAY[0.5, 1]) WITHIN GROUP (ORDER BY {f})"));

  static final List<String> EXTREMES = List.of("min({x})", "max({x})");

  static final List<String> ORDERED_SETS =
      List.of(
          "mode() WITHIN GROUP (ORDER BY {x}{^})",
          "percentile_disc(0.5) WITHIN GROUP (ORDER BY {x}{^})");

  /** Window functions on which peers agree. */
  static final Map<Sort, List<String>> RANKS =
      Map.of(
          Sort.INTEGER,
          List.of("rank()", "dense_rank()"),
          Sort.OTHER,
          List.of("percent_rank()", "cume_dist()"));

  /** Those that need a total order. */
  static final Map<Sort, List<String>> POSITIONS =
      Map.of(
          Sort.INTEGER,
          List.of("row_number()", "row_number()", "ntile(3)"),
          Sort.TEXT,
          List.of("string_agg({t}, ',')"),
          Sort.ARRAY,
          List.of("array_agg({i}::int)"));

  static final List<String> NEIGHBOURS =
      List.of(
          "lag({x})",
          "lead({x})",
          "lag({x}, 2, {x})",
          "lead({x}, {i}::int)",
          "first_value({x})",
          "last_value({x})",
          "nth_value({x}, 2)");
}
