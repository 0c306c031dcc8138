package io.freshet.pipeline;

/** The tables and views that most tests of the pipeline start from. */
final class Shop {
  static final String TABLES =
      """
      CREATE TABLE sales (id int PRIMARY KEY, shop text, amount int, parts int, spare text);
      INSERT INTO sales SELECT n, 's' || n % 3, n, 1 FROM generate_series(1, 50) n;
      CREATE TABLE visits (shop text);
      ALTER TABLE visits REPLICA IDENTITY FULL;
      INSERT INTO visits VALUES ('s1'), ('s1'), ('s2');
      """;
  static final String PER_SHOP =
      "CREATE MATERIALIZED VIEW per_shop AS SELECT shop, SUM(amount) AS amount FROM sales GROUP BY shop;\n";
  static final String PER_PART =
      "CREATE MATERIALIZED VIEW per_part AS SELECT id, amount / parts AS each FROM sales;\n";
  static final String VISITED =
      "CREATE MATERIALIZED VIEW visited AS SELECT shop, COUNT(*) AS n FROM visits GROUP BY shop;\n";

  private Shop() {}

  /** A view with clauses between its name and its query. */
  static String with(String view, String clauses) {
    return view.replaceFirst(" AS ", " " + clauses + " AS ");
  }
}
