package io.freshet.pipeline.sink;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one target's tables at the end of the deltas topic. */
public final class SinkWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SinkWriter.class);
  private static final Duration POLL = Duration.ofMillis(100);

  /** Under a backlog, epochs are summed for this long, so that more of them cancel. */
  private static final Duration LONGEST_SUM = Duration.ofSeconds(1);

  private final Target target;
  private final Cluster cluster;
  private final Topics topics;
  private final Stage stage = new Stage("sink writer");
  private final Refusals refusals = new Refusals();
  private @Nullable Checkpoint refillFrom;
  private volatile @Nullable TargetState state;

  public SinkWriter(Target target, Cluster cluster, Topics topics) {
    this.target = target;
    this.cluster = cluster;
    this.topics = topics;
  }

  /**
   * Whether the target cannot go on from its checkpoint, because it is new, belongs to an earlier
   * pipeline of this name, or lies outside the log. If so, the caller must give every view a new
   * generation before {@link #start}, which then sets the target to just before those.
   */
  public boolean needsRefill(String pipelineId) {
    try (FrameReader reader = new FrameReader(cluster, topics.deltas())) {
      Optional<TargetState> stored = target.state();
      if (stored.filter(found -> covers(reader, pipelineId, found.checkpoint())).isPresent()) {
        return false;
      }
      if (stored.isPresent()) {
        LOG.warn(
            "The log does not go on from the target's checkpoint. Its views are filled again.");
      }
      refillFrom = new Checkpoint(pipelineId, reader.endOffset(), 0, Long.MIN_VALUE);
      return true;
    }
  }

  public void start(String pipelineId, Consumer<Throwable> onFailure) {
    if (refillFrom != null) {
      target.reset(refillFrom);
    }
    state = target.state().orElseThrow();
    stage.start(() -> attempt(pipelineId), onFailure);
  }

  /** What the target holds, as of the last write. */
  public TargetState state() {
    return requireNonNull(state);
  }

  public Optional<String> trouble() {
    return stage.trouble();
  }

  /** Has the next write try again the views whose tables refused their rows. */
  public void retryRefused() {
    refusals.expire();
  }

  @Override
  public void close() {
    stage.close();
  }

  private void attempt(String pipelineId) {
    try (FrameReader reader = new FrameReader(cluster, topics.deltas())) {
      TargetState stored =
          target
              .state()
              .filter(found -> covers(reader, pipelineId, found.checkpoint()))
              .orElseThrow(SinkWriter::lostCheckpoint);
      state = stored;
      Applier applier = new Applier(target, stored, refusals, this::written);
      reader.seek(stored.checkpoint().offset());
      while (!stage.isStopping()) {
        long deadline = System.nanoTime() + LONGEST_SUM.toNanos();
        do {
          reader.poll(POLL).forEach(applier::add);
        } while (reader.isBehind() && System.nanoTime() < deadline);
        applier.flush();
      }
    }
  }

  private void written(TargetState next) {
    Map<ViewName, ViewState> before = new HashMap<>();
    state().views().forEach(record -> before.put(record.view(), record.state()));
    state = next;
    stage.succeeded();
    for (ViewRecord record : next.views()) {
      if (record.state() == before.get(record.view()) || record.state() == ViewState.LOADING) {
        continue;
      }
      if (record.error() != null) {
        LOG.warn(
            "{} has failed, and its table is held as it is: {}", record.view(), record.error());
      } else {
        LOG.info("{} is {}.", record.view(), record.state().label());
      }
    }
  }

  private static boolean covers(FrameReader reader, String pipelineId, Checkpoint checkpoint) {
    return checkpoint.pipelineId().equals(pipelineId)
        && checkpoint.offset() >= reader.startOffset()
        && checkpoint.offset() <= reader.endOffset();
  }

  private static FreshetException lostCheckpoint() {
    return new FreshetException(
        ErrorCode.FENCED,
        "the target's checkpoint is no longer one that this pipeline can go on from",
        "If the target was restored or emptied, start Freshet again: it refills the views. If another pipeline writes there, give each its own --name.");
  }
}
