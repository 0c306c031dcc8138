package io.freshet.app;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/getting-started.md on a new server. A block's note says who runs it, or which file
 * it is added to. A text block is what the step before it prints, up to a line of dots.
 */
class GettingStartedTest {
  private static final String ADDRESS = "localhost:5432";

  /**
   * Its wal_level is logical from the start: it is on the command line, which beats ALTER SYSTEM.
   */
  private final PostgresServer server = PostgresServer.start(Map.of());

  @TempDir Path folder;
  private FreshetProcess run;
  private String printed = "";

  @AfterEach
  void stop() {
    if (run != null) {
      run.kill();
    }
    server.close();
  }

  @Test
  void eachStepDoesWhatThePageSays() throws Exception {
    for (Page.Block block : Page.named("getting-started.md").blocks()) {
      String text = block.text().replace(ADDRESS, server.address());
      switch (block.language() + " " + block.note()) {
        case "sh checkout" ->
            assertThat(Outcome.of("--version").succeeded().out()).startsWith("freshet ");
        case "sql superuser" -> {
          execute("postgres?user=postgres", text);
          server.restart(PostgresServer.Stop.FAST);
        }
        case "yaml freshet.yaml", "sql views.sql" ->
            Files.writeString(folder.resolve(block.note()), text, CREATE, APPEND);
        case "sql " -> execute("shop?user=freshet&password=secret", text);
        case "sh " -> {
          for (String line : text.lines().toList()) {
            call(Page.arguments(line));
          }
        }
        case "text " -> assertPrinted(text);
        default -> throw new AssertionError("no step for " + block);
      }
    }

    execute("shop?user=postgres", Site.LEFT_BEHIND);
    assertThat(printed).isEqualTo("slot_name\n");
    assertThat(folder.resolve("freshet-data")).doesNotExist();
  }

  /** Only the pipeline gets a process, since each takes seconds to start. */
  private void call(String... arguments) throws IOException, InterruptedException {
    if (arguments[0].equals("run")) {
      run = new FreshetProcess(folder, arguments);
      run.awaitWhileRunning(() -> run.printed().err().contains("revenue is live"));
      return;
    } else if (arguments[0].equals("destroy")) {
      assertThat(run.terminate().succeeded().err()).doesNotContain("warning");
      run = null;
    }
    Map<String, String> environment =
        Map.of(
            "FRESHET_DATA_DIR",
            folder.resolve("freshet-data").toString(),
            "FRESHET_HTTP",
            run == null ? "127.0.0.1:0" : run.address());
    List<String> words =
        Stream.concat(Stream.of(arguments), Stream.of("--config", "freshet.yaml"))
            .map(word -> word.matches(".*\\.(sql|yaml)") ? folder.resolve(word).toString() : word)
            .toList();
    printed = Outcome.of(environment, words).succeeded().out();
  }

  /** Each statement by itself, as psql sends them. */
  private void execute(String login, String sql) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:postgresql://" + server.address() + "/" + login);
        Statement statement = connection.createStatement()) {
      for (String each : sql.split(";\n", 0)) {
        printed = statement.execute(each) ? print(statement.getResultSet()) : "";
      }
    }
  }

  private static String print(ResultSet rows) throws SQLException {
    StringBuilder text = new StringBuilder();
    for (boolean heading = true; heading || rows.next(); heading = false) {
      List<String> cells = new ArrayList<>();
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        cells.add(heading ? rows.getMetaData().getColumnLabel(i) : rows.getString(i));
      }
      text.append(String.join(" | ", cells)).append('\n');
    }
    return text.toString();
  }

  private void assertPrinted(String shown) {
    if (shown.endsWith("...\n")) {
      assertThat(lines(printed)).startsWith(lines(shown));
    } else {
      assertThat(lines(printed)).containsExactly(lines(shown));
    }
  }

  private static String[] lines(String text) {
    return text.lines()
        .map(line -> line.strip().replaceAll(" +", " "))
        .filter(line -> !line.matches("[-+.]*"))
        .toArray(String[]::new);
  }
}
