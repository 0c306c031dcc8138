package io.freshet.mysql.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.contract.TableCopy;
import io.freshet.contract.Transcript;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Snapshot;
import io.freshet.mysql.catalog.MysqlCatalog;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Flavor.class)
class MigrationsTest extends MysqlFixture {
  MigrationsTest(Flavor flavor) {
    super(MysqlServer.shared(flavor));
  }

  @Test
  void harmlessMigrationsNeedNothingAlsoWhenTheStreamStartsBeforeThem() {
    execute("CREATE TABLE t (id int PRIMARY KEY, a varchar(9)); CREATE TABLE u (a int)");
    Cut cut = begin("t");
    Table table = table("t");
    execute(
        """
        INSERT INTO t VALUES (1, 'x');
        ALTER TABLE t ADD COLUMN b int DEFAULT 5 COMMENT 'drop a, modify a' FIRST, ADD INDEX a (a), ALTER COLUMN a SET DEFAULT 'd';
        ALTER TABLE t DROP INDEX a, ENGINE = InnoDB; OPTIMIZE TABLE t; CREATE TABLE IF NOT EXISTS t (z int);
        ALTER TABLE u MODIFY a bigint; CREATE TABLE copy AS SELECT * FROM t; FLUSH BINARY LOGS;
        INSERT INTO t (id) VALUES (2)""");
    assertThat(heard(stream(cut.position(), table)))
        .containsExactly(inserted("t", 1L, "x"), inserted("t", 2L, "d"));
  }

  @Test
  void aChangedColumnIsAMisfitOfItselfAndOfGeneratedOnes() {
    execute(
        "CREATE TABLE t (id int PRIMARY KEY, a int, `b,` int, c text, d int); CREATE TABLE g (a int, s int AS (a) STORED)");
    Transcript transcript = follow("t", "g");
    execute("ALTER TABLE t MODIFY A int unsigned; INSERT INTO t (id) VALUES (1)");
    assertThat(heard(transcript)).containsExactly(misfit("t", "a"), misfit("t", "a"));
    execute(
        "/* x */ alter table "
            + database.name()
            + ".`t` /*!50000 drop `b,` */, rename column d to e; ALTER TABLE t CONVERT TO CHARACTER SET latin1; ALTER TABLE g MODIFY a bigint");
    assertThat(heard(transcript))
        .containsExactly(
            misfit("t", "b,"), misfit("t", "d"), misfit("t", "c"), misfit("g", "a", "s"));
  }

  @Test
  void swapsAndLostPartitionsAreMisfitsOfTheRows() {
    execute(
        """
        CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE _t_gho LIKE t;
        CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id) (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2))""");
    Transcript transcript = follow("t", "p");
    execute(
        "RENAME TABLE t TO _t_del, _t_gho TO t; ALTER TABLE p TRUNCATE PARTITION a; ALTER TABLE p DROP PARTITION a");
    assertThat(heard(transcript)).containsExactly(misfit("t"), misfit("p"), misfit("p"));
    execute("ALTER TABLE p EXCHANGE PARTITION b WITH TABLE t");
    assertThat(heard(transcript)).containsExactly(misfit("p"), misfit("t"));
    execute(
        "ALTER TABLE t DROP PRIMARY KEY; INSERT INTO t VALUES (1), (1); DROP TABLE _t_del, p; ALTER TABLE t RENAME TO gone");
    assertThat(heard(transcript)).containsExactly(misfit("t"), misfit("p"), misfit("t"));
  }

  @Test
  void aCutRefusesATableThatWasSwappedAfterIt() {
    execute(
        "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE shadow LIKE t; CREATE TABLE u LIKE t; INSERT INTO u VALUES (1)");
    Cut cut = begin("t", "u");
    execute("RENAME TABLE t TO old, shadow TO t");
    assertThat(new TableCopy(table("u"), cut).rows()).containsExactly(Row.of(1L));
    execute("DROP TABLE u");
    assertThatThrownBy(() -> cut.read(table("t"), row -> {}))
        .isInstanceOf(RetriableException.class);
  }

