package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.VISITED;
import static io.freshet.pipeline.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.freshet.core.target.Written;
import io.freshet.log.definition.MirroredTable;
import io.freshet.pipeline.observe.Figures;
import io.freshet.pipeline.observe.Observer;
import io.freshet.pipeline.peers.Member;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.verify.Verdict;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Roles that are split over several instances, which meet only in Kafka. */
class RolesTest {
  @TempDir Path folder;

  @Test
  void eachRoleRunsApartAndAStandbyGoesOnWithWhatWasApplied() throws InterruptedException {
    try (Rig rig = new Rig(folder.resolve("unused"), 2);
        Parts parts = new Parts()) {
      rig.source.execute(TABLES);
      String first = PER_SHOP + with(PER_PART, "REFRESH COMPLETE ON DEMAND");
      rig.follow(join(rig, parts, "capture", first, Role.CAPTURE));
      await()
          .atMost(Rig.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(rig.pipeline().monitor().status().retries())
                      .containsExactly(
                          "no process has the role compute", "no process has the role sink"));
      Pipeline sink = join(rig, parts, "sink", "", Role.SINK);
      Pipeline compute = join(rig, parts, "compute", "", Role.COMPUTE);
      rig.assertRight();

      Pipeline standby = join(rig, parts, "standby", first, Role.values());
      assertThat(standby.lead()).isEmpty();
      rig.source.execute("UPDATE sales SET amount = amount + 1");
      rig.apply(first + with(VISITED, "REFRESH FAST ON DEMAND"));
      rig.source.execute("INSERT INTO visits VALUES ('s8'); DELETE FROM sales WHERE id < 9");
      rig.refresh("visited", "per_part");
      rig.assertRight();
      assertThat(rig.pipeline().verifier().verify(List.of(), false))
          .hasSize(3)
          .allMatch(found -> found.verdict().outcome() == Verdict.Outcome.EQUAL);
      await()
          .atMost(Rig.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(rig.pipeline().monitor().status().processes())
                      .flatMap(Member::active)
                      .containsExactlyInAnyOrder(
                          Role.CAPTURE, Role.SINK, Role.COMPUTE, Role.COMPUTE));
      Observer observer = rig.pipeline().observer();
      await()
          .atMost(Rig.PATIENCE)
          .untilAsserted(
              () -> {
                Figures.OfView figures = observer.figures().views().get(0);
                assertThat(figures.stateBytes()).isPositive();
                assertThat(figures.rows().values()).singleElement().isNotEqualTo(Written.NOTHING);
                assertThat(observer.describe("per_part").refreshes().values())
                    .singleElement()
                    .matches(refreshes -> refreshes.size() >= 2);
              });
      long generation = rig.generation("per_shop");

      rig.stop();
      sink.close();
      compute.close();
      rig.source.execute("INSERT INTO visits VALUES ('s9'); DELETE FROM sales WHERE id < 20");
      rig.follow(standby);
      rig.assertRight("per_shop");
      rig.refresh("visited", "per_part");
      rig.assertRight();
      assertThat(rig.generation("per_shop")).isEqualTo(generation);
      rig.pipeline().changes().drop(List.of("visited"), false);
      assertThat(rig.target.value("SELECT to_regclass('visited')")).isNull();
    }
  }

  @Test
  void anotherNumberOfPartitionsRebuildsFromKafkaAlone() {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      String views = PER_SHOP + VISITED;
      rig.start(views);
      rig.assertRight();
      List<MirroredTable> mirrors = rig.pipeline().definition().tables();
      for (int partitions : List.of(3, 1)) {
        rig.stop();
        rig.source.execute(
            "UPDATE sales SET amount = amount + id; INSERT INTO visits VALUES ('s4')");
        rig.partitions = partitions;
        rig.start(views);
        rig.assertRight();
        assertThat(rig.pipeline().definition().tables()).isEqualTo(mirrors);
      }
      assertThat(rig.history("per_shop", "reason"))
          .containsExactly("first fill", "partitions changed", "partitions changed");
      rig.pipeline().logs().purge(null);
      await()
          .atMost(Rig.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(rig.topics())
                      .filteredOn(topic -> topic.matches(".*(exchange|operators).*"))
                      .hasSize(1));
    }
  }

  private Pipeline join(Rig rig, Parts parts, String name, String views, Role... roles) {
    return parts.add(rig.join(parts.add(DataDirectory.open(folder.resolve(name))), views, roles));
  }
}
