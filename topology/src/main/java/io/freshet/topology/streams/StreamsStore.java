package io.freshet.topology.streams;

import io.freshet.core.store.Store;
import io.freshet.core.store.StoreException;
import java.util.Arrays;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A Streams store as a {@link Store}. */
final class StreamsStore implements Store {
  private final KeyValueStore<byte[], byte[]> store;

  StreamsStore(KeyValueStore<byte[], byte[]> store) {
    this.store = store;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    try {
      return store.get(key);
    } catch (RuntimeException e) {
      throw new StoreException(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    write(key, value);
  }

  @Override
  public void delete(byte[] key) {
    // The store's own delete reads the old value first.
    write(key, null);
  }

  @Override
  public void scan(byte[] from, byte[] to, Visitor visitor) {
    visit(from, to, store::range, visitor);
  }

  @Override
  public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
    visit(from, to, store::reverseRange, visitor);
  }

  private void write(byte[] key, byte @Nullable [] value) {
    try {
      store.put(key, value);
    } catch (RuntimeException e) {
      throw new StoreException(e);
    }
  }

  private static void visit(
      byte[] from,
      byte[] to,
      BiFunction<byte[], byte[], KeyValueIterator<byte[], byte[]>> range,
      Visitor visitor) {
    if (Arrays.compareUnsigned(from, to) >= 0) {
      return;
    }
    try (KeyValueIterator<byte[], byte[]> entries = range.apply(from, to)) {
      boolean wanted = true;
      while (wanted && entries.hasNext()) {
        KeyValue<byte[], byte[]> entry = entries.next();
        // A range of Streams includes its upper end.
        wanted = Arrays.equals(entry.key, to) || visitor.visit(entry.key, entry.value);
      }
    } catch (KafkaException e) {
      throw new StoreException(e);
    }
  }
}
