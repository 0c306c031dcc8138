package io.freshet.log.topic;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * What a pipeline's user must be allowed in a cluster that has an authorizer. The names of all its
 * topics, groups and transactional ids start with its own and a hyphen.
 */
public final class Acls {
  private static final Pattern LOGIN = Pattern.compile("\\busername\\s*=\\s*\"([\\w.@+-]+)\"");
  private static final int PATIENCE_MILLIS = 5_000;
  private static final List<AclOperation> ON_TOPICS =
      List.of(
          AclOperation.READ,
          AclOperation.WRITE,
          AclOperation.DELETE,
          AclOperation.DESCRIBE_CONFIGS);

  private final Cluster cluster;
  private final Admin admin;
  private final Topics topics;

  Acls(Cluster cluster, Admin admin, Topics topics) {
    this.cluster = cluster;
    this.admin = admin;
    this.topics = topics;
  }

  /** The commands that allow all but the creating of topics. */
  public List<String> commands() {
    return List.of(onTopics(), onGroups(), onTransactions(), onCluster());
  }

  /**
   * What is not allowed, as far as Kafka tells without anything being changed. Of groups and
   * transactional ids it tells only whether they may be seen.
   */
  public List<FreshetException> faults(List<TopicSpec> wanted) {
    List<FreshetException> faults = new ArrayList<>();
    Set<String> lacking = new TreeSet<>();
    admin
        .describeTopics(
            wanted.stream().map(TopicSpec::name).toList(),
            new DescribeTopicsOptions()
                .includeAuthorizedOperations(true)
                .timeoutMs(PATIENCE_MILLIS))
        .topicNameValues()
        .values()
        .forEach(answer -> lackedBy(answer).forEach(operation -> lacking.add(spell(operation))));
    if (!lacking.isEmpty()) {
      faults.add(lack("the topics", " (" + String.join(", ", lacking) + ")", onTopics()));
    }
    if (isRefused(
        admin
            .describeConsumerGroups(
                List.of(topics.application()),
                new DescribeConsumerGroupsOptions().timeoutMs(PATIENCE_MILLIS))
            .all())) {
      faults.add(lack("the groups", "", onGroups()));
    }
    if (isRefused(
        admin
            .describeTransactions(
                List.of(topics.writer("capture")),
                new DescribeTransactionsOptions().timeoutMs(PATIENCE_MILLIS))
            .all())) {
      faults.add(lack("the transactional ids", "", onTransactions()));
    }
    return faults;
  }

  /** What the pipeline can start without, but will miss. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    NewTopic trial = new NewTopic(topics.writer("trial"), Optional.empty(), Optional.empty());
    if (isRefused(
        admin
            .createTopics(
                List.of(trial),
                new CreateTopicsOptions().validateOnly(true).timeoutMs(PATIENCE_MILLIS))
            .all())) {
      warnings.add(
          "The user may not create topics. A new group, a change of --partitions and the reload after a lost topic"
              + " then need an administrator. To let Freshet make its own: "
              + creation(cluster, topics.pipeline()));
    }
    Collection<Node> brokers =
        KafkaFaults.calling(cluster, () -> admin.describeCluster().nodes().get());
    if (isRefused(
        admin
            .describeLogDirs(
                brokers.stream().map(Node::id).limit(1).toList(),
                new DescribeLogDirsOptions().timeoutMs(PATIENCE_MILLIS))
            .allDescriptions())) {
      warnings.add(
          "The user may not see the logs' sizes, so --max-log-size bounds nothing. To allow it: "
              + onCluster());
    }
    return warnings;
  }

  /** The command that lets a pipeline create its topics. */
  static String creation(Cluster cluster, String pipeline) {
    return allow(cluster, prefixed("topic", pipeline), List.of(AclOperation.CREATE));
  }

  private String onTopics() {
    return allow(cluster, prefixed("topic", topics.pipeline()), ON_TOPICS);
  }

  private String onGroups() {
    return allow(
        cluster,
        prefixed("group", topics.pipeline()),
        List.of(AclOperation.READ, AclOperation.DELETE));
  }

  private String onTransactions() {
    return allow(
        cluster, prefixed("transactional-id", topics.pipeline()), List.of(AclOperation.WRITE));
  }

  private String onCluster() {
    return allow(cluster, "--cluster", List.of(AclOperation.DESCRIBE));
  }

  private FreshetException lack(String resources, String operations, String command) {
    return new FreshetException(
        ErrorCode.PRIVILEGE_MISSING,
        "Kafka at %s lacks ACLs for %s %s-*%s"
            .formatted(cluster, resources, topics.pipeline(), operations),
        command);
  }

  private List<AclOperation> lackedBy(Future<TopicDescription> answer) {
    if (isRefused(answer)) {
      return ON_TOPICS;
    }
    Set<AclOperation> allowed =
        KafkaFaults.calling(
                cluster,
                () -> {
                  try {
                    return Optional.ofNullable(answer.get().authorizedOperations());
                  } catch (ExecutionException notYetMade) {
                    return Optional.<Set<AclOperation>>empty();
                  }
                })
            .orElse(Set.copyOf(ON_TOPICS));
    return ON_TOPICS.stream().filter(operation -> !allowed.contains(operation)).toList();
  }

  /** Any other fault says nothing about ACLs, and other checks report it. */
  private boolean isRefused(Future<?> answer) {
    return KafkaFaults.calling(
        cluster,
        () -> {
          try {
            answer.get();
            return false;
          } catch (ExecutionException e) {
            return e.getCause() instanceof AuthorizationException;
          }
        });
  }

  private static String prefixed(String resource, String pipeline) {
    return "--resource-pattern-type prefixed --" + resource + " " + pipeline + "-";
  }

  private static String allow(Cluster cluster, String resource, List<AclOperation> operations) {
    // A certificate's or a token's principal is for the brokers to say.
    Matcher login =
        LOGIN.matcher(cluster.properties().getOrDefault(SaslConfigs.SASL_JAAS_CONFIG, ""));
    return "%s --add --allow-principal User:%s %s%s"
        .formatted(
            cluster.tool("kafka-acls.sh"),
            login.find() ? login.group(1) : "NAME",
            resource,
            operations.stream()
                .map(operation -> " --operation " + spell(operation))
                .collect(Collectors.joining()));
  }

  private static String spell(AclOperation operation) {
    return Stream.of(operation.name().split("_", -1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining());
  }
}
