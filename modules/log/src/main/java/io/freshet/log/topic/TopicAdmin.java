package io.freshet.log.topic;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds and deletes a pipeline's topics and groups. */
public final class TopicAdmin implements AutoCloseable {
  /** Trimming frees whole segments, and a broker that crashed reads the last one again. */
  public static final int SEGMENT_BYTES = 16 << 20;

  private static final int FIRST_CONTACT_MILLIS = 10_000;
  private static final int REQUEST_MILLIS = 5_000;
  private static final int CALL_MILLIS = 30_000;

  private final Cluster cluster;
  private final Admin admin;

  public TopicAdmin(Cluster cluster) {
    this.cluster = cluster;
    Map<String, Object> settings =
        cluster.clientSettings(
            Map.of(
                AdminClientConfig.RETRY_BACKOFF_MS_CONFIG,
                20,
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
                REQUEST_MILLIS,
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                CALL_MILLIS),
            Map.of());
    this.admin = KafkaFaults.calling(cluster, () -> Admin.create(settings));
  }

  public Provision provision() {
    return new Provision(cluster, admin, this);
  }

  public Acls acls(Topics topics) {
    return new Acls(cluster, admin, topics);
  }

  public TopologyGroup topology(Topics topics) {
    return new TopologyGroup(cluster, admin, topics);
  }

  /** The names of a pipeline's topics, of whichever incarnation. */
  public Set<String> existing(Topics topics) {
    ListTopicsOptions quickly = new ListTopicsOptions().timeoutMs(FIRST_CONTACT_MILLIS);
    return KafkaFaults.calling(cluster, () -> admin.listTopics(quickly).names().get()).stream()
        .filter(topics::owns)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Kafka's id for each of these topics that exists. One that is made again has another. */
  public Map<String, String> ids(Collection<String> names) {
    Map<String, String> ids = new TreeMap<>();
    describe(names).forEach((name, topic) -> ids.put(name, topic.topicId().toString()));
    return ids;
  }

  /** Those of the topics that no longer have these ids. */
  public Set<String> lost(Map<String, String> ids) {
    Map<String, String> now = ids(ids.keySet());
    return ids.keySet().stream()
        .filter(name -> !Objects.equals(ids.get(name), now.get(name)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public void delete(Collection<String> names) {
    KafkaFaults.calling(cluster, () -> admin.deleteTopics(names).all().get());
  }

  /** Deletes a consumer group, and says whether there was one. */
  public boolean deleteGroup(String group) {
    return KafkaFaults.calling(
        cluster,
        () -> {
          try {
            // A static member stays until its session ends, long after its process.
            if (!admin.describeConsumerGroups(List.of(group)).all().get().values().stream()
                .allMatch(found -> found.members().isEmpty())) {
              admin
                  .removeMembersFromConsumerGroup(
                      group, new RemoveMembersFromConsumerGroupOptions())
                  .all()
                  .get();
            }
            admin.deleteConsumerGroups(List.of(group)).all().get();
            return true;
          } catch (ExecutionException e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
              return false;
            }
            throw e;
          }
        });
  }

  /** What these topics of one partition hold. */
  public Map<String, Extent> extents(Collection<String> names) {
    return KafkaFaults.calling(cluster, () -> Extent.of(admin, names));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  Map<String, TopicDescription> describe(Collection<String> names) {
    DescribeTopicsOptions quickly = new DescribeTopicsOptions().timeoutMs(FIRST_CONTACT_MILLIS);
    return KafkaFaults.calling(
        cluster,
        () -> {
          Map<String, TopicDescription> found = new HashMap<>();
          for (Future<TopicDescription> answer :
              admin.describeTopics(names, quickly).topicNameValues().values()) {
            try {
              found.put(answer.get().name(), answer.get());
            } catch (ExecutionException e) {
              if (e.getCause() instanceof TopicAuthorizationException) {
                throw new TopicAuthorizationException(new TreeSet<>(names));
              } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                throw e;
              }
            }
          }
          return found;
        });
  }
}
