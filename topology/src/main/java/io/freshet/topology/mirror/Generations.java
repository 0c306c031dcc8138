package io.freshet.topology.mirror;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Store;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.topology.dataflow.Dataflow;
import io.freshet.topology.task.Exchange;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Records;
import io.freshet.topology.task.Space;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The generations that the mirror feeds, through their start, fill and end. */
final class Generations {
  /**
   * A generation that is fed.
   *
   * @param superseded whether it only keeps the view's table fresh until its successor is filled
   */
  private record Fed(PlannedGeneration planned, boolean superseded) {}

  private final Tables tables;
  private final int partitions;
  private final Exchange exchange;
  private final Records<Fed> fed;
  private final Records<Fill> fills;
  private final Map<Long, Feed> feeds = new TreeMap<>();

  Generations(Store store, Tables tables, int partitions, Exchange exchange) {
    this.tables = tables;
    this.partitions = partitions;
    this.exchange = exchange;
    fed = new Records<>(Space.GENERATIONS.of(store), Fed.class);
    fills = new Records<>(Space.FILLS.of(store), Fill.class);
    fed.all().forEach(generation -> connect(generation.planned()));
  }

  /** Starts the generations that are new, and ends or supersedes those that are missing. */
  void define(List<PlannedGeneration> wanted, @Nullable Instant clock, long epoch) {
    for (Fed old : fed.all()) {
      PlannedGeneration planned = old.planned();
      if (wanted.stream().anyMatch(other -> other.id() == planned.id())) {
        continue;
      }
      if (fillOf(planned.id()) == null
          && planned.tables().stream().allMatch(tables::has)
          && wanted.stream()
              .anyMatch(
                  other ->
                      other.view().equals(planned.view()) && other.group() == planned.group())) {
        fed.put(planned.id(), new Fed(planned, true));
      } else {
        end(planned.id());
      }
    }
    List<PlannedGeneration> added =
        wanted.stream().filter(planned -> fed.get(planned.id()) == null).toList();
    for (PlannedGeneration planned : added) {
      fed.put(planned.id(), new Fed(planned, false));
      for (int partition = 0; partition < partitions; partition++) {
        exchange.send(partition, new Message.Install(planned));
      }
      connect(planned).start(clock, epoch);
    }
    if (!added.isEmpty()) {
      // A table that is just as new has nothing to read: its load flows in like any change.
      Fill fill =
          new Fill(
              added.stream().map(PlannedGeneration::id).toList(),
              added.stream()
                  .flatMap(planned -> planned.tables().stream())
                  .distinct()
                  .filter(table -> !tables.isEmpty(table))
                  .toList(),
              "");
      fills.put(fill.id(), fill);
    }
  }

  /**
   * Ends the generations that read a retired column, so that none keeps a table fresh with its
   * NULLs.
   */
  void endReadersOfRetired(List<MirroredTable> mirrored) {
    for (long id : List.copyOf(feeds.keySet())) {
      if (mirrored.stream().anyMatch(requireNonNull(feeds.get(id))::readsRetired)) {
        end(id);
      }
    }
  }

  /** Ends all generations without a word to the workers, whose layout has had its day. */
  void abandon() {
    fills.all().forEach(fill -> fills.remove(fill.id()));
    fed.all().forEach(generation -> end(generation.planned().id()));
  }

  /** Hands a table's deltas to each generation that is to see them. */
  void push(long table, List<Delta> deltas, long epoch, Fuel fuel) {
    Selections all = new Selections(deltas);
    feeds.forEach(
        (id, feed) -> {
          Fill fill = fillOf(id);
          feed.push(
              table,
              fill == null || !fill.tables().contains(table)
                  ? all
                  : new Selections(fill.behind(table, deltas)),
              epoch,
              fuel);
          exchange.giveWay(fuel);
        });
  }

  void tick(@Nullable Instant before, Instant now, long epoch) {
    feeds.values().forEach(feed -> feed.tick(before, now, epoch));
  }

  boolean areFilling() {
    return !fills.isEmpty();
  }

  /** The oldest fill that has more of the mirror to read. */
  @Nullable Fill unread() {
    return fills.all().stream().filter(fill -> !fill.tables().isEmpty()).findFirst().orElse(null);
  }

  /** Reads a piece of the mirror for a fill. */
  void read(Fill fill, long epoch, Fuel fuel) {
    long table = fill.tables().get(0);
    List<Feed> readers =
        fill.generations().stream().map(feeds::get).filter(Objects::nonNull).toList();
    byte[] next = null;
    if (tables.has(table) && !readers.isEmpty()) {
      List<Delta> rows = new ArrayList<>();
      next = tables.rows(table, fuel).read(fill.cursorKey(), fuel, rows);
      Selections selections = new Selections(rows);
      readers.forEach(feed -> feed.push(table, selections, epoch, fuel));
    }
    fills.put(fill.id(), fill.advancedTo(next));
  }

  /** Declares all fills whole at once, so that their views appear together. */
  void finishFills() {
    fills.all().forEach(fill -> fills.remove(fill.id()));
    fed.all().stream().filter(Fed::superseded).forEach(old -> end(old.planned().id()));
  }

  List<Message.Standing> standings() {
    return fed.all().stream()
        .map(Fed::planned)
        .map(
            planned ->
                new Message.Standing(planned.id(), fillOf(planned.id()) == null, errorOf(planned)))
        .toList();
  }

  private @Nullable String errorOf(PlannedGeneration planned) {
    for (long id : planned.tables()) {
      TableState table = tables.get(id);
      if (table.diverged()) {
        return "the log changed a row of "
            + table.table().table().name()
            + " that it never brought. `freshet rebuild --from-source` loads the table again";
      }
    }
    return planned.error() != null
        ? planned.error()
        : requireNonNull(feeds.get(planned.id())).fault();
  }

  private @Nullable Fill fillOf(long generation) {
    for (Fill fill : fills.all()) {
      if (fill.generations().contains(generation)) {
        return fill;
      }
    }
    return null;
  }

  private Feed connect(PlannedGeneration planned) {
    List<MirroredTable> read = planned.tables().stream().map(id -> tables.get(id).table()).toList();
    Feed feed = new Feed(new Dataflow(planned, partitions, exchange), read);
    feeds.put(planned.id(), feed);
    return feed;
  }

  private void end(long generation) {
    fed.remove(generation);
    feeds.remove(generation);
  }
}
