package io.freshet.topology.mirror;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import io.freshet.core.store.Store;
import io.freshet.core.value.Timestamps;
import io.freshet.log.definition.Layout;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.topology.dataflow.Worker;
import io.freshet.topology.task.Cell;
import io.freshet.topology.task.Exchange;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Inbox;
import io.freshet.topology.task.Space;
import io.freshet.topology.task.Sweeper;
import io.freshet.topology.task.Task;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The task that reads the changes topic. It numbers the epochs: one ends at each of capture's
 * commits, or at the last of several that wait, and one more when a fill ends while the source is
 * quiet.
 */
public final class Mirror implements Task {
  /** Messages in capture's order. Each table's id is the lane of changes that wait for its load. */
  private static final long MAIN_LANE = 0;

  /**
   * So many epochs may be on their way through the workers. Later changes wait here, where their
   * epochs are joined: a worker can join none, and would fall ever further behind.
   */
  private static final long EPOCHS_AHEAD = 2;

  /** Of heap. The first epochs are small, so that a cold start soon has something to show. */
  private static final long FIRST_EPOCH_BYTES = 64 << 10;

  /** An epoch that is on its way through Kafka must be finished before any other shows. */
  private static final long MOST_EXCHANGED_EPOCH_BYTES = 8 << 20;

  private static final long MOST_EPOCH_BYTES = 64 << 20;

  /** The sink writer holds a few times as much, and must stage an epoch that outgrows that. */
  private static final long ENOUGH_DELTA_BYTES = 8 << 20;

  private final int partitions;
  private final Exchange exchange;
  private final Cell counters;
  private final Inbox inbox;
  private final Sweeper sweeper;
  private final Tables tables;
  private final Generations generations;
  private final Succession succession;

  private long epoch = 1;

  /** The last epoch that is known to have reached the groups' logs. */
  private long delivered;

  /** The last of capture's commits. Its time, which never goes back, is the clock. */
  private Message.@Nullable Commit commit;

  /** A later commit, which ends an epoch unless another takes its place. None is left at a save. */
  private Message.@Nullable Commit pending;

  /** Of the changes in the open epoch, and how many it should end after. */
  private long epochBytes;

  private long wantedEpochBytes = FIRST_EPOCH_BYTES;

  /** Of the deltas that are known to have left since the last epoch ended. */
  private long deltaBytes;

  /** Whether changes have come since that commit, so that an epoch cannot end here. */
  private boolean inTransaction;

  /**
   * Whether loads, fills and sweeps are owed a piece of the current run. One that brings changes
   * owes none, or a steady stream of small ones would queue up behind as many pieces.
   */
  private boolean choresDue = true;

  /** Throws {@link #outdated} if a later layout has run on this store. */
  public Mirror(Layout layout, Store store, Exchange exchange) {
    this.partitions = layout.partitions();
    succession = new Succession(layout, store);
    this.exchange = exchange;
    counters = new Cell(Space.COUNTERS.of(store), 0);
    inbox = new Inbox(Space.INBOX.of(store));
    sweeper = new Sweeper(store);
    tables = new Tables(store);
    generations = new Generations(store, tables, partitions, exchange);
    Row saved = counters.get();
    if (saved != null) {
      epoch = (Long) requireNonNull(saved.get(0));
      inTransaction = (Boolean) requireNonNull(saved.get(1));
      delivered = (Long) requireNonNull(saved.get(4));
      if (saved.get(2) instanceof Long position && saved.get(3) instanceof Long time) {
        commit = new Message.Commit(position, Timestamps.toInstant(time), false);
      }
    }
  }

  /** The fault of a topology whose layout has been replaced. */
  public static FreshetException outdated() {
    return new RetriableException(
        ErrorCode.FENCED,
        "this process runs a number of partitions that the pipeline has since given up",
        "Nothing is needed: it follows once it has read the pipeline's last definition.",
        null);
  }

  /** Whether this layout has run on the store before. */
  public boolean hasRun() {
    return succession.hasTakenOver();
  }

