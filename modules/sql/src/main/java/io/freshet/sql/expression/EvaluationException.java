package io.freshet.sql.expression;

/** An error that the source would raise for a row, such as a division by zero. */
public final class EvaluationException extends RuntimeException {
  /** The same input must give the same message, so that its deletion retracts the error. */
  public EvaluationException(String message) {
    super(message, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
