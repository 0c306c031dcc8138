package io.freshet.sql.token;

import io.freshet.core.value.Dialect;
import java.util.Set;

/** The words that a dialect does not take as names. */
public final class Keywords {
  static final Set<String> RESERVED =
      words(
          """
          all analyse analyze and any array as asc asymmetric both case cast check collate column
          constraint create current_catalog current_date current_role current_time
          current_timestamp current_user default deferrable desc distinct do else end except false
          fetch for foreign from grant group having in initially intersect into lateral leading
          limit localtime localtimestamp not null offset on only or order placing primary
          references returning select session_user some symmetric table then to trailing true union
          unique user using variadic when where window with
          """);

  /** These can name a function, but neither a table nor a column. */
  static final Set<String> FUNCTION_NAMES =
      words(
          """
          authorization binary collation concurrently cross current_schema freeze full ilike inner
          is isnull join left like natural notnull outer overlaps right similar tablesample verbose
          """);

  /** Of those that MySQL reserves, the ones that a query's grammar turns on. */
  static final Set<String> MYSQL =
      words(
          """
          all and as asc between binary both by case collate create cross current_date current_time
          current_timestamp current_user default desc distinct distinctrow div dual else except exists
          false fetch for force from group having ignore in inner intersect interval into is join
          lateral leading left like limit localtime localtimestamp lock mod natural not null on or
          order outer partition regexp right rlike select separator straight_join table then trailing
          true union unique use using utc_date utc_time utc_timestamp values when where window with xor
          """);

  private Keywords() {}

  /** What a dialect puts around a name, for a message. */
  public static String quotes(Dialect dialect) {
    return dialect == Dialect.MYSQL ? "backticks" : "double quotes";
  }

  private static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+"));
  }
}
