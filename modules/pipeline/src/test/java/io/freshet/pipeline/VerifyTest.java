package io.freshet.pipeline;

import static io.freshet.pipeline.Shop.PER_PART;
import static io.freshet.pipeline.Shop.PER_SHOP;
import static io.freshet.pipeline.Shop.TABLES;
import static io.freshet.pipeline.Shop.VISITED;
import static io.freshet.pipeline.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.pipeline.verify.Verdict;
import io.freshet.pipeline.verify.Verifier;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyTest {
  private static final String VIEWS =
      PER_SHOP
          + PER_PART
          + "CREATE MATERIALIZED VIEW lately AS SELECT COUNT(*) AS n, SUM(amount / 7.0::float8) AS share FROM sales WHERE at > now() - interval '1 second';\n"
          + with(VISITED, "REFRESH ON DEMAND")
          + "CREATE MATERIALIZED VIEW lucky REFRESH EVERY '1 second' AS SELECT id, random() AS luck FROM sales;\n";

  @TempDir Path folder;

  @Test
  void noAlarmIsFalseUnderTrafficAndEachKindOfWrongRowIsFoundAndMended() throws Exception {
    try (Rig rig = new Rig(folder, 1)) {
      rig.source.execute(TABLES + "ALTER TABLE sales ADD at timestamptz DEFAULT now()");
      rig.start(
          VIEWS
              + "CREATE MATERIALIZED VIEW fixed REFRESH COMPLETE ON DEMAND AS SELECT id FROM sales;");
      rig.await();
      Verifier verifier = rig.pipeline().verifier();
      AtomicBoolean writing = new AtomicBoolean(true);
      List<FutureTask<Long>> writers = List.of(traffic(rig, 1, writing), traffic(rig, 2, writing));
      try {
        for (int round = 0; round < 6; round++) {
          assertThat(verify(verifier, List.of(), false))
              .hasSize(6)
              .allSatisfy(
                  verdict ->
                      assertThat(verdict.outcome())
                          .as("%s", verdict)
                          .isEqualTo(Verdict.Outcome.EQUAL));
        }

        // The traffic leaves these rows alone.
        rig.target.execute(
            """
            UPDATE per_part SET each = -1 WHERE id = 48; DELETE FROM per_part WHERE id = 49;
            INSERT INTO per_part (id, each) VALUES (-5, 5); DELETE FROM fixed WHERE id = 50""");
        List<Verdict> found = verify(verifier, List.of("per_shop", "per_part", "fixed"), false);
        assertThat(found)
            .map(Verdict::outcome)
            .containsExactly(
                Verdict.Outcome.EQUAL, Verdict.Outcome.DIFFERS, Verdict.Outcome.DIFFERS);
        assertThat(found.get(1).difference().samples())
            .map(row -> row.weight() + " " + row.values())
            .containsExactlyInAnyOrder("-1 [48, 48]", "1 [48, -1]", "-1 [49, 49]", "1 [-5, 5]");
        assertThat(verify(verifier, List.of("per_part", "fixed"), true))
            .map(Verdict::outcome)
            .containsOnly(Verdict.Outcome.REPAIRED);
      } finally {
        writing.set(false);
      }
      for (FutureTask<Long> writer : writers) {
        assertThat(writer.get()).as("transactions during the verifying").isGreaterThan(20);
      }
      rig.assertRight("per_shop", "per_part");
      assertThat(rig.history("fixed", "reason")).containsExactly("first fill", "rebuild");
    }
  }

  private static FutureTask<Long> traffic(Rig rig, long seed, AtomicBoolean writing) {
    Random random = new Random(seed);
    FutureTask<Long> writer =
        new FutureTask<>(
            () -> {
              long transactions = 0;
              try (Connection connection = rig.source.connect();
                  Statement statement = connection.createStatement()) {
                for (; writing.get(); transactions++) {
                  statement.execute(
                      "UPDATE sales SET amount = %d, at = now() WHERE id = %d; INSERT INTO visits VALUES ('s%d')"
                          .formatted(
                              random.nextInt(1000), 1 + random.nextInt(40), random.nextInt(5)));
                  Thread.sleep(random.nextInt(10));
                }
              }
              return transactions;
            });
    new Thread(writer).start();
    return writer;
  }

  private static List<Verdict> verify(Verifier verifier, List<String> views, boolean repair)
      throws InterruptedException {
    return verifier.verify(views, repair).stream().map(Verdict.In::verdict).toList();
  }
}
