package io.freshet.pipeline.peers;

import io.freshet.log.definition.Definition;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.TopicSpec;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows the pipeline's definition in Kafka, for a process in which capture may not run. It also
 * makes the topics in which the processes meet again, if they are lost.
 */
public final class Definitions implements AutoCloseable {
  private static final Duration POLL = Duration.ofSeconds(1);

  private final Kafka kafka;
  private final Stage stage = new Stage("reader of the definitions");
  private volatile @Nullable Definition current;

  public Definitions(Kafka kafka) {
    this.kafka = kafka;
  }

  public void start(Consumer<Throwable> onFailure) {
    stage.start(this::follow, onFailure);
  }

  /** Empty until capture has written one. */
  public Optional<Definition> current() {
    return Optional.ofNullable(current);
  }

  public Optional<String> trouble() {
    return stage.trouble();
  }

  @Override
  public void close() {
    stage.stop();
  }

  private void follow() {
    Map<String, String> ids = kafka.admin().provision().create(TopicSpec.shared(kafka.shared()));
    try (FrameReader reader = kafka.reader(kafka.shared().definitions())) {
      Optional<FrameReader.Frame> last = reader.lastFrame();
      last.ifPresent(this::take);
      reader.seek(last.map(FrameReader.Frame::nextOffset).orElseGet(reader::startOffset));
      while (!stage.isStopping() && kafka.admin().lost(ids).isEmpty()) {
        stage.succeeded();
        reader.poll(POLL).forEach(this::take);
      }
    }
  }

  private void take(FrameReader.Frame frame) {
    current = ((Message.Define) frame.messages().get(0)).definition();
  }
}
