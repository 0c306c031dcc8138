package io.freshet.sql;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Plan;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.List;

/** A database with a few tables, and a planner that asks it. */
final class PlannerBench implements AutoCloseable {
  final TestDatabase database = PostgresServer.shared().createDatabase();
  private final Source source;

  PlannerBench() {
    database.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, n numeric(8, 2), s varchar(5), at timestamptz, j json);
        CREATE TABLE u (id int, t_id int)
        """);
    DatabaseUrl url = new DatabaseUrl(database.url());
    source = Connector.serving(url).openSource(url, "planner");
  }

  List<PlannedView> file(String text) {
    return planner().plan(views(text));
  }

  Planner planner() {
    return new Planner(source.catalog());
  }

  /** A file in which VIEW is short for CREATE MATERIALIZED VIEW. */
  static ViewsFile views(String text) {
    return ViewsFile.parse(
        "views.sql", text.replaceAll("(^|;\\s*)VIEW ", "$1CREATE MATERIALIZED VIEW "));
  }

  PlannedView query(String sql) {
    return planner().plan(ViewsFile.ofQuery(sql)).get(0);
  }

  /** The plan of a query that must be fast. */
  Plan plan(String sql) {
    PlannedView view = query(sql);
    assertThat(view.reasons()).as(sql).isEmpty();
    return requireNonNull(view.program()).plan();
  }

  @Override
  public void close() {
    source.close();
    database.close();
  }
}
