package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublicationTest extends SourceFixture {
  @BeforeEach
  void createTables() {
    database.execute("CREATE TABLE a (n int PRIMARY KEY); CREATE TABLE b (n int PRIMARY KEY)");
  }

  @Test
  void publishingWhatIsInPlaceWritesNothing() {
    begin("a", "b");
    String rows =
        "SELECT xmin FROM pg_publication_rel UNION ALL SELECT xmin FROM pg_description WHERE objoid > 16383";
    List<List<@Nullable String>> before = database.rows(rows);
    source.publish(tables("b", "a"), true);
    assertThat(database.rows(rows)).hasSize(3).isEqualTo(before);
  }

  @Test
  void aTableThatStaysLosesNothingWhileOthersComeAndGo() {
    Position start = begin("a");
    database.execute("INSERT INTO a VALUES (1)");
    source.publish(tables("a", "b"), false);
    database.execute("INSERT INTO a VALUES (2); INSERT INTO b VALUES (3)");
    source.publish(tables("a"), false);
    database.execute("INSERT INTO a VALUES (4); INSERT INTO b VALUES (5)");
    assertThat(source.canResume(PIPELINE, start)).isTrue();
    assertThat(source.interrupted(tables("a", "b"))).containsExactly(table("b").name());
    source.publish(tables("a", "b"), false);
    source.stream(start, tables("a", "b"), recorder);
    assertThat(recorder.changesThrough(source.mark()))
        .containsExactlyElementsOf(
            LongStream.rangeClosed(1, 4).mapToObj(n -> Change.insert(Row.of(n))).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER PUBLICATION @ DROP TABLE a",
        "ALTER PUBLICATION @ DROP TABLE a; ALTER PUBLICATION @ ADD TABLE a",
        "ALTER PUBLICATION @ SET TABLE a WHERE (n > 0), b"
      })
  void oneTablesGapIsItsOwnIfItWasToldOfAndElseEndsTheLog(String meddling) {
    Position start = begin("a", "b");
    database.execute(meddling.replace("@", name));
    assertThat(source.canResume(PIPELINE, start)).isTrue();
    assertThat(source.interrupted(tables("a", "b"))).containsExactly(table("a").name());
    source.publish(tables("a", "b"), false);
    assertThat(source.canResume(PIPELINE, start)).isTrue();
    assertThat(source.interrupted(tables("a", "b"))).isEmpty();

    database.execute(meddling.replace("@", name));
    source.publish(tables("a", "b"), false);
    assertThat(source.canResume(PIPELINE, start)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER PUBLICATION @ SET (publish = 'insert')",
        "DROP PUBLICATION @",
        "SELECT pg_drop_replication_slot('@')",
        "SELECT pg_drop_replication_slot('@'), pg_create_logical_replication_slot('@', 'pgoutput')",
        "SELECT pg_replication_slot_advance('@', pg_current_wal_lsn())"
      })
  void aGapIsNeverResumedAcross(String meddling) {
    Position start = begin("a");
    database.execute("INSERT INTO a VALUES (1)");
    database.execute(meddling.replace("@", name));
    assertThat(source.canResume(PIPELINE, start)).isFalse();
    source.publish(tables("a"), false);
    assertThat(source.canResume(PIPELINE, start)).isFalse();
    capture("a");
    assertThat(changes("INSERT INTO a VALUES (-1); DELETE FROM a WHERE n = 1"))
        .containsExactly(Change.insert(Row.of(-1L)), Change.delete(Row.of(1L)));
  }

  @Test
  void onlyItsOwnPipelineResumesAndOnlyWithinTheLog() {
    assertThat(source.canResume(PIPELINE, new Position(1, ""))).isFalse();
    Position start = begin("a");
    assertThat(source.canResume(PIPELINE, start)).isTrue();
    assertThat(source.canResume("another", start)).isFalse();
    assertThat(source.canResume(PIPELINE, new Position(Long.MAX_VALUE, ""))).isFalse();
  }

  @Test
  void newDroppedAndUnwantedTablesAreNoGap() {
    database.execute("CREATE TABLE c (n int PRIMARY KEY)");
    Position start = begin("a", "b");
    database.execute("DROP TABLE a; CREATE TABLE a (n int PRIMARY KEY)");
    assertThat(source.mark().isAtOrAfter(start)).isTrue();
    database.execute("ALTER PUBLICATION " + name + " DROP TABLE b");
    source.check(tables("a", "c"), false);
    assertThat(source.canResume(PIPELINE, start)).isTrue();
    source.publish(tables("a", "c"), false);
    assertThat(source.canResume(PIPELINE, start)).isTrue();
  }

  @Test
  void aGapThatOpensWhileStreamingEndsTheStreamAndRefusesMarks() {
    capture("a");
    database.execute("ALTER PUBLICATION " + name + " DROP TABLE a");
    assertThatThrownBy(source::mark).isInstanceOf(RetriableException.class);
    assertThat(recorder.awaitFault())
        .isInstanceOf(RetriableException.class)
        .hasMessageContaining("gap");
  }

  @Test
  void aTableThatLosesItsIdentityIsUnpublishedSoThatWritesWork() {
    begin("a", "b");
    List<Table> known = tables("a", "b");
    database.execute("ALTER TABLE a DROP CONSTRAINT a_pkey; INSERT INTO a VALUES (1)");
    assertThat(source.publish(known, false)).containsOnlyKeys(table("a").name());
    assertThat(database.value("DELETE FROM a RETURNING n")).isEqualTo("1");
  }

  @Test
  void aSecondPipelineOfTheSameNameChangesNothingWhileTheFirstReads() {
    capture("a");
    recorder.through(source.mark());
    try (Source second = open(database.url())) {
      refusal(ErrorCode.SLOT_IN_USE, () -> second.publish(tables("b"), false));
      second.abandon();
    }
    assertThat(changes("INSERT INTO a VALUES (1)")).containsExactly(Change.insert(Row.of(1L)));
  }

  @Test
  void aSecondPipelineCannotHideThatItTookATableOut() {
    Position start = begin("a");
    try (Source second = open(database.url())) {
      second.publish(tables("b"), false);
      database.execute("INSERT INTO a VALUES (1)");
      second.publish(tables("a"), false);
    }
    assertThat(source.canResume(PIPELINE, start)).isFalse();
    assertThatThrownBy(source::mark).hasMessageContaining("gap");
  }

  @Test
  void aLogThatIsHeldForAnotherPipelineIsNeitherMarkedNorRead() {
    begin("a");
    try (Source second = open(database.url());
        Cut theirs = second.begin("another")) {
      assertThatThrownBy(source::mark).hasMessageContaining("gap");
      source.stream(theirs.position(), tables("a"), recorder);
      assertThat(recorder.awaitFault()).hasMessageContaining("gap");
    }
  }

  @Test
  void aStreamOfATableThatIsNotPublishedFails() {
    source.stream(begin("a"), tables("a", "b"), recorder);
    assertThat(recorder.awaitFault()).hasMessageContaining("gap");
    assertThatThrownBy(source::mark).hasMessageContaining("gap");
  }

  @Test
  void destroyWaitsForTheReaderToStopAndMayBeRepeated() {
    ChangeStream stream = capture("a");
    recorder.through(source.mark());
    try (Source second = open(database.url())) {
      refusal(ErrorCode.SLOT_IN_USE, second::destroy);
      assertThat(changes("INSERT INTO a VALUES (1)")).hasSize(1);
      stream.close();
      assertThat(second.destroy())
          .containsExactly("the replication slot " + name, "the publication " + name);
      assertThat(second.destroy()).isEmpty();
    }
    assertThat(slots()).isEmpty();
    assertThat(database.rows("SELECT FROM pg_publication")).isEmpty();
  }

  @Test
  void anAlterationGivesUpOnABusyTable() throws SQLException {
    database.execute("CREATE TABLE keyless (n int)");
    try (Connection reader = database.connect()) {
      Session.execute(reader, "BEGIN; SELECT FROM keyless");
      assertThatThrownBy(() -> source.publish(tables("keyless"), true))
          .isInstanceOf(RetriableException.class)
          .hasMessageContaining("lock timeout");
    }
  }

  @Test
  void abandonRemovesOnlyWhatItsOwnSourceCreated() {
    Position start = begin("a");
    try (Source later = open(database.url())) {
      later.publish(tables("a", "b"), false);
      later.abandon();
    }
    assertThat(database.rows("SELECT tablename FROM pg_publication_tables"))
        .containsExactly(List.of("a"));
    assertThat(source.canResume(PIPELINE, start)).isTrue();
    source.stream(start, tables("a"), recorder);
    recorder.through(source.mark());
    source.abandon();
    assertThat(
            database.rows(
                "SELECT pubname FROM pg_publication UNION SELECT slot_name FROM pg_replication_slots"
                    + " WHERE database = current_database()"))
        .isEmpty();
  }
}
