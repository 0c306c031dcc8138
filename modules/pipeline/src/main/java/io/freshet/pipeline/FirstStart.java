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
  private volatile boolean wanted;

  FirstStart(Source source) {
    this.source = source;
  }

  /** Says whether anything will come back for it. Until the start is over, nothing will. */
  void setWanted(boolean wanted) {
    this.wanted = wanted;
  }

  @Override
  public void close() {
    if (!wanted) {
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
