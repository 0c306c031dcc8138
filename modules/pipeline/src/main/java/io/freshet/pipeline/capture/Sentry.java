package io.freshet.pipeline.capture;

import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Retention;
import io.freshet.log.broker.HangingTransactions;
import io.freshet.log.definition.Definition;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks out for what no stream tells: Kafka losing something, and the source's log piling up. */
public final class Sentry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sentry.class);
  private static final Duration TOPICS = Duration.ofSeconds(4);
  private static final Duration RETENTION = Duration.ofSeconds(5);

  private final Origin origin;
  private final Capture capture;
  private final Supplier<List<Loss>> reported;
  private final Stage topics = new Stage("check of the topics");
  private final Stage source = new Stage("check of the source's log");
  private final HangingTransactions hanging;
  private volatile @Nullable Retention retention;

  /** Also acts on the losses that the topology has reported. */
  public Sentry(Origin origin, Capture capture, Supplier<List<Loss>> reported) {
    this.origin = origin;
    this.capture = capture;
    this.reported = reported;
    this.hanging = new HangingTransactions(origin.kafka().cluster());
  }

  public void start(Consumer<Throwable> onFailure) {
    topics.start(this::checkTopics, onFailure);
    source.start(this::checkRetention, onFailure);
  }

  /** As the source last told it. */
  public Optional<Retention> retention() {
    return Optional.ofNullable(retention);
  }

  public Optional<String> trouble() {
    return topics.trouble();
  }

  @Override
  public void close() {
    topics.stop();
    source.stop();
    hanging.close();
  }

  private void checkTopics() throws InterruptedException {
    if (topics.pause(TOPICS)) {
      Definition definition = capture.definition();
      Optional<Loss> loss =
          reported.get().stream()
              .filter(known -> known.incarnation() == definition.incarnation())
              .findAny()
              .or(() -> origin.gaps().findLostTopics(definition))
              .or(() -> findHanging(definition));
      // A newer definition may have let go of a topic on purpose.
      if (loss.isPresent() && definition.equals(capture.definition())) {
        capture.startAnew(loss.get());
      }
      topics.succeeded();
    }
  }

  private Optional<Loss> findHanging(Definition definition) {
    return hanging.look(definition.topicIds().keySet()).stream()
        .findAny()
        .map(
            open ->
                new Loss(
                    definition.incarnation(),
                    "Kafka has lost the end of a transaction in the topic " + open.topic()));
  }

  private void checkRetention() throws InterruptedException {
    try {
      Retention last = retention;
      Retention now = origin.source().retention();
      retention = now;
      // A warning's figures change all the time.
      if (last == null || now.warnings().size() > last.warnings().size()) {
        now.warnings().forEach(warning -> LOG.warn("{}", warning));
      }
    } catch (FreshetException toldByCapture) {
      retention = null;
    }
    source.pause(RETENTION);
  }
}
