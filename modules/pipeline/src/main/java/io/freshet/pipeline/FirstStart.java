package io.freshet.pipeline;

import io.freshet.core.source.Source;
import io.freshet.pipeline.refresh.Groups;
import io.freshet.pipeline.refresh.Keeper;
import org.jspecify.annotations.Nullable;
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
  private volatile @Nullable Groups groups;
  private volatile boolean failed;

  FirstStart(Source source) {
    this.source = source;
  }

  void started(Groups running) {
    groups = running;
  }

  void failed() {
    failed = true;
  }

  @Override
  public void close() {
    Groups running = groups;
    if (running == null
        || (failed && running.keepers().stream().allMatch(FirstStart::hasShownNothing))) {
      try {
        source.abandon();
      } catch (RuntimeException fault) {
        LOG.warn(
            "The new slot and publication could not be removed, so run `freshet destroy --yes`: {}",
            fault.getMessage());
      }
    }
  }

  private static boolean hasShownNothing(Keeper keeper) {
    return keeper.state().filter(state -> !state.published().isEmpty()).isEmpty();
  }
}
