package io.freshet.topology.streams;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.KafkaFaults;
import io.freshet.log.topic.Topics;
import io.freshet.topology.mirror.Mirror;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/**
 * The topology's consumer group, which all layouts share but only one at a time may work in. Each
 * member's client id names its layout.
 */
final class Membership implements AutoCloseable {
  private static final Pattern LAYOUT = Pattern.compile("-topology-layout(\\d{1,18})-");
  private static final int PATIENCE_MILLIS = 30_000;
  private static final int GLANCE_MILLIS = 2_000;

  private final Cluster cluster;
  private final Topics topics;
  private final String instance;
  private final Admin admin;

  Membership(Cluster cluster, Topics topics, String instance) {
    this.cluster = cluster;
    this.topics = topics;
    this.instance = instance;
    admin =
        Admin.create(
            cluster.clientSettings(
                Map.of(
                    AdminClientConfig.RETRY_BACKOFF_MS_CONFIG, 20,
                    AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000),
                Map.of()));
  }

  static String clientId(Topics topics, String instance) {
    return topics.application() + "-layout" + topics.layout().id() + "-" + instance;
  }

  /**
   * Whether the older layouts have left. This data directory's own members are dead, and are
   * removed. Another's go when it stops them, or when their session ends.
   */
  boolean isClear() {
    List<MemberDescription> older = olderMembers();
    List<MemberToRemove> dead =
        older.stream()
            .filter(this::isOurs)
            .map(member -> new MemberToRemove(member.groupInstanceId().orElseThrow()))
            .toList();
    if (!dead.isEmpty()) {
      await(
          admin
              .removeMembersFromConsumerGroup(
                  topics.application(), new RemoveMembersFromConsumerGroupOptions(dead))
              .all(),
          UnknownMemberIdException.class);
    }
    return older.size() == dead.size();
  }

  /**
   * A task asks this before it starts, because a member that was frozen joins again unasked. From
   * then on the task is safe: no other layout starts while it is a member, and it is fenced after.
   */
  void requireSoleLayout() {
    if (!olderMembers().isEmpty()) {
      throw new RetriableException(
          ErrorCode.FENCED,
          "a process that has not yet heard of the change to --partitions has joined the topology",
          "Nothing is needed: it stops when it does.",
          null);
    }
  }

  /** Throws if Kafka does not answer, of which an idle topology would never speak. */
  void requireAnswer() {
    members(PATIENCE_MILLIS);
  }

  /** Whether another process is known to be a member. */
  boolean hasOthers() {
    try {
      return !members(GLANCE_MILLIS).stream().allMatch(this::isOurs);
    } catch (FreshetException unknown) {
      return false;
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  /** Throws if a newer layout is at work or has been. */
  private List<MemberDescription> olderMembers() {
    long ours = topics.layout().id();
    Collection<MemberDescription> members = members(PATIENCE_MILLIS);
    if (members.stream().anyMatch(member -> layoutOf(member) > ours) || newerHasRun()) {
      throw Mirror.outdated();
    }
    return members.stream().filter(member -> layoutOf(member) < ours).toList();
  }

  /** Only the first partition writes to the logs, and it stamps its store before that. */
  private boolean newerHasRun() {
    String ours = topics.changelog(topics.operatorStore());
    String mirror = topics.changelog(topics.mirrorStore());
    Map<TopicPartition, OffsetSpec> newer = new HashMap<>();
    for (String topic : await(admin.listTopics().names(), null).orElseThrow()) {
      if (topic.startsWith(topics.application() + "-")
          && topics.owns(topic)
          && !topics.supersedes(topic)
          && !topic.equals(ours)
          && !topic.equals(mirror)) {
        newer.put(new TopicPartition(topic, 0), OffsetSpec.latest());
      }
    }
    return !newer.isEmpty()
        && await(admin.listOffsets(newer).all(), null).orElseThrow().values().stream()
            .anyMatch(end -> end.offset() > 0);
  }

  private Collection<MemberDescription> members(int millis) {
    String group = topics.application();
    DescribeConsumerGroupsOptions options = new DescribeConsumerGroupsOptions().timeoutMs(millis);
    return await(
            admin.describeConsumerGroups(List.of(group), options).all(),
            GroupIdNotFoundException.class)
        .map(found -> requireNonNull(found.get(group)).members())
        .orElse(List.of());
  }

  /** Streams adds each thread's number to the name. */
  private boolean isOurs(MemberDescription member) {
    return member.groupInstanceId().orElse("").matches(Pattern.quote(instance) + "-\\d+");
  }

  private static long layoutOf(MemberDescription member) {
    Matcher mark = LAYOUT.matcher(member.clientId());
    return mark.find() ? Long.parseLong(mark.group(1)) : -1;
  }

  /** Empty if the answer is that the thing asked about is absent. */
  private <T> Optional<T> await(KafkaFuture<T> answer, @Nullable Class<?> absent) {
    try {
      return Optional.ofNullable(answer.get());
    } catch (ExecutionException e) {
      if (absent != null && absent.isInstance(e.getCause())) {
        return Optional.empty();
      }
      throw KafkaFaults.translate(cluster, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KafkaFaults.translate(cluster, e);
    }
  }
}
