package io.freshet.pipeline.logs;

import io.freshet.log.definition.Definition;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.stage.Kafka;
import java.util.List;

/** Deletes the topics that a definition no longer needs, once nothing writes to them. */
final class Leftovers {

  private final Kafka kafka;

  Leftovers(Kafka kafka) {
    this.kafka = kafka;
  }

  /** Call it only while the targets have settled on the definition, or are away. */
  void delete(Definition definition) {
    Topics topics = kafka.topics(definition);
    List<String> unused =
        kafka.admin().existing(topics).stream()
            .filter(topic -> topics.supersedes(topic) || isOfEndedGroup(topic, definition))
            .toList();
    if (!unused.isEmpty()) {
      kafka.admin().delete(unused);
    }
  }

  private boolean isOfEndedGroup(String topic, Definition definition) {
    Topics topics = kafka.topics(definition);
    long group = topics.groupOf(topic).orElse(Long.MAX_VALUE);
    return group <= definition.lastId()
        && definition.group(group).isEmpty()
        && (topic.equals(topics.results(group))
            || (kafka.last(topic).orElse(null) instanceof Message.EpochEnd end
                && end.generations().isEmpty()));
  }
}
