package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.Outcome;
import io.freshet.app.metrics.Metrics;
import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No pipeline stands behind these servers, so a call that is admitted hears that it is starting.
 */
class GateTest {
  private static final String WAIT = "POST /api/wait?timeout_ms=0";
  private static final Identity IDENTITY = new Identity("freshet", "postgresql:shop");
  private static final Metrics METRICS = new Metrics(new LongAdder());
  private static final int ADMITTED = 503;
  private static final int REFUSED = 403;

  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "[::]", "192.0.2.1", "127.0.0.1.example.com"})
  void offLoopbackATokenIsRequired(String host) {
    assertThatThrownBy(() -> new Gate(new HttpAddress(host, 0, null)))
        .isInstanceOfSatisfying(
            FreshetException.class,
            error -> assertThat(error.fix()).contains("FRESHET_HTTP_TOKEN"));
    assertThatNoException().isThrownBy(() -> new Gate(new HttpAddress(host, 0, "key")));
  }

  @Test
  void withoutATokenOnlyLoopbackNamesAreAdmitted() throws IOException {
    try (ApiServer server =
        new ApiServer(new HttpAddress("127.0.0.1", 0, null), IDENTITY, METRICS)) {
      String own = "localhost:" + server.port();
      assertThat(status(server, WAIT, "Host: " + own)).isEqualTo(ADMITTED);
      assertThat(status(server, WAIT, "Host: " + own, "Origin: http://" + own)).isEqualTo(ADMITTED);
      assertThat(status(server, WAIT, "Host: example.com")).isEqualTo(REFUSED);
      assertThat(status(server, WAIT, "Host: localhost.example.com")).isEqualTo(REFUSED);
      assertThat(status(server, WAIT, "Host: " + own, "Origin: http://example.com"))
          .isEqualTo(REFUSED);
      assertThat(status(server, WAIT, "Host: " + own, "Origin: null")).isEqualTo(REFUSED);
      assertThat(status(server, WAIT, "Host: " + own, "Sec-Fetch-Site: cross-site"))
          .isEqualTo(REFUSED);
      assertThat(status(server, "GET /", "Host: " + own, "Sec-Fetch-Site: cross-site"))
          .isEqualTo(200);
      for (String route : server.routes()) {
        assertThat(status(server, route.replace("{file}", "main.js"), "Host: example.com"))
            .as(route)
            .isEqualTo(REFUSED);
      }
      assertThat(status(server, WAIT + "x", "Host: " + own)).isEqualTo(400);
    }
  }

  @Test
  void withATokenEveryRouteNeedsItButThePageAndTheProbes() throws IOException {
    try (ApiServer server =
        new ApiServer(new HttpAddress("127.0.0.1", 0, "key"), IDENTITY, METRICS)) {
      Map<String, JsonNode> operations = OpenApi.operations();
      for (String route : server.routes()) {
        boolean open = operations.get(route).has("security");
        assertThat(status(server, route.replace("{file}", "main.js"), "Host: example.com"))
            .as(route)
            .isEqualTo(!open ? REFUSED : route.equals("GET /readyz") ? 503 : 200);
      }
      assertThat(status(server, "GET /metrics/", "Host: localhost")).isEqualTo(REFUSED);
      assertThat(status(server, "GET /assets/absent.js", "Host: localhost")).isEqualTo(404);
      assertThat(status(server, WAIT, "Host: example.com", "Authorization: Bearer key"))
          .isEqualTo(ADMITTED);

      String address = "127.0.0.1:" + server.port();
      Outcome.of("status", "--http", address, "--http-token", "kez")
          .failed(ErrorCode.LOGIN_REFUSED, "FRESHET_HTTP_TOKEN");
      Outcome.of("wait", "--timeout", "0", "--http", address, "--http-token", "key")
          .failed(ErrorCode.PIPELINE_UNREACHABLE, "still starting");
    }
  }

  /** Java's HTTP clients will not send these headers. */
  private static int status(ApiServer server, String request, String... headers)
      throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket
          .getOutputStream()
          .write(
              (request
                      + " HTTP/1.1\r\n"
                      + String.join("\r\n", headers)
                      + "\r\nConnection: close\r\n\r\n")
                  .getBytes(UTF_8));
      return Integer.parseInt(
          new String(socket.getInputStream().readAllBytes(), UTF_8).split(" ", 3)[1]);
    }
  }
}
