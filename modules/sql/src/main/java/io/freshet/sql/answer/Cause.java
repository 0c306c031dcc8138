package io.freshet.sql.answer;

/** Why a right answer may hold other rows or values than the source gave. */
enum Cause {
  TIES("The query leaves the choice or order among tied rows open", "End its ORDER BY with a key"),
  FLOATS(
      "The query depends on a floating-point sum, which the source rounds by the order of its rows",
      "Aggregate numeric values"),
  ELEMENT_ORDER(
      "The query depends on the order in which an aggregate meets its rows",
      "Give the aggregate an ORDER BY that ends with a key"),
  SPELLING(
      "The query depends on which of several equal values, such as 1.0 and 1.00, stands for all",
      "Cast them to a type with one spelling, such as numeric(12,2),");

  private final String reason;
  private final String fix;

  Cause(String reason, String fix) {
    this.reason = reason;
    this.fix = fix;
  }

  String explanation() {
    return reason + ", so the table may be right too. " + fix + " to have it decided.";
  }
}
