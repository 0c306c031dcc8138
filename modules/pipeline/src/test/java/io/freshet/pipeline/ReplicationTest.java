package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.target.ViewState;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.FrameReader;
import io.freshet.testing.LongTest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Copies of tables, columns that stay out of Kafka, and migrations of columns that nothing reads.
 */
class ReplicationTest {
  @TempDir Path folder;

  @Test
  void matchingTablesAreCopiedWithTheirKeysAndFollowMigrations() throws InterruptedException {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(
          TABLES
              + """
          CREATE SCHEMA "Außen.Dienst";
          CREATE TABLE "Außen.Dienst"."Tour ""A""\" (a int, b int, sum int GENERATED ALWAYS AS (a + b) STORED, PRIMARY KEY (b, a));
          CREATE TABLE "Außen.Dienst".left_out (id int PRIMARY KEY);
          INSERT INTO "Außen.Dienst"."Tour ""A""\" VALUES (1, 2)""");
      String tour = "\"Außen.Dienst\".\"Tour \"\"A\"\"\"";
      rig.replicated = List.of("public.*", "\"Außen.Dienst\".T*");
      assertThatThrownBy(() -> rig.start("", rig.source, true))
          .hasMessageContaining("onto themselves");
      rig.start("");
      assertCopied(rig, "sales", "visits", tour);
      assertThat(
              rig.target.value(
                  "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'sales'::regclass AND contype = 'p'"))
          .isEqualTo("PRIMARY KEY (id)");
      assertThat(rig.target.value("SELECT to_regclass('\"Außen.Dienst\".left_out')")).isNull();

      rig.source.execute(
          "ALTER TABLE sales ADD note text DEFAULT 'new'; UPDATE sales SET note = 'own' WHERE id = 1");
      rig.source.execute("CREATE TABLE later AS SELECT 1 AS n; CREATE TABLE odd (_freshet_x int)");
      assertCopied(rig, "sales", "later");
      assertThat(rig.status("odd").error()).contains("_freshet");
      rig.source.execute(
          "ALTER TABLE sales DROP spare; UPDATE sales SET amount = 0; DROP TABLE odd, later");
      assertCopied(rig, "sales");
      assertThat(rig.status("later").state()).isEqualTo(ViewState.ORPHANED);
      assertThatThrownBy(() -> rig.pipeline().changes().drop(List.of("sales"), false))
          .hasMessageContaining("--replicate");

      rig.apply(PER_SHOP);
      rig.source.execute("DELETE FROM sales WHERE id > 7");
      rig.assertRight();
      assertCopied(rig, "sales");
    }
  }

  @Test
  void anExcludedColumnNeverReachesKafka() throws InterruptedException {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(
          TABLES + "UPDATE sales SET spare = 'hush ' || id; UPDATE visits SET shop = 'open'");
      rig.excluded = List.of("sales.sprae");
      assertThatThrownBy(() -> rig.start(PER_SHOP)).hasMessageContaining("matches no column");
      rig.excluded = List.of("sales.id");
      assertThatThrownBy(() -> rig.start(PER_SHOP)).hasMessageContaining("whose key has");
      rig.excluded = List.of("*.s*.spare");
      rig.replicated = List.of("*");
      rig.start(PER_SHOP);
      rig.source.execute(
          "UPDATE sales SET spare = 'hush again', amount = 1; INSERT INTO sales VALUES (99, 's', 1, 1, 'hush')");
      rig.assertRight();
      assertThat(rig.target.rows("SELECT * FROM sales WHERE id = 99"))
          .containsExactly(List.of("99", "s", "1", "1"));
      for (String leak :
          List.of(
              "SELECT * FROM sales",
              "SELECT id FROM sales WHERE spare > ''",
              "SELECT s::text, random() FROM sales s")) {
        assertThatThrownBy(() -> rig.apply("CREATE MATERIALIZED VIEW leak AS " + leak))
            .hasMessageContaining("the excluded column public.sales.spare");
      }
      rig.source.execute(
          "CREATE TABLE heirs () INHERITS (sales); INSERT INTO heirs VALUES (98, 's', 1, 1, 'hush')");
      rig.assertRight();
      assertThatThrownBy(
              () ->
                  rig.apply(
                      "CREATE MATERIALIZED VIEW leak REFRESH COMPLETE AS SELECT * FROM heirs"))
          .hasMessageContaining("the excluded column public.heirs.spare");
      rig.source.execute(
          "CREATE TABLE shards (id int PRIMARY KEY, spare text) PARTITION BY LIST (id); CREATE TABLE one_shard PARTITION OF shards DEFAULT");
      assertThatThrownBy(
              () -> rig.apply("CREATE MATERIALIZED VIEW leak AS SELECT spare FROM one_shard"))
          .hasMessageContaining("the excluded column public.one_shard.spare");
      rig.source.execute(
          "DROP TABLE heirs; ALTER TABLE sales RENAME spare TO other; ALTER TABLE sales ADD spare text; UPDATE sales SET amount = 2");
      rig.assertRight();
      rig.await("sales");
      rig.source.execute("ALTER TABLE sales DROP other");
      rig.assertRight();
      StringBuilder all = new StringBuilder();
      try (FrameReader changes =
          new FrameReader(new Cluster(rig.kafka, Map.of()), rig.name() + "-changes")) {
        changes.read(
            changes.startOffset(), changes.endOffset(), frame -> all.append(frame.messages()));
      }
      assertThat(all).contains("open").doesNotContain("hush");

      long mirror = mirrorOfSales(rig);
      rig.excluded = List.of("sales.spare", "sales.parts");
      rig.start(PER_SHOP);
      rig.assertRight();
      assertThat(mirrorOfSales(rig)).as("the mirror that held it").isNotEqualTo(mirror);
    }
  }

  @Test
  @LongTest
  void columnsThatNoViewReadsMayChangeWithoutAReloadAndABrokenViewSparesARestart()
      throws InterruptedException {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES);
      rig.start(PER_SHOP);
      rig.assertRight();
      long mirror = mirrorOfSales(rig);
      rig.source.execute(
          "UPDATE sales SET amount = 5 WHERE id = 1; ALTER TABLE sales DROP spare; UPDATE sales SET amount = 6 WHERE id < 9");
      rig.assertRight();
      rig.stop();
      rig.source.execute(
          "UPDATE sales SET amount = 7 WHERE id = 1; ALTER TABLE sales ALTER parts TYPE bigint USING parts + 1; DELETE FROM sales WHERE id = 2");
      rig.start(PER_SHOP);
      rig.assertRight();
      assertThat(mirrorOfSales(rig)).isEqualTo(mirror);

      rig.apply(PER_SHOP + PER_PART);
      rig.assertRight();
      rig.stop();
      rig.source.execute("ALTER TABLE sales RENAME parts TO pieces; UPDATE sales SET amount = 8");
      assertThatThrownBy(() -> rig.start(PER_PART)).hasMessageContaining("parts");
      rig.start(PER_SHOP + PER_PART);
      rig.assertRight("per_shop");
      assertThatThrownBy(() -> rig.await("per_part")).hasMessageContaining("parts");
      rig.source.execute("ALTER TABLE sales RENAME pieces TO parts");
      Awaitility.await()
          .atMost(Rig.PATIENCE)
          .until(() -> rig.status("per_part").state() == ViewState.LIVE);
      rig.assertRight();
    }
  }

  private static long mirrorOfSales(Rig rig) {
    return rig.pipeline().definition().tables().stream()
        .filter(mirrored -> mirrored.table().name().name().equals("sales"))
        .findAny()
        .orElseThrow()
        .id();
  }

  private static void assertCopied(Rig rig, String... tables) {
    for (String table : tables) {
      rig.await(table.startsWith("\"") ? table.replaceAll("\"(\"?)", "$1") : table);
      String columns =
          rig.source.value(
              "SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = '"
                  + table
                  + "'::regclass AND attnum > 0 AND NOT attisdropped");
      String query = "SELECT " + columns + " FROM " + table;
      assertThat(rig.target.rows(query))
          .as(table)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(rig.source.rows(query));
    }
  }
}
