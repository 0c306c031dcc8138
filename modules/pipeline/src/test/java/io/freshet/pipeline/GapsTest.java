package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.VISITED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.definition.Definition;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.testing.LongTest;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is lost is noticed, and the views reach the right state in one step. */
class GapsTest {
  private static final String VIEWS = PER_SHOP + VISITED;

  @TempDir Path folder;

  @LongTest
  @Test
  void aTopicThatIsDeletedUnderThePipelineStartsItAnew() {
    try (Rig rig = new Rig(folder, 1);
        TopicAdmin admin = new TopicAdmin(new Cluster(rig.kafka, Map.of()))) {
      rig.source.execute(TABLES);
      rig.start(VIEWS);
      rig.assertRight();
      rig.target.execute("CREATE VIEW on_top AS SELECT shop FROM per_shop");
      List<Function<Topics, String>> victims =
          List.of(Topics::changes, topics -> topics.deltas(0), Topics::definitions);
      for (Function<Topics, String> victim : victims) {
        Definition before = rig.pipeline().definition();
        admin.delete(List.of(victim.apply(Topics.of(rig.name(), before))));
        rig.source.execute("UPDATE sales SET amount = amount + 1 WHERE shop = 's1'");
        await()
            .atMost(Rig.PATIENCE)
            .until(() -> rig.pipeline().definition().incarnation() > before.incarnation());
        rig.assertRight();
        assertThat(rig.history("per_shop", "rows_inserted, rows_deleted"))
            .last()
            .isIn("1 1", "0 0");
      }
      assertThat(rig.target.value("SELECT COUNT(*) FROM on_top")).isEqualTo("3");
      rig.pipeline().logs().purge(null);
      await()
          .atMost(Rig.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(rig.topics())
                      .filteredOn(topic -> topic.endsWith("-changes"))
                      .containsExactly(rig.name() + "-r3-changes"));
    }
  }

  @Test
  void aGapStopsThePipelineIfThatIsAskedFor() {
    try (Rig rig = new Rig(folder, 1);
        TopicAdmin admin = new TopicAdmin(new Cluster(rig.kafka, Map.of()))) {
      rig.source.execute(TABLES);
      rig.stopAtGap = true;
      rig.start(VIEWS);
      rig.assertRight();
      Map<String, Consumer<Topics>> losses = new LinkedHashMap<>();
      losses.put(
          "no longer holds its log",
          topics ->
              await()
                  .atMost(Rig.PATIENCE)
                  .ignoreExceptions()
                  .untilAsserted(
                      () ->
                          rig.source.execute(
                              "SELECT pg_drop_replication_slot('" + rig.name() + "')")));
      losses.put(
          "mirror-changelog",
          topics -> admin.delete(List.of(topics.changelog(topics.mirrorStore()))));
      losses.put("offsets of the group", topics -> admin.deleteGroup(topics.application()));
      losses.put("loss of the data directory", topics -> admin.delete(admin.existing(topics)));
      losses.forEach(
          (words, loss) -> {
            Topics topics = Topics.of(rig.name(), rig.pipeline().definition());
            List<List<String>> shown = rig.target.rows("SELECT amount FROM per_shop ORDER BY shop");
            rig.stop();
            rig.source.execute("UPDATE sales SET amount = amount + 1");
            loss.accept(topics);
            rig.stopAtGap = true;
            assertThatThrownBy(() -> rig.start(VIEWS))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                    FreshetException.class,
                    error -> assertThat(error.code()).isEqualTo(ErrorCode.GAP));
            assertThat(rig.target.rows("SELECT amount FROM per_shop ORDER BY shop"))
                .isEqualTo(shown);
            rig.stopAtGap = false;
            rig.start(VIEWS);
            rig.assertRight();
          });
    }
  }
}
