package io.freshet.chaos;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A refresh group. One statement reads all its tables, as lines that start with a table's name. */
enum Books {
  LIVE("", 25),
  DEFERRED("REFRESH FAST EVERY '2 seconds' IN GROUP deferred", 250),
  COMPLETE("REFRESH COMPLETE EVERY '3 seconds' IN GROUP complete", 250);

  /** The table that {@code --replicate} copies. */
  static final String COPY = "accounts";

  private static final String PER_BRANCH =
      """
    SELECT b.name, count(*) AS accounts, sum(a.balance) AS total, max(a.balance) AS richest
    FROM accounts a JOIN branches b ON b.id = a.branch GROUP BY b.name""";

  /**
   * One table.
   *
   * @param query null for the copy
   * @param shown what a reader selects from it
   */
  private record Book(
      String name, @Nullable String query, String shown, Function<Bank, Stream<String>> expected) {}

  private final String refresh;
  private final Duration betweenReads;

  Books(String refresh, int millisBetweenReads) {
    this.refresh = refresh;
    this.betweenReads = Duration.ofMillis(millisBetweenReads);
  }

  Duration betweenReads() {
    return betweenReads;
  }

  /** The table that says how many transfers the group shows. */
  String clock() {
    return named("clock");
  }

  String statements() {
    return views()
        .map(
            book ->
                "CREATE MATERIALIZED VIEW %s %s AS %s;\n"
                    .formatted(book.name(), refresh, book.query()))
        .collect(Collectors.joining());
  }

  String targetQuery() {
    return books().stream()
        .map(
            book ->
                "SELECT concat_ws(' ', '%1$s', %2$s) FROM %1$s"
                    .formatted(book.name(), book.shown()))
        .collect(Collectors.joining(" UNION ALL "));
  }

  String sourceQuery() {
    return views()
            .map(book -> book.name() + " AS (" + book.query() + ")")
            .collect(Collectors.joining(", ", "WITH ", " "))
        + targetQuery();
  }

  /** Sorted. */
  List<String> expected(Bank bank) {
    return books().stream()
        .flatMap(book -> book.expected().apply(bank).map(row -> book.name() + " " + row))
        .sorted()
        .toList();
  }

  private Stream<Book> views() {
    return books().stream().filter(book -> book.query() != null);
  }

  private List<Book> books() {
    Book clock = new Book(clock(), "SELECT n FROM clock", "n", Bank::clock);
    Book perBranch =
        new Book(
            named("per_branch"), PER_BRANCH, "name, accounts, total, richest", Bank::perBranch);
    return this != LIVE
        ? List.of(clock, perBranch)
        : List.of(
            clock,
            perBranch,
            new Book(COPY, null, "id, branch, balance", Bank::accounts),
            new Book(
                named("payers"),
                "SELECT b.name FROM recent r JOIN accounts a ON a.id = r.payer JOIN branches b ON b.id = a.branch",
                "name",
                Bank::payers),
            // It has no key and only grows, so a change that is lost or repeated shows for good.
            new Book(
                named("receipts"),
                "SELECT amount FROM ledger",
                "count(*), coalesce(sum(amount), 0)",
                Bank::receipts));
  }

  private String named(String table) {
    return name().toLowerCase(Locale.ROOT) + "_" + table;
  }
}
