package io.freshet.app.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.app.Manual;
import io.freshet.app.Outcome;
import io.freshet.core.error.ErrorCode;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExplainTest {
  private static final Path EXAMPLES = Manual.ROOT.resolve("examples");
  private static final String VIEWS = EXAMPLES.resolve("views.sql").toString();
  private static TestDatabase library;

  @BeforeAll
  static void createLibrary() throws IOException {
    library = PostgresServer.shared().createDatabase();
    library.execute(Files.readString(EXAMPLES.resolve("schema.sql")));
  }

  @AfterAll
  static void dropLibrary() {
    library.close();
  }

  @Test
  void everyViewOfTheExampleIsFast() {
    assertThat(explain(VIEWS, "--json").succeeded().views("refresh"))
        .containsOnlyKeys("branch_totals", "loans_per_book", "most_lent", "overdue")
        .allSatisfy((view, refresh) -> assertThat(refresh).as(view).isEqualTo("fast"));
  }

  @Test
  void oneViewIsShownWithItsColumnsPlanAndState() {
    assertThat(explain(VIEWS, "--view", "branch_totals").succeeded().out())
        .containsSubsequence(
            "branch_totals: fast", "columns:", "fines numeric", "plan:", "loans", "state:")
        .doesNotContain("overdue");
    explain(VIEWS, "--view", "totals").failed(ErrorCode.UNKNOWN_VIEW, "branch_totals");
  }

  @Test
  void aQueryThatIsNotFastIsReportedWithItsReason() {
    assertThat(explain("--query", "SELECT random() FROM books").succeeded().out())
        .containsSubsequence("query: complete", "line 1, column 8", "random")
        .doesNotContain("plan:");
  }

  @Test
  void aViewThatMustBeFastIsExplainedWithANoteThatRunRefusesIt(@TempDir Path folder)
      throws IOException {
    String file = file(folder, "CREATE MATERIALIZED VIEW v REFRESH FAST AS SELECT random();");
    assertThat(explain(file).succeeded().out())
        .containsSubsequence("v: complete", "`freshet run` would refuse it", "FAST", "reasons:")
        .containsOnlyOnce("random()");
    assertThat(explain(file, "--json").succeeded().views("refresh")).containsEntry("v", "complete");
  }

  @Test
  void timingGroupWatchedTablesAndWarningsAreShown(@TempDir Path folder) throws IOException {
    String file =
        file(
            folder,
            """
            CREATE MATERIALIZED VIEW a REFRESH COMPLETE ON CHANGE MIN '1s' IN GROUP g AS TABLE books;
            CREATE MATERIALIZED VIEW b AS SELECT random();
            """);
    assertThat(explain(file).succeeded().out())
        .containsSubsequence(
            "a: complete\n",
            "timing: ON CHANGE MIN '1 second' MAX '30 minutes'",
            "group: g",
            "watched:",
            "public.books",
            "b: complete (not fast)",
            "warnings:",
            "watches no table");
    Outcome json = explain(file, "--json").succeeded();
    assertThat(json.views("group")).isEqualTo(Map.of("a", "g", "b", "b"));
    assertThat(json.json().at("/views/0/watched/0").asText()).isEqualTo("public.books");
    assertThat(json.json().at("/views/0/refused").isNull()).isTrue();
  }

  private static String file(Path folder, String text) throws IOException {
    return Files.writeString(folder.resolve("views.sql"), text).toString();
  }

  @Test
  void noticesStayOutOfTheJson(@TempDir Path folder) throws IOException {
    Path dump =
        Files.writeString(
            folder.resolve("dump.sql"),
            "SET row_security = off; CREATE MATERIALIZED VIEW v AS TABLE books;");
    Outcome outcome = explain(dump.toString(), "--json").succeeded();
    assertThat(outcome.views("refresh")).containsEntry("v", "fast");
    assertThat(outcome.err()).containsOnlyOnce("skipped 1 statement");
  }

  private static Outcome explain(String... more) {
    List<String> arguments =
        new ArrayList<>(
            List.of("explain", "--config", EXAMPLES.resolve("freshet.yaml").toString()));
    arguments.addAll(List.of(more));
    return Outcome.of(Map.of("LIBRARY_URL", library.url()), arguments);
  }
}
