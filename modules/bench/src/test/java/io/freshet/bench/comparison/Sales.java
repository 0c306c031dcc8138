package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;

/** Sales of 10,000 products, under grouped views. */
record Sales(int rows, int stride, boolean randomKeys, List<Work.View> views) implements Work {
  private static final List<String> GROUPINGS =
      List.of("product_id", "region", "date_ordered", "region, date_ordered");
  private static final View PER_CATEGORY =
      new View(
          "per_category",
          "category",
          "SELECT category, SUM(amount) AS total, COUNT(*) AS n FROM sales JOIN products ON sales.product_id = products.product_id GROUP BY category");

  static Sales withTwoViews(int rows, int transactions) {
    return new Sales(rows, stride(rows, transactions), false, List.of(grouped(0), PER_CATEGORY));
  }

  static Sales withRandomKeys(int rows, int transactions) {
    return new Sales(rows, stride(rows, transactions), true, List.of(grouped(0), PER_CATEGORY));
  }

  static Sales withViews(int count, int rows, int transactions) {
    List<View> views = IntStream.range(0, count).mapToObj(Sales::grouped).toList();
    return new Sales(rows, stride(rows, transactions), false, views);
  }

  /**
   * How far apart the rows are that successive transactions change. They spread over the table, and
   * never outrun the inserts.
   */
  static int stride(int rows, int transactions) {
    return Math.max(50, rows / transactions);
  }

  /** Four groupings, each under ever narrower filters. */
  private static View grouped(int number) {
    String key = GROUPINGS.get(number % GROUPINGS.size());
    return new View(
        "totals_" + number,
        key,
        "SELECT %s, SUM(amount) AS total, COUNT(*) AS n FROM sales WHERE amount > %d GROUP BY %s"
            .formatted(key, 5 + number / GROUPINGS.size() * 5, key));
  }

  @Override
  public void create(TestDatabase source) {
    source.execute(
        """
        CREATE TABLE products (product_id int PRIMARY KEY, category text NOT NULL, name text);
        INSERT INTO products SELECT n, 'c' || mod(n, 100), 'p' || n FROM generate_series(0, 9999) n;
        INSERT INTO products VALUES (-1, 'mark', 'mark');
        CREATE TABLE sales (order_id %s, product_id int NOT NULL, region text NOT NULL,
          amount numeric(12, 2) NOT NULL, date_ordered date NOT NULL);
        %s;
        ALTER TABLE sales ADD PRIMARY KEY (order_id)"""
            .formatted(randomKeys ? "uuid" : "bigint", insert("1", String.valueOf(rows))));
  }

  @Override
  public List<String> tables() {
    return readsSalesAlone() ? List.of("sales") : List.of("sales", "products");
  }

  @Override
  public List<String> transaction() {
    return List.of(
        insert(rows + " + t * 60 + 1", rows + " + t * 60 + 60"),
        "UPDATE sales SET amount = amount + 1 WHERE " + among(1, 30),
        "DELETE FROM sales WHERE " + among(31, 40));
  }

  /** For a {@code Trickle}: an update of a row that no backlog deletes and no other writer has. */
  String update(int writer) {
    return "UPDATE sales SET amount = amount + 1 WHERE order_id = "
        + key("%d * " + stride + " + " + (41 + writer));
  }

  @Override
  public String mark(int number) {
    return "INSERT INTO sales VALUES (%s, -1, 'mark', 10, date '2024-01-01')"
        .formatted(key("-" + number));
  }

  @Override
  public String lastMark() {
    String first = "SELECT n FROM totals_0 WHERE product_id = -1";
    return readsSalesAlone()
        ? first
        : "SELECT LEAST(a.n, b.n) FROM (%s) a, per_category b WHERE category = 'mark'"
            .formatted(first);
  }

  @Override
  public boolean logsOldRows() {
    return !randomKeys;
  }

  private boolean readsSalesAlone() {
    return !views.contains(PER_CATEGORY);
  }

  private String insert(String first, String last) {
    return """
        INSERT INTO sales SELECT %s, mod(n * 7919, 10000), 'r' || mod(n, 8), mod(n, 9973) * 0.01,
          date '2024-01-01' + mod(n, 365)::int FROM generate_series((%s)::bigint, %s) n"""
        .formatted(key("n"), first, last);
  }

  private String among(int first, int last) {
    return "order_id = ANY (ARRAY(SELECT %s FROM generate_series(%d, %d) n))"
        .formatted(key("t * " + stride + " + n"), first, last);
  }

  private String key(String number) {
    return randomKeys ? "md5((" + number + ")::text)::uuid" : number;
  }
}
