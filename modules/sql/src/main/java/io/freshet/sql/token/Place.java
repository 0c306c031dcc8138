package io.freshet.sql.token;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;

/** A point in a file, as the index of a char of its text. */
public record Place(String fileName, String text, int offset) {
  /** Counted from 1. */
  public int line() {
    int line = 1;
    for (int i = 1; i <= offset; i++) {
      if (startsLine(i)) {
        line++;
      }
    }
    return line;
  }

  /** Counted from 1, in characters. */
  public int column() {
    int start = offset;
    while (start > 0 && !startsLine(start)) {
      start--;
    }
    return text.codePointCount(start, offset) + 1;
  }

  private boolean startsLine(int index) {
    char before = text.charAt(index - 1);
    return before == '\n' || (before == '\r' && !text.startsWith("\n", index));
  }

  /** Another point of the same file. */
  public Place at(int newOffset) {
    return new Place(fileName, text, newOffset);
  }

  public FreshetException error(ErrorCode code, String message, String fix) {
    return new FreshetException(code, this + ": " + message, fix);
  }

  @Override
  public String toString() {
    return fileName + ":" + line() + ":" + column();
  }
}
