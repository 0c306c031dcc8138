package io.freshet.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.testing.MysqlServer.Flavor;
import java.nio.file.Path;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What shows only once MySQL's source, dialect and target work together. */
class MysqlPipelineTest {
  private static final String TABLES =
      """
      CREATE TABLE shops (id int PRIMARY KEY, city varchar(20) NOT NULL);
      CREATE TABLE sales (id int PRIMARY KEY, shop int NOT NULL, spare int, amount decimal(10,2) NOT NULL);
      CREATE TABLE visits (id int PRIMARY KEY, shop int NOT NULL, FOREIGN KEY (shop) REFERENCES shops (id) ON DELETE CASCADE);
      INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Bergen'), (3, 'Bodo');
      INSERT INTO sales VALUES (1, 1, 0, 10), (2, 1, 0, 20.5), (3, 2, 0, 30), (4, 3, 0, 40);
      INSERT INTO visits VALUES (1, 1), (2, 2), (3, 2), (4, 3)""";
  private static final String SALE = "UPDATE sales SET amount = amount + 1.25 WHERE id < 4";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void viewsInTheSourceItselfFollowItsMigrationsAndMendAGap(Flavor flavor)
      throws InterruptedException {
    try (MysqlRig rig = new MysqlRig(folder, flavor)) {
      rig.database.execute(TABLES);
      rig.define(
          "per_city",
          "REFRESH FAST",
          "SELECT city, SUM(amount) AS total FROM sales JOIN shops ON shops.id = shop GROUP BY city");
      rig.define("spares", "REFRESH FAST", "SELECT id, spare FROM sales");
      rig.define(
          "overall",
          "REFRESH COMPLETE ON CHANGE MIN '1 second'",
          "SELECT SUM(amount) AS total FROM sales");
      rig.define(
          "visited",
          "REFRESH FORCE ON CHANGE MIN '1 second'",
          "SELECT shop, COUNT(*) AS n FROM visits GROUP BY shop");
      rig.start(false);
      rig.assertRight();
      rig.database.execute(SALE);
      rig.assertRight();

      itsOwnWritesFeedNothing(rig);
      aCascadeIsNoticed(rig);
      aSwappedTableIsLoadedAgain(rig);
      aPurgedLogIsAGap(rig);
      columnsComeAndGo(rig);
    }
  }

  /**
   * Each epoch is a commit in the target, and so in the source. If that made another, they would
   * never end.
   */
  private static void itsOwnWritesFeedNothing(MysqlRig rig) {
    Awaitility.await()
        .atMost(Rig.PATIENCE)
        .until(
            () -> {
              List<List<String>> before = rig.database.rows("SHOW BINARY LOGS");
              Thread.sleep(1000);
              return rig.database.rows("SHOW BINARY LOGS").equals(before);
            });
  }

  private static void aCascadeIsNoticed(MysqlRig rig) throws InterruptedException {
    rig.database.execute("DELETE FROM shops WHERE id = 3");
    assertThat(rig.database.value("SELECT COUNT(*) FROM visits")).isEqualTo("3");
    rig.assertRight();
  }

  private static void aSwappedTableIsLoadedAgain(MysqlRig rig) throws InterruptedException {
    rig.database.execute(
        """
        CREATE TABLE ghost LIKE sales;
        INSERT INTO ghost SELECT id, shop, 7, amount * 2 FROM sales WHERE id > 1;
        RENAME TABLE sales TO former, ghost TO sales;
        UPDATE former SET amount = 0;
        """
            + SALE);
    rig.assertRight();
  }

  private static void aPurgedLogIsAGap(MysqlRig rig) throws InterruptedException {
    rig.stop();
    rig.database.execute(SALE + "; DELETE FROM visits WHERE id = 2");
    Awaitility.await()
        .pollInSameThread()
        .atMost(Rig.PATIENCE)
        .until(
            () -> {
              rig.database.execute("FLUSH BINARY LOGS");
              List<List<String>> files = rig.database.rows("SHOW BINARY LOGS");
              String newest = files.get(files.size() - 1).get(0);
              rig.database.execute("PURGE BINARY LOGS TO '" + newest + "'");
              return newest.equals(rig.database.value("SHOW BINARY LOGS"));
            });
    assertThatThrownBy(() -> rig.start(true))
        .isInstanceOfSatisfying(
            FreshetException.class, error -> assertThat(error.code()).isEqualTo(ErrorCode.GAP));
    rig.start(false);
    rig.assertRight();
  }

  private static void columnsComeAndGo(MysqlRig rig) throws InterruptedException {
    rig.database.execute(
        SALE + "; ALTER TABLE sales ADD COLUMN note varchar(9) DEFAULT 'none' AFTER id; " + SALE);
    rig.assertRight();

    List<List<String>> last = rig.database.rows("SELECT id, spare FROM spares ORDER BY id");
    rig.database.execute(
        "ALTER TABLE sales DROP COLUMN spare; INSERT INTO sales VALUES (9, 'new', 1, 9); " + SALE);
    rig.assertRight("per_city", "overall", "visited");
    assertThat(rig.status("spares").error()).contains("spare");
    assertThat(rig.database.rows("SELECT id, spare FROM spares ORDER BY id")).isEqualTo(last);
  }
}