  @Override
  public boolean isOwedARun() {
    return succession.isAwaited();
  }

  @Override
  public void receive(Message message) {
    if (message instanceof Message.Progress receipt) {
      delivered = Math.max(delivered, receipt.closed().get(0));
      return;
    }
    choresDue = false;
    if (!(message instanceof Message.Bookmark)) {
      inbox.add(MAIN_LANE, 0, message);
    }
  }

  @Override
  public boolean run(Fuel fuel) {
    work(fuel, false);
    return save(fuel);
  }

  @Override
  public void advance(Fuel fuel) {
    work(fuel, true);
  }

  private void work(Fuel fuel, boolean moreMayCome) {
    boolean going = true;
    while (going && fuel.isLeft()) {
      going = step(fuel, moreMayCome);
    }
  }

  /** Does one thing, and returns whether there was one to do in this run. */
  boolean step(Fuel fuel, boolean moreMayCome) {
    if (!succession.hasTakenOver()) {
      generations.abandon();
      feed(succession.takeOver(), false);
      return true;
    }
    if (isAhead()) {
      return false;
    }
    if (!inbox.isEmpty(MAIN_LANE)) {
      gather(fuel);
      return true;
    }
    if (pending != null) {
      return !moreMayCome && endPending(fuel);
    }
    if (canEndQuietly()) {
      endEpoch(requireNonNull(commit));
      return true;
    }
    return doChores(fuel);
  }

  /** Hears of deltas on their way to a group's log. */
  void noteDeltas(List<WeightedRow> rows) {
    for (WeightedRow row : rows) {
      deltaBytes += row.row().footprint();
    }
  }

  /** Ends a run, and returns whether work is left. */
  boolean save(Fuel fuel) {
    endPending(fuel);
    choresDue = true;
    inbox.save();
    counters.set(
        Row.of(
            epoch,
            inTransaction,
            commit == null ? null : commit.position(),
            commit == null ? null : Timestamps.of(commit.time()),
            delivered));
    return isOwedARun()
        || (!isAhead() && (!inbox.isEmpty(MAIN_LANE) || hasChores() || canEndQuietly()));
  }

  private void gather(Fuel fuel) {
    Gathering gathered = new Gathering(inbox, MAIN_LANE, pending, wantedEpochBytes - epochBytes);
    if (gathered.bytes() == 0 && pending == null) {
      inbox.finishFirst(MAIN_LANE, handle(inbox.first(MAIN_LANE), fuel.piece()));
      return;
    }
    epochBytes += gathered.bytes();
    gathered.whole().forEach(changes -> handle(changes, fuel.piece()));
    pending = gathered.commit();
    if (!gathered.mayGoOn() || epochBytes >= wantedEpochBytes || deltaBytes >= ENOUGH_DELTA_BYTES) {
      endPending(fuel);
    }
    gathered.open().forEach(changes -> handle(changes, fuel.piece()));
  }

  /** Returns whether there was a commit to end an epoch at. */
  private boolean endPending(Fuel fuel) {
    Message.Commit next = pending;
    if (next == null) {
      return false;
    }
    pending = null;
    doChores(fuel); // Before the end of an epoch, so that a small fill is whole within it.
    inTransaction = false;
    endEpoch(next);
    wantedEpochBytes =
        Math.min(
            partitions == 1 ? MOST_EPOCH_BYTES : MOST_EXCHANGED_EPOCH_BYTES,
            wantedEpochBytes + Math.min(wantedEpochBytes, epochBytes));
    epochBytes = 0;
    deltaBytes = 0;
    return true;
  }

