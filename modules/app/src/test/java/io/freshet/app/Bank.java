package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Accounts between which money moves, views of them, and what must hold of every state of those.
 */
final class Bank {
  /** How a test reaches a database. */
  interface Door {
    Connection open() throws SQLException;
  }

  static final String REPLICATED = "transfers";

  private static final int ACCOUNTS = 30;
  private static final BigDecimal MONEY = BigDecimal.valueOf(ACCOUNTS * 1000L);

  /** To MySQL's default collations, these are two cities. */
  private static final List<String> CITIES = List.of("Oslo", "OSLO", "oslo", "Bergen", "bergen");

  private static final Map<String, String> QUERIES =
      Map.of(
          "overall",
          "SELECT SUM(balance) AS total, SUM(moves) AS moves FROM accounts",
          "by_city",
          "SELECT b.city, SUM(a.balance) AS total, SUM(a.moves) AS moves FROM accounts a JOIN branches b ON b.id = a.branch GROUP BY b.city");

  private static final String STATE =
      """
      SELECT (SELECT total FROM overall), (SELECT ROUND(SUM(total), 2) FROM by_city),
        (SELECT moves FROM overall), (SELECT SUM(moves) FROM by_city),
        (SELECT COUNT(*) FROM transfers), (SELECT COALESCE(MAX(id), 0) FROM transfers)""";

  private final Door source;
  private final boolean foldsCase;

  Bank(Door source, boolean foldsCase) throws SQLException {
    this.source = source;
    this.foldsCase = foldsCase;
    try (Connection connection = source.open();
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE branches (id int PRIMARY KEY, city varchar(20) NOT NULL)");
      statement.execute(
          "CREATE TABLE accounts (id int PRIMARY KEY, branch int NOT NULL, balance decimal(12,2) NOT NULL, moves int NOT NULL)");
      statement.execute(
          "CREATE TABLE transfers (id int PRIMARY KEY, amount decimal(12,2) NOT NULL)");
      for (int id = 0; id < CITIES.size(); id++) {
        statement.execute("INSERT INTO branches VALUES (%s, '%s')".formatted(id, CITIES.get(id)));
      }
      for (int id = 0; id < ACCOUNTS; id++) {
        statement.execute(
            "INSERT INTO accounts VALUES (%s, %s, 1000, 0)".formatted(id, id % CITIES.size()));
      }
    }
  }

  static String viewsFile() {
    return new TreeMap<>(QUERIES)
        .entrySet().stream()
            .map(
                view ->
                    "CREATE MATERIALIZED VIEW %s REFRESH FAST AS %s;\n"
                        .formatted(view.getKey(), view.getValue()))
            .collect(Collectors.joining());
  }

  /**
   * Makes transfers until told to stop, and returns how many. Some also move an account or a
   * branch.
   */
  long transfer(BooleanSupplier going) throws SQLException, InterruptedException {
    Random random = new Random(4);
    long made = 0;
    try (Connection connection = source.open();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (going.getAsBoolean()) {
        BigDecimal amount = BigDecimal.valueOf(random.nextInt(10_000), 2);
        String move =
            "UPDATE accounts SET balance = balance + (%s), moves = moves + 1 WHERE id = %s";
        statement.execute(move.formatted(amount.negate(), random.nextInt(ACCOUNTS)));
        int branch = random.nextInt(CITIES.size());
        switch (random.nextInt(8)) {
          case 0 ->
              statement.execute(
                  "UPDATE accounts SET branch = %s WHERE id = %s"
                      .formatted(branch, random.nextInt(ACCOUNTS)));
          case 1 ->
              statement.execute(
                  "UPDATE branches SET city = '%s' WHERE id = %s"
                      .formatted(CITIES.get(random.nextInt(CITIES.size())), branch));
          default -> {}
        }
        statement.execute("INSERT INTO transfers VALUES (%s, %s)".formatted(made + 1, amount));
        statement.execute(move.formatted(amount, random.nextInt(ACCOUNTS)));
        if (random.nextInt(20) == 0) {
          connection.rollback();
        } else {
          connection.commit();
          made++;
        }
        Thread.sleep(20);
      }
    }
    return made;
  }

  /** Checks the state that a target shows now, and returns how many transfers that has seen. */
  static long audit(Connection target) throws SQLException {
    try (Statement statement = target.createStatement();
        ResultSet row = statement.executeQuery(STATE)) {
      assertThat(row.next()).isTrue();
      assertThat(row.getBigDecimal(1)).as("all the money").isEqualByComparingTo(MONEY);
      assertThat(row.getBigDecimal(2)).as("the cities' money").isEqualByComparingTo(MONEY);
      long transfers = row.getLong(5);
      assertThat(List.of(row.getLong(3), row.getLong(4), 2 * row.getLong(6)))
          .as("the moves, by each view")
          .containsOnly(2 * transfers);
      return transfers;
    }
  }

  /** Holds a target's tables against the source's answers. */
  void assertRight(Connection target) throws SQLException {
    try (Connection connection = source.open()) {
      String cities = "SELECT city, total, moves FROM by_city";
      assertThat(rows(target, cities)).isEqualTo(rows(connection, QUERIES.get("by_city")));
      assertThat(rows(target, "SELECT total, moves FROM overall"))
          .isEqualTo(rows(connection, QUERIES.get("overall")));
      String copy = "SELECT id, amount FROM transfers";
      assertThat(rows(target, copy)).isEqualTo(rows(connection, copy));
    }
  }

  /**
   * Numbers by value, since targets differ in scale. A group that folds case may show any of its
   * spellings.
   */
  private List<String> rows(Connection connection, String query) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner(" ");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          String text = result.getString(column);
          row.add(
              result.getObject(column) instanceof Number
                  ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                  : foldsCase ? text.toLowerCase(Locale.ROOT) : text);
        }
        rows.add(row.toString());
      }
    }
    rows.sort(null);
    return rows;
  }
}
