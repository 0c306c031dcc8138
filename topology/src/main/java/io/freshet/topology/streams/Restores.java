package io.freshet.topology.streams;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** Follows the restoring of active tasks' stores from their changelogs. */
final class Restores implements StateRestoreListener {
  private final Set<TopicPartition> underWay = ConcurrentHashMap.newKeySet();
  private final AtomicLong records = new AtomicLong();

  boolean areUnderWay() {
    return !underWay.isEmpty();
  }

  long records() {
    return records.get();
  }

  @Override
  public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {
    underWay.add(changelog);
  }

  @Override
  public void onBatchRestored(TopicPartition changelog, String store, long to, long count) {
    records.addAndGet(count);
  }

  @Override
  public void onRestoreEnd(TopicPartition changelog, String store, long total) {
    underWay.remove(changelog);
  }

  @Override
  public void onRestoreSuspended(TopicPartition changelog, String store, long total) {
    underWay.remove(changelog);
  }
}
