package io.freshet.topology.streams;

import java.lang.reflect.Field;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.rocksdb.WriteOptions;

/** Streams' transactional RocksDB store, made to hold all that is committed, and nothing else. */
final class DurableStore extends RocksDBStore {
  private static final String METRICS = "rocksdb";

  private final Transactions transactions;
  private final Position nowhere = Position.emptyPosition();

  private DurableStore(String name, Transactions transactions) {
    super(name, METRICS);
    this.transactions = transactions;
  }

  static KeyValueBytesStoreSupplier supplier(String name, Transactions transactions) {
    return new KeyValueBytesStoreSupplier() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public KeyValueStore<Bytes, byte[]> get() {
        return new DurableStore(name, transactions);
      }

      @Override
      public String metricsScope() {
        return METRICS;
      }
    };
  }

  /**
   * Turns on RocksDB's own log, for which Streams has no setting. Without it a crash loses what is
   * in the write buffers, which is all of a small store. A commit's rows and its changelog offset
   * are one entry there, so a power cut may shorten that log without harm.
   */
  @Override
  public void init(StateStoreContext context, StateStore root) {
    super.init(context, root);
    try {
      Field options = RocksDBStore.class.getDeclaredField("wOptions");
      options.setAccessible(true);
      ((WriteOptions) options.get(this)).setDisableWAL(false);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "this is not the Kafka Streams that Freshet was built for", e);
    }
  }

  /** As it closes, Streams 4.4.0 commits its stores even if their transaction has just failed. */
  @Override
  public synchronized void commit(Map<TopicPartition, Long> changelogOffsets) {
    if (transactions.isCommitted()) {
      super.commit(changelogOffsets);
    }
  }

  /** Only interactive queries need a position, but Streams has it copied at every write. */
  @Override
  public Position getPosition() {
    return nowhere;
  }
}
