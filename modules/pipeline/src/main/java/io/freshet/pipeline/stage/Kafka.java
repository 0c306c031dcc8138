package io.freshet.pipeline.stage;

import io.freshet.log.definition.Definition;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.log.topic.TopologyGroup;
import java.util.List;
import java.util.Optional;

/** The cluster, as the stages of the named pipeline use it. */
public record Kafka(Cluster cluster, TopicAdmin admin, String pipeline) {
  public Topics topics(Definition definition) {
    return Topics.of(pipeline, definition);
  }

  /** For the names that no definition changes. */
  public Topics shared() {
    return new Topics(pipeline, 1);
  }

  public TopologyGroup topology(Definition definition) {
    return admin.topology(topics(definition));
  }

  public FrameReader reader(String topic) {
    return new FrameReader(cluster, topic);
  }

  /** Opens the writer of this name, and so fences any older one. */
  public FrameWriter writer(String name) {
    return new FrameWriter(cluster, shared().writer(name));
  }

  public Optional<Message> last(String topic) {
    try (FrameReader reader = reader(topic)) {
      return reader.last();
    }
  }

  public Optional<Definition> lastDefinition() {
    return last(shared().definitions()).map(message -> ((Message.Define) message).definition());
  }

  /** As {@link #lastDefinition}, where the topic may not have been made. */
  public Optional<Definition> storedDefinition() {
    return admin.ids(List.of(shared().definitions())).isEmpty()
        ? Optional.empty()
        : lastDefinition();
  }
}
