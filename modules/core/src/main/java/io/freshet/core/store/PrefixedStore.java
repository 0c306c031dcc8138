package io.freshet.core.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The part of a store whose keys start with a prefix, seen without that prefix. */
public final class PrefixedStore implements Store {
  private final Store whole;
  private final byte[] prefix;

  public PrefixedStore(Store whole, byte[] prefix) {
    this.whole = whole;
    this.prefix = prefix;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return whole.get(prefixed(key));
  }

  @Override
  public void put(byte[] key, byte[] value) {
    whole.put(prefixed(key), value);
  }

  @Override
  public void delete(byte[] key) {
    whole.delete(prefixed(key));
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    whole.scan(prefixed(from), prefixed(to), unprefixing(visitor));
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    whole.scanBackward(prefixed(from), prefixed(to), unprefixing(visitor));
  }

  private byte[] prefixed(byte[] key) {
    return Keys.concat(prefix, key);
  }

  private Visitor unprefixing(Visitor visitor) {
    return (key, value) -> visitor.visit(Arrays.copyOfRange(key, prefix.length, key.length), value);
  }
}
