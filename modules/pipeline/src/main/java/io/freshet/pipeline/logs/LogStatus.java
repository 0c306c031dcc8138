package io.freshet.pipeline.logs;

import io.freshet.log.topic.Extent;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One log, and who holds it back.
 *
 * @param name "changes", or the name of the group whose log it is
 * @param oldest when its first entry was written; null if it has none
 * @param bytes what it takes on disk, which shrinks a while after a trim; null if Kafka does not
 *     tell
 * @param readers the slowest first
 * @param heldBy the slowest that it is kept for; null if those have nothing left to read
 */
public record LogStatus(
    String name,
    String topic,
    long startOffset,
    long endOffset,
    @Nullable Instant oldest,
    @Nullable Instant newest,
    @Nullable Long bytes,
    List<Reader> readers,
    @Nullable Reader heldBy) {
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

  static LogStatus of(String name, String topic, Extent extent, List<Reader> readers) {
    Reader heldBy =
        readers.stream()
            .filter(reader -> reader.standing() != Standing.RELEASED)
            .findFirst()
            .filter(reader -> extent.hasEntriesFrom(reader.offset()))
            .orElse(null);
    return new LogStatus(
        name,
        topic,
        extent.start(),
        extent.end(),
        extent.oldest(),
        extent.newest(),
        extent.bytes(),
        readers,
        heldBy);
  }
}
