package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A role that owns nothing, on a publication that an administrator made. */
class AdministeredTest extends SourceFixture {
  private Source guest;

  @BeforeEach
  void createRole() {
    database.execute(
        """
        CREATE ROLE %1$s LOGIN PASSWORD 'secret'; CREATE SCHEMA "Shop"; SET search_path = "Shop";
        ALTER DATABASE %2$s SET search_path = "Shop"; CREATE TABLE t (n int PRIMARY KEY);
        CREATE TABLE other (n int PRIMARY KEY, "N" int); INSERT INTO t VALUES (1)
        """
            .formatted(name, database.name()));
    guest = open(database.url(name, "secret"));
  }

  @AfterEach
  void closeGuest() {
    guest.close();
  }

  @Test
  void theGrantsAreEnoughAndThePublicationOutlivesThePipeline() {
    database.execute(
        """
        ALTER TABLE t ENABLE ROW LEVEL SECURITY;
        CREATE TABLE log (n int, g int GENERATED ALWAYS AS (-n) STORED) PARTITION BY LIST (n);
        CREATE TABLE part PARTITION OF log DEFAULT
        """);
    List<String> grants = guest.grants(seen("t", "log"));
    database.execute(String.join("\n", grants));
    assertThat(guest.grants(seen("t", "log"))).hasSize(grants.size() - 1).isSubsetOf(grants);
    guest.guard();
    Position start = start("t", "log");
    ChangeStream stream = guest.stream(start, seen("t", "log"), recorder);

    database.execute("INSERT INTO log VALUES (2); DELETE FROM log");
    assertThat(recorder.changesThrough(guest.mark()))
        .containsExactly(Change.insert(Row.of(2L, -2L)), Change.delete(Row.of(2L, -2L)));
    try (Cut cut = guest.cut()) {
      assertThat(rows(cut, seen("t").get(0))).containsExactly(Row.of(1L));
    }
    assertThat(guest.retention().heldBytes()).isPositive();
    assertThat(guest.canResume(PIPELINE, start)).isTrue();
    assertThat(guest.canResume("another", start)).isFalse();

    stream.close();
    assertThat(guest.destroy()).containsExactly("the replication slot " + name);
    guest.abandon();
    assertThat(database.rows("SELECT FROM pg_publication_tables")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TABLE t, other | ALTER PUBLICATION @ DROP TABLE t; ALTER PUBLICATION @ ADD TABLE t
          ALL TABLES | ALTER PUBLICATION @ SET (publish = 'insert'); ALTER PUBLICATION @ SET (publish = 'insert, update, delete, truncate')
          ALL TABLES | ALTER TABLE t SET UNLOGGED; ALTER TABLE t SET LOGGED
          TABLES IN SCHEMA "Shop" | ALTER TABLE t SET SCHEMA public; ALTER TABLE public.t SET SCHEMA "Shop"
          """)
  void otherTablesAreNotHeardAndAGapChangesTheVersion(String members, String meddling) {
    allow("FOR " + members);
    Position start = start("t");
    List<Table> before = seen("t");
    guest.stream(start, before, recorder);
    database.execute("INSERT INTO other VALUES (1, 1)");
    database.execute("DELETE FROM t");

    assertThat(recorder.through(guest.mark()))
        .extracting(each -> each.heard().size())
        .containsExactly(1, 0);
    assertThat(guest.interrupted(before)).isEmpty();
    assertThat(seen("t")).isEqualTo(before);

    database.execute(meddling.replace("@", name));
    assertThat(seen("t").get(0).continues(before.get(0))).isFalse();
    assertThat(guest.canResume(PIPELINE, start)).isTrue();
  }

  @Test
  void aTableThatLeavesRefusesMarksAndAPublicationMadeAgainIsAGap() {
    allow("FOR TABLE t");
    Position start = start("t");
    List<Table> before = seen("t");
    guest.stream(start, before, recorder);

    database.execute("ALTER PUBLICATION " + name + " DROP TABLE t");
    assertThatThrownBy(guest::mark).hasMessageContaining("gap");
    assertThat(guest.interrupted(before)).containsExactly(before.get(0).name());

    database.execute("DROP PUBLICATION %1$s; CREATE PUBLICATION %1$s FOR TABLE t".formatted(name));
    assertThat(guest.canResume(PIPELINE, start)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          FOR TABLE other | t | is not in the publication
          FOR TABLE t WHERE (n > 0) | t | row filter
          FOR TABLE other (n) | other | column list
          FOR ALL TABLES WITH (publish = 'insert, update') | t | some kinds of change
          FOR TABLE whole | whole | partitions' names
          FOR TABLE derived | derived | generated columns
          """)
  void whatWouldLoseChangesIsRefusedWithItsStatement(String members, String table, String reason) {
    database.execute(
        """
        CREATE TABLE whole (n int PRIMARY KEY) PARTITION BY LIST (n);
        CREATE TABLE derived (n int PRIMARY KEY, g int GENERATED ALWAYS AS (n) STORED)
        """);
    allow(members);

    FreshetException fault =
        refusal(ErrorCode.SOURCE_MISCONFIGURED, () -> guest.check(seen(table), true));
    assertThat(fault).hasMessageContaining(reason);
    assertThat(guest.publish(seen(table), true)).hasSize(1);

    mend(fault);
    guest.check(seen(table), false);
    assertThat(guest.unpublishable(seen(table))).isEmpty();
  }

  private void allow(String members) {
    database.execute(
        """
        ALTER ROLE %1$s REPLICATION; GRANT USAGE ON SCHEMA "Shop" TO %1$s;
        GRANT SELECT ON ALL TABLES IN SCHEMA "Shop" TO %1$s; CREATE PUBLICATION %1$s %2$s
        """
            .formatted(name, members));
  }

  private List<Table> seen(String... tables) {
    return Stream.of(tables)
        .map(table -> (Table) guest.catalog().relation("Shop", table).orElseThrow())
        .toList();
  }

  private Position start(String... tables) {
    guest.check(seen(tables), false);
    assertThat(guest.publish(seen(tables), false)).isEmpty();
    try (Cut cut = guest.begin(PIPELINE)) {
      return cut.position();
    }
  }
}
