package io.freshet.postgres.source;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.jdbc.SharedConnection.Work;
import io.freshet.postgres.Claim;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** Takes snapshots and cuts, and ends those that are left when the source closes. */
final class Snapshots {
  private static final Duration CANCEL_PATIENCE = Duration.ofSeconds(2);
  private static final Duration CANCEL_INTERVAL = Duration.ofMillis(20);

  private final Connections connections;
  private final Session present;
  private final Catalog catalog;
  private final Set<PostgresSnapshot> taken = ConcurrentHashMap.newKeySet();
  private final Set<Creation> creations = ConcurrentHashMap.newKeySet();
  private volatile boolean cancelled;

  Snapshots(Connections connections, Session present, Catalog catalog) {
    this.connections = connections;
    this.present = present;
    this.catalog = catalog;
  }

  PostgresSnapshot take() {
    return keep(PostgresSnapshot.take(connections, present));
  }

  /**
   * Creates a slot, which waits for the transactions that are writing, and takes its snapshot.
   *
   * @param claim what its sessions say of themselves
   * @param creator is shown the session that holds the slot meanwhile
   * @throws CancellationException if the thread is interrupted, which it stays
   */
  SnapshotCut cut(String slot, boolean temporary, Claim claim, Work<Origin> creator) {
    Creation creation = new Creation(slot, temporary, claim, creator);
    creations.add(creation);
    // A thread that waits on a socket cannot be interrupted, so another does the waiting.
    Thread thread = new Thread(creation::run, slot + "-creation");
    thread.setDaemon(true);
    thread.start();
    try {
      return keep(creation.result.get());
    } catch (InterruptedException e) {
      creation.stop();
      Thread.currentThread().interrupt();
      throw cancellation();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException fault ? fault : new IllegalStateException(e);
    } finally {
      creations.remove(creation);
    }
  }

  /** Makes every cut that is not yet taken fail, from now on. */
  void cancel() {
    cancelled = true;
    creations.forEach(Creation::stop);
  }

  void closeAll() {
    creations.forEach(Creation::stop);
    taken.forEach(PostgresSnapshot::close);
  }

  private <T extends PostgresSnapshot> T keep(T snapshot) {
    taken.removeIf(PostgresSnapshot::isClosed);
    taken.add(snapshot);
    return snapshot;
  }

  private static CancellationException cancellation() {
    return new CancellationException("the creation of a slot was cancelled");
  }

  private final class Creation {
    private final String slot;
    private final boolean temporary;
    private final Claim claim;
    private final Work<Origin> creator;
    private final CompletableFuture<SnapshotCut> result = new CompletableFuture<>();
    private volatile @Nullable Connection connection;
    private volatile boolean stopped;

    Creation(String slot, boolean temporary, Claim claim, Work<Origin> creator) {
      this.claim = claim;
      this.slot = slot;
      this.temporary = temporary;
      this.creator = creator;
    }

    void run() {
      try {
        result.complete(create());
      } catch (SQLException e) {
        result.completeExceptionally(explain(e));
      } catch (RuntimeException | Error e) {
        result.completeExceptionally(e);
      }
    }

    /**
     * Left alone, the server would wait for open transactions, and keep the slot till then. It
     * ignores a cancellation that comes just before the command, so this insists.
     */
    void stop() {
      stopped = true;
      CompletableFuture<?> unused = result.thenAccept(SnapshotCut::close);
      Connection replication = connection;
      if (replication != null) {
        long deadline = System.nanoTime() + CANCEL_PATIENCE.toNanos();
        while (!result.isDone() && System.nanoTime() - deadline < 0) {
          Connections.cancel(replication);
          LockSupport.parkNanos(CANCEL_INTERVAL.toNanos());
        }
        Session.discard(replication);
      }
    }

    private SnapshotCut create() throws SQLException {
      try (Connection replication = connections.open(Connections.REPLICATION);
          Statement statement = replication.createStatement()) {
        connection = replication;
        if (stopped || cancelled) {
          throw cancellation();
        }
        claim.take(replication);
        Origin origin = creator.run(replication);
        ResultSet created = statement.executeQuery(command(replication));
        created.next();
        long place = LogSequenceNumber.valueOf(created.getString("consistent_point")).asLong();
        String exported = created.getString("snapshot_name");
        SnapshotCut cut =
            new SnapshotCut(connections, present, catalog, exported, origin.at(place));
        cut.call(
            "take a snapshot",
            reading -> {
              claim.take(reading);
              return true;
            });
        return cut;
      }
    }

    /** From version 17, a standby can keep a copy of the slot for when it is promoted. */
    private String command(Connection replication) throws SQLException {
      boolean failover = !temporary && replication.getMetaData().getDatabaseMajorVersion() >= 17;
      return "CREATE_REPLICATION_SLOT %s %s LOGICAL pgoutput %s"
          .formatted(
              Connections.quoteIdentifier(slot),
              temporary ? "TEMPORARY" : "",
              failover ? "(SNAPSHOT 'export', FAILOVER)" : "EXPORT_SNAPSHOT");
    }

    private FreshetException explain(SQLException cause) {
      FreshetException fault = connections.translate("create the replication slot " + slot, cause);
      return "53400".equals(cause.getSQLState())
          ? new RetriableException(
              ErrorCode.SOURCE_MISCONFIGURED,
              fault.getMessage(),
              "Drop a slot that nothing uses, or raise max_replication_slots and restart PostgreSQL.",
              cause)
          : fault;
    }
  }
}
