package io.freshet.topology.streams;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.StoreException;
import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Fragments;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Gathers a task's messages into frames, for each destination in order. */
final class Outbox {
  /** Of the rows in hand. One change can fan out to many copies, each of which is encoded. */
  private static final long MAX_BYTES = 8 << 20;

  private record Destination(String sink, Address address) {}

  private final ProcessorContext<byte[], byte[]> context;
  private final int sender;
  private final Map<Destination, List<Message>> frames = new LinkedHashMap<>();
  private long bytes;
  private boolean awaited;

  Outbox(ProcessorContext<byte[], byte[]> context, int sender) {
    this.context = context;
    this.sender = sender;
  }

  void toTask(String sink, int partition, Message message) {
    add(new Destination(sink, new Address(sender, partition)), message);
  }

  void toGroup(long group, Message message) {
    add(
        new Destination(Topologies.TO_DELTAS, new Address(sender, Math.toIntExact(group))),
        message);
    if (message instanceof Message.EpochEnd) {
      flush();
    }
  }

  /** Kafka's faults pass as the store's do, since no view is to blame for them. */
  void flush() {
    try {
      send();
    } catch (RuntimeException e) {
      throw new StoreException(e);
    }
  }

  private void send() {
    long now = context.currentSystemTimeMs();
    frames.forEach(
        (to, messages) -> {
          byte[] key = to.address().toKey();
          for (byte[] fragment : Fragments.split(Frames.encode(messages))) {
            context.forward(new Record<>(key, fragment, now), to.sink());
          }
        });
    frames.clear();
    bytes = 0;
  }

  /** Says that somebody waits for the commit of what has been done. */
  void await() {
    awaited = true;
  }

  /** Whether somebody has come to wait, since the last call, for what only a commit shows. */
  boolean takeAwaited() {
    boolean was = awaited;
    awaited = false;
    return was;
  }

  private void add(Destination destination, Message message) {
    frames.computeIfAbsent(destination, unused -> new ArrayList<>()).add(message);
    if (message instanceof Message.Batch batch) {
      count(batch.rows());
    } else if (message instanceof Message.Deltas deltas) {
      count(deltas.rows());
    } else {
      await();
    }
  }

  private void count(List<WeightedRow> rows) {
    for (WeightedRow row : rows) {
      bytes += row.row().footprint();
    }
    if (bytes >= MAX_BYTES) {
      flush();
    }
  }
}
