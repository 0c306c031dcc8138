package io.freshet.mysql.source;

import io.freshet.core.catalog.Table;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Position;
import io.freshet.mysql.binlog.Dump;
import io.freshet.mysql.binlog.Event;
import io.freshet.mysql.binlog.Place;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A running read of the binary log. One thread receives events and another calls the listener, so
 * that a mark need not wait for the server to send something.
 */
final class BinlogStream implements ChangeStream {
  private static final long MAX_BYTES = 1 << 20;

  private final Server server;
  private final ChangeListener listener;
  private final Dump dump;
  private final Thread receiver;
  private final Thread sender;

  private List<Event> inbox = new ArrayList<>();
  private long inboxBytes;
  private boolean marked;
  private @Nullable RuntimeException fault;
  private volatile boolean closed;

  BinlogStream(
      Server server, long serverId, Position after, List<Table> tables, ChangeListener listener) {
    Token token = Token.of(after).orElseThrow(Transactions::gap);
    this.server = server;
    this.listener = listener;
    dump = new Dump(server.connections(), serverId);
    server.timeline().resume(token.place().rank(), after.order());
    receiver = new Thread(() -> receive(token.place()), "freshet-binlog");
    sender =
        new Thread(
            () -> send(() -> new Transactions(server, token, after.order(), tables, listener)),
            "freshet-stream");
  }

  void start() {
    for (Thread thread : List.of(receiver, sender)) {
      thread.setDaemon(true);
      thread.start();
    }
  }

  boolean isClosed() {
    return closed;
  }

  /** The timeline has a new mark. */
  synchronized void wake() {
    marked = true;
    notifyAll();
  }

  /** The server frees its log by age, whoever reads it. */
  @Override
  public void confirm(Position position) {
    server.timeline().forget(position.order());
  }

  @Override
  public void close() {
    stop();
    if (!Thread.currentThread().equals(sender)) {
      sender.interrupt();
      try {
        sender.join(10_000);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void stop() {
    closed = true;
    dump.close();
    wake();
  }

  private void receive(Place from) {
    try {
      dump.read(from, this::offer);
    } catch (RuntimeException | Error e) {
      synchronized (this) {
        fault = unchecked(e);
        notifyAll();
      }
    }
  }

  private synchronized boolean offer(Event event) {
    try {
      while (!closed && inboxBytes >= MAX_BYTES) {
        wait();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    inbox.add(event);
    inboxBytes += event.footprint();
    notifyAll();
    return !closed;
  }

  private void send(Supplier<Transactions> opener) {
    try {
      Transactions transactions = opener.get();
      while (!closed) {
        for (Iterator<Event> events = take().iterator(); events.hasNext() && !closed; ) {
          transactions.accept(events.next());
          transactions.sendMark();
        }
        if (!closed) {
          transactions.sendMark();
        }
      }
    } catch (RuntimeException | InterruptedException | Error e) {
      if (!closed) {
        listener.failed(unchecked(e));
      }
    } finally {
      stop();
    }
  }

  private synchronized List<Event> take() throws InterruptedException {
    while (inbox.isEmpty() && !marked && fault == null) {
      wait();
    }
    if (inbox.isEmpty() && fault != null) {
      throw fault;
    }
    List<Event> taken = inbox;
    inbox = new ArrayList<>();
    inboxBytes = 0;
    marked = false;
    notifyAll();
    return taken;
  }

  private static RuntimeException unchecked(Throwable fault) {
    return fault instanceof RuntimeException known
        ? known
        : new IllegalStateException("the stream failed", fault);
  }
}
