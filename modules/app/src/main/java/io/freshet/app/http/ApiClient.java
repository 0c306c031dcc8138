package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Calls a running pipeline's API. */
public final class ApiClient {
  private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(70);

  /** A pipeline that was started a moment ago is not yet listening. */
  private static final Duration LISTEN_PATIENCE = Duration.ofSeconds(5);

  private static final long RETRY_MILLIS = 100;

  private final HttpAddress address;

  public ApiClient(HttpAddress address) {
    this.address = address;
  }

  public JsonNode status() throws InterruptedException {
    return call("GET", "/api/status", Duration.ZERO);
  }

  public JsonNode await(List<String> views, Duration timeout) throws InterruptedException {
    String names =
        views.stream()
            .map(view -> "&view=" + URLEncoder.encode(view, UTF_8))
            .collect(Collectors.joining());
    return call("POST", "/api/wait?timeout_ms=" + timeout.toMillis() + names, timeout);
  }

  private JsonNode call(String method, String path, Duration timeout) throws InterruptedException {
    long deadline =
        System.nanoTime() + Collections.min(List.of(timeout, LISTEN_PATIENCE)).toNanos();
    while (true) {
      try {
        return request(method, path, timeout.plus(ANSWER_PATIENCE));
      } catch (IOException e) {
        if (!(e instanceof ConnectException) || System.nanoTime() - deadline >= 0) {
          throw new FreshetException(
              ErrorCode.PIPELINE_UNREACHABLE,
              "no pipeline answers at " + address,
              "Start one with `freshet run`, or give its address with --http.",
              e);
        }
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private JsonNode request(String method, String path, Duration patience) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestMethod(method);
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout((int) LISTEN_PATIENCE.toMillis());
    connection.setReadTimeout((int) Math.min(Integer.MAX_VALUE, patience.toMillis()));
    if (address.token() != null) {
      connection.setRequestProperty("Authorization", "Bearer " + address.token());
    }
    boolean done = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
    try (InputStream body = done ? connection.getInputStream() : connection.getErrorStream()) {
      JsonNode report =
          new ObjectMapper().readTree(body == null ? new byte[0] : body.readAllBytes());
      if (!done && report.path("error").has("code")) {
        throw Reports.toError(report);
      }
      if (!done || !report.has("views")) {
        throw new IOException("the answer is not Freshet's");
      }
      return report;
    }
  }
}
