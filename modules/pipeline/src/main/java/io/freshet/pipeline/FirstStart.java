package io.freshet.pipeline;

import io.freshet.core.source.Source;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes what this process has created in the source, if the pipeline fails before a target has
 * had anything of it. A slot that nobody comes back for would make the source keep its log for
 * ever.
 */
final class FirstStart implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FirstStart.class);

  private final Source source;
  private volatile boolean over;
  private volatile boolean givenUp;

  FirstStart(Source source) {
    this.source = source;
  }

  /** The start is over, so something will come back for it. */
  void end() {
    over = true;
  }

  /** Nothing will, whether or not the start is over. */
  void giveUp() {
    givenUp = true;
  }

  @Override
  public void close() {
    if (!over || givenUp) {
      try {
        source.abandon();
      } catch (RuntimeException fault) {
        LOG.warn(
            "The new slot and publication could not be removed, so run `freshet destroy --yes`: {}",
            fault.getMessage());
      }
    }
  }
}
