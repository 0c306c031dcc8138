package io.freshet.pipeline.logs;

import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.pipeline.stage.Servers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The readers of the groups' logs, kept in Kafka so that one which leaves the settings still
 * counts.
 */
public final class Registry {
  private final Servers servers;
  private final String instance;
  private final boolean ranElsewhere;
  private Message.@Nullable Readers stored;
  private long offset;

  /** Reads what is stored. It is written again by {@link #save}. */
  public Registry(Servers servers, String instance) {
    this.servers = servers;
    this.instance = instance;
    try (FrameReader reader = servers.reader(servers.topics().readers())) {
      stored = (Message.Readers) reader.last().orElse(null);
    }
    ranElsewhere = stored != null && !stored.instance().equals(instance);
  }

  /**
   * Whether another data directory ran the topology last. State in this one is then of no use:
   * compaction may have taken from the changelogs deletions that it has not seen.
   */
  public boolean ranElsewhere() {
    return ranElsewhere;
  }

  public List<Message.Reader> readers() {
    return stored == null ? List.of() : stored.readers();
  }

  /** Stores these readers, and that this data directory runs the topology. */
  public void save(List<Message.Reader> readers) {
    Message.Readers next = new Message.Readers(instance, List.copyOf(readers));
    if (!next.equals(stored)) {
      try (FrameWriter writer = servers.writer("readers")) {
        offset = writer.write(servers.topics().readers(), List.of(next));
      }
      stored = next;
    }
  }

  /** The offset before which its topic is not needed. */
  long offset() {
    return offset;
  }
}
