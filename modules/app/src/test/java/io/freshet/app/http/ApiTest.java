package io.freshet.app.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.app.Outcome;
import io.freshet.app.Page;
import io.freshet.app.metrics.Metrics;
import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No pipeline stands behind this server, so a call that is well formed waits for one. */
class ApiTest {
  private static final Identity IDENTITY = new Identity("freshet", "postgresql:shop");
  private static final Metrics METRICS = new Metrics(new LongAdder());

  private final ApiServer server =
      new ApiServer(new HttpAddress("127.0.0.1", 0, null), IDENTITY, METRICS);
  private final String address = "127.0.0.1:" + server.port();
  private final ApiClient client =
      new ApiClient(new HttpAddress("127.0.0.1", server.port(), null), Duration.ZERO);

  @AfterEach
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "apply?dryrun=true|no parameter dryrun",
        "apply?dry_run=yes|neither true nor false",
        "apply?dry_run|neither true nor false",
        "apply|BAD_VIEWS_FILE",
        "drop|no view is given",
        "rebuild|no view is given",
        "refresh|no name is given",
        "purge?release=a&release=b|more than once"
      })
  void aWrongCallIsRefusedBeforeItReachesThePipeline(String call, String words) throws Exception {
    assertThat(refusal(call, new byte[0])).contains(words);
  }

  @Test
  void theDescriptionAndTheManualHaveJustTheRealRoutesAndParameters() throws Exception {
    Map<String, JsonNode> operations = OpenApi.operations();
    List<List<String>> manual = Page.named("api.md").section("Routes").rows();
    assertThat(operations.keySet()).containsExactlyInAnyOrderElementsOf(server.routes());
    assertThat(manual.stream().map(row -> row.get(0)))
        .containsExactlyInAnyOrderElementsOf(server.routes());

    for (List<String> row : manual) {
      String[] route = row.get(0).split(" (/api/)?", 2);
      List<String> described = new ArrayList<>();
      for (JsonNode parameter : operations.get(row.get(0)).path("parameters")) {
        if (parameter.path("in").asText().equals("query")) {
          described.add(parameter.path("name").asText());
        }
      }
      assertThat(String.join(", ", described)).as(row.get(0)).isEqualTo(row.get(1));
      if (Calls.READING.contains(route[1]) || Calls.CHANGING.contains(route[1])) {
        JsonNode refusal =
            new ObjectMapper()
                .readTree(send(route[0], route[1] + "?unknown=1", new byte[0]).body());
        OpenApi.assertIsFailure(refusal);
        assertThat(refusal.at("/error/fix").asText())
            .isEqualTo("It takes %s.", described.isEmpty() ? "none" : row.get(1));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "nothing, 404, no route GET /api/nothing",
    "refresh, 404, no route GET /api/refresh",
    "overview, 503, still starting",
    "overview?after_ms=now, 400, not a number"
  })
  void aReadingThatCannotBeAnsweredFailsAtOnce(String call, int status, String words)
      throws Exception {
    HttpResponse<String> response = send("GET", call, new byte[0]);
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.body()).contains(words);
    OpenApi.assertIsFailure(new ObjectMapper().readTree(response.body()));
  }

  @Test
  void aRequestMustFitItsLimits() throws Exception {
    assertThat(refusal("apply", new byte[Call.MAX_BODY_BYTES + 1]))
        .contains("LIMIT_EXCEEDED", "16 MiB");
    assertThat(refusal("apply", new byte[] {(byte) 0xff})).contains("not UTF-8");
    Outcome.of("drop", "v".repeat(Call.MAX_HEAD_BYTES), "--http", address)
        .failed(ErrorCode.LIMIT_EXCEEDED, "64 KiB");
    Outcome.of("wait", "v".repeat(Call.MAX_HEAD_BYTES / 2), "--timeout", "0", "--http", address)
        .failed(ErrorCode.PIPELINE_UNREACHABLE, "still starting");
  }

  @Test
  void aLongCallGetsSignsOfLifeAndAnErrorIfTheServerGoes() throws InterruptedException {
    assertThat(client.identify()).contains(IDENTITY);
    assertThatThrownBy(
            () ->
                client.follow(
                    Request.post("verify"),
                    line -> {
                      assertThat((Object) line).isNull();
                      server.close();
                      return true;
                    }))
        .isInstanceOfSatisfying(
            FreshetException.class,
            error ->
                assertThat(error.code()).isIn(ErrorCode.STOPPED, ErrorCode.PIPELINE_UNREACHABLE));
  }

  private String refusal(String call, byte[] body) throws IOException, InterruptedException {
    HttpResponse<String> response = send("POST", call, body);
    assertThat(response.statusCode()).isEqualTo(400);
    return response.body();
  }

  private HttpResponse<String> send(String method, String call, byte[] body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + "/api/" + call))
            .version(HttpClient.Version.HTTP_1_1)
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }
}
