package io.freshet.topology.task;

import io.freshet.core.store.Store;
import org.jspecify.annotations.Nullable;

/** A store whose every access burns fuel. */
public final class MeteredStore implements Store {
  private final Store store;
  private final Fuel fuel;

  public MeteredStore(Store store, Fuel fuel) {
    this.store = store;
    this.fuel = fuel;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] value = store.get(key);
    fuel.burn(value == null ? 0 : value.length);
    return value;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    fuel.burn((long) key.length + value.length);
    store.put(key, value);
  }

  @Override
  public void delete(byte[] key) {
    fuel.burn(0);
    store.delete(key);
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    fuel.burn(0);
    store.scan(from, to, metered(visitor));
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    fuel.burn(0);
    store.scanBackward(from, to, metered(visitor));
  }

  private Visitor metered(Visitor visitor) {
    return (key, value) -> {
      fuel.burn((long) key.length + value.length);
      return visitor.visit(key, value);
    };
  }
}
