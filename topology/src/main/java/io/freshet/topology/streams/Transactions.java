package io.freshet.topology.streams;

import java.time.Duration;

/**
 * How each stream thread's Kafka transaction stands, which Streams tells neither a store nor a
 * processor. Every method speaks of the calling thread.
 */
final class Transactions {
  /** A third of a transaction's timeout. */
  private static final Duration DUE = StreamsSettings.TRANSACTION_TIMEOUT.dividedBy(3);

  private static final class Last {
    boolean open;
    boolean committed = true;
    long began;
    boolean spoiled;
  }

  @SuppressWarnings("ThreadLocalUsage") // It lives as long as the threads of one topology do.
  private final ThreadLocal<Last> last = ThreadLocal.withInitial(Last::new);

  void begin() {
    Last transaction = last.get();
    transaction.open = true;
    transaction.committed = false;
    transaction.began = System.nanoTime();
  }

  void end(boolean committed) {
    Last transaction = last.get();
    transaction.committed |= committed;
    transaction.open = false;
  }

  /** Whether Kafka has confirmed the last one, if there was any. */
  boolean isCommitted() {
    return last.get().committed;
  }

  /** Whether one has been open for so long that it should take on no more work. */
  boolean isOverdue() {
    Last transaction = last.get();
    return transaction.open && System.nanoTime() - transaction.began > DUE.toNanos();
  }

  /** A task has dropped writes that the open transaction may hold, or lack. */
  void spoil() {
    last.get().spoiled = true;
  }

  /** Whether none may be committed before the thread has a new producer. */
  boolean isSpoiled() {
    return last.get().spoiled;
  }

  void startAfresh() {
    last.get().spoiled = false;
  }
}