  @Test
  void aSessionThatLogsStatementsOrPartsOfRowsIsNotOverlooked() {
    execute(
        "CREATE TABLE t (id int PRIMARY KEY, a int, b int); CREATE VIEW v AS SELECT * FROM t; INSERT INTO t VALUES (1, 1, 1)");
    Transcript transcript = follow("t");
    elsewhere("SET binlog_format = STATEMENT; UPDATE v SET a = 2");
    elsewhere("SET binlog_row_image = MINIMAL; UPDATE t SET a = 3");
    setGlobal("binlog_row_metadata", "MINIMAL");
    execute("UPDATE t SET a = 4");
    assertThat(heard(transcript)).containsExactly(misfit("t"), misfit("t"), misfit("t"));
  }

  @Test
  void rowsThatAreLoggedAndThenRolledBackDoNotShow() {
    Assumptions.assumeTrue(mariaDb, "MySQL refuses such a transaction under GTIDs");
    execute("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE audit (id int) ENGINE = MyISAM");
    Transcript transcript = follow("t");
    execute(
        "BEGIN; INSERT INTO t VALUES (1); SAVEPOINT s; INSERT INTO t VALUES (2); INSERT INTO audit VALUES (1); ROLLBACK TO s; COMMIT");
    assertThat(heard(transcript))
        .containsExactly(inserted("t", 1L), inserted("t", 2L), misfit("t"));
  }

  @Test
  void cascadesAreCapturedWhereTheyAreLoggedAndRefusedElsewhere() {
    execute(
        "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY, p int); INSERT INTO p VALUES (1), (2); INSERT INTO c VALUES (1, 1), (2, 2)");
    Transcript transcript = follow("c");
    execute(
        "ALTER TABLE c ADD CONSTRAINT owner FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE");
    if (((MysqlCatalog) source().catalog()).logsCascades()) {
      assertThat(heard(transcript)).isEmpty();
      assertFollows("c", "DELETE FROM p WHERE id = 1");
      return;
    }
    assertThat(heard(transcript)).containsExactly(misfit("c"));
    Relation.Uncapturable child =
        (Relation.Uncapturable) source().catalog().relation(null, "c").orElseThrow();
    assertThat(child.reason()).contains("owner", "ON DELETE");
    Transcript watch = stream(source().begin(PIPELINE).position(), child.watchable());
    execute("INSERT INTO p VALUES (3); DELETE FROM p WHERE id = 1");
    assertThat(heard(watch)).extracting(entry -> entry.change().after()).containsExactly(Row.EMPTY);
  }

  @Test
  void anUnloggedCascadeOfAnUpdateIsAMisfitOnlyWhenAKeyChanges() {
    Assumptions.assumeFalse(((MysqlCatalog) source().catalog()).logsCascades());
    execute(
        """
        CREATE TABLE g (id int PRIMARY KEY, n int); CREATE TABLE p (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES g (id) ON UPDATE CASCADE ON DELETE CASCADE);
        CREATE TABLE c (p int, FOREIGN KEY (p) REFERENCES p (id) ON UPDATE CASCADE);
        INSERT INTO g VALUES (1, 0), (5, 0); INSERT INTO p VALUES (1), (5); INSERT INTO c VALUES (1)""");
    Transcript transcript = follow("c");
    execute("UPDATE g SET n = 1; DELETE FROM g WHERE id = 5");
    assertThat(heard(transcript)).isEmpty();
    execute("UPDATE g SET id = 2");
    assertThat(heard(transcript)).containsExactly(misfit("c"));
  }

  @Test
  void aQueryRefusesATableThatWasReplacedAfterItsSnapshotWhichStaysGoodForOthers() {
    execute(
        """
        CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE shadow LIKE t; CREATE TABLE u LIKE t; CREATE TABLE emptied LIKE t;
        CREATE VIEW v AS SELECT id FROM t; INSERT INTO t VALUES (1); INSERT INTO u VALUES (1); INSERT INTO emptied VALUES (1)""");
    Snapshot snapshot = closing(source().snapshot());
    execute(
        "INSERT INTO shadow VALUES (1); RENAME TABLE t TO old, shadow TO t; TRUNCATE emptied; INSERT INTO u VALUES (2)");
    for (String name : List.of("t", "v", "emptied")) {
      assertThatThrownBy(() -> rows(snapshot, "SELECT id FROM " + name), name)
          .isInstanceOf(RetriableException.class);
    }
    assertThat(rows(snapshot, "SELECT id FROM u")).containsExactly(Row.of(1L));
    assertThat(rows("SELECT id FROM v")).containsExactly(Row.of(1L));
  }
}
