package io.freshet.contract;

import static org.awaitility.Awaitility.await;

import io.freshet.core.catalog.TableName;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A listener that keeps what it hears, for a test to take in order. */
public final class Transcript implements ChangeListener {
  /** A change, or else a misfit. */
  public record Entry(TableName table, @Nullable Change change, Set<String> misfit) {}

  /** A whole transaction. */
  public record Transaction(long id, List<Entry> entries, Position position, Instant time) {}

  private final BlockingQueue<Transaction> transactions = new LinkedBlockingQueue<>();
  private final CompletableFuture<RuntimeException> fault = new CompletableFuture<>();
  private final List<Entry> open = new ArrayList<>();
  private long id;

  @Override
  public void begin(long transaction) {
    id = transaction;
  }

  @Override
  public void change(TableName table, Change change) {
    open.add(new Entry(table, change, Set.of()));
  }

  @Override
  public void misfit(TableName table, Set<String> columns) {
    open.add(new Entry(table, null, columns));
  }

  @Override
  public void commit(Position position, Instant time) {
    transactions.add(new Transaction(id, List.copyOf(open), position, time));
    open.clear();
  }

  @Override
  public void failed(RuntimeException fault) {
    this.fault.complete(fault);
  }

  /** The transactions that were not yet taken, through the first at or after a mark. */
  public List<Transaction> through(Position mark) {
    List<Transaction> taken = new ArrayList<>();
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> {
              for (Transaction next = transactions.poll();
                  next != null;
                  next = transactions.poll()) {
                taken.add(next);
                if (next.position().isAtOrAfter(mark)) {
                  return true;
                }
              }
              if (fault.isDone()) {
                throw fault.join();
              }
              return false;
            });
    return taken;
  }

  public List<Entry> entriesThrough(Position mark) {
    return through(mark).stream().flatMap(transaction -> transaction.entries().stream()).toList();
  }

  public RuntimeException awaitFault() {
    return fault.orTimeout(2, TimeUnit.MINUTES).join();
  }
}
