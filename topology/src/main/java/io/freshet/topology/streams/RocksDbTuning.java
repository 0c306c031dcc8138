package io.freshet.topology.streams;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;

/** RocksDB's options for every store. Streams creates it by its name, so it is public. */
public final class RocksDbTuning implements RocksDBConfigSetter {
  /** The setting that holds the {@link Memory}. */
  static final String MEMORY = "freshet.memory";

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> settings) {
    Memory memory = (Memory) requireNonNull(settings.get(MEMORY));
    // These come with a Bloom filter.
    BlockBasedTableConfig tables = (BlockBasedTableConfig) options.tableFormatConfig();
    tables.setBlockCache(memory.cache());
    tables.setCacheIndexAndFilterBlocks(true);
    tables.setCacheIndexAndFilterBlocksWithHighPriority(true);
    options.setTableFormatConfig(tables);
    options.setWriteBufferManager(memory.writeBuffers());
    options.setWriteBufferSize(memory.writeBufferBytes());
    options.setMaxWriteBufferNumber(2);
    // Streams' default, universal compaction, can double the space that a large mirror needs.
    options.setCompactionStyle(CompactionStyle.LEVEL);
    options.setCompressionType(CompressionType.LZ4_COMPRESSION);
    // Operators often look for a key that is not there, so the last level needs filters too.
    options.setOptimizeFiltersForHits(false);
    // A file's index and filter are read whole, and must fit a shard of the cache.
    options.setTargetFileSizeBase(16 << 20);
    // All files are opened at each start otherwise, and kept open.
    options.setMaxOpenFiles(512);
  }

  @Override
  public void close(String storeName, Options options) {}
}
