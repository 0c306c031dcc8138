package io.freshet.postgres.source;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.postgres.Session;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Unpublishes a table whose updates and deletes the server refuses while it is published. It has a
 * thread and a session of its own, so that nothing else that the pipeline waits for holds it up.
 * The same rounds keep up the pipeline's {@link Presence}.
 */
final class WriteGuard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WriteGuard.class);
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Session session;
  private final Publication publication;
  private final Presence presence;
  private final Thread thread;
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile boolean closed;

  /** The faults of the last round, which are not logged again while they last. */
  private Set<String> known = Set.of();

  WriteGuard(String name, Session session, Publication publication, Presence presence) {
    this.presence = presence;
    this.session = session;
    this.publication = publication;
    thread = new Thread(this::watch, name + "-guard");
    thread.setDaemon(true);
  }

  /** Returns after the first round. */
  void start() {
    if (!started.getAndSet(true)) {
      round();
      thread.start();
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    session.close();
  }

  private void watch() {
    try {
      while (!closed) {
        Thread.sleep(INTERVAL.toMillis());
        round();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void round() {
    Set<String> faults = new HashSet<>();
    List<Long> tables = List.of();
    try {
      tables = session.call("inspect the publication", publication::unwritableMembers);
      session.run("inspect the replication slot", presence::renew);
    } catch (RuntimeException e) {
      note(e, faults);
    }
    // One by one, so that a table that is locked does not keep the others published.
    for (long table : tables) {
      try {
        session
            .call(
                "unpublish a table that has lost its replica identity",
                connection -> publication.dropIfUnwritable(connection, table))
            .ifPresent(
                part ->
                    LOG.warn(
                        "{} has no replica identity that can be published. It is no longer"
                            + " captured, so that its updates and deletes work.",
                        part.sql()));
      } catch (RuntimeException e) {
        note(e, faults);
      }
    }
    known = faults;
  }

  private void note(RuntimeException fault, Set<String> faults) {
    String message = String.valueOf(fault.getMessage());
    // The checks and the stream report a source that is away, or a publication that is not ours.
    boolean reported =
        fault instanceof FreshetException ours
            && (ours.code() == ErrorCode.DATABASE_UNREACHABLE
                || ours.code() == ErrorCode.SOURCE_MISCONFIGURED);
    if (faults.add(message) && !known.contains(message) && !reported && !closed) {
      LOG.warn("{}. Trying again every second.", message);
    }
  }
}
