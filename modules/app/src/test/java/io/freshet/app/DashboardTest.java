package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.app.http.OpenApi;
import io.freshet.app.metrics.Meter;
import io.freshet.core.error.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/**
 * Watches one pipeline through its page, its API, its metrics and its log. Each test changes a
 * table of its own.
 */
class DashboardTest {
  private static final String TOKEN = "s3cret-of-the-test";
  private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
  private static final String VIEWS =
      Site.PER_SHOP
          + Site.VISITED
          + """
      CREATE MATERIALIZED VIEW ratios AS
        SELECT id, label, 100 / parts AS "<i>each</i>" FROM cakes WHERE label <> '</pre><b>x</b>';
      CREATE MATERIALIZED VIEW tally REFRESH COMPLETE ON DEMAND AS SELECT COUNT(*) AS n FROM cakes;
      CREATE MATERIALIZED VIEW spare REFRESH COMPLETE ON DEMAND AS SELECT 1 AS one;
      """;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir static Path folder;
  private static Site site;
  private static FreshetProcess run;

  @BeforeAll
  static void start() throws Exception {
    site = new Site(folder);
    site.source.execute(
        Site.SHOP
            + "CREATE TABLE cakes (id int PRIMARY KEY, label text, parts int); INSERT INTO cakes VALUES (1, 'plain', 4)");
    site.configure("http_token: " + TOKEN + "\nlog_format: json");
    site.write(VIEWS);
    run = site.start("run");
    catchUp();
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  @Test
  void aUserRefreshesOneViewAndSeesAnotherFailWithMarkupAsText(@TempDir Path profile)
      throws Exception {
    try (Browser browser = new Browser(profile)) {
      browser.driver.get("http://" + run.address() + "/#view=tally");
      browser.awaitText("#login", "needs its token");
      browser.press("wrong", Keys.ENTER);
      browser.awaitText("#login", "refused that token");
      browser.press(TOKEN, Keys.ENTER);
      browser.awaitText("#health", "views live");
      assertThat(browser.errors()).hasSize(2).allMatch(error -> error.contains("403"));
      browser.awaitText("#flow", "public.cakes", "Source queries", "ratios", site.target.name());

      site.source.execute("INSERT INTO cakes VALUES (2, 'layered', 5)");
      browser.awaitText("#sql", "SELECT COUNT(*) AS n FROM cakes");
      assertThat(site.target.value("SELECT n FROM tally")).isEqualTo("1");
      browser.find("#refresh").click();
      browser.awaitText("#outcome", "Refreshed at");
      assertThat(site.target.value("SELECT n FROM tally")).isEqualTo("2");
      browser.awaitText("#refreshes", "+1 −1");

      browser.press("k");
      browser.awaitText("#sql", "label <> '</pre><b>x</b>'");
      browser.awaitText("#plan", "cakes");
      browser.awaitText("#deltas", "<i>each</i>");
      site.source.execute("INSERT INTO cakes VALUES (3, '" + MARKUP + "', 2)");
      browser.awaitText("#deltas", "+1 3 " + MARKUP + " 50");

      browser.find("#views [value=per_shop]").click();
      site.source.execute("UPDATE cakes SET parts = 0 WHERE id = 3");
      browser.awaitText("#health", "1 view failed");
      browser.find("#views .failed").click();
      browser.awaitText("#view-error", "division by zero", MARKUP);
      browser.awaitText("#refreshes", "division by zero");
      browser.find("#refresh").click();
      browser.awaitText("#outcome", "ratios has failed", "Mend the cause");
      assertThat(metrics())
          .containsEntry("freshet_view_state{state=\"failed\",view=\"ratios\"}", 1.0)
          .hasEntrySatisfying("freshet_warnings_total", count -> assertThat(count).isPositive());

      site.source.execute("UPDATE cakes SET parts = 1 WHERE id = 3");
      browser.awaitText("#view-state", "live");
      site.target.execute("DELETE FROM ratios WHERE id = 3");
      browser.press("v");
      browser.awaitText("#outcome", "1 missing, 0 extra", MARKUP);
      assertThat(browser.driver.findElements(By.cssSelector("main img, b, i"))).isEmpty();
      browser.press("b");
      browser.find("#confirm-yes").click();
      browser.awaitText("#outcome", "Rebuilt at");
      assertThat(site.target.value("SELECT label FROM ratios WHERE id = 3")).isEqualTo(MARKUP);

      String background = browser.find("html").getCssValue("background-color");
      browser.press("t", "/", "visi", Keys.ENTER);
      browser.awaitText("#view-name", "visited");
      assertThat(browser.find("#tables").getText()).contains("visits").doesNotContain("cakes");
      assertThat(browser.find("html").getCssValue("background-color")).isNotEqualTo(background);
      assertThat(browser.errors()).isEmpty();
      assertThatThrownBy(() -> browser.driver.executeScript("document.body.innerHTML = '<b>x</b>'"))
          .hasMessageContaining("TrustedHTML");
    }
  }

  @Test
  void everyRouteAnswersAsItIsDescribed() throws Exception {
    try (Stream<String> tail =
        CLIENT
            .send(request("GET /api/tail?view=visited&per_second=1", ""), BodyHandlers.ofLines())
            .body()) {
      Iterator<String> lines = tail.filter(line -> !line.isEmpty()).iterator();
      OpenApi.assertDescribes("GET /api/tail", JSON.readTree(lines.next()));
      site.source.execute("INSERT INTO visits VALUES (51, 'a'), (52, 'b'), (53, 'c')");
      OpenApi.assertDescribes("GET /api/tail", JSON.readTree(lines.next()));
      JsonNode skipped = JSON.readTree(lines.next());
      OpenApi.assertDescribes("GET /api/tail", skipped);
      assertThat(skipped.path("skipped").asLong()).isEqualTo(2);
    }
    catchUp();
    site.target.execute("DELETE FROM visited WHERE shop = 'a'");
    assertThat(report("POST /api/verify?view=visited", "").at("/views/0/samples")).hasSize(1);
    for (String call :
        List.of(
            "GET /api/pipeline",
            "GET /api/status",
            "GET /api/overview",
            "GET /api/view?view=visited",
            "GET /api/view?view=spare",
            "POST /api/refresh?name=spare",
            "POST /api/rebuild?view=spare",
            "POST /api/purge",
            "POST /api/drop?view=spare")) {
      report(call, "");
    }
    report("POST /api/apply?dry_run=true", VIEWS);
    assertThat(JSON.readTree(text("GET /api/openapi.json", "")).path("paths"))
        .hasSameSizeAs(OpenApi.operations().keySet());
    assertThat(text("GET /readyz", "")).isEqualTo("ready\n");
  }

  @Test
  void theMetricsCountWhatHappens() throws Exception {
    String inserted =
        "freshet_view_rows_total{change=\"inserted\",target=\"%s\",view=\"per_shop\"}"
            .formatted(report("GET /api/status", "").at("/targets/0/target").asText());
    catchUp();
    double before = metrics().get(inserted);
    try (Connection lock = Site.begin(site.target, "LOCK TABLE per_shop")) {
      site.source.execute("UPDATE sales SET amount = amount + 1 WHERE id <= 30");
      run.awaitWhileRunning(() -> metrics().get("freshet_backlog_changes") == 30);
      lock.rollback();
    }
    catchUp();
    run.awaitWhileRunning(
        () -> metrics().getOrDefault("freshet_view_state_bytes{view=\"per_shop\"}", 0.0) > 0);

    Map<String, Double> metrics = metrics();
    assertThat(metrics)
        .containsEntry("freshet_table_changes_total{table=\"public.sales\"}", 30.0)
        .containsEntry("freshet_backlog_changes", 0.0)
        .containsEntry(inserted, before + 3)
        .containsEntry("freshet_role_active{role=\"capture\"}", 1.0)
        .containsKey("process_uptime_seconds");
    assertThat(metrics.get("freshet_table_state_bytes{table=\"public.sales\"}"))
        .isGreaterThan(metrics.get("freshet_view_state_bytes{view=\"per_shop\"}"));

    List<String> all = Stream.of(Meter.values()).map(Meter::metric).toList();
    Set<String> served = names(String.join(" ", metrics.keySet()));
    assertThat(all)
        .containsAll(served)
        .containsAll(
            names(Files.readString(Manual.ROOT.resolve("examples/prometheus/alerts.yml"))));
    assertThat(all)
        .filteredOn(name -> !served.contains(name))
        .containsExactly(
            "freshet_load_rows", "freshet_load_expected_rows", "freshet_source_limit_bytes");
    assertThat(
            Page.named("monitoring.md").section("Metrics").rows().stream()
                .map(row -> row.subList(0, 3)))
        .containsExactlyElementsOf(
            Stream.of(Meter.values())
                .map(
                    meter ->
                        List.of(meter.metric(), String.join(", ", meter.labels()), meter.help()))
                .toList());
  }

  @Test
  void theLogIsJsonToItsLastLine() throws IOException {
    String log = run.printed().err();
    assertThat(log).contains("per_shop is live").doesNotContain(TOKEN);
    for (String line : log.lines().toList()) {
      assertThat(JSON.readTree(line).path("logger").asText()).startsWith("io.freshet.");
    }
    JsonNode last = JSON.readTree(site.call("run", "absent.sql").err());
    assertThat(last.path("level").asText()).isEqualTo("ERROR");
    assertThat(last.path("code").asText()).isEqualTo("BAD_VIEWS_FILE");
    Outcome.of("status", "--log-format", "xml")
        .failed(ErrorCode.BAD_SETTING, "neither text nor json");
  }

  private static void catchUp() throws IOException, InterruptedException {
    report("POST /api/wait?timeout_ms=" + FreshetProcess.PATIENCE.toMillis(), "");
  }

  private static Map<String, Double> metrics() throws IOException, InterruptedException {
    return text("GET /metrics", "")
        .lines()
        .filter(line -> !line.startsWith("#"))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
  }

  private static Set<String> names(String text) {
    return Pattern.compile("(?<![/\\w])freshet_[a-z_]+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  /** A call's report, which must be as it is described. */
  private static JsonNode report(String call, String body)
      throws IOException, InterruptedException {
    JsonNode report = JSON.readTree(text(call, body));
    OpenApi.assertDescribes(call.replaceFirst("\\?.*", ""), report);
    return report;
  }

  private static String text(String call, String body) throws IOException, InterruptedException {
    HttpResponse<String> response = CLIENT.send(request(call, body), BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  private static HttpRequest request(String call, String body) throws IOException {
    String[] words = call.split(" ", 2);
    return HttpRequest.newBuilder(URI.create("http://" + run.address() + words[1]))
        .header("Authorization", "Bearer " + TOKEN)
        .method(words[0], HttpRequest.BodyPublishers.ofString(body))
        .build();
  }
}
