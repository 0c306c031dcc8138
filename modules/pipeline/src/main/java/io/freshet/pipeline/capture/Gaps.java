package io.freshet.pipeline.capture;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.definition.Definition;
import io.freshet.log.topic.TopicSpec;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.stage.Kafka;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what a new session of capture can go on from. Whatever Kafka has lost, the pipeline
 * starts anew as a whole, in topics of its own: the targets then get only the difference.
 */
public final class Gaps {
  private static final Logger LOG = LoggerFactory.getLogger(Gaps.class);

  /** A broker that has just started, or is cut off, may not know of a topic for a moment. */
  private static final int LOOKS = 4;

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  private final Kafka kafka;
  private final boolean stop;
  private final boolean targetsHaveViews;
  private volatile @Nullable Loss reported;

  /**
   * Has found none yet.
   *
   * @param stop whether a gap is an error, and not a reason to load again
   * @param targetsHaveViews whether some target had checkpoints under this name at the start
   */
  public Gaps(Kafka kafka, boolean stop, boolean targetsHaveViews) {
    this.kafka = kafka;
    this.stop = stop;
    this.targetsHaveViews = targetsHaveViews;
  }

  /** Looks for topics that are gone, or are not the ones that the definition was written with. */
  public Optional<Loss> findLostTopics(Definition definition) {
    Set<String> lost = kafka.admin().lost(definition.topicIds());
    for (int look = 1; look < LOOKS && !lost.isEmpty(); look++) {
      LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
      lost.retainAll(kafka.admin().lost(definition.topicIds()));
    }
    return lost.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Loss(
                definition.incarnation(),
                "Kafka has lost the topic " + String.join(" and ", lost)));
  }

  /** Has the next session start anew, unless one has since the loss. */
  public void report(Loss loss) {
    reported = loss;
  }

  /**
   * The stored definition if all that belongs to it is there, and else a blank one, with its topics
   * made.
   */
  Definition survivor(@Nullable Definition stored, int partitions) {
    Optional<Loss> loss =
        Optional.ofNullable(reported)
            .filter(known -> stored == null || known.incarnation() == stored.incarnation())
            .or(() -> stored == null ? findOrphanedChanges() : findLoss(stored));
    if (stored != null && loss.isEmpty()) {
      return stored;
    }
    loss.map(Loss::what)
        .or(
            () ->
                Optional.of(
                        "the targets have this pipeline's views, but Kafka has nothing of it, as after the loss of the data directory")
                    .filter(unused -> targetsHaveViews))
        .ifPresent(this::meet);
    Definition blank =
        Definition.blank(
            UUID.randomUUID().toString(),
            loss.map(found -> found.incarnation() + 1).orElse(0),
            partitions);
    kafka.admin().provision().create(TopicSpec.holding(kafka.topics(blank), List.of()));
    kafka.topology(blank).begin();
    return blank;
  }

  /** Says that there is a gap, and throws if that is to stop the pipeline. */
  void meet(String gap) {
    if (stop) {
      throw new FreshetException(
          ErrorCode.GAP,
          "there is a gap: " + gap,
          "The views stay as they are. Run once with --on-gap reload, which loads all tables again and writes the differences.");
    }
    LOG.warn(
        "There is a gap: {}. All tables are loaded again, and the views stay as they are until then.",
        gap);
  }

  private Optional<Loss> findLoss(Definition stored) {
    return findLostTopics(stored)
        .or(
            () ->
                kafka.topology(stored).offset().isPresent()
                    ? Optional.empty()
                    : Optional.of(
                        new Loss(
                            stored.incarnation(),
                            "Kafka has lost the offsets of the group "
                                + kafka.topics(stored).application())));
  }

  private Optional<Loss> findOrphanedChanges() {
    Topics shared = kafka.shared();
    return kafka.admin().existing(shared).stream()
        .filter(topic -> topic.endsWith("-changes") && kafka.last(topic).isPresent())
        .map(
            topic ->
                new Loss(
                    shared.incarnationOf(topic).orElseThrow(),
                    "Kafka has lost the topic " + shared.definitions()))
        .max(Comparator.comparingInt(Loss::incarnation));
  }

  boolean isReported(Definition definition) {
    Loss loss = reported;
    return loss != null && loss.incarnation() == definition.incarnation();
  }
}
