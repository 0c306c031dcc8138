package io.freshet.topology.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.json.Json;
import io.freshet.core.store.Keys;
import io.freshet.core.store.Store;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A few records by id, read from memory and written through to a store as JSON. */
public final class Records<T> {
  private final Store store;
  private final NavigableMap<Long, T> records = new TreeMap<>();

  public Records(Store store, Class<T> type) {
    this.store = store;
    store.scan(
        Keys.ofLong(0),
        Keys.ofLong(Long.MAX_VALUE),
        (key, value) -> {
          records.put(Keys.toLong(key, 0), Json.read(new String(value, UTF_8), type));
          return true;
        });
  }

  public @Nullable T get(long id) {
    return records.get(id);
  }

  public boolean isEmpty() {
    return records.isEmpty();
  }

  /** A copy, in the ids' order. */
  public List<T> all() {
    return List.copyOf(records.values());
  }

  public void put(long id, T value) {
    records.put(id, value);
    store.put(Keys.ofLong(id), Json.write(value).getBytes(UTF_8));
  }

  public void remove(long id) {
    records.remove(id);
    store.delete(Keys.ofLong(id));
  }
}
