package io.freshet.bench;

/** The table that the benchmarks load: a meter's readings. */
final class Readings {
  static final String PER_METER =
      "CREATE MATERIALIZED VIEW per_meter AS SELECT meter, SUM(kwh) AS kwh, COUNT(*) AS n FROM readings GROUP BY meter;\n";

  private Readings() {}

  static String table(int rows) {
    return "CREATE TABLE readings (id bigint PRIMARY KEY, meter int, tariff text, kwh numeric(10, 3), day date);"
        + insert("0", String.valueOf(rows - 1))
        + "ANALYZE readings";
  }

  /** Adds the rows whose ids lie between two expressions, over 10,000 meters. */
  static String insert(String first, String last) {
    return "INSERT INTO readings SELECT n, n::bigint * 31 % 10000, 't' || n % 4, n % 5003 / 1000.0, date '2026-01-01' + n % 300 FROM generate_series("
        + first
        + ", "
        + last
        + ") n;";
  }
}
