package io.freshet.topology.streams;

import static java.util.Objects.requireNonNull;

import io.freshet.core.store.Store;
import io.freshet.log.topic.TopicAdmin;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * A {@link BufferedStore} as Streams manages it: logged before each commit, written to RocksDB
 * after it, and restored from its changelog. Streams' own stores log, time and copy each single
 * write.
 */
final class DurableStore implements StateStore, CachedStateStore<byte[], byte[]> {
  private record Open(Database database, BufferedStore store) {}

  private final String name;
  private final Memory memory;
  private final Transactions transactions;
  private final StateSizes sizes;
  private final Position nowhere = Position.emptyPosition();
  private volatile @Nullable Open open;
  private Runnable beforeCommit = () -> {};

  private DurableStore(String name, Memory memory, Transactions transactions, StateSizes sizes) {
    this.name = name;
    this.memory = memory;
    this.sizes = sizes;
    this.transactions = transactions;
  }

  /** What a topology makes each task's store with. */
  record Builder(String name, Memory memory, Transactions transactions, StateSizes sizes)
      implements StoreBuilder<DurableStore> {
    @Override
    public DurableStore build() {
      return new DurableStore(name, memory, transactions, sizes);
    }

    @Override
    public boolean loggingEnabled() {
      return true;
    }

    @Override
    public Map<String, String> logConfig() {
      return Map.of(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(TopicAdmin.SEGMENT_BYTES));
    }

    @Override
    public Builder withCachingEnabled() {
      throw new UnsupportedOperationException();
    }

    @Override
    public Builder withCachingDisabled() {
      return this;
    }

    @Override
    public Builder withLoggingEnabled(Map<String, String> settings) {
      return this;
    }

    @Override
    public Builder withLoggingDisabled() {
      throw new UnsupportedOperationException();
    }
  }

  Store store() {
    return requireNonNull(open).store();
  }

  /**
   * Names what finishes the task's work and calls {@link #log}. Streams runs it before a commit.
   */
  void beforeCommit(Runnable action) {
    beforeCommit = action;
  }

  /** Sends the latest writes to the changelog. */
  void log(InternalProcessorContext<?, ?> context) {
    long now = context.currentSystemTimeMs();
    requireNonNull(open)
        .store()
        .log(
            (key, value) ->
                context.logChange(name, Bytes.wrap(key), value, now, new RecordHeaders(), nowhere));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    Database database =
        new Database(context.stateDir().toPath().resolve(LocalState.STORES).resolve(name), memory);
    open = new Open(database, new BufferedStore(database));
    sizes.opened(this, Topologies.nameOf(context.taskId()), database.rocks());
    context.register(root, (RecordBatchingStateRestoreCallback) this::restore);
  }

  @Override
  public void flushCache() {
    beforeCommit.run();
  }

  /** As it closes, Streams 4.4.0 commits its stores even if their transaction has just failed. */
  @Override
  public void commit(Map<TopicPartition, Long> changelogOffsets) {
    Open now = open;
    if (now != null && transactions.isCommitted() && now.store().isLogged()) {
      now.store().commit(changelogOffsets.values().stream().findAny().orElse(null));
    }
  }

  @Override
  public @Nullable Long committedOffset(TopicPartition changelog) {
    return requireNonNull(open).database().offset();
  }

  @Override
  public long approximateNumUncommittedBytes() {
    Open now = open;
    return now == null ? 0 : now.store().bytes();
  }

  /** The task is closed, or becomes a standby. What it has not committed, no other task's may. */
  @Override
  public void clearCache() {
    beforeCommit = () -> {};
    if (approximateNumUncommittedBytes() > 0) {
      transactions.spoil();
      requireNonNull(open).store().discard();
    }
  }

  @Override
  public void close() {
    clearCache();
    sizes.closing(this);
    Open last = open;
    open = null;
    if (last != null) {
      last.database().close();
    }
  }

  @Override
  public boolean isOpen() {
    return open != null;
  }

  @Override
  public boolean persistent() {
    return true;
  }

  @Override
  @SuppressWarnings("deprecation") // Streams keeps the offset in a file of its own otherwise.
  public boolean managesOffsets() {
    return true;
  }

  @Override
  public boolean setFlushListener(CacheFlushListener<byte[], byte[]> listener, boolean oldValues) {
    return false;
  }

  private void restore(Collection<ConsumerRecord<byte[], byte[]>> records) {
    requireNonNull(open)
        .database()
        .write(
            batch -> {
              for (ConsumerRecord<byte[], byte[]> record : records) {
                Database.add(batch, record.key(), record.value());
              }
            },
            records.stream().mapToLong(ConsumerRecord::offset).max().orElseThrow());
  }
}
