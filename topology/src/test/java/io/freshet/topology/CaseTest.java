package io.freshet.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.file.ViewsFile;
import io.freshet.testing.Oracle;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the SQL cases and holds every view against PostgreSQL's answer after each step. Where that
 * answer is an error, the view must be failed. {@code -Dcases=FOLDER} names other cases, and {@code
 * -Dcase=TEXT} picks those with the text in their name.
 */
class CaseTest {
  static Stream<SqlCase> cases() {
    return SqlCase.readAll(Path.of(System.getProperty("cases", "src/test/resources/cases")))
        .stream()
        .filter(sqlCase -> sqlCase.name().contains(System.getProperty("case", "")));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void viewsEqualTheSourcesAnswerAsWrittenAndAsDumped(SqlCase sqlCase) {
    try (TestDatabase database = PostgresServer.shared().createDatabase(locale(sqlCase));
        Source source = open(database)) {
      database.execute(sqlCase.tables());
      List<SqlCase.View> dumped;
      try (Oracle oracle = new Oracle(database, sqlCase.views())) {
        dumped = sqlCase.views().stream().map(oracle::dumped).toList();
      }
      Map<String, String> faults = new LinkedHashMap<>();
      List<Run> runs =
          List.of(
              new Run(
                  "as written", sqlCase.views(), new LocalPipeline(database, 1, 2_000, 1), faults),
              new Run("as dumped", dumped, new LocalPipeline(database, 3, 300, 2), faults));
      runs.forEach(run -> run.plan(source.catalog()));
      compare(database, sqlCase, runs, "first load");
      for (SqlCase.Step step : sqlCase.steps()) {
        database.execute(step.sql());
        if (step.whileDown()) {
          runs.forEach(run -> run.pipeline.restart());
        }
        compare(database, sqlCase, runs, step.title());
      }
      assertThat(faults.values())
          .withFailMessage(() -> String.join("\n", faults.values()))
          .isEmpty();
    }
  }

  private static String locale(SqlCase sqlCase) {
    return sqlCase.name().startsWith("linguistic")
        ? "LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"
        : "LOCALE 'C'";
  }

  private static Source open(TestDatabase database) {
    DatabaseUrl url = new DatabaseUrl(database.url());
    return Connector.serving(url).openSource(url, "cases");
  }

  private static void compare(
      TestDatabase database, SqlCase sqlCase, List<Run> runs, String title) {
    try (Oracle oracle = new Oracle(database, sqlCase.views())) {
      database.execute("BEGIN");
      runs.forEach(run -> run.compare(database, oracle, title));
      database.execute("COMMIT");
    }
  }

  /** One spelling of a case's views in one pipeline. It notes the first fault of each view. */
  private record Run(
      String label, List<SqlCase.View> views, LocalPipeline pipeline, Map<String, String> faults) {
    void plan(Catalog catalog) {
      List<PlannedView> planned =
          new Planner(catalog).plan(ViewsFile.parse("views.sql", SqlCase.viewsFile(views)));
      assertThat(planned).hasSameSizeAs(views).isNotEmpty();
      for (int i = 0; i < views.size(); i++) {
        PlannedView view = planned.get(i);
        if (view.program() == null) {
          note(views.get(i), "not fast: " + view.reasons());
        } else {
          pipeline.add(views.get(i).name(), view.program(), view.tables());
        }
      }
    }

    void compare(TestDatabase database, Oracle oracle, String title) {
      pipeline.catchUp();
      for (SqlCase.View view : views) {
        if (!faults.containsKey(key(view))) {
          fault(database, oracle, view).ifPresent(fault -> note(view, title + ": " + fault));
        }
      }
    }

    private Optional<String> fault(TestDatabase database, Oracle oracle, SqlCase.View view) {
      Optional<String> error = pipeline.error(view.name());
      database.execute("SAVEPOINT answer");
      try {
        Optional<String> difference = oracle.difference(view, pipeline.rows(view.name()));
        return error.map(text -> "failed: " + text).or(() -> difference);
      } catch (IllegalStateException refused) {
        database.execute("ROLLBACK TO answer");
        return error.isPresent()
            ? Optional.empty()
            : Optional.of("not failed: " + refused.getMessage());
      }
    }

    private void note(SqlCase.View view, String fault) {
      faults.put(key(view), key(view) + ": " + fault);
    }

    private String key(SqlCase.View view) {
      return view.name() + ", " + label;
    }
  }
}
