package io.freshet.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.connector.DatabaseUrl;
import java.net.URL;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of {@code scheme://user:password@hosts/database?name=value}, decoded. A part that is
 * left out is empty.
 */
public record ServerUrl(
    String user, String password, String hosts, String database, Map<String, String> parameters) {
  /** Ends the fix for a URL that cannot be read. */
  public static final String ENCODING =
      "percent-encode any / ? & or @ within a part (%2F %3F %26 %40).";

  private static final Pattern URL =
      Pattern.compile(
          "(?is)(?:jdbc:)?\\w+://(?:(?<login>[^/?]*)@)?(?<hosts>[^/?]*)"
              + "(?:/(?<database>[^?@]*))?(?:\\?(?<query>.*))?");

  /** Empty if the URL has another form. */
  public static Optional<ServerUrl> parse(DatabaseUrl url) {
    Matcher parts = URL.matcher(url.secretText());
    if (!parts.matches()) {
      return Optional.empty();
    }
    Map<String, String> parameters = new LinkedHashMap<>();
    String query = Objects.toString(parts.group("query"), "");
    for (String parameter : query.isEmpty() ? new String[0] : query.split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      if (pair.length != 2 || !pair[0].matches("[\\w-]+")) {
        return Optional.empty();
      }
      parameters.put(pair[0], decode(pair[1]));
    }
    String[] login = Objects.toString(parts.group("login"), "").split(":", 2);
    return Optional.of(
        new ServerUrl(
            decode(login[0]),
            login.length == 2 ? decode(login[1]) : "",
            parts.group("hosts"),
            decode(Objects.toString(parts.group("database"), "")),
            parameters));
  }

  @Override
  public String toString() {
    return hosts + "/" + database;
  }

  /** Unlike in a form, a plus is a plus; and a percent sign that starts no escape is itself. */
  private static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
