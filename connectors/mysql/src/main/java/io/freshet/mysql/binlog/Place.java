package io.freshet.mysql.binlog;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;

/** A byte of the binary log. */
public record Place(String file, long offset) {
  /** Where a file's first event is. */
  public static final long FIRST = 4;

  /** A file ends with a whole transaction, which may take it far past 4 GiB. */
  private static final int OFFSET_BITS = 38;

  private static final long MAX_INDEX = 1 << 24;

  /** The number in the file's name. */
  public long index() {
    return Long.parseLong(file, file.lastIndexOf('.') + 1, file.length(), 10);
  }

  /** A number that grows with the log, across its files. */
  public long rank() {
    long index = index();
    if (index > MAX_INDEX) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          "the number of the binary log " + file + " is over " + MAX_INDEX,
          "Have the server start its binary log anew.");
    }
    return index << OFFSET_BITS | offset;
  }

  @Override
  public String toString() {
    return file + ":" + offset;
  }
}
