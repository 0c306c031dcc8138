package io.freshet.topology.task;

import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Deletes the state of tables and generations that have ended, a piece at a time. */
public final class Sweeper {
  private record Sweep(long id, String prefix, String cursor) {}

  private final Store store;
  private final Records<Sweep> sweeps;

  public Sweeper(Store store) {
    this.store = store;
    this.sweeps = new Records<>(Space.SWEEPS.of(store), Sweep.class);
  }

  public void add(long owner) {
    add(2 * owner, Space.ownedBy(owner));
  }

  /** Adds a lane that its {@link Inbox} has forgotten. */
  public void addLane(long lane) {
    add(2 * lane + 1, Space.INBOX.key(Keys.ofLong(lane)));
  }

  private void add(long id, byte[] prefix) {
    String hex = HexFormat.of().formatHex(prefix);
    sweeps.put(id, new Sweep(id, hex, hex));
  }

  public boolean hasWork() {
    return !sweeps.isEmpty();
  }

  public void step(Fuel fuel) {
    if (!hasWork()) {
      return;
    }
    Sweep sweep = sweeps.all().get(0);
    List<byte[]> keys = new ArrayList<>();
    new MeteredStore(store, fuel)
        .scan(
            HexFormat.of().parseHex(sweep.cursor()),
            Keys.endOfPrefix(HexFormat.of().parseHex(sweep.prefix())),
            (key, value) -> keys.add(key) && fuel.isLeft());
    keys.forEach(store::delete);
    if (fuel.isLeft() || keys.isEmpty()) {
      sweeps.remove(sweep.id());
    } else {
      // Going on from a cursor saves stepping over the deleted keys again.
      String cursor = HexFormat.of().formatHex(keys.get(keys.size() - 1));
      sweeps.put(sweep.id(), new Sweep(sweep.id(), sweep.prefix(), cursor));
    }
  }
}
