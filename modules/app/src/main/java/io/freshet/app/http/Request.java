package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;

/** One call of the API, as a client builds it. */
public final class Request {
  private final String method;
  private final String route;
  private final StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
  private String body = "";

  private Request(String method, String route) {
    this.method = method;
    this.route = route;
  }

  public static Request get(String route) {
    return new Request("GET", route);
  }

  public static Request post(String route) {
    return new Request("POST", route);
  }

  public Request with(String parameter, List<String> values) {
    values.forEach(value -> query.add(parameter + "=" + URLEncoder.encode(value, UTF_8)));
    return this;
  }

  public Request with(String parameter, boolean flag) {
    return with(parameter, List.of(String.valueOf(flag)));
  }

  public Request withBody(String text) {
    body = text;
    return this;
  }

  String method() {
    return method;
  }

  String path() {
    return "/api/" + route + query;
  }

  byte[] body() {
    return body.getBytes(UTF_8);
  }
}
