package io.freshet.topology.streams;

import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.WriteBufferManager;

/**
 * Divides a process's memory for the topology. RocksDB gets half, as one cache that all stores'
 * blocks, indexes, filters and write buffers are charged to. The rest is mostly heap.
 */
final class Memory implements AutoCloseable {
  private static final long MEBIBYTE = 1 << 20;
  private static final double INDEX_SHARE = 0.25;

  private final long bytes;
  private final int stores;
  private final int threads;
  private final Cache cache;
  private final WriteBufferManager writeBuffers;

  Memory(long bytes, int stores, int threads) {
    this.bytes = bytes;
    this.stores = stores;
    this.threads = threads;
    cache = new LRUCache(bytes / 2, -1, false, INDEX_SHARE);
    writeBuffers = new WriteBufferManager(bytes / 4, cache);
  }

  Cache cache() {
    return cache;
  }

  WriteBufferManager writeBuffers() {
    return writeBuffers;
  }

  /** Each store can fill one while another is flushed, so idle stores never starve a busy one. */
  long writeBufferBytes() {
    return Math.min(32 * MEBIBYTE, bytes / 4 / stores / 2);
  }

  /** Of heap, for all stores. */
  long uncommittedBytes() {
    return bytes * 3 / 16;
  }

  /** For each thread's producer. */
  long sendBytes() {
    return Math.max(2 * MEBIBYTE, bytes / 12 / threads);
  }

  /** For one answer of a broker to one of each thread's two consumers, compressed. */
  int fetchBytes() {
    return (int) Math.min(16 * MEBIBYTE, bytes / 96 / threads);
  }

  @Override
  public void close() {
    writeBuffers.close();
    cache.close();
  }
}
