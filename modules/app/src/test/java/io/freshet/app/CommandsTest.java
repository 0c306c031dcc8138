package io.freshet.app;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.core.error.ErrorCode;
import io.freshet.testing.LongTest;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every command and clause, on one pipeline with the embedded broker. */
class CommandsTest extends OnSite {
  private static final String KEPT =
      """
      CREATE MATERIALIZED VIEW per_shop KEEP DELTAS FOR '1 day'
        AS SELECT shop, SUM(amount) AS total FROM sales GROUP BY shop;
      CREATE INDEX by_total ON per_shop USING hash (total);
      CREATE MATERIALIZED VIEW best AS SELECT MAX(total) AS total FROM per_shop;
      CREATE MATERIALIZED VIEW adopted ON PREBUILT TABLE AS SELECT id, amount FROM sales WHERE id < 9;
      CREATE MATERIALIZED VIEW counted REFRESH FAST ON DEMAND IN GROUP books AS SELECT COUNT(*) AS n FROM sales;
      CREATE MATERIALIZED VIEW summed REFRESH FAST ON DEMAND IN GROUP books AS SELECT SUM(amount) AS n FROM sales;
      CREATE MATERIALIZED VIEW periodic REFRESH EVERY '1 second' AS SELECT MAX(id) AS id FROM sales;
      CREATE MATERIALIZED VIEW taxed REFRESH ON CHANGE MIN '1 second' MAX '1 hour'
        AS SELECT SUM(tax(amount)) AS tax FROM sales;
      CREATE MATERIALIZED VIEW whole REFRESH COMPLETE ON DEMAND AS SELECT id, 1000 / amount AS share FROM sales;
      """;

  private FreshetProcess run;
  private int lastSale = 300;

  @Test
  @LongTest
  void aViewsWholeLifeIsOneCommandAtATime() throws Exception {
    site.configure("");
    source.execute(
        Site.SHOP
            + "CREATE FUNCTION tax(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN n / 5; END'");
    target.execute(
        "CREATE TABLE adopted (id int PRIMARY KEY, amount int); INSERT INTO adopted VALUES (1, -1), (99, 0)");
    String file = site.write(KEPT);
    try (TestDatabase former = target.copy()) {
      site.start("run", "--once", "--target", former.url()).end().succeeded();
      assertThat(former.value("SELECT COUNT(*) FROM whole")).isEqualTo("300");
      run = site.run();
      site.assertRight();
      aDepartedTargetHoldsTheLogsUntilItIsReleased(former.name());
    }
    statusTellsHowEachViewIsKept();
    eachTimingChangesItsTableAtItsOwnTime();
    refreshTakesItsFlagsAndTellsOfAFailure();
    tailPrintsDeltasUntilItIsEnded();
    verifyListsWhatDiffersAndRepairsIt();
    rebuildMendsATable();
    badInputChangesNothing();
    applyAddsAndOrphansAndDropRemoves();

    assertThat(site.call("doctor", file, "--http", run.address()).succeeded().out())
        .contains("is running", "which a running Freshet is using", "warning: ", "taxed");
    site.call("destroy", "--yes").failed(ErrorCode.DATA_DIRECTORY_IN_USE, "Stop it");
    String elsewhere = folder.resolve("elsewhere").toString();
    site.call("destroy", "--yes", "--data-dir", elsewhere, "--http", run.address())
        .failed(ErrorCode.SLOT_IN_USE, "is running at");
    site.call("destroy", "--yes", "--data-dir", elsewhere)
        .failed(ErrorCode.SLOT_IN_USE, "being read");
    sell();
    run.call("refresh", "books", "periodic", "taxed", "whole", "default").succeeded();
    site.assertRight();

    Future<Outcome> tail = run.begin("tail", "per_shop");
    awaitTails(1);
    run.terminate().succeeded();
    assertThat(tail.get().err()).containsPattern("code: (STOPPED|PIPELINE_UNREACHABLE)");

    sell();
    site.start("run", "--once").end().succeeded();
    site.assertRight();
    aLaterRunTakesOverTheTablesThatDestroyLeaves();
  }

