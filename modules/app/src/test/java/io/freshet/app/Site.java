package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Oracle;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A working directory with a settings file, and the source and the target that it names. */
final class Site implements AutoCloseable {
  static final String LEFT_BEHIND =
      """
      SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
      UNION ALL SELECT pubname FROM pg_publication""";

  static final String SHOP =
      """
      CREATE TABLE sales (id int PRIMARY KEY, shop text NOT NULL, amount int NOT NULL);
      CREATE TABLE visits (id int PRIMARY KEY, shop text NOT NULL);
      INSERT INTO sales SELECT n, 's' || n % 3, n FROM generate_series(1, 300) n;
      INSERT INTO visits SELECT n, 's' || n % 3 FROM generate_series(1, 50) n;
      """;

  static final String PER_SHOP =
      "CREATE MATERIALIZED VIEW per_shop AS SELECT shop, SUM(amount) AS total FROM sales GROUP BY shop;\n";
  static final String VISITED =
      "CREATE MATERIALIZED VIEW visited AS SELECT shop, COUNT(*) AS n FROM visits GROUP BY shop;\n";

  final TestDatabase source = PostgresServer.shared().createDatabase();
  final TestDatabase target = PostgresServer.shared().createDatabase();

  private final Path folder;
  private final List<FreshetProcess> processes = new ArrayList<>();
  private List<SqlCase.View> views = List.of();

  Site(Path folder) {
    this.folder = folder;
  }

  /** Writes the settings file. The pipeline is named as the source is. */
  void configure(String more) throws IOException {
    Files.writeString(
        folder.resolve("freshet.yaml"),
        "source: %s\ntarget: %s\nname: %s\n%s\n"
            .formatted(source.url(), target.url(), source.name(), more));
  }

  /** Writes the views file, and returns its path. */
  String write(String text) throws IOException {
    views = SqlCase.parseViews(text);
    return Files.writeString(folder.resolve("views.sql"), text).toString();
  }

  /** Starts a command in a process, which ends with the site at the latest. */
  FreshetProcess start(String... arguments) throws IOException {
    FreshetProcess process = new FreshetProcess(folder, arguments);
    processes.add(process);
    return process;
  }

  /** Starts the pipeline, and waits until it has caught up. */
  FreshetProcess run() throws IOException {
    FreshetProcess run = start("run");
    run.catchUp();
    return run;
  }

  Path dataDirectory() {
    return folder.resolve("freshet-data");
  }

  /** Runs a command with the site's settings, in this process. */
  Outcome call(String... arguments) {
    return Outcome.of(
        Map.of("FRESHET_DATA_DIR", dataDirectory().toString(), "FRESHET_HTTP", "127.0.0.1:0"),
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--config", folder.resolve("freshet.yaml").toString()))
            .toList());
  }

  /** Holds the named views of the file, or all, against the source's answers. */
  void assertRight(String... names) {
    Map<String, Optional<String>> differences = differences();
    for (String name : names.length == 0 ? differences.keySet() : List.of(names)) {
      assertThat(differences.get(name)).as(name).isEmpty();
    }
  }

  boolean isRight(String name) {
    return differences().get(name).isEmpty();
  }

  List<String> targetTables() {
    return target.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** A transaction that has run a statement, and stays open. */
  static Connection begin(TestDatabase database, String sql) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
    return connection;
  }

  @Override
  public void close() {
    processes.forEach(FreshetProcess::kill);
    source.close();
    target.close();
  }

  private Map<String, Optional<String>> differences() {
    assertThat(views).isNotEmpty();
    try (Oracle oracle = new Oracle(source, views)) {
      return views.stream()
          .collect(Collectors.toMap(SqlCase.View::name, view -> oracle.difference(view, target)));
    }
  }
}
