package io.freshet.chaos;

import java.util.SplittableRandom;

/**
 * The bank's nth transaction, which depends on the seed and on n alone. Its payer may also move to
 * another branch, and every account may get interest.
 */
record Transfer(long number, int payer, int payee, int amount, int newBranch, boolean interest) {
  static final int ACCOUNTS = 60;
  static final int BRANCHES = 5;
  static final int OPENING_BALANCE = 1000;
  static final int STAYS = -1;

  /** How many of the last transfers the table {@code recent} has. */
  static final int RECENT = 20;

  static final String TABLES =
      """
    CREATE TABLE clock (id int PRIMARY KEY, n bigint NOT NULL);
    CREATE TABLE branches (id int PRIMARY KEY, name text NOT NULL);
    CREATE TABLE accounts (id int PRIMARY KEY, branch int NOT NULL, balance bigint NOT NULL);
    CREATE TABLE ledger (n bigint PRIMARY KEY, amount int NOT NULL);
    CREATE TABLE recent (n bigint PRIMARY KEY, payer int NOT NULL);
    INSERT INTO clock VALUES (0, 0);
    INSERT INTO branches SELECT i, 'b' || i FROM generate_series(0, %1$d - 1) i;
    INSERT INTO accounts SELECT i, i %% %1$d, %3$d FROM generate_series(0, %2$d - 1) i;
    """
          .formatted(BRANCHES, ACCOUNTS, OPENING_BALANCE);

  static Transfer of(long seed, long number) {
    SplittableRandom random = new SplittableRandom(seed * 1_000_003 + number);
    return new Transfer(
        number,
        random.nextInt(ACCOUNTS),
        random.nextInt(ACCOUNTS),
        random.nextInt(1, 100),
        random.nextInt(5) == 0 ? random.nextInt(BRANCHES) : STAYS,
        random.nextInt(50) == 0);
  }

  /** What it does besides advancing the clock. */
  String sql() {
    return """
    UPDATE accounts SET balance = balance - %4$d WHERE id = %2$d;
    INSERT INTO ledger VALUES (%1$d, %4$d);
    INSERT INTO recent VALUES (%1$d, %2$d);
    DELETE FROM recent WHERE n = %1$d - %5$d;
    UPDATE accounts SET balance = balance + %4$d WHERE id = %3$d;
    """
            .formatted(number, payer, payee, amount, RECENT)
        + (newBranch == STAYS
            ? ""
            : "UPDATE accounts SET branch = %d WHERE id = %d;".formatted(newBranch, payer))
        + (interest ? "UPDATE accounts SET balance = balance + 1;" : "");
  }
}
