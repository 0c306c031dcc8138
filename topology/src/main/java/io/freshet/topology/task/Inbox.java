package io.freshet.topology.task;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait their turn, in lanes, each ordered by epoch and then by arrival. A message
 * that is done before the next {@link #save} never reaches the store.
 */
public final class Inbox {
  private record Place(long lane, long epoch, long arrival) {
    static final Comparator<Place> ORDER =
        Comparator.comparingLong(Place::lane)
            .thenComparingLong(Place::epoch)
            .thenComparingLong(Place::arrival);

    byte[] key() {
      return Keys.concat(Keys.ofLong(lane), Keys.concat(Keys.ofLong(epoch), Keys.ofLong(arrival)));
    }
  }

  private final Store store;
  private final TreeSet<Place> places = new TreeSet<>(Place.ORDER);
  private final Set<Place> stored = new HashSet<>();
  private final Map<Place, Message> unsaved = new LinkedHashMap<>();
  private long arrivals;

  public Inbox(Store store) {
    this.store = store;
    store.scan(
        Keys.ofLong(0),
        Keys.ofLong(Long.MAX_VALUE),
        (key, value) -> {
          Place place =
              new Place(
                  Keys.toLong(key, 0),
                  Keys.toLong(key, Long.BYTES),
                  Keys.toLong(key, 2 * Long.BYTES));
          places.add(place);
          stored.add(place);
          arrivals = Math.max(arrivals, place.arrival());
          return true;
        });
  }

  public void add(long lane, long epoch, Message message) {
    Place place = new Place(lane, epoch, ++arrivals);
    places.add(place);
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
    places.remove(head);
    unsaved.remove(head);
    if (stored.remove(head)) {
      store.delete(head.key());
    }
  }

  public void clear(long lane) {
    while (!isEmpty(lane)) {
      finishFirst(lane, null);
    }
  }

  public void save() {
    unsaved.forEach((place, message) -> store.put(place.key(), Frames.encode(List.of(message))));
    stored.addAll(unsaved.keySet());
    unsaved.clear();
  }

  private @Nullable Place head(long lane) {
    Place next = places.ceiling(new Place(lane, Long.MIN_VALUE, 0));
    return next != null && next.lane() == lane ? next : null;
  }
}
