package io.freshet.topology.streams;

import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Gathers a task's messages into one frame for each destination. */
final class Outbox {
  private record Destination(String sink, int partition) {}

  private final ProcessorContext<byte[], byte[]> context;
  private final int sender;
  private final Map<Destination, List<Message>> frames = new LinkedHashMap<>();
  private boolean awaited;

  Outbox(ProcessorContext<byte[], byte[]> context, int sender) {
    this.context = context;
    this.sender = sender;
  }

  void add(String sink, int partition, Message message) {
    frames
        .computeIfAbsent(new Destination(sink, partition), unused -> new ArrayList<>())
        .add(message);
    awaited |= !(message instanceof Message.Batch || message instanceof Message.Deltas);
    if (message instanceof Message.EpochEnd && sink.equals(Topologies.TO_DELTAS)) {
      flush();
    }
  }

  void flush() {
    long now = context.currentSystemTimeMs();
    frames.forEach(
        (to, messages) -> {
          byte[] key = new Address(sender, to.partition()).toKey();
          for (byte[] fragment : Fragments.split(Frames.encode(messages))) {
            context.forward(new Record<>(key, fragment, now), to.sink());
          }
        });
    frames.clear();
  }

  /** Commits if somebody waits for a message, which nobody sees before that. */
  void commitIfAwaited() {
    if (awaited) {
      context.commit();
      awaited = false;
    }
  }
}
