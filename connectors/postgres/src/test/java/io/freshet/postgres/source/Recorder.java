package io.freshet.postgres.source;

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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A listener that keeps what it hears, for a test to take in order. */
class Recorder implements ChangeListener {
  /** A whole transaction. A misfit is noted with no change. */
  record Transaction(long id, List<Heard> heard, Position position, Instant time) {}

  record Heard(TableName table, @Nullable Change change) {}

  private final BlockingQueue<Transaction> transactions = new LinkedBlockingQueue<>();
  private final CompletableFuture<RuntimeException> fault = new CompletableFuture<>();
  private final List<Heard> open = new ArrayList<>();
  private long id;

  /** The columns that each misfit named. */
  final List<Set<String>> misfits = new CopyOnWriteArrayList<>();

  @Override
  public void begin(long transaction) {
    id = transaction;
  }

  @Override
  public void change(TableName table, Change change) {
    open.add(new Heard(table, change));
  }

  @Override
  public void misfit(TableName table, Set<String> columns) {
    misfits.add(columns);
    open.add(new Heard(table, null));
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
  List<Transaction> through(Position mark) {
    List<Transaction> taken = new ArrayList<>();
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              if (fault.isDone()) {
                throw fault.join();
              }
              for (Transaction next = transactions.poll();
                  next != null;
                  next = transactions.poll()) {
                taken.add(next);
                if (next.position().isAtOrAfter(mark)) {
                  return true;
                }
              }
              return false;
            });
    return taken;
  }

  List<@Nullable Change> changesThrough(Position mark) {
    List<@Nullable Change> changes = new ArrayList<>();
    through(mark).forEach(each -> each.heard().forEach(heard -> changes.add(heard.change())));
    return changes;
  }

  RuntimeException awaitFault() {
    return fault.orTimeout(1, TimeUnit.MINUTES).join();
  }
}
