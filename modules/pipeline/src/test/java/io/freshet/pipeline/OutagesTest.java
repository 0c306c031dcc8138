package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.error.FreshetException;
import io.freshet.testing.KafkaCluster;
import io.freshet.testing.Link;
import io.freshet.testing.LongTest;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers that go away and come back are retried, shown in the status, and lose nothing. */
class OutagesTest {
  @TempDir Path folder;

  @Test
  void aTargetThatIsDownHoldsNoOtherBackAndOneQueryServesAll() throws InterruptedException {
    try (Rig rig = new Rig(folder, 1);
        TestDatabase second = PostgresServer.shared().createDatabase();
        Link link = Link.to(PostgresServer.shared().address())) {
      rig.source.execute(TABLES);
      rig.moreTargets = List.of(link.through(second.url()));
      String views =
          PER_SHOP
              + with(PER_PART, "REFRESH COMPLETE ON DEMAND")
              + "CREATE MATERIALIZED VIEW dice REFRESH ON DEMAND AS SELECT random() AS r;";
      rig.start(views);
      rig.await();
      rig.refresh("dice");
      assertThat(second.value("SELECT r FROM dice"))
          .isEqualTo(rig.target.value("SELECT r FROM dice"));

      link.cut();
      rig.start(views);
      rig.source.execute("UPDATE sales SET amount = amount * 2");
      assertThatThrownBy(() -> rig.refresh("per_part"))
          .hasMessageContaining("but not in")
          .hasMessageContaining(link.address());
      rig.assertShown(rig.target, "per_shop", "per_part");
      assertThat(rig.pipeline().monitor().status().targets())
          .map(target -> target.retries().isEmpty())
          .containsExactly(true, false);
      assertThatThrownBy(() -> rig.pipeline().monitor().await(List.of(), Duration.ofSeconds(1)))
          .hasMessageContaining("in time");

      link.mend();
      rig.await();
      await()
          .atMost(Rig.PATIENCE)
          .untilAsserted(() -> rig.assertShown(second, "per_shop", "per_part"));
      await()
          .atMost(Rig.PATIENCE)
          .until(() -> rig.pipeline().monitor().status().retries().isEmpty());
      assertThat(rig.pipeline().verifier().verify(List.of(), false))
          .hasSize(6)
          .noneMatch(found -> found.verdict().isBad());
    }
  }

  @LongTest
  @Test
  void aSourceAndAKafkaThatComeBackLoseNothing() {
    try (KafkaCluster cluster = KafkaCluster.start(folder.resolve("cluster"));
        PostgresServer server = PostgresServer.start(Map.of());
        Rig rig = new Rig(folder.resolve("data"), 1, server)) {
      rig.kafka = cluster.address();
      rig.source.execute(TABLES);
      rig.start(PER_SHOP);
      rig.assertRight();
      long generation = rig.generation("per_shop");

      rig.source.execute("UPDATE sales SET amount = amount + 1");
      server.stop(PostgresServer.Stop.IMMEDIATE);
      awaitRetry(rig, "source");
      server.startAgain();
      rig.source.reconnect();
      rig.source.execute("DELETE FROM sales WHERE id < 9");
      rig.assertRight();
      assertThat(rig.generation("per_shop")).isEqualTo(generation);

      IntStream.range(0, KafkaCluster.BROKERS).forEach(cluster::kill);
      rig.source.execute("DELETE FROM sales WHERE id < 19");
      awaitRetry(rig, "Kafka");
      IntStream.range(0, KafkaCluster.BROKERS).forEach(cluster::restart);
      Awaitility.await()
          .atMost(Rig.PATIENCE)
          .ignoreException(FreshetException.class)
          .untilAsserted(rig::assertRight);
      assertThat(rig.pipeline().monitor().status().retention().heldBytes()).isNotNull();
    }
  }

  private static void awaitRetry(Rig rig, String words) {
    await()
        .atMost(Rig.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(rig.pipeline().monitor().status().retries())
                    .anyMatch(retry -> retry.contains(words)));
  }
}