  private void aDepartedTargetHoldsTheLogsUntilItIsReleased(String database) throws IOException {
    sell();
    run.catchUp();
    run.awaitWhileRunning(() -> run.call("status").succeeded().out().contains("(departed)"));
    Outcome held = run.call("purge", "--json").succeeded();
    JsonNode log = held.json().at("/logs/" + held.entries("/logs", "log").indexOf("default"));
    String name = log.path("held_by").asText();
    assertThat(name).endsWith(database);
    assertThat(log.path("bytes").asLong()).isPositive();
    assertThat(Instant.parse(log.path("oldest").asText()))
        .isBeforeOrEqualTo(Instant.parse(log.path("newest").asText()));
    assertThat(run.call("purge").succeeded().out())
        .contains("freshet purge --release '" + name + "'");

    run.call("purge", "--release", "nobody").failed(ErrorCode.UNKNOWN_READER, "books", name);
    Outcome released = run.call("purge", "--release", name, "--json").succeeded();
    assertThat(released.out()).doesNotContain("departed");
    assertThat(
            released
                .json()
                .at(
                    "/logs/"
                        + released.entries("/logs", "log").indexOf("default")
                        + "/start_offset")
                .asLong())
        .isGreaterThan(log.path("start_offset").asLong());
  }

  private void statusTellsHowEachViewIsKept() throws IOException {
    Outcome status = run.call("status", "--json").succeeded();
    assertThat(status.entries("/views", "view", "state", "refresh", "group", "timing", "failures"))
        .contains(
            "per_shop live fast default ON COMMIT 0",
            "counted live fast books ON DEMAND 0",
            "periodic live fast periodic EVERY '1 second' 0",
            "taxed live complete taxed ON CHANGE MIN '1 second' MAX '1 hour' 0");
    assertThat(status.views("next_refresh")).containsEntry("counted", "null");
    assertThat(status.views("next_refresh").get("taxed")).matches("\\d{4}-.*Z");
    assertThat(run.call("status").out())
        .containsPattern("(?m)^whole +live .* complete +whole +ON DEMAND$");
    assertThat(target.value("SELECT indexdef FROM pg_indexes WHERE indexname = 'by_total'"))
        .contains("USING hash (total)");
  }

  private void eachTimingChangesItsTableAtItsOwnTime() throws IOException {
    sell();
    assertThat(run.call("wait").succeeded().out())
        .contains("3 views are up to date.", "behind: counted, summed, periodic, taxed, whole.");
    assertThat(run.call("wait", "--json").views("waited_for"))
        .contains(entry("best", "commits"), entry("whole", "fill"));
    site.assertRight("per_shop", "best", "adopted");
    run.call("wait", "periodic", "taxed", "--timeout", "4m").succeeded();
    site.assertRight("periodic", "taxed");
    assertThat(Stream.of("counted", "summed", "whole")).noneMatch(site::isRight);
    run.call("wait", "counted", "--timeout", "200ms")
        .failed(ErrorCode.TIMED_OUT, "freshet refresh");

    assertThat(run.call("refresh", "books").succeeded().out())
        .contains("Refreshed counted, summed.");
    site.assertRight("counted", "summed");
    assertThat(site.isRight("whole")).isFalse();
    assertThat(run.call("refresh", "whole", "--json").succeeded().views("state"))
        .containsOnly(entry("whole", "live"));
    site.assertRight();
    assertThat(
            target.rows(
                "SELECT shop, total FROM delta_per_shop GROUP BY 1, 2 HAVING SUM(_freshet_multiplicity) <> 0"))
        .containsExactlyInAnyOrderElementsOf(target.rows("SELECT shop, total FROM per_shop"));
  }

  private void refreshTakesItsFlagsAndTellsOfAFailure() throws IOException {
    String storage = "SELECT pg_relation_filenode('whole')";
    String before = target.value(storage);
    sell();
    run.call("refresh", "whole", "--no-atomic").succeeded();
    assertThat(target.value(storage)).isNotEqualTo(before);
    run.call("refresh", "counted", "--complete").succeeded();
    site.assertRight("whole", "counted", "summed");
    assertThat(reasons("counted")).containsAnyOf("rebuild from source", "table reloaded");

    source.execute("UPDATE sales SET amount = 0 WHERE id = 7");
    run.call("refresh", "whole").failed(ErrorCode.VIEW_FAILED, "whole", "division by zero");
    assertThat(run.call("status").succeeded().out())
        .contains("whole has failed: ", "The refresh of whole has had");
    source.execute("UPDATE sales SET amount = 7 WHERE id = 7");
    run.call("refresh", "whole").succeeded();
  }

