package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Calls a running pipeline's API. A call may take any time, as long as the pipeline lives. */
public final class ApiClient {
  /** A pipeline that was started a moment ago is not yet listening. */
  public static final Duration LISTEN_PATIENCE = Duration.ofSeconds(5);

  /** A pipeline sends a line every second, so after this it, or the way to it, is dead. */
  private static final Duration SILENCE = Duration.ofMinutes(2);

  private static final long RETRY_MILLIS = 100;
  private static final int ROOM_FOR_HEADERS = 4 << 10;

  /** A row's value may be of any length. */
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  /** Hears the lines of an answer. */
  public interface Listener {
    /**
     * Returns whether to go on.
     *
     * @param line null for a sign of life
     */
    boolean hear(@Nullable JsonNode line) throws InterruptedException;
  }

  private final HttpAddress address;
  private final Duration listenPatience;

  public ApiClient(HttpAddress address, Duration listenPatience) {
    this.address = address;
    this.listenPatience = listenPatience;
  }

  /**
   * The pipeline that listens at the address; empty if nothing does, or something else.
   *
   * @throws FreshetException if a pipeline does, and will not admit us
   */
  public Optional<Identity> identify() throws InterruptedException {
    try {
      HttpURLConnection connection = open(Request.get("pipeline"), LISTEN_PATIENCE);
      try (InputStream body = connection.getInputStream()) {
        return Reports.toIdentity(JSON.readTree(body));
      }
    } catch (IOException notOurs) {
      return Optional.empty();
    }
  }

  /** Returns the report, or throws the pipeline's error. */
  public JsonNode call(Request request) throws InterruptedException {
    List<JsonNode> reports = new ArrayList<>();
    follow(request, line -> line == null || !reports.add(line));
    return reports.get(0);
  }

  /** Hands over an answer's lines until the listener has had enough. */
  public void follow(Request request, Listener listener) throws InterruptedException {
    HttpURLConnection connection;
    try {
      connection = open(request, SILENCE);
    } catch (IOException e) {
      throw new FreshetException(
          ErrorCode.PIPELINE_UNREACHABLE,
          "no pipeline answers at " + address,
          "Start one with `freshet run`, or give its address with --http.",
          e);
    }
    try {
      read(connection, listener);
    } catch (IOException e) {
      throw new FreshetException(
          ErrorCode.PIPELINE_UNREACHABLE,
          "the connection to the pipeline at " + address + " was lost before the call had ended",
          "See the output of `freshet run`, and start it if it has stopped. `freshet status` then"
              + " shows how the views stand, and it is safe to call again.",
          e);
    } finally {
      connection.disconnect();
    }
  }

  private static void read(HttpURLConnection connection, Listener listener)
      throws IOException, InterruptedException {
    BufferedReader lines =
        new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
    for (String text = lines.readLine(); text != null; text = lines.readLine()) {
      JsonNode line = text.isEmpty() ? null : JSON.readTree(text);
      if (line != null) {
        throwIfError(line);
      }
      if (!listener.hear(line)) {
        return;
      }
    }
    throw new IOException("the answer has no end");
  }

  private HttpURLConnection open(Request request, Duration silence)
      throws IOException, InterruptedException {
    if (request.path().length() > Call.MAX_HEAD_BYTES - ROOM_FOR_HEADERS) {
      throw new FreshetException(
          ErrorCode.LIMIT_EXCEEDED,
          "the names do not fit a request of " + (Call.MAX_HEAD_BYTES >> 10) + " KiB",
          "Give fewer in one call.");
    }
    long deadline = System.nanoTime() + listenPatience.toNanos();
    while (true) {
      try {
        return send(request, silence);
      } catch (ConnectException e) {
        if (System.nanoTime() - deadline >= 0) {
          throw e;
        }
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private HttpURLConnection send(Request request, Duration silence) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + address + request.path()).toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestMethod(request.method());
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout((int) LISTEN_PATIENCE.toMillis());
    connection.setReadTimeout((int) silence.toMillis());
    connection.setRequestProperty("Accept", Lines.CONTENT_TYPE);
    connection.setRequestProperty("Connection", "close");
    if (address.token() != null) {
      connection.setRequestProperty("Authorization", "Bearer " + address.token());
    }
    if (request.method().equals("POST")) {
      byte[] body = request.body();
      connection.setDoOutput(true);
      connection.setRequestProperty("Content-Type", "text/plain; charset=utf-8");
      // Else Java would send the call a second time if the connection broke.
      connection.setFixedLengthStreamingMode(body.length);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body);
      }
    }
    if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
      try (InputStream body = connection.getErrorStream()) {
        throwIfError(JSON.readTree(body == null ? InputStream.nullInputStream() : body));
      }
    } else if (String.valueOf(connection.getContentType()).startsWith(Lines.CONTENT_TYPE)) {
      return connection;
    }
    connection.disconnect();
    throw new IOException("the answer is not Freshet's");
  }

  private static void throwIfError(JsonNode report) {
    if (report.path("error").has("code")) {
      throw Reports.toError(report);
    }
  }
}
