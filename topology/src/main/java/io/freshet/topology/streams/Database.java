package io.freshet.topology.streams;

import io.freshet.core.store.Keys;
import io.freshet.core.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** One RocksDB, which holds only what is committed, and its place in the changelog. */
final class Database implements AutoCloseable {
  /** Above all keys of the state. */
  private static final byte[] OFFSET = {(byte) 0xFF, (byte) 0xFF};

  private final BloomFilter filter = new BloomFilter(10);
  private final Options options;

  /** RocksDB's log is on but not synced: a power cut may shorten it, and the changelog has more. */
  private final WriteOptions writing = new WriteOptions();

  private final RocksDB rocks;

  /** Making an iterator costs more than a short scan, and one stays true until the next write. */
  private final Deque<RocksIterator> idle = new ArrayDeque<>();

  Database(Path directory, Memory memory) {
    options = options(memory, filter);
    try {
      Files.createDirectories(directory);
      rocks = RocksDB.open(options, directory.toAbsolutePath().toString());
    } catch (IOException | RocksDBException e) {
      closeOptions();
      throw fault(e);
    }
  }

  /** Puts writes into a batch. */
  interface Writes {
    void addTo(WriteBatch batch) throws RocksDBException;
  }

  static void add(WriteBatch batch, byte[] key, byte @Nullable [] value) throws RocksDBException {
    if (value == null) {
      batch.delete(key);
    } else {
      batch.put(key, value);
    }
  }

  byte @Nullable [] get(byte[] key) {
    try {
      // keyMayExist is quicker for a missing key, but can hand over an empty value for a stored
      // one.
      return rocks.get(key);
    } catch (RocksDBException e) {
      throw new StoreException(fault(e));
    }
  }

  /** For reading alone. */
  RocksDB rocks() {
    return rocks;
  }

  @Nullable Long offset() {
    byte[] stored = get(OFFSET);
    return stored == null ? null : Keys.toLong(stored, 0);
  }

  /** Writes all or nothing. Without an offset, the state no longer has a place in the changelog. */
  void write(Writes writes, @Nullable Long offset) {
    closeIterators();
    try (WriteBatch batch = new WriteBatch()) {
      writes.addTo(batch);
      add(batch, OFFSET, offset == null ? null : Keys.ofLong(offset));
      rocks.write(writing, batch);
    } catch (RocksDBException e) {
      throw fault(e);
    }
  }

  /** The entries from one key up to another, in either direction. It is closed before any write. */
  Range range(byte[] from, byte[] to, boolean backward) {
    return new Range(idle.isEmpty() ? rocks.newIterator() : idle.pop(), from, to, backward);
  }

  @Override
  public void close() {
    closeIterators();
    rocks.close();
    closeOptions();
  }

  final class Range implements AutoCloseable {
    private final RocksIterator entries;
    private final byte[] from;
    private final byte[] to;
    private final boolean backward;
    private boolean started;

    private Range(RocksIterator entries, byte[] from, byte[] to, boolean backward) {
      this.entries = entries;
      this.from = from;
      this.to = to;
      this.backward = backward;
    }

    /** Moves to the next entry, and returns its key; null at the end. */
    byte @Nullable [] next() {
      move();
      if (!entries.isValid()) {
        try {
          entries.status();
        } catch (RocksDBException e) {
          throw new StoreException(fault(e));
        }
        return null;
      }
      byte[] key = entries.key();
      if (Arrays.compareUnsigned(key, to) >= 0) {
        return backward ? next() : null;
      }
      return backward && Arrays.compareUnsigned(key, from) < 0 ? null : key;
    }

    byte[] value() {
      return entries.value();
    }

    @Override
    public void close() {
      idle.push(entries);
    }

    private void move() {
      if (started && backward) {
        entries.prev();
      } else if (started) {
        entries.next();
      } else if (backward) {
        entries.seekForPrev(to);
      } else {
        entries.seek(from);
      }
      started = true;
    }
  }

  private void closeIterators() {
    idle.forEach(RocksIterator::close);
    idle.clear();
  }

  private void closeOptions() {
    writing.close();
    options.close();
    filter.close();
  }

  private static ProcessorStateException fault(Exception cause) {
    return new ProcessorStateException("RocksDB failed", cause);
  }

  private static Options options(Memory memory, BloomFilter filter) {
    BlockBasedTableConfig tables =
        new BlockBasedTableConfig()
            .setFilterPolicy(filter)
            .setBlockCache(memory.cache())
            .setCacheIndexAndFilterBlocks(true)
            .setPinL0FilterAndIndexBlocksInCache(true)
            .setCacheIndexAndFilterBlocksWithHighPriority(true);
    return new Options()
        .setCreateIfMissing(true)
        .setInfoLogLevel(InfoLogLevel.ERROR_LEVEL)
        .setKeepLogFileNum(2)
        .setIncreaseParallelism(Math.max(2, Runtime.getRuntime().availableProcessors()))
        .setTableFormatConfig(tables)
        .setWriteBufferManager(memory.writeBuffers())
        .setWriteBufferSize(memory.writeBufferBytes())
        .setMaxWriteBufferNumber(2)
        // A lone writer's sorted keys are each inserted from where the last one went.
        .setAllowConcurrentMemtableWrite(false)
        // Operators often look for a key that is not there.
        .setMemtablePrefixBloomSizeRatio(0.05)
        .setMemtableWholeKeyFiltering(true)
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        // A file's index and filter are read whole, and must fit a shard of the cache.
        .setTargetFileSizeBase(16 << 20)
        // All files are opened at each start otherwise, and kept open.
        .setMaxOpenFiles(512);
  }
}