  private void tailPrintsDeltasUntilItIsEnded() throws Exception {
    run.catchUp();
    FreshetProcess text = site.start("tail", "per_shop", "--http", run.address());
    FreshetProcess json = site.start("tail", "per_shop", "--json", "--http", run.address());
    for (FreshetProcess tail : List.of(text, json)) {
      tail.awaitWhileRunning(
          () -> tail.printed().err().contains("deltas of per_shop (shop, total)"));
    }
    source.execute("INSERT INTO sales VALUES (0, E'a\\n\\033[2J' || chr(155), 5)");
    run.catchUp();
    source.execute("DELETE FROM sales WHERE id = 0");
    for (FreshetProcess tail : List.of(text, json)) {
      tail.awaitWhileRunning(() -> tail.printed().out().lines().count() == 2);
    }
    String shop = "\"a\\n\\u001B[2J\\u009b\"";
    assertThat(
            text.terminate()
                .succeeded()
                .out()
                .lines()
                .map(line -> line.replaceFirst("^\\d{4}-\\S+Z  ", "")))
        .containsExactly("+1  (" + shop + ", 5)", "-1  (" + shop + ", 5)");
    json.kill();
    assertThat(
            json.printed()
                .out()
                .lines()
                .map(line -> line.replaceFirst(",\"epoch\":\\d+,\"committed_at\":\"\\S+Z\"", "")))
        .containsExactly(
            "{\"row\":{\"shop\":" + shop + ",\"total\":\"5\"},\"multiplicity\":1}",
            "{\"row\":{\"shop\":" + shop + ",\"total\":\"5\"},\"multiplicity\":-1}");
    awaitTails(0);
    run.call("tail", "whole").failed(ErrorCode.BAD_USAGE, "no deltas");
  }

  private void verifyListsWhatDiffersAndRepairsIt() throws IOException {
    assertThat(run.call("verify", "--json").succeeded().views("outcome").values())
        .hasSize(8)
        .containsOnly("equal");
    target.execute(
        "UPDATE adopted SET amount = NULL WHERE id = 1; DELETE FROM adopted WHERE id = 2; INSERT INTO adopted VALUES (50, 0)");
    assertThat(
            run.call("verify", "adopted", "best")
                .failed(ErrorCode.VIEW_DIFFERS, "adopted", "--repair")
                .out())
        .contains(
            "adopted: differs, with 2 missing and 2 extra; the source has 8 rows",
            "missing  (1, 1)",
            "extra    (1, NULL)",
            "missing  (2, 2)",
            "extra    (50, 0)",
            "best: equal");
    assertThat(
            run.call("verify", "adopted", "--json")
                .failed(ErrorCode.VIEW_DIFFERS)
                .entries("/views/0/samples", "side"))
        .containsExactlyInAnyOrder("missing", "missing", "extra", "extra");
    assertThat(run.call("verify", "adopted", "--repair", "--json").succeeded().views("outcome"))
        .containsOnly(entry("adopted", "repaired"));
    site.assertRight("adopted");
  }

  private void rebuildMendsATable() throws IOException {
    target.execute("DELETE FROM per_shop; DELETE FROM whole");
    assertThat(run.call("rebuild", "per_shop", "whole").succeeded().out())
        .contains("Rebuilt per_shop, whole.");
    site.assertRight("per_shop", "whole");
    run.call("rebuild", "best", "--from-source", "--json").succeeded();
    assertThat(reasons("best")).endsWith("rebuild from source");
  }

