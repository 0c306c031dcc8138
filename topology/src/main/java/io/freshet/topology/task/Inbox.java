package io.freshet.topology.task;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait their turn, in lanes, each ordered by epoch and then by arrival. A message
 * that is done before the next {@link #save} never reaches the store. Only the places of each
 * lane's first few are in memory, however many wait.
 */
public final class Inbox {
  private static final int WINDOW = 64;
  private static final int ARRIVAL_BITS = 40;

  private record Place(long lane, long epoch, long arrival) {
    static final Comparator<Place> ORDER =
        Comparator.comparingLong(Place::epoch).thenComparingLong(Place::arrival);

    static Place of(byte[] key) {
      return new Place(
          Keys.toLong(key, 0), Keys.toLong(key, Long.BYTES), Keys.toLong(key, 2 * Long.BYTES));
    }

    byte[] key() {
      return Keys.concat(Keys.ofLong(lane), Keys.concat(Keys.ofLong(epoch), Keys.ofLong(arrival)));
    }
  }

  private static final class Lane {
    /** Each place, and whether the store has it. */
    final TreeMap<Place, Boolean> window = new TreeMap<>(Place.ORDER);

    /** From here on the store may have places that the window lacks. */
    @Nullable Place horizon;

    Lane(long id) {
      horizon = new Place(id, Long.MIN_VALUE, 0);
    }

    boolean isBeyondHorizon(Place place) {
      return horizon != null && Place.ORDER.compare(place, horizon) >= 0;
    }
  }

  private final Store store;
  private final Map<Long, Lane> lanes = new HashMap<>();
  private final Map<Place, Message> unsaved = new LinkedHashMap<>();

  /** Counts the inboxes that have saved to this store, so that each numbers its arrivals higher. */
  private final Cell openings;

  private final long opening;
  private long arrivals;

  public Inbox(Store store) {
    this.store = store;
    openings = new Cell(store, 0);
    Row last = openings.get();
    opening = last == null ? 1 : (Long) requireNonNull(last.get(0)) + 1;
    arrivals = opening << ARRIVAL_BITS;
  }

  public void add(long lane, long epoch, Message message) {
    Place place = new Place(lane, epoch, ++arrivals);
    lane(lane).window.put(place, false);
    unsaved.put(place, message);
  }

  public boolean isEmpty(long lane) {
    return head(lane) == null;
  }

  /** The epoch of a lane's first message; the greatest long if there is none. */
  public long firstEpoch(long lane) {
    Place head = head(lane);
    return head == null ? Long.MAX_VALUE : head.epoch();
  }

  public Message first(long lane) {
    Place head = requireNonNull(head(lane));
    Message message = unsaved.get(head);
    return message != null ? message : Frames.decode(requireNonNull(store.get(head.key()))).get(0);
  }

  /** Is done with a lane's first message, but for the rest of it, if any, which keeps its place. */
  public void finishFirst(long lane, @Nullable Message rest) {
    Place head = requireNonNull(head(lane));
    if (rest != null) {
      unsaved.put(head, rest);
      return;
    }
    unsaved.remove(head);
    if (requireNonNull(lane(lane).window.remove(head))) {
      store.delete(head.key());
    }
  }

  /** Ends a lane for good. What the store has of it is left for the {@link Sweeper}. */
  public void forget(long lane) {
    unsaved.keySet().removeIf(place -> place.lane() == lane);
    lanes.remove(lane);
  }

  /** About how much heap the operators' rows take that have not been saved. */
  public long unsavedBytes() {
    long bytes = 0;
    for (Message message : unsaved.values()) {
      if (message instanceof Message.Batch batch) {
        bytes += batch.rows().stream().mapToLong(row -> row.row().footprint()).sum();
      }
    }
    return bytes;
  }

  public void save() {
    openings.set(Row.of(opening));
    unsaved.forEach(
        (place, message) -> {
          store.put(place.key(), Frames.encode(List.of(message)));
          lane(place.lane()).window.put(place, true);
        });
    unsaved.clear();
    for (Lane lane : lanes.values()) {
      while (lane.window.size() > WINDOW) {
        Place last = requireNonNull(lane.window.pollLastEntry()).getKey();
        if (!lane.isBeyondHorizon(last)) {
          lane.horizon = last;
        }
      }
    }
  }

  private Lane lane(long id) {
    return lanes.computeIfAbsent(id, Lane::new);
  }

  private @Nullable Place head(long id) {
    Lane lane = lane(id);
    Place from = lane.horizon;
    if (from != null && (lane.window.isEmpty() || lane.isBeyondHorizon(lane.window.firstKey()))) {
      List<Place> found = new ArrayList<>();
      store.scan(
          from.key(),
          Keys.ofLong(id + 1),
          (key, value) -> found.add(Place.of(key)) && found.size() <= WINDOW);
      lane.horizon = found.size() > WINDOW ? found.remove(WINDOW) : null;
      found.forEach(place -> lane.window.put(place, true));
    }
    return lane.window.isEmpty() ? null : lane.window.firstKey();
  }
}
