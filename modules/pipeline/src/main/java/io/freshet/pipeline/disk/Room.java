package io.freshet.pipeline.disk;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import java.io.File;
import java.nio.file.Path;

/**
 * The free space of the data directory's disk, at one moment.
 *
 * @param reserve what capture leaves free, so that the later stages can work off what it has
 *     written
 */
public record Room(Path directory, long free, long reserve) {
  private static final long RESERVE = 512L << 20;

  /** Of the disk that a directory is on, or would be. One that tells no size has no reserve. */
  public static Room of(Path directory) {
    File nearest = directory.toAbsolutePath().toFile();
    while (!nearest.exists() && nearest.getParentFile() != null) {
      nearest = nearest.getParentFile();
    }
    return new Room(
        directory, nearest.getUsableSpace(), Math.min(RESERVE, nearest.getTotalSpace() / 8));
  }

  /** Whether capture must wait. */
  public boolean isShort() {
    return free < reserve;
  }

  /** Whether no disk could fill within a second. */
  boolean isAmple() {
    return free > 16 * RESERVE;
  }

  /** Whether the broker must stop, while it still can in good order. */
  boolean isExhausted() {
    return free < reserve / 4;
  }

  /** Whether a stopped broker may start. */
  boolean allowsStart() {
    return free >= reserve / 2;
  }

  /** It names no amount that changes, so that it is logged once. */
  public RetriableException shortage() {
    return new RetriableException(
        ErrorCode.DATA_DIRECTORY_UNUSABLE,
        "the disk of %s is %s, and capture waits until %d MiB are free"
            .formatted(directory, allowsStart() ? "nearly full" : "full", reserve >> 20),
        "Free some space, or move the data directory to a larger disk. Nothing is lost meanwhile.",
        null);
  }
}
