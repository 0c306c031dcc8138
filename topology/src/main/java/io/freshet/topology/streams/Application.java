package io.freshet.topology.streams;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.log.topic.Topics;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/** One run of Kafka Streams. */
final class Application {
  private static final Duration GRACE = Duration.ofSeconds(6);

  /** Longer than any of the clients' timeouts, so that only a true hang gets this far. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Clients clients;
  private final Restores restores = new Restores();
  private final StateSizes sizes = new StateSizes();
  private final KafkaStreams streams;
  private long restored;
  private long moved = System.nanoTime();

  /**
   * @param beforeTask throws if a task may not start
   */
  Application(
      Topics topics,
      StreamsConfig settings,
      Memory memory,
      Runnable beforeTask,
      Consumer<Throwable> onFailure) {
    Inputs inputs = new Inputs();
    Transactions transactions = new Transactions();
    clients = new Clients(inputs, transactions);
    streams =
        new KafkaStreams(
            Topologies.build(topics, memory, inputs, transactions, sizes, beforeTask),
            settings,
            clients);
    streams.setGlobalStateRestoreListener(restores);
    streams.setUncaughtExceptionHandler(
        fault -> {
          onFailure.accept(fault);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
  }

  void start() {
    streams.start();
  }

  Map<Long, Long> stateBytes(Collection<Long> owners) {
    List<String> active = status().active();
    return owners.stream()
        .collect(Collectors.toMap(owner -> owner, owner -> sizes.of(owner, active)));
  }

  ComputeStatus status() {
    Set<ThreadMetadata> threads = streams.metadataForLocalThreads();
    return new ComputeStatus(
        streams.state().name(),
        names(threads, ThreadMetadata::activeTasks),
        names(threads, ThreadMetadata::standbyTasks),
        restores.areUnderWay(),
        restores.records());
  }

  /** Throws if Streams has stopped or hangs. Returns whether it has lately moved. */
  boolean check() {
    KafkaStreams.State state = streams.state();
    boolean moving = state == KafkaStreams.State.RUNNING || restores.records() > restored;
    restored = restores.records();
    if (moving) {
      moved = System.nanoTime();
    }
    if (!state.isRunningOrRebalancing()) {
      throw stuck("has stopped");
    } else if (clients.haveStalled(PATIENCE) || System.nanoTime() - moved > PATIENCE.toNanos()) {
      throw stuck("has got nowhere for " + PATIENCE.toMinutes() + " minutes");
    }
    return moving;
  }

  /** Returns whether all has stopped. If not, it goes on stopping. */
  boolean stop(boolean leaveGroup) {
    CloseOptions options =
        CloseOptions.timeout(GRACE)
            .withGroupMembershipOperation(
                leaveGroup
                    ? GroupMembershipOperation.LEAVE_GROUP
                    : GroupMembershipOperation.REMAIN_IN_GROUP);
    if (streams.close(options)) {
      return true;
    }
    clients.breakOff();
    return streams.close(options);
  }

  private static List<String> names(
      Set<ThreadMetadata> threads, Function<ThreadMetadata, Set<TaskMetadata>> tasks) {
    return threads.stream()
        .flatMap(thread -> tasks.apply(thread).stream())
        .map(TaskMetadata::taskId)
        .sorted()
        .map(Topologies::nameOf)
        .toList();
  }

  private static RetriableException stuck(String how) {
    return new RetriableException(
        ErrorCode.KAFKA_FAILED,
        "the topology " + how,
        "Check that Kafka is well. Nothing is lost: Freshet goes on from its last commit.",
        null);
  }
}
