package io.freshet.pipeline.logs;

import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameWriter;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.stage.Kafka;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The readers of the groups' logs, kept in Kafka so that one which leaves the settings still
 * counts.
 */
final class Registry {
  private final Kafka kafka;
  private final String topic;
  private List<Message.Reader> stored;
  private long offset;

  /** Reads what is stored. */
  Registry(Kafka kafka, String topic) {
    this.kafka = kafka;
    this.topic = topic;
    this.stored =
        kafka.last(topic).map(message -> ((Message.Readers) message).readers()).orElse(List.of());
  }

  String topic() {
    return topic;
  }

  List<Message.Reader> stored() {
    return stored;
  }

  /**
   * Those that are stored for a definition's logs, and the targets at their present places. One
   * that has told of none is at the start.
   */
  List<Message.Reader> present(
      Definition definition, List<String> targets, List<TargetReport> reports) {
    Map<List<String>, Message.Reader> known = new HashMap<>();
    stored.forEach(reader -> known.put(List.of(reader.topic(), reader.target()), reader));
    List<Message.Reader> readers = new ArrayList<>();
    for (PlannedGroup group : definition.groups()) {
      String log = kafka.topics(definition).log(group);
      for (String target : targets) {
        Message.Reader old =
            known.getOrDefault(List.of(log, target), new Message.Reader(log, target, 0, 0));
        long place =
            reports.stream()
                .filter(report -> report.label().equals(target))
                .findAny()
                .flatMap(report -> report.group(definition, group.id()))
                .map(found -> found.checkpoint().offset())
                .orElse(old.offset());
        readers.add(place == old.offset() ? old : new Message.Reader(log, target, place, 0));
      }
      stored.stream()
          .filter(reader -> reader.topic().equals(log) && !targets.contains(reader.target()))
          .forEach(readers::add);
    }
    return readers;
  }

  void save(List<Message.Reader> readers) {
    if (!readers.equals(stored)) {
      try (FrameWriter writer = kafka.writer("readers")) {
        offset = writer.write(topic, List.of(new Message.Readers(readers)));
      }
      stored = List.copyOf(readers);
    }
  }

  /** The offset before which its topic is not needed. */
  long offset() {
    return offset;
  }
}
