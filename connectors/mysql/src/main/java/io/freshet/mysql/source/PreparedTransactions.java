package io.freshet.mysql.source;

import static java.util.Objects.requireNonNull;

import io.freshet.mysql.binlog.Event;
import io.freshet.mysql.binlog.Place;
import io.freshet.mysql.binlog.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The XA transactions whose rows the log has brought, and whose outcome it has not. Small ones are
 * held. The others, and those from before the stream's start, are read again when they commit.
 */
final class PreparedTransactions {
  private static final long MAX_BYTES = 8 << 20;

  private static final class Prepared {
    final Place start;
    @Nullable List<Event> events;
    long bytes;

    Prepared(Place start) {
      this.start = start;
    }
  }

  private final Binlog binlog;
  private final Map<String, Prepared> byXid = new HashMap<>();
  private @Nullable Prepared open;
  private long heldBytes;

  /** The log before this has not been read. */
  private Place unread;

  PreparedTransactions(Binlog binlog, Place streamStart) {
    this.binlog = binlog;
    this.unread = streamStart;
  }

  void begin(Place start) {
    abandon();
    open = new Prepared(start);
    open.events = new ArrayList<>();
  }

  boolean isOpen() {
    return open != null;
  }

  void add(Event event) {
    Prepared transaction = requireNonNull(open);
    if (transaction.events != null) {
      transaction.events.add(event);
      transaction.bytes += event.footprint();
      heldBytes += event.footprint();
      if (heldBytes > MAX_BYTES) {
        release(transaction);
      }
    }
  }

  void prepare(String xid) {
    release(byXid.put(xid, requireNonNull(open)));
    open = null;
  }

  /** The open one has ended without being prepared. */
  void abandon() {
    release(open);
    open = null;
  }

  void rollBack(String xid) {
    release(byXid.remove(xid));
  }

  /** Hands on a transaction's events. Returns false if the server no longer has them. */
  boolean commit(String xid, Consumer<Event> handler) {
    while (!byXid.containsKey(xid)) {
      if (!readFurtherBack()) {
        return false;
      }
    }
    Prepared transaction = requireNonNull(byXid.remove(xid));
    List<Event> events = transaction.events;
    release(transaction);
    if (events != null) {
      events.forEach(handler);
    } else if (binlog.files().stream()
        .noneMatch(end -> end.file().equals(transaction.start.file()))) {
      return false;
    } else {
      binlog.read(
          transaction.start,
          event -> {
            handler.accept(event);
            return event.kind() != Event.Kind.XA_PREPARE;
          });
    }
    return true;
  }

  /**
   * Finds the transactions that one more file leaves prepared. Of two with one id, the later
   * counts.
   */
  private boolean readFurtherBack() {
    Place limit = unread;
    Optional<String> file =
        binlog.files().stream()
            .map(end -> new Place(end.file(), Place.FIRST))
            .filter(start -> start.rank() < limit.rank())
            .map(Place::file)
            .reduce((earlier, later) -> later);
    if (file.isEmpty()) {
      return false;
    }
    unread = new Place(file.get(), Place.FIRST);
    Map<String, Prepared> found = new HashMap<>();
    AtomicReference<Place> start = new AtomicReference<>(unread);
    binlog.scan(
        unread,
        limit,
        event -> {
          if (event.kind() == Event.Kind.GTID) {
            start.set(event.start());
          } else if (event.kind() == Event.Kind.XA_PREPARE && !event.isOnePhase()) {
            found.put(event.xid(), new Prepared(requireNonNull(start.get())));
          } else if (event.kind() == Event.Kind.QUERY) {
            Query query = Query.of(event);
            if (query.startsWith("XA COMMIT ") || query.startsWith("XA ROLLBACK ")) {
              found.remove(query.xid());
            }
          }
        });
    found.forEach(byXid::putIfAbsent);
    return true;
  }

  private void release(@Nullable Prepared transaction) {
    if (transaction != null) {
      heldBytes -= transaction.bytes;
      transaction.bytes = 0;
      transaction.events = null;
    }
  }
}