  private void badInputChangesNothing() throws IOException {
    run.catchUp();
    String records = "SELECT name, generation, state FROM _freshet.views ORDER BY 1";
    List<List<String>> before = target.rows(records);
    target.execute("CREATE TABLE misfit (n text)");
    for (String command : List.of("refresh", "rebuild", "drop", "verify")) {
      run.call(command, "adopted", "nothing").failed(ErrorCode.UNKNOWN_VIEW, "nothing", "per_shop");
    }
    run.call("tail", "nothing").failed(ErrorCode.UNKNOWN_VIEW, "nothing");
    run.call("drop", "adopted", "per_shop").failed(ErrorCode.VIEW_IN_USE, "best");
    String view = "CREATE MATERIALIZED VIEW ";
    refused(
        view + "hen AS SELECT * FROM egg;\n" + view + "egg AS SELECT * FROM hen;",
        ErrorCode.BAD_VIEWS_FILE,
        "bad.sql:",
        "hen",
        "egg");
    refused(view + "best AS SELECT 1 AS n;", ErrorCode.BAD_VIEWS_FILE, "bad.sql:13:", "best");
    refused(
        view + "v REFRESH ON CHANGE MIN '2 hours' MAX '1 hour' AS SELECT id FROM sales;",
        ErrorCode.BAD_VIEWS_FILE,
        "bad.sql:13:",
        "MIN",
        "MAX");
    refused(
        view + "v REFRESH EVERY '1 hour' IN GROUP books AS SELECT id FROM sales;",
        ErrorCode.BAD_VIEWS_FILE,
        "bad.sql:13:",
        "books");
    refused(
        view + "misfit ON PREBUILT TABLE AS SELECT COUNT(*) AS n FROM sales;",
        ErrorCode.PREBUILT_MISFIT,
        "misfit",
        "bigint");
    refused(view + "v AS SELECT price FROM sales;", ErrorCode.BAD_QUERY, "bad.sql:13:", "price");
    run.call("apply", folder.resolve("gone.sql").toString())
        .failed(ErrorCode.BAD_VIEWS_FILE, "no such file");
    assertThat(target.rows(records)).isEqualTo(before);
    assertThat(published()).containsExactly("sales");
  }

  /** A good statement before the bad one is not applied either. */
  private void refused(String statement, ErrorCode code, String... words) throws IOException {
    Path file = Files.writeString(folder.resolve("bad.sql"), KEPT + Site.VISITED + statement);
    run.call("apply", file.toString()).failed(code, words);
  }

  private void applyAddsAndOrphansAndDropRemoves() throws IOException {
    String plain = "CREATE MATERIALIZED VIEW plain AS SELECT id FROM visits;\n";
    String file = site.write("SET search_path = public;\n" + KEPT + Site.VISITED + plain);
    assertThat(run.call("apply", file, "--dry-run").succeeded().out())
        .containsPattern("(?m)^add +visited +fast, ON COMMIT$")
        .containsPattern("(?m)^load +public.visits ")
        .contains("notice: ", "warning: ", "dry run");
    assertThat(site.targetTables()).doesNotContain("visited");
    assertThat(published()).containsExactly("sales");
    assertThat(run.call("apply", file, "--json").succeeded().entries("/steps", "action", "subject"))
        .contains("keep per_shop", "add visited", "add plain", "load public.visits");
    site.assertRight("visited", "plain");

    assertThat(run.call("apply", site.write(KEPT + plain)).succeeded().out())
        .containsPattern("(?m)^orphan +visited ");
    source.execute("TRUNCATE visits");
    run.catchUp();
    assertThat(run.call("status", "--json").views("state")).containsEntry("visited", "orphaned");
    assertThat(run.call("drop", "visited", "--preserve-table").succeeded().out())
        .contains("out of the views file");
    assertThat(target.value("SELECT SUM(n) FROM visited")).isEqualTo("50");
    assertThat(
            run.call("drop", "plain", "--json").succeeded().entries("/steps", "action", "subject"))
        .containsExactly("release public.visits");
    assertThat(site.targetTables()).doesNotContain("plain");
    assertThat(published()).containsExactly("sales");
    assertThat(run.call("status", "--json").views("state")).doesNotContainKeys("visited", "plain");
    site.write(KEPT);
  }

  private void aLaterRunTakesOverTheTablesThatDestroyLeaves() throws Exception {
    assertThat(site.call("destroy", "--yes").succeeded().out())
        .contains(
            "Removed the replication slot",
            "Removed the publication",
            "Removed the embedded broker");
    assertThat(source.rows(Site.LEFT_BEHIND)).isEmpty();
    assertThat(site.dataDirectory()).doesNotExist();
    site.assertRight();
    assertThat(site.call("destroy", "--yes").succeeded().out()).contains("Nothing of the pipeline");
    sell();
    site.start("run", "--once").end().succeeded();
    site.assertRight();
  }

  private void sell() {
    source.execute("INSERT INTO sales VALUES (%d, 's1', 40)".formatted(++lastSale));
  }

  private void awaitTails(int count) {
    run.awaitWhileRunning(
        () -> run.call("status", "--json").succeeded().json().path("tails").asInt() == count);
  }

  private List<String> reasons(String view) {
    return target
        .rows("SELECT reason FROM _freshet.refresh_history WHERE name = '" + view + "' ORDER BY id")
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  private List<String> published() {
    return source.rows("SELECT tablename FROM pg_publication_tables").stream()
        .map(row -> row.get(0))
        .toList();
  }
}
