package io.freshet.log.topic;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates the topics that are missing, and checks those that somebody else has made. */
public final class Provision {
  private static final long POLL_MILLIS = 20;
  private static final int MOST_POLLS = 500;

  private final Cluster cluster;
  private final Admin admin;
  private final TopicAdmin topics;

  Provision(Cluster cluster, Admin admin, TopicAdmin topics) {
    this.cluster = cluster;
    this.admin = admin;
    this.topics = topics;
  }

  /** Sees to it that the topics are there, and returns Kafka's id for each. */
  public Map<String, String> create(List<TopicSpec> wanted) {
    prepare(wanted, false);
    return KafkaFaults.calling(
        cluster,
        () -> {
          // The brokers hear of a new topic a moment after the controller.
          for (int poll = 0; poll < MOST_POLLS; poll++) {
            Map<String, String> ids = topics.ids(names(wanted));
            if (ids.size() == wanted.size()) {
              return ids;
            }
            Thread.sleep(POLL_MILLIS);
          }
          throw new TimeoutException("the new topics did not appear");
        });
  }

  /** Throws what {@link #create} would throw as things stand. Changes nothing. */
  public void check(List<TopicSpec> wanted) {
    prepare(wanted, true);
  }

  /** The commands with which an administrator makes the topics. */
  public List<String> commands(List<TopicSpec> wanted) {
    int replicas = replicas();
    return wanted.stream()
        .map(
            topic ->
                "%s --create --topic %s --partitions %d --replication-factor %d%s"
                    .formatted(
                        cluster.tool("kafka-topics.sh"),
                        topic.name(),
                        topic.partitions(),
                        replicas,
                        cluster.topics().of(topic, replicas).entrySet().stream()
                            .map(property -> " --config " + property)
                            .collect(Collectors.joining())))
        .toList();
  }

  private void prepare(List<TopicSpec> wanted, boolean onlyAsk) {
    Map<String, TopicDescription> found = topics.describe(names(wanted));
    checkMade(wanted.stream().filter(topic -> found.containsKey(topic.name())).toList(), found);
    List<TopicSpec> missing =
        wanted.stream().filter(topic -> !found.containsKey(topic.name())).toList();
    if (missing.isEmpty()) {
      return;
    }
    int replicas = replicas();
    List<NewTopic> requests =
        missing.stream()
            .map(
                topic ->
                    new NewTopic(topic.name(), topic.partitions(), (short) replicas)
                        .configs(cluster.topics().of(topic, replicas)))
            .toList();
    for (Future<Void> outcome :
        admin
            .createTopics(requests, new CreateTopicsOptions().validateOnly(onlyAsk))
            .values()
            .values()) {
      KafkaFaults.calling(
          cluster,
          () -> {
            try {
              outcome.get();
            } catch (ExecutionException e) {
              explain(e, missing);
            }
            return true;
          });
    }
  }

  private void explain(ExecutionException fault, List<TopicSpec> missing)
      throws ExecutionException {
    Throwable cause = fault.getCause();
    if (cause instanceof AuthorizationException || cause instanceof PolicyViolationException) {
      throw new FreshetException(
          ErrorCode.PRIVILEGE_MISSING,
          "Kafka at "
              + cluster
              + " lacks topics that we may not create: "
              + String.join(", ", names(missing)),
          "Have an administrator run:\n"
              + String.join("\n", commands(missing))
              + "\nOr, to let Freshet create its topics, now and later:\n"
              + Acls.creation(cluster, missing.get(0).pipeline()),
          cause);
    } else if (cause instanceof InvalidConfigurationException
        || cause instanceof InvalidReplicationFactorException) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "Kafka at " + cluster + " refused the topics' settings: " + cause.getMessage(),
          "Check --replication-factor, and the properties under topics: in the settings file.",
          cause);
    } else if (!(cause instanceof TopicExistsException)) {
      throw fault;
    }
  }

  /** Kafka's defaults would delete a log after seven days, and say nothing. */
  private void checkMade(List<TopicSpec> made, Map<String, TopicDescription> found) {
    Map<ConfigResource, Config> configs =
        KafkaFaults.calling(
            cluster,
            () ->
                admin.describeConfigs(made.stream().map(Provision::resource).toList()).all().get());
    for (TopicSpec topic : made) {
      int partitions = requireNonNull(found.get(topic.name())).partitions().size();
      if (partitions != topic.partitions()) {
        throw new FreshetException(
            ErrorCode.KAFKA_FAILED,
            "the topic %s has %d partitions, and not %d"
                .formatted(topic.name(), partitions, topic.partitions()),
            "Delete it, and let Freshet create it or run:\n" + commands(List.of(topic)).get(0));
      }
      Config config = requireNonNull(configs.get(resource(topic)));
      String wrong =
          new TreeMap<>(topic.kind().properties())
              .entrySet().stream()
                  .filter(
                      needed -> {
                        ConfigEntry entry = config.get(needed.getKey());
                        return entry != null && !needed.getValue().equals(entry.value());
                      })
                  .map(String::valueOf)
                  .collect(Collectors.joining(","));
      if (!wrong.isEmpty() && topic.kind() != TopicSpec.Kind.CALLS) {
        throw new FreshetException(
            ErrorCode.KAFKA_FAILED,
            "the topic " + topic.name() + " would lose data, since it lacks " + wrong,
            "%s --alter --topic %s --add-config %s"
                .formatted(cluster.tool("kafka-configs.sh"), topic.name(), wrong));
      }
    }
  }

  private int replicas() {
    return cluster
        .topics()
        .replicasAmong(
            KafkaFaults.calling(cluster, () -> admin.describeCluster().nodes().get().size()));
  }

  private static ConfigResource resource(TopicSpec topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
  }

  private static List<String> names(List<TopicSpec> topics) {
    return topics.stream().map(TopicSpec::name).toList();
  }
}
