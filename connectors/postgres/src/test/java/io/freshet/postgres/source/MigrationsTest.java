package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Migrations that are over, and leave the catalog looking as it did, before anybody looks. */
class MigrationsTest extends SourceFixture {
  private static final String PARTITIONED =
      """
      CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
      CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER TABLE t ADD CONSTRAINT k PRIMARY KEY (id), REPLICA IDENTITY FULL | ALTER TABLE t DROP CONSTRAINT k | true
          ALTER TABLE t ADD CONSTRAINT k UNIQUE (id); ALTER TABLE t REPLICA IDENTITY USING INDEX k | ALTER TABLE t DROP CONSTRAINT k | true
          CREATE UNIQUE INDEX k ON t (id); ALTER TABLE t REPLICA IDENTITY USING INDEX k | DROP INDEX k | false
          """)
  void aKeyThatIsMadeAgainIsAnotherVersion(String make, String drop, boolean outlivesReindex) {
    database.execute("CREATE TABLE t (id int NOT NULL); INSERT INTO t VALUES (1), (2); " + make);
    Table before = table("t");
    database.execute(drop + "; UPDATE t SET id = id + 1; " + make);
    Table after = table("t");
    assertThat(after.key()).isEqualTo(before.key()).containsExactly(0);
    assertThat(after.continues(before)).isFalse();
    database.execute("REINDEX TABLE t");
    assertThat(table("t")).isEqualTo(after);
    database.execute("REINDEX TABLE CONCURRENTLY t");
    assertThat(table("t").continues(after)).isEqualTo(outlivesReindex);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (id int PRIMARY KEY, n int NOT NULL) | t | DEFAULT
          (id int, n int NOT NULL) | t | FULL
          (id int PRIMARY KEY, n int NOT NULL) PARTITION BY LIST (id); CREATE TABLE p PARTITION OF t DEFAULT | p | DEFAULT
          (id int, n int NOT NULL) PARTITION BY LIST (id); CREATE TABLE p PARTITION OF t DEFAULT | p | FULL
          """)
  void anUpdateUnderAPassingIdentityIsAMisfit(String definition, String part, String identity) {
    database.execute("CREATE TABLE t " + definition + "; INSERT INTO t VALUES (1, 1)");
    capture("t");
    Table before = table("t");
    assertThat(
            changes(
                """
                CREATE UNIQUE INDEX k ON %1$s (n);
                ALTER TABLE %1$s REPLICA IDENTITY USING INDEX k;
                UPDATE t SET %3$s = 2;
                ALTER TABLE %1$s REPLICA IDENTITY %2$s;
                DROP INDEX k
                """
                    .formatted(part, identity, before.key().isEmpty() ? "n" : "id")))
        .containsExactly((Change) null);
    assertThat(table("t")).isEqualTo(before);
    assertThat(changes("DELETE FROM t")).hasSize(1).doesNotContainNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP TABLE brief", "ALTER TABLE t DETACH PARTITION brief"})
  void aPassingPartitionIsAMisfitThatTheNextCutShows(String end) {
    database.execute(PARTITIONED);
    Position start = begin("t");
    Table before = table("t");
    database.execute("INSERT INTO t VALUES (1)");
    database.execute("CREATE TABLE brief PARTITION OF t DEFAULT; INSERT INTO t VALUES (11)");
    database.execute(end);
    assertThat(table("t")).isEqualTo(before);
    try (Cut cut = source.cut()) {
      assertThat(rows(cut, before)).containsExactly(Row.of(1L));
      database.execute("INSERT INTO t VALUES (2); DELETE FROM t WHERE id = 1");
      source.stream(start, List.of(before), recorder);
      assertThat(
              recorder.through(source.mark()).stream()
                  .flatMap(
                      each ->
                          each.heard().stream()
                              .map(heard -> tuple(cut.includes(each.id()), heard.change()))))
          .containsExactly(
              tuple(true, Change.insert(Row.of(1L))),
              tuple(true, null),
              tuple(false, Change.insert(Row.of(2L))),
              tuple(false, Change.delete(Row.of(1L))));
    }
  }

  @Test
  void aPartitionThatTheDescriptionLacksIsNotLoaded() {
    database.execute(PARTITIONED);
    Table before = table("t");
    database.execute("CREATE TABLE brief PARTITION OF t DEFAULT");
    try (Cut cut = source.cut()) {
      assertThatThrownBy(() -> rows(cut, before)).isInstanceOf(RetriableException.class);
    }
  }

  @Test
  void aTableThatIsWrittenWhileItIsAPartitionIsAMisfitToo() {
    database.execute(PARTITIONED + "CREATE TABLE guest (id int PRIMARY KEY)");
    capture("t", "guest");
    database.execute(
        """
        ALTER TABLE t ATTACH PARTITION guest DEFAULT;
        INSERT INTO guest VALUES (11);
        ALTER TABLE t DETACH PARTITION guest
        """);
    assertThat(recorder.through(source.mark()).stream().flatMap(each -> each.heard().stream()))
        .containsExactlyInAnyOrder(
            new Recorder.Heard(table("t").name(), null),
            new Recorder.Heard(table("guest").name(), null));
  }

  @Test
  void everyChangeOfAWatchedTableIsHeardAndNoneIsAMisfit() {
    database.execute("CREATE TABLE w (id int PRIMARY KEY, n int NOT NULL UNIQUE);" + PARTITIONED);
    source.stream(
        begin("w", "t"), tables("w", "t").stream().map(Table::withoutColumns).toList(), recorder);
    Change insert = Change.insert(Row.EMPTY);
    Change update = Change.update(Row.EMPTY, Row.EMPTY);
    assertThat(
            changes(
                """
                INSERT INTO w VALUES (1, 1);
                UPDATE w SET n = 2;
                ALTER TABLE w ALTER id TYPE text, REPLICA IDENTITY USING INDEX w_n_key;
                DELETE FROM w;
                TRUNCATE w;
                CREATE TABLE brief PARTITION OF t DEFAULT;
                INSERT INTO t VALUES (11);
                ALTER TABLE w ADD "N" int;
                INSERT INTO w VALUES ('1', 1)
                """))
        .containsExactly(
            insert, update, Change.delete(Row.EMPTY), Change.truncate(), insert, insert);
  }

  @Test
  void aMisfitNamesItsColumnsAndTheOthersCanBeReadFromBeforeIt() {
    database.execute("CREATE TABLE t (gone int, id int PRIMARY KEY, retyped int, kept text)");
    Position start = begin("t");
    Table before = table("t");
    Table rest = before.keeping("kept"::equals);
    ChangeStream whole = source.stream(start, List.of(before), recorder);
    assertThat(
            changes(
                """
      INSERT INTO t VALUES (1, 1, 1, 'a');
      ALTER TABLE t DROP gone, ALTER retyped TYPE text, ADD "Kept" int;
      UPDATE t SET kept = 'b'
      """))
        .containsExactly(Change.insert(Row.of(1L, 1L, 1L, "a")), null);
    assertThat(recorder.misfits).containsExactly(Set.of("gone", "retyped"));
    whole.close();

    Recorder again = new Recorder();
    source.stream(start, List.of(rest), again);
    assertThat(again.changesThrough(source.mark()))
        .containsExactly(Change.insert(Row.of(1L, "a")), Change.update(null, Row.of(1L, "b")));
    try (Cut cut = source.cut()) {
      assertThat(rows(cut, rest)).containsExactly(Row.of(1L, "b"));
    }
  }

  @Test
  void columnsThatSwapNamesUnderACutAreNotRead() {
    database.execute("CREATE TABLE t (a int, b int)");
    Table before = table("t");
    try (Cut cut = source.cut()) {
      database.execute(
          "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b");
      assertThatThrownBy(() -> rows(cut, before)).isInstanceOf(RetriableException.class);
    }
  }

  @Test
  void aParentAndItsChildAreCapturedApart() {
    database.execute(
        "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE child (n int) INHERITS (t)");
    capture("t", "child");
    assertThat(
            changes(
                "INSERT INTO t VALUES (1); INSERT INTO child VALUES (2, 3); UPDATE t SET id = 4 WHERE id = 2"))
        .containsExactly(
            Change.insert(Row.of(1L)),
            Change.insert(Row.of(2L, 3L)),
            Change.update(Row.of(2L, 3L), Row.of(4L, 3L)));
    try (Cut cut = source.cut()) {
      assertThat(rows(cut, table("t"))).containsExactly(Row.of(1L));
    }
  }
}
