package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.catalog.Table;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteGuardTest extends SourceFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (n int PRIMARY KEY) | ALTER TABLE t DROP CONSTRAINT t_pkey
          (n int PRIMARY KEY) | ALTER TABLE t REPLICA IDENTITY NOTHING
          (n int) | ALTER TABLE t REPLICA IDENTITY DEFAULT
          (n int) | ALTER TABLE t ADD twice int GENERATED ALWAYS AS (2 * n) VIRTUAL
          (n int) PARTITION BY LIST (n) | CREATE TABLE p PARTITION OF t DEFAULT
          """)
  void aTableThatCannotBeWrittenIsUnpublishedAtOnceAndItsGapShows(
      String definition, String migration) {
    database.execute("CREATE TABLE other (n int PRIMARY KEY); CREATE TABLE t " + definition);
    Position start = begin("t", "other");
    List<Table> known = tables("t", "other");
    database.execute(migration + "; INSERT INTO t VALUES (1)");
    assertThatThrownBy(() -> database.execute("DELETE FROM t"))
        .hasMessageContaining("cannot delete");
    try (Source restarted = open(database.url())) {
      restarted.guard();
    }
    assertThat(database.value("DELETE FROM t RETURNING n")).isEqualTo("1");
    assertThat(source.canResume(PIPELINE, start)).isTrue();
    assertThat(source.interrupted(known)).containsExactly(known.get(0).name());
    assertThatThrownBy(source::mark).hasMessageContaining("gap");
  }

  @Test
  void aLockedTableKeepsNoOtherPublishedAndIsTriedAgain() throws SQLException {
    database.execute("CREATE TABLE a (n int); CREATE TABLE b (n int)");
    begin("a", "b");
    database.execute(
        "ALTER TABLE a REPLICA IDENTITY NOTHING; ALTER TABLE b REPLICA IDENTITY NOTHING");
    try (Connection migration = database.connect()) {
      Session.execute(migration, "BEGIN; LOCK a IN SHARE MODE");
      source.guard();
      awaitMembers("a");
    }
    awaitMembers();
  }

  @Test
  void itOutlastsALostConnectionAndEndsWithTheSource() {
    database.execute("CREATE TABLE t (n int)");
    source.guard();
    begin("t");
    database.execute(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
            + " WHERE datname = current_database() AND application_name LIKE 'freshet%'");
    database.execute("ALTER TABLE t REPLICA IDENTITY NOTHING");
    awaitMembers();
    source.close();
    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals(name + "-guard")));
  }

  private void awaitMembers(String... tables) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(database.rows("SELECT tablename FROM pg_publication_tables"))
                    .extracting(row -> row.get(0))
                    .containsExactly(tables));
  }
}
