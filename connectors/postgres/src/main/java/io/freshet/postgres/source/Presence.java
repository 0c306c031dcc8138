package io.freshet.postgres.source;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.postgres.Claim;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Shows other pipelines of the same name that this one is running. Its slot does not: that is idle
 * between two streams, and for as long as Kafka is down.
 */
final class Presence {
  private final String name;
  private final Slot slot;

  /** The tag of the pipeline that we act for, whether or not it can resume. */
  private volatile String intended = "";

  /** That of the pipeline for which we were the last to read the slot; else empty. */
  private volatile String running = "";

  private volatile int ownProcess;
  private String claimed = "";

  Presence(String name, Slot slot) {
    this.name = name;
    this.slot = slot;
  }

  void actFor(String pipelineId) {
    intended = Origin.tag(pipelineId);
  }

  void streams(String tag) {
    running = tag;
  }

  /** One thread calls this every second, on a session that holds no other lasting lock. */
  void renew(Connection connection) throws SQLException {
    if (!running.isEmpty() && slot.isReadByOthers(connection)) {
      running = "";
    }
    String tag = running;
    if (!tag.equals(claimed)) {
      Session.execute(connection, "SELECT pg_advisory_unlock_all()");
      claimed = tag;
    }
    if (!tag.isEmpty()) {
      ownProcess = Session.process(connection);
      claim(tag).take(connection);
    }
  }

  /** Throws if another pipeline of this name is running. */
  void requireAlone(Connection connection) throws SQLException {
    for (int process : claim(intended).livelyRivals(connection)) {
      if (process != ownProcess) {
        throw new RetriableException(
            ErrorCode.SLOT_IN_USE,
            "the replication slot %s belongs to a pipeline that is running, and is served by the server's process %d"
                .formatted(name, process),
            "Stop the other pipeline, or choose another --name.",
            null);
      }
    }
  }

  private Claim claim(String tag) {
    return Claim.of("running " + name, tag);
  }
}
