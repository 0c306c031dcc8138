package io.freshet.app.command;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.app.Outcome;
import io.freshet.core.error.ErrorCode;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImportTest {
  @TempDir Path folder;
  private final TestDatabase database = PostgresServer.shared().createDatabase();

  @BeforeEach
  void createTable() {
    database.execute(
        """
        CREATE SCHEMA reports;
        CREATE TABLE trips (id int PRIMARY KEY, river text, miles int, day date);
        INSERT INTO trips SELECT n, 'r' || n % 3, n, date '2025-01-01' + n FROM generate_series(1, 9) n""");
  }

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void viewsComeAfterThoseThatTheyReadWithTheirIndexes() throws IOException {
    database.execute(
        """
        CREATE MATERIALIZED VIEW reports.z_miles AS SELECT river, SUM(miles) AS miles FROM trips GROUP BY river;
        CREATE UNIQUE INDEX by_river ON reports.z_miles (river) WHERE miles > 0;
        CREATE MATERIALIZED VIEW a_total AS SELECT SUM(miles) FROM reports.z_miles WITH NO DATA""");
    Outcome imported = freshet("import").succeeded();
    assertThat(imported.out())
        .contains(
            "CREATE UNIQUE INDEX by_river ON reports.z_miles USING btree (river) WHERE (miles > 0);");
    assertThat(imported.err()).contains("--schema").doesNotContain("warning");
    assertThat(explain(imported).views("refresh"))
        .containsExactly(entry("reports.z_miles", "fast"), entry("a_total", "fast"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 'FROM day, public.day' AS day, E'a\\r\\t;''' AS odd FROM day",
        "SELECT day.id FROM trips day",
        "SELECT a.id FROM day a, ONLY day b, reports.\"Odd \"\"One\"\"\" c WHERE a.id = b.id AND c.id = 1",
        "SELECT day.id FROM (day JOIN trips USING (id)) LEFT JOIN (day x CROSS JOIN day y) ON x.id = day.id + 8",
        "SELECT id, (SELECT max(id) FROM day) FROM trips WHERE id IN (SELECT id FROM day UNION TABLE reports.\"Odd \"\"One\"\"\")",
        "WITH day AS (SELECT id + 1 AS id FROM day), later (id) AS (TABLE day) SELECT * FROM later, day d (n), public.day p (m)",
        "SELECT * FROM (WITH day AS (SELECT 1 AS one) TABLE day) c, day",
        "WITH RECURSIVE a AS (TABLE day), day AS (SELECT 1 AS one) TABLE a",
        "SELECT extract(year FROM day), day IS DISTINCT FROM day AS same, id, day FROM trips ORDER BY id, day",
        "SELECT mode() WITHIN GROUP (ORDER BY day) FROM day GROUP BY id, day",
        "SELECT day.id, s FROM (VALUES (1), (2)) v (n), ROWS FROM (generate_series(1, 2), generate_series(1, 3)) r (s, t), day, LATERAL (SELECT 1 FROM day d WHERE d.id = n) l",
      })
  void movedViewsReadEachOtherAndGiveTheSameRows(String query) throws IOException {
    database.execute(
        """
        CREATE MATERIALIZED VIEW day AS SELECT id, day FROM trips;
        CREATE INDEX ON day (day);
        CREATE MATERIALIZED VIEW reports."Odd ""One\""" AS SELECT id FROM trips;
        CREATE MATERIALIZED VIEW reader AS\s"""
            + query);
    String rows = "SELECT whole::text FROM %s whole ORDER BY 1";
    List<List<String>> expected = database.rows(rows.formatted("reader"));
    Outcome imported = freshet("import", "--schema", "New order").succeeded();
    assertThat(explain(imported).views("refresh"))
        .containsOnlyKeys("New order.day", "New order.Odd \"One\"", "New order.reader");

    // With the originals gone, a reference that was missed is an error.
    database.execute(
        "DROP MATERIALIZED VIEW day, reports.\"Odd \"\"One\"\"\" CASCADE; CREATE SCHEMA \"New order\"");
    database.execute(imported.out().replace(" REFRESH ON DEMAND", ""));
    assertThat(database.rows(rows.formatted("\"New order\".reader")))
        .isNotEmpty()
        .isEqualTo(expected);
    assertThat(database.value("SELECT indexname FROM pg_indexes WHERE schemaname = 'New order'"))
        .isEqualTo("day_day_idx");
  }

  @Test
  void namesMeanWhatTheyMeantOnTheSourcesSearchPath() throws IOException {
    database.execute(
        """
        CREATE MATERIALIZED VIEW public.legs AS SELECT 1 AS other;
        CREATE TABLE reports.legs (id int PRIMARY KEY);
        CREATE MATERIALIZED VIEW reports.ids AS SELECT id FROM reports.legs;
        CREATE MATERIALIZED VIEW reports.n AS SELECT COUNT(id) FROM reports.ids;
        ALTER DATABASE %s SET search_path = reports, public"""
            .formatted(database.name()));
    Outcome imported = freshet("import").succeeded();
    assertThat(imported.out()).contains("FROM reports.legs;", "FROM reports.ids;");
    assertThat(explain(imported).views("refresh")).hasSize(3).doesNotContainValue("complete");
  }

  @Test
  void aViewThatIsNotFastIsWrittenCompleteWithItsReasons() throws IOException {
    database.execute(
        """
        CREATE MATERIALIZED VIEW "lucky\nones" AS SELECT id FROM trips WHERE random() < 0.5;
        CREATE MATERIALIZED VIEW lucky_count AS SELECT COUNT(*) FROM "lucky\nones";
        CREATE MATERIALIZED VIEW plain AS SELECT id FROM trips""");
    Outcome imported = freshet("import").succeeded();
    assertThat(imported.out())
        .containsPattern(
            "-- Not fast: .*random.*\nCREATE MATERIALIZED VIEW \"lucky\nones\" REFRESH ON DEMAND AS")
        .contains("CREATE MATERIALIZED VIEW plain AS");
    assertThat(imported.err()).contains("lucky_count", "freshet refresh");
    Map<String, String> methods =
        Map.of("lucky\nones", "complete", "lucky_count", "complete", "plain", "fast");
    assertThat(explain(imported).views("refresh")).isEqualTo(methods);

    assertThat(explain(imported).views("timing"))
        .containsEntry("lucky_count", "ON DEMAND")
        .containsEntry("plain", "ON COMMIT");

    Outcome json = freshet("import", "--json").succeeded();
    assertThat(json.views("refresh")).isEqualTo(methods);
    assertThat(String.join("\n", json.views("sql").values())).isEqualTo(imported.out());
  }

  @Test
  void aViewThatNoFileCanHoldIsLeftOutWithAWarning() {
    database.execute(
        """
        CREATE MATERIALIZED VIEW a AS SELECT id FROM trips;
        CREATE MATERIALIZED VIEW b AS SELECT FROM trips;
        CREATE MATERIALIZED VIEW c AS SELECT id FROM trips;
        CREATE MATERIALIZED VIEW d AS SELECT id AS _freshet_id FROM trips""");
    Outcome imported = freshet("import", "--json").succeeded();
    assertThat(imported.views("refresh")).containsOnlyKeys("a", "c");
    assertThat(imported.json().path("left_out").findValuesAsText("view"))
        .containsExactlyInAnyOrder("public.b", "public.d");
    assertThat(imported.err()).contains("public.b is left out: view b has no columns");
  }

  @Test
  void indexesOfOneNameFromTwoSchemasBothMove() throws IOException {
    database.execute(
        """
        CREATE MATERIALIZED VIEW a AS SELECT id FROM trips;
        CREATE INDEX by_id ON a (id);
        CREATE MATERIALIZED VIEW reports.b AS SELECT id FROM trips;
        CREATE INDEX by_id ON reports.b (id)""");
    Outcome imported = freshet("import", "--schema", "fresh").succeeded();
    assertThat(imported.out())
        .contains("CREATE INDEX by_id ON fresh.a ", "CREATE INDEX ON fresh.b ");
    assertThat(explain(imported).views("refresh")).hasSize(2);
  }

  @Test
  void aMoveThatWouldConfuseTwoRelationsIsRefused() {
    database.execute("CREATE MATERIALIZED VIEW reports.trips AS SELECT id FROM trips");
    freshet("import", "--schema", "public")
        .failed(ErrorCode.BAD_USAGE, "reports.trips would take the name of public.trips");
    database.execute("CREATE SCHEMA old; CREATE MATERIALIZED VIEW old.trips AS SELECT 1 AS one");
    freshet("import", "--schema", "fresh").failed(ErrorCode.BAD_USAGE, "would both be fresh.trips");
  }

  @Test
  void aSourceWithoutMaterializedViewsIsSaidToHaveNone() {
    Outcome imported = freshet("import").succeeded();
    assertThat(imported.out()).isEmpty();
    assertThat(imported.err()).contains("no materialized views");
  }

  private Outcome explain(Outcome imported) throws IOException {
    return freshet(
            "explain",
            Files.writeString(folder.resolve("views.sql"), imported.out()).toString(),
            "--json")
        .succeeded();
  }

  private Outcome freshet(String... arguments) {
    return Outcome.of(Map.of("FRESHET_SOURCE", database.url()), List.of(arguments));
  }
}
