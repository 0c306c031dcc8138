package io.freshet.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.jdbc.ServerUrl;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A database URL, taken apart for the driver.
 *
 * @param hosts one or more {@code host:port}, separated by commas
 * @param properties the driver's properties, among them the user and any password
 */
record Address(String hosts, String database, Map<String, String> properties) {
  private static final Pattern HOST = Pattern.compile("(\\[[\\w:.%]+]|[\\w.-]*)(?::(\\d{1,5})?)?");

  /** The driver's names for those of libpq's parameters that it spells differently. */
  private static final Map<String, String> DRIVER_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "connect_timeout", "connectTimeout",
          "channel_binding", "channelBinding",
          "gssencmode", "gssEncMode",
          "sslnegotiation", "sslNegotiation");

  private static final String SILENCE_TIMEOUT = "silenceTimeout";

  /** The variables that stand in for what a URL leaves out. The driver reads .pgpass itself. */
  private static final Map<String, String> VARIABLES =
      Map.of(
          "PGHOST",
          "host",
          "PGPORT",
          "port",
          "PGDATABASE",
          "dbname",
          "PGUSER",
          "user",
          "PGPASSWORD",
          "password",
          "PGSSLMODE",
          "sslmode",
          "PGSSLROOTCERT",
          "sslrootcert",
          "PGSSLCERT",
          "sslcert",
          "PGSSLKEY",
          "sslkey");

  static Address parse(DatabaseUrl url, Map<String, String> environment) {
    ServerUrl parts =
        ServerUrl.parse(url)
            .filter(any -> url.scheme().matches("postgres(ql)?"))
            .orElseThrow(() -> malformed(url));
    Map<String, String> properties = new HashMap<>();
    VARIABLES.forEach((variable, name) -> put(properties, name, environment.get(variable)));
    put(properties, "user", parts.user());
    put(properties, "password", parts.password());
    put(properties, "dbname", parts.database());
    parts
        .parameters()
        .forEach((name, value) -> put(properties, DRIVER_NAMES.getOrDefault(name, name), value));
    String user = properties.computeIfAbsent("user", name -> System.getProperty("user.name"));
    String hosts = hosts(url, parts.hosts(), properties);
    String database = properties.getOrDefault("dbname", user);
    properties.keySet().removeAll(Set.of("host", "port", "dbname"));

    if (!properties.getOrDefault(SILENCE_TIMEOUT, "60").matches("[1-9]\\d{0,5}")) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          SILENCE_TIMEOUT + " in " + url + " is not a number of seconds",
          "Write " + SILENCE_TIMEOUT + "=60, or leave it out.");
    }
    return new Address(hosts, database, Map.copyOf(properties));
  }

  String user() {
    return requireNonNull(properties.get("user"));
  }

  Duration silenceTimeout() {
    return Duration.ofSeconds(Long.parseLong(properties.getOrDefault(SILENCE_TIMEOUT, "60")));
  }

  int hostCount() {
    return hosts.split(",", -1).length;
  }

  /** A URL that holds no secret. */
  String jdbcUrl() {
    return "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database, UTF_8);
  }

  @Override
  public String toString() {
    return hosts + "/" + database;
  }

  private static String hosts(DatabaseUrl url, String written, Map<String, String> defaults) {
    StringJoiner hosts = new StringJoiner(",");
    String list = written.isEmpty() ? defaults.getOrDefault("host", "") : written;
    for (String entry : list.split(",", -1)) {
      Matcher host = HOST.matcher(entry);
      if (!host.matches()) {
        throw malformed(url);
      }
      String port = host.group(2) == null ? defaults.getOrDefault("port", "5432") : host.group(2);
      if (!port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > 65535) {
        throw malformed(url);
      }
      hosts.add((host.group(1).isEmpty() ? "localhost" : host.group(1)) + ":" + port);
    }
    return hosts.toString();
  }

  private static void put(Map<String, String> properties, String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      properties.put(name, value);
    }
  }

  private static FreshetException malformed(DatabaseUrl url) {
    return new FreshetException(
        ErrorCode.BAD_SETTING,
        url + " is not a PostgreSQL URL for a TCP connection",
        "Write postgresql://user:password@host:5432/database, and " + ServerUrl.ENCODING);
  }
}
