package io.freshet.core.value;

/** Whose SQL a query is written in, and whose rules a value follows. */
public enum Dialect {
  POSTGRESQL('"'),
  /** MariaDB's too. */
  MYSQL('`');

  private final String quote;

  Dialect(char quote) {
    this.quote = String.valueOf(quote);
  }

  /** A name, as this dialect quotes it. */
  public String quote(String name) {
    return quote + name.replace(quote, quote + quote) + quote;
  }
}
