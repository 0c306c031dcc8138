package io.freshet.topology.streams;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;

/** RocksDB's options for every store. Streams creates it by its name, so it is public. */
public final class RocksDbTuning implements RocksDBConfigSetter {
  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> settings) {
    // Streams' default, universal compaction, can double the space that a large mirror needs.
    options.setCompactionStyle(CompactionStyle.LEVEL);
    options.setCompressionType(CompressionType.LZ4_COMPRESSION);
  }

  @Override
  public void close(String storeName, Options options) {}
}
