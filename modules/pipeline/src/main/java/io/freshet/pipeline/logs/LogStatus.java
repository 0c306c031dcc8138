package io.freshet.pipeline.logs;

import io.freshet.log.topic.Extent;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * One log, and who holds it back.
 *
 * @param name "changes", or the name of the group whose log it is
 * @param readers the slowest first
 */
public record LogStatus(String name, String topic, Extent extent, List<Reader> readers) {
  /** What a reader is to the log. */
  public enum Standing {
    /** It is in the settings, and the log is kept for it. */
    ACTIVE,
    /** It has left the settings, and the log is kept for it until it is released. */
    DEPARTED,
    /** The log no longer covers it, so it is filled again at its next refresh. */
    RELEASED;

    /** The name that users see. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A target, or for the changes, the topology. */
  public record Reader(String name, long offset, Standing standing) {}

  /** The slowest reader that the log is kept for, if it has anything left to read. */
  public Optional<Reader> heldBy() {
    return readers.stream()
        .filter(reader -> reader.standing() != Standing.RELEASED)
        .findFirst()
        .filter(reader -> extent.hasEntriesFrom(reader.offset()));
  }
}
