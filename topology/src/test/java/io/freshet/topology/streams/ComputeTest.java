package io.freshet.topology.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.store.MemoryStore;
import io.freshet.core.store.Store;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.Topics;
import io.freshet.testing.LongTest;
import io.freshet.topology.task.Space;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The topology on a real broker. */
class ComputeTest {
  @TempDir Path directory;

  @Test
  void aNewLayoutWaitsForTheOldOneAndThenTakesOverTheMirror() throws Exception {
    try (Rig rig = new Rig(directory, 3)) {
      Topics first = rig.topics;
      Compute old = rig.start("a");
      rig.advance();
      rig.insert(5);
      rig.changeLayout(1);
      rig.commit();
      Compute next = rig.start("b");
      Rig.until(() -> hasReadAllChanges(rig));
      assertThat(next.status()).isEqualTo(ComputeStatus.WAITING);
      old.close();
      // Its own data directory's member need not be waited for.
      Compute beside = rig.start("a");
      rig.catchUp();
      assertThat(rig.stateOf("a").resolve(first.application()).resolve("1_0")).doesNotExist();

      next.close();
      beside.close();
      rig.changeLayout(3);
      rig.insert(2);
      Compute last = rig.start("a");
      rig.advance();
      last.close();
      for (MemberDescription member : members(rig)) {
        assertThat(member.clientId()).contains("layout2");
      }
      rig.admin
          .removeMembersFromConsumerGroup(
              first.application(), new RemoveMembersFromConsumerGroupOptions())
          .all()
          .get();
      rig.start("c", first, rig.cluster);
      assertThat(rig.nextFailure()).hasMessageContaining("has since given up");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void stateThatKafkaHasLostIsAGap(int partitions) throws Exception {
    try (Rig rig = new Rig(directory, partitions)) {
      Compute compute = rig.start("a");
      rig.advance();
      compute.close();
      String changelog = rig.topics.changelog(rig.topics.operatorStore());
      rig.admin.deleteTopics(List.of(changelog)).all().get();
      rig.create(partitions, changelog);
      Utils.delete(rig.stateOf("a").toFile());
      compute = rig.start("a");
      assertThat(rig.nextFailure())
          .hasMessage("Kafka has lost the topology's state")
          .extracting("code")
          .isEqualTo(ErrorCode.GAP);
      compute.close();
    }
  }

  @Test
  void aStoreWithoutItsBeginningIsAGap() {
    Store store = new MemoryStore();
    assertThat(Space.check(store)).isFalse();
    store.put(Space.ownedBy(3), new byte[0]);
    assertThatThrownBy(() -> Space.check(store)).extracting("code").isEqualTo(ErrorCode.GAP);
  }

  @Test
  void aCommitThatFailsAtTheCloseLeavesNothingInTheLocalState() throws Exception {
    try (Rig rig = new Rig(directory, 1)) {
      Compute compute =
          rig.start(
              "a",
              rig.topics,
              new Cluster(
                  rig.cluster.address(),
                  Map.of(
                      "commit.interval.ms",
                      "600000",
                      "producer.transaction.timeout.ms",
                      "600000")));
      rig.advance();
      TopicPartition changelog =
          new TopicPartition(rig.topics.changelog(rig.topics.operatorStore()), 0);
      long before = endOf(rig, changelog);
      rig.insert(5);
      Rig.until(() -> endOf(rig, changelog) > before + Rig.TEAMS);
      List<String> writers =
          rig.admin.listTransactions().all().get().stream()
              .map(TransactionListing::transactionalId)
              .filter(id -> id.startsWith(rig.topics.application()))
              .toList();
      rig.admin.fenceProducers(writers).all().get();
      compute.close();
      rig.start("a");
      rig.advance();
    }
  }

  @Test
  void afterAKillTheLocalStateIsKeptUnlessItIsStale() throws Exception {
    try (Rig rig = new Rig(directory, 1)) {
      try (ChildCompute unused = new ChildCompute(rig, "a")) {
        rig.insert(2_000);
        rig.advance();
        rig.advance();
      }
      Compute compute = rig.start("a");
      rig.advance();
      // The kill may have come between the last commit in Kafka and that in RocksDB.
      assertThat(compute.status().restoredRecords()).isLessThan(100);
      compute.close();

      Files.setLastModifiedTime(
          rig.stateOf("a").resolve(rig.topics.application() + ".current"),
          FileTime.from(Instant.now().minus(Duration.ofDays(1))));
      compute = rig.start("a");
      rig.advance();
      assertThat(compute.status().restoredRecords())
          .as("a record for each sixteen rows")
          .isGreaterThan(2_000 * Rig.TEAMS / 16);
    }
  }

  @LongTest
  @Test
  void processesShareTheTasksAndStandInForOneThatFreezesOrLeaves() throws Exception {
    try (Rig rig = new Rig(directory, 3);
        ChildCompute child = new ChildCompute(rig, "child")) {
      Compute here = rig.start("a");
      Callable<Boolean> shared =
          () ->
              here.status().isRunning()
                  && child.status().isRunning()
                  && here.status().active().size() == 2
                  && here.status().standby().equals(child.status().active())
                  && child.status().standby().equals(here.status().active());
      rig.writeUntil(shared);
      rig.advance();

      rig.insert(100);
      rig.commit();
      child.process.freeze();
      rig.writeUntil(() -> here.status().active().size() == 4);
      rig.advance();
      assertThat(here.status().active())
          .containsExactly("mirror", "worker-0", "worker-1", "worker-2");

      child.process.wake();
      rig.writeUntil(shared);
      rig.advance();

      here.close();
      Rig.until(() -> members(rig).stream().noneMatch(member -> member.clientId().contains("-a-")));
      rig.advance();
    }
  }

  private static Collection<MemberDescription> members(Rig rig) throws Exception {
    String group = rig.topics.application();
    return rig.admin.describeConsumerGroups(List.of(group)).all().get().get(group).members();
  }

  private static boolean hasReadAllChanges(Rig rig) throws Exception {
    TopicPartition changes = new TopicPartition(rig.topics.changes(), 0);
    // The last offset is a transaction's marker.
    return rig.admin
            .listConsumerGroupOffsets(rig.topics.application())
            .partitionsToOffsetAndMetadata()
            .get()
            .get(changes)
            .offset()
        >= endOf(rig, changes) - 1;
  }

  private static long endOf(Rig rig, TopicPartition partition) throws Exception {
    return rig.admin
        .listOffsets(Map.of(partition, OffsetSpec.latest()))
        .partitionResult(partition)
        .get()
        .offset();
  }
}
