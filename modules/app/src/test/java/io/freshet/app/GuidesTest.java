package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.pipeline.stage.Outcomes;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.LongTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The calendar example and the page on moving over, as they are written. */
class GuidesTest extends OnSite {
  @Test
  @LongTest
  void theCalendarFollowsTheTablesThatOnlyItsFunctionsRead() throws Exception {
    Path example = Manual.ROOT.resolve("examples/calendar");
    source.execute(Files.readString(example.resolve("schema.sql")));
    site.configure("kafka: " + KafkaServer.shared().address());
    String views = Files.readString(example.resolve("views.sql"));
    site.write(views);
    String query =
        views.substring(
            views.indexOf("AS SELECT") + "AS ".length(),
            views.indexOf("e.public;") + "e.public".length());
    FreshetProcess run = site.run();

    for (String edit :
        List.of(
            "UPDATE venues SET name = 'the old harbour' WHERE id = 2",
            "INSERT INTO cancellations SELECT id, first_day + every_days FROM events WHERE id = 2",
            "UPDATE events SET public = true")) {
      source.execute(edit);
      run.call("wait", "calendar_page", "--timeout", "4m").succeeded();
      // A midnight between the refresh and this query would move the window's ends.
      String middle =
          " AS page WHERE day BETWEEN current_date + 2 AND current_date + 50 ORDER BY 1, 2";
      assertThat(target.rows("SELECT day, event_id, headline FROM calendar_page" + middle))
          .isNotEmpty()
          .isEqualTo(source.rows("SELECT * FROM (" + query + ")" + middle));
    }
    assertThat(target.rows("SELECT reason FROM _freshet.refresh_history ORDER BY id"))
        .map(row -> row.get(0))
        .containsExactly("first fill", "change", "change", "change");
  }

  @Test
  void readersOfAMaterializedViewAreMovedOverWithoutAnError() throws Exception {
    source.execute(
        """
        CREATE TABLE orders (id int PRIMARY KEY, region text, amount int);
        INSERT INTO orders SELECT n, 'r' || n % 3, n FROM generate_series(1, 30) n;
        CREATE MATERIALIZED VIEW totals AS SELECT region, SUM(amount) AS amount FROM orders GROUP BY region;
        CREATE UNIQUE INDEX ON totals (region);
        CREATE VIEW top_totals AS SELECT region FROM totals WHERE amount > 100;
        CREATE ROLE reporter; GRANT SELECT ON totals, top_totals TO reporter""");
    Files.writeString(
        folder.resolve("freshet.yaml"),
        "source: %s\nname: %s\nkafka: %s\n"
            .formatted(source.url(), source.name(), KafkaServer.shared().address()));
    AtomicBoolean reading = new AtomicBoolean(true);
    Future<Integer> reader = Outcomes.inBackground("reader", () -> read(reading));

    FreshetProcess run = null;
    for (Page.Block block : Page.named("migrating.md").blocks()) {
      if (block.language().equals("sql")) {
        source.execute(block.text());
      } else if (run == null) {
        block.text().lines().forEach(this::callWithoutPipeline);
        run = site.start("run", "views.sql");
      } else {
        for (String line : block.text().lines().toList()) {
          run.call(words(line)).succeeded();
        }
      }
    }
    reading.set(false);
    assertThat(reader.get()).isPositive();

    assertThat(source.rows("TABLE pg_matviews")).isEmpty();
    source.execute("INSERT INTO orders VALUES (31, 'new', 500)");
    run.catchUp();
    source.execute("SET ROLE reporter");
    assertThat(
            source.value(
                "SELECT amount FROM totals JOIN top_totals USING (region) WHERE region = 'new'"))
        .isEqualTo("500");
  }

  private void callWithoutPipeline(String line) {
    String[] redirected = line.split(" > ", 2);
    String out = site.call(words(redirected[0])).succeeded().out();
    try {
      if (redirected.length > 1) {
        Files.writeString(folder.resolve(redirected[1]), out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String[] words(String line) {
    return Stream.of(Page.arguments(line))
        .map(word -> word.endsWith(".sql") ? folder.resolve(word).toString() : word)
        .toArray(String[]::new);
  }

  /** Returns how often it has read, and throws if a read fails or lacks rows. */
  private int read(AtomicBoolean reading) throws Exception {
    int reads = 0;
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SET ROLE reporter");
      for (; reading.get(); reads++) {
        for (String view : List.of("totals", "top_totals")) {
          try (ResultSet count = statement.executeQuery("SELECT COUNT(*) FROM " + view)) {
            count.next();
            assertThat(count.getInt(1)).isEqualTo(3);
          }
        }
        Thread.sleep(5);
      }
    }
    return reads;
  }
}
