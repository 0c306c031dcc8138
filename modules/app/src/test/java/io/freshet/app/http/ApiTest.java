package io.freshet.app.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.app.Outcome;
import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No pipeline stands behind this server, so a call that is well formed waits for one. */
class ApiTest {
  private static final Identity IDENTITY = new Identity("freshet", "postgresql:shop");

  private final ApiServer server = new ApiServer(new HttpAddress("127.0.0.1", 0, null), IDENTITY);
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
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + "/api/" + call))
            .version(HttpClient.Version.HTTP_1_1)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    HttpResponse<String> response =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).isEqualTo(400);
    return response.body();
  }
}
