package io.freshet.core.store;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store on the heap. */
public final class MemoryStore implements Store {
  private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);

  @Override
  public byte @Nullable [] get(byte[] key) {
    return entries.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    entries.put(key, value);
  }

  @Override
  public void delete(byte[] key) {
    entries.remove(key);
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    visit(range(from, to), visitor);
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    visit(range(from, to).descendingMap(), visitor);
  }

  public int size() {
    return entries.size();
  }

  private NavigableMap<byte[], byte[]> range(byte[] from, byte[] to) {
    return entries.subMap(from, true, Arrays.compareUnsigned(from, to) < 0 ? to : from, false);
  }

  private static void visit(Map<byte[], byte[]> range, Visitor visitor) {
    for (Map.Entry<byte[], byte[]> entry : range.entrySet()) {
      if (!visitor.visit(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }
}