  /** Returns the part of the message that is left for later, if any. */
  private @Nullable Message handle(Message message, Fuel fuel) {
    if (message instanceof Message.Changes changes) {
      inTransaction = true;
      if (isCurrent(tables.get(changes.table()))) {
        return apply(changes, fuel);
      }
      inbox.add(changes.table(), 0, changes);
      choresDue |=
          tables.get(changes.table()).loaded(); // The lane must shrink faster than it grows.

    } else if (message instanceof Message.Load load) {
      return apply(
          new Message.Changes(load.table(), load.rows().stream().map(Change::insert).toList()),
          fuel);
    } else if (message instanceof Message.Loaded loaded) {
      tables.markLoaded(loaded.table());
    } else if (message instanceof Message.Define define) {
      for (long gone : tables.define(define.definition().tables())) {
        inbox.forget(gone);
        sweeper.addLane(gone);
        sweeper.add(gone);
      }
      generations.endReadersOfRetired(define.definition().tables());
      boolean wasFeeding = succession.isFeeding();
      succession.define(define.definition());
      feed(define.definition().fastGenerations(), wasFeeding);
      choresDue = true;
    } else {
      throw new IllegalArgumentException("not for the mirror: " + message.getClass());
    }
    return null;
  }

  /** Feeds these generations from now on, or none if the last definition is another layout's. */
  private void feed(List<PlannedGeneration> wanted, boolean wasFeeding) {
    if (!succession.isFeeding()) {
      generations.abandon();
      return;
    }
    if (!wasFeeding) {
      delivered = epoch - 1;
      broadcast(new Message.Progress(Worker.MIRROR, List.of(epoch - 1)));
    }
    generations.define(wanted, clock(), epoch);
  }

  private @Nullable Message apply(Message.Changes changes, Fuel fuel) {
    List<Delta> deltas = new ArrayList<>();
    List<Change> rest = tables.apply(changes.table(), changes.changes(), fuel, deltas);
    generations.push(changes.table(), deltas, epoch, fuel);
    return rest.isEmpty() ? null : new Message.Changes(changes.table(), rest);
  }

  /** Spends one piece of fuel a run on chores, so that live views keep their pace meanwhile. */
  private boolean doChores(Fuel whole) {
    if (!choresDue || !hasChores()) {
      return false;
    }
    choresDue = false;
    Fuel fuel = whole.piece();
    while (fuel.isLeft() && hasChores()) {
      TableState behind = tableBehind();
      Fill unread = generations.unread();
      if (behind != null) {
        inbox.finishFirst(behind.id(), apply((Message.Changes) inbox.first(behind.id()), fuel));
      } else if (unread != null) {
        generations.read(unread, epoch, fuel);
      } else {
        sweeper.step(fuel);
      }
    }
    return true;
  }

  private boolean isAhead() {
    return partitions > 1 && succession.isFeeding() && epoch - delivered > EPOCHS_AHEAD;
  }

  private boolean hasChores() {
    return sweeper.hasWork() || tableBehind() != null || generations.unread() != null;
  }

  /** A loaded table with changes that waited for the load. */
  private @Nullable TableState tableBehind() {
    for (TableState table : tables.all()) {
      if (table.loaded() && !inbox.isEmpty(table.id())) {
        return table;
      }
    }
    return null;
  }

  private boolean isCurrent(TableState table) {
    return table.loaded() && inbox.isEmpty(table.id());
  }

  private boolean fillsAreWhole() {
    return generations.areFilling()
        && generations.unread() == null
        && tables.all().stream().allMatch(this::isCurrent);
  }

  private boolean canEndQuietly() {
    return commit != null && !inTransaction && fillsAreWhole();
  }

  private void endEpoch(Message.Commit next) {
    Instant clock = clock();
    if (clock == null || next.time().isAfter(clock)) {
      generations.tick(clock, next.time(), epoch);
      clock = next.time();
    }
    commit = new Message.Commit(next.position(), clock, false);
    if (fillsAreWhole()) {
      generations.finishFills();
    }
    if (succession.isFeeding()) {
      broadcast(
          new Message.EpochEnd(
              epoch++,
              new Message.Commit(next.position(), clock, next.marked()),
              generations.standings()));
    }
  }

  private void broadcast(Message message) {
    for (int partition = 0; partition < partitions; partition++) {
      exchange.send(partition, message);
    }
  }

  private @Nullable Instant clock() {
    return commit == null ? null : commit.time();
  }
}
