package io.freshet.topology.streams;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.KafkaFaults;
import io.freshet.log.topic.Topics;
import io.freshet.topology.task.Space;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's share of the topology, for one incarnation and layout. */
public final class Compute implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Compute.class);
  private static final long WAIT_MILLIS = 200;
  private static final long CHECK_MILLIS = 5_000;

  private final Cluster cluster;
  private final Topics topics;
  private final Consumer<Throwable> onFailure;
  private final LocalState state;
  private final Memory memory;
  private final StreamsConfig streamsSettings;
  private final Membership membership;
  private final Thread keeper = new Thread(this::keep, "freshet-compute");
  private final CountDownLatch closing = new CountDownLatch(1);
  private final AtomicBoolean over = new AtomicBoolean();
  private volatile @Nullable Application application;

  private Compute(
      Cluster cluster, Topics topics, ComputeSettings settings, Consumer<Throwable> onFailure) {
    this.cluster = cluster;
    this.topics = topics;
    this.onFailure = onFailure;
    state = new LocalState(settings.stateDirectory(), topics);
    state.loadRocksDb();
    memory =
        new Memory(
            settings.memoryBytes(), 1 + topics.partitions(), StreamsSettings.threads(topics));
    try {
      streamsSettings = StreamsSettings.of(cluster, topics, settings, memory);
      membership = new Membership(cluster, topics, settings.instance());
    } catch (KafkaException e) {
      memory.close();
      throw KafkaFaults.translate(cluster, e);
    }
  }

  /**
   * Starts the topology, once no process runs an older layout. It returns before that.
   *
   * @param onFailure hears once, on another thread, the {@link FreshetException} that has stopped
   *     it. The caller then closes it, but not from that thread. {@link ErrorCode#GAP} says that
   *     Kafka has lost something of these topics.
   */
  public static Compute start(
      Cluster cluster, Topics topics, ComputeSettings settings, Consumer<Throwable> onFailure) {
    Compute compute = new Compute(cluster, topics, settings, onFailure);
    compute.keeper.setDaemon(true);
    compute.keeper.start();
    return compute;
  }

  public ComputeStatus status() {
    Application running = application;
    return running == null ? ComputeStatus.WAITING : running.status();
  }

  /** About how large the state of some tables and generations is in the tasks that run here. */
  public Map<Long, Long> stateBytes(Collection<Long> ids) {
    Application running = application;
    return running == null ? Map.of() : running.stateBytes(ids);
  }

  /** Hands the tasks to the other processes at once. If there are none, keeps its place. */
  @Override
  public void close() {
    over.set(true);
    Application running;
    synchronized (this) {
      if (closing.getCount() == 0) {
        return;
      }
      closing.countDown();
      running = application;
    }
    // An interrupt would leave Streams running, and holding the state directory.
    boolean interrupted = Thread.interrupted();
    if (running == null || running.stop(membership.hasOthers())) {
      memory.close();
    }
    membership.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void keep() {
    try {
      for (int tries = 1; !membership.isClear(); tries++) {
        if (tries == 50) {
          LOG.warn("The topology waits for the processes that run its old number of partitions.");
        }
        if (closing.await(WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
          return;
        }
      }
      Application running = launch();
      while (running != null && !closing.await(CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
        membership.requireAnswer();
        if (running.check()) {
          state.renew();
        }
      }
    } catch (InterruptedException | RuntimeException | Error fault) {
      fail(fault);
    }
  }

  private synchronized @Nullable Application launch() {
    if (closing.getCount() == 0) {
      return null;
    }
    state.tidy();
    Runnable beforeTask =
        () -> {
          membership.requireSoleLayout();
          state.renew();
        };
    Application launched = new Application(topics, streamsSettings, memory, beforeTask, this::fail);
    application = launched;
    launched.start();
    return launched;
  }

  private void fail(Throwable fault) {
    if (!over.getAndSet(true)) {
      onFailure.accept(translate(fault));
    }
  }

  private FreshetException translate(Throwable fault) {
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      if (cause instanceof InvalidOffsetException lost) {
        return Space.gap("Kafka no longer has the topology's place in " + lost.partitions());
      } else if (cause instanceof RocksDBException) {
        return new RetriableException(
            ErrorCode.DATA_DIRECTORY_UNUSABLE,
            "RocksDB failed: " + cause.getMessage(),
            "Check that the data directory's disk is not full. If its files are damaged, delete its folder state, which is then restored from Kafka.",
            fault);
      }
    }
    return KafkaFaults.translate(cluster, fault);
  }
}
