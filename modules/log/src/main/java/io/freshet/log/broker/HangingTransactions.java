package io.freshet.log.broker;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.RetriableException;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.KafkaFaults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds transactions that are open in a partition though their coordinator is done with them, as
 * {@link Registration} describes. Nobody reads past one, and only chance will end it.
 *
 * <p>It can miss one: if its producer writes to that partition again between two looks, those
 * records share the fate of that later transaction. That is right unless just one of them aborts.
 */
public final class HangingTransactions implements AutoCloseable {
  /**
   * A coordinator without a leader lists none of its producers. Those that nobody lists are given
   * the longest time that brokers allow a transaction by default.
   */
  private static final Duration UNLISTED = Duration.ofMinutes(15);

  private static final Set<TransactionState> UNDER_WAY =
      Set.of(
          TransactionState.ONGOING,
          TransactionState.PREPARE_COMMIT,
          TransactionState.PREPARE_ABORT,
          TransactionState.PREPARE_EPOCH_FENCE,
          TransactionState.UNKNOWN);

  /** A transaction that is open in a partition, from an offset on. */
  public record Open(String topic, int partition, long producer, long firstOffset) {}

  private final Cluster cluster;
  private final Admin admin;
  private Map<Open, Long> openSince = Map.of();
  private Set<Open> disowned = Set.of();

  public HangingTransactions(Cluster cluster) {
    this.cluster = cluster;
    try {
      admin =
          Admin.create(
              cluster.clientSettings(
                  Map.of(
                      AdminClientConfig.RETRY_BACKOFF_MS_CONFIG,
                      100,
                      AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
                      10_000,
                      AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                      10_000),
                  Map.of()));
    } catch (KafkaException e) {
      throw KafkaFaults.translate(cluster, e);
    }
  }

  /**
   * Looks at these topics, for which it needs Read, and Describe on their writers' transactional
   * ids. A sound transaction's markers are written before its coordinator is done with it. So one
   * hangs if it is still open after a look that found its coordinator done: the third look tells.
   *
   * @throws RetriableException if Kafka cannot tell now, or a topic is missing
   */
  public List<Open> look(Collection<String> topics) {
    try {
      long now = System.nanoTime();
      Map<Open, Long> open = new HashMap<>();
      openIn(topics).forEach(one -> open.put(one, openSince.getOrDefault(one, now)));
      List<Open> hanging = disowned.stream().filter(open::containsKey).toList();
      // Nearly all transactions end between two looks, and the coordinators are not asked of those.
      disowned = disowned(open.keySet().stream().filter(openSince::containsKey).toList(), now);
      openSince = open;
      return hanging;
    } catch (ExecutionException e) {
      throw KafkaFaults.translate(cluster, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KafkaFaults.translate(cluster, e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private List<Open> openIn(Collection<String> topics)
      throws ExecutionException, InterruptedException {
    List<TopicPartition> partitions = new ArrayList<>();
    for (TopicDescription topic : admin.describeTopics(topics).allTopicNames().get().values()) {
      topic
          .partitions()
          .forEach(one -> partitions.add(new TopicPartition(topic.name(), one.partition())));
    }
    List<Open> open = new ArrayList<>();
    admin
        .describeProducers(partitions)
        .all()
        .get()
        .forEach(
            (where, writers) -> {
              for (ProducerState writer : writers.activeProducers()) {
                writer
                    .currentTransactionStartOffset()
                    .ifPresent(
                        first ->
                            open.add(
                                new Open(
                                    where.topic(), where.partition(), writer.producerId(), first)));
              }
            });
    return open;
  }

  private Set<Open> disowned(List<Open> lasting, long now)
      throws ExecutionException, InterruptedException {
    if (lasting.isEmpty()) {
      return Set.of();
    }
    ListTransactionsOptions theirs =
        new ListTransactionsOptions()
            .filterProducerIds(lasting.stream().map(Open::producer).toList());
    List<String> ids =
        admin.listTransactions(theirs).all().get().stream()
            .map(TransactionListing::transactionalId)
            .distinct()
            .toList();
    Map<Long, TransactionDescription> byProducer = new HashMap<>();
    admin
        .describeTransactions(ids)
        .all()
        .get()
        .values()
        .forEach(one -> byProducer.put(one.producerId(), one));
    Set<Open> found = new HashSet<>();
    for (Open open : lasting) {
      TransactionDescription known = byProducer.get(open.producer());
      if (known == null
          ? now - requireNonNull(openSince.get(open)) > UNLISTED.toNanos()
          : !covers(known, open)) {
        found.add(open);
      }
    }
    return found;
  }

  private static boolean covers(TransactionDescription transaction, Open open) {
    return UNDER_WAY.contains(transaction.state())
        && transaction
            .topicPartitions()
            .contains(new TopicPartition(open.topic(), open.partition()));
  }
}
