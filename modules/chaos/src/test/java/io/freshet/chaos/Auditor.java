package io.freshet.chaos;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Reads a group again and again. Each state must be just what the source held after some transfer,
 * and none may be older than the one before.
 */
final class Auditor implements Client.Step {
  /** A reader has seen what it never should. */
  static final class Violation extends AssertionError {
    Violation(String message) {
      super(message);
    }
  }

  private final Books books;
  private final Bank bank;
  private final LongSupplier committed;
  private final LongSupplier begun;
  private final String query;
  private final AtomicLong reads = new AtomicLong();
  private final AtomicLong states = new AtomicLong();
  private List<String> expected = List.of();
  private long advancedNanos = System.nanoTime();
  private volatile long longestStallNanos;
  private volatile long shown = -1;

  /** The source has at least {@code committed} transfers, and at most {@code begun}. */
  Auditor(Books books, long seed, LongSupplier committed, LongSupplier begun) {
    this.books = books;
    this.bank = new Bank(seed);
    this.committed = committed;
    this.begun = begun;
    this.query = books.targetQuery();
  }

  Books books() {
    return books;
  }

  /** The number of transfers in the last state. */
  long shown() {
    return shown;
  }

  long reads() {
    return reads.get();
  }

  long states() {
    return states.get();
  }

  /** The longest time for which the tables stood still while the source was ahead. */
  Duration longestStall() {
    return Duration.ofNanos(longestStallNanos);
  }

  @Override
  public void take(Statement statement) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        lines.add(result.getString(1));
      }
    }
    check(lines);
  }

  void check(List<String> lines) {
    List<String> clocks =
        lines.stream().filter(line -> line.startsWith(books.clock() + " ")).toList();
    if (clocks.size() != 1) {
      throw new Violation(books + " has the clocks " + clocks);
    }
    long number = Long.parseLong(clocks.get(0).substring(books.clock().length() + 1));
    if (number < shown) {
      throw new Violation(books + " went back from transfer " + shown + " to " + number);
    }
    if (number > begun.getAsLong()) {
      throw new Violation(books + " shows transfer " + number + ", which was never committed");
    }
    boolean advanced = number > shown;
    if (advanced) {
      bank.advanceTo(number);
      expected = books.expected(bank);
      states.incrementAndGet();
    }
    if (!lines.stream().sorted().toList().equals(expected)) {
      throw new Violation(
          "%s at transfer %d lacks %s, and has %s too many"
              .formatted(books, number, without(expected, lines), without(lines, expected)));
    }
    longestStallNanos = Math.max(longestStallNanos, System.nanoTime() - advancedNanos);
    if (advanced || number >= committed.getAsLong()) {
      advancedNanos = System.nanoTime();
    }
    shown = number;
    reads.incrementAndGet();
  }

  private static List<String> without(List<String> lines, List<String> others) {
    List<String> rest = new ArrayList<>(lines);
    others.forEach(rest::remove);
    return rest;
  }
}
