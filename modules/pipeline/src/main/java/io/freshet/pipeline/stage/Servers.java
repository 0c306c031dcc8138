package io.freshet.pipeline.stage;

import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import java.util.function.Supplier;

/**
 * What the stages work with.
 *
 * @param targets gives a new connection to the target each time, which the caller closes
 */
public record Servers(
    Source source, Supplier<Target> targets, Cluster cluster, Topics topics, TopicAdmin admin) {
  public FrameReader reader(String topic) {
    return new FrameReader(cluster, topic);
  }

  /** Opens the writer of a role, and so fences any older one. */
  public FrameWriter writer(String role) {
    return new FrameWriter(cluster, topics.writer(role));
  }
}
