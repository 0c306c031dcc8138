package io.freshet.app.http;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/** The files that are served as they were built: the dashboard's, and the API's description. */
final class Resources {
  private static final String DASHBOARD = "/io/freshet/app/dashboard/";
  private static final Pattern NAME = Pattern.compile("[a-z-]+\\.([a-z]+)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html",
          "text/html; charset=utf-8",
          "css",
          "text/css; charset=utf-8",
          "js",
          "text/javascript; charset=utf-8",
          "svg",
          "image/svg+xml");

  private Resources() {}

  /** Answers with one of the dashboard's files, or with status 404. */
  static void serve(String name, Context request) throws IOException {
    Matcher parts = NAME.matcher(name);
    String type = parts.matches() ? TYPES.get(parts.group(1)) : null;
    try (InputStream file =
        type == null ? null : Resources.class.getResourceAsStream(DASHBOARD + name)) {
      if (type == null || file == null) {
        throw new NotFoundResponse();
      }
      request.contentType(type).result(file.readAllBytes());
    }
  }

  /** The OpenAPI description, as JSON. */
  static String description() throws IOException {
    try (InputStream file = Resources.class.getResourceAsStream("openapi.yaml")) {
      return new ObjectMapper()
          .writeValueAsString(new Yaml(new SafeConstructor(new LoaderOptions())).load(file));
    }
  }
}
