package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.util.List;

/** Orders beside their customers, of whom each has ten. The view has a row for each order. */
record Orders(int rows, int transactions) implements Work {
  @Override
  public void create(TestDatabase source) {
    source.execute(
        """
        CREATE TABLE customers (customer_id int PRIMARY KEY, name text, city text, points int);
        INSERT INTO customers SELECT n, 'Customer ' || n, 'City ' || mod(n, 500), 0
          FROM generate_series(0, %d) n;
        CREATE TABLE orders (order_id bigint, customer_id int NOT NULL, amount numeric(12, 2), placed date);
        %s;
        ALTER TABLE orders ADD PRIMARY KEY (order_id)"""
            .formatted(customers() - 1, insert("1", String.valueOf(rows))));
  }

  @Override
  public List<String> tables() {
    return List.of("orders", "customers");
  }

  @Override
  public List<View> views() {
    return List.of(
        new View(
            "addressed",
            "order_id",
            "SELECT order_id, o.customer_id, amount, placed, name, city, points FROM orders o JOIN customers c ON o.customer_id = c.customer_id"));
  }

  @Override
  public List<String> transaction() {
    String range =
        "order_id BETWEEN t * %1$d + %%d AND t * %1$d + %%d"
            .formatted(Sales.stride(rows, transactions));
    return List.of(
        insert(rows + " + t * 55 + 1", rows + " + t * 55 + 55"),
        "UPDATE orders SET amount = amount + 1 WHERE " + range.formatted(1, 30),
        "DELETE FROM orders WHERE " + range.formatted(31, 40),
        "UPDATE customers SET points = points + 1 WHERE customer_id BETWEEN mod(t * 5, %1$d) AND mod(t * 5, %1$d) + 4"
            .formatted(customers()));
  }

  @Override
  public String mark(int number) {
    return """
        INSERT INTO customers VALUES (-%1$d, 'mark', 'mark', 0);
        INSERT INTO orders VALUES (-%1$d, -%1$d, 0, date '2024-01-01')"""
        .formatted(number);
  }

  @Override
  public String lastMark() {
    return "SELECT -MIN(order_id) FROM addressed";
  }

  private int customers() {
    return rows / 10;
  }

  private String insert(String first, String last) {
    return """
        INSERT INTO orders SELECT n, mod(n * 7919, %d), mod(n, 9973) * 0.01,
          date '2024-01-01' + mod(n, 365)::int FROM generate_series((%s)::bigint, %s) n"""
        .formatted(customers(), first, last);
  }
}
