package io.freshet.mysql;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.jdbc.ServerUrl;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A database URL, taken apart for the driver.
 *
 * @param properties the driver's, among them the user and any password. Without {@code sslMode},
 *     TLS is used if the server offers it.
 */
public record Address(String host, int port, String database, Map<String, String> properties) {
  private static final Pattern HOST =
      Pattern.compile("(\\[[\\w:.%]+]|[\\w.-]*)(?::([1-9]\\d{0,4})?)?");

  /** The driver's names for those parameters that other clients spell differently. */
  private static final Map<String, String> DRIVER_NAMES =
      Map.of("sslmode", "sslMode", "sslca", "serverSslCert", "sslrootcert", "serverSslCert");

  static Address parse(DatabaseUrl url, Map<String, String> environment) {
    ServerUrl parts = ServerUrl.parse(url).orElseThrow(() -> malformed(url));
    Matcher host = HOST.matcher(parts.hosts());
    if (!host.matches() || parts.database().isEmpty()) {
      throw malformed(url);
    }
    int port = Integer.parseInt(Objects.toString(host.group(2), "3306"));
    if (port > 65535) {
      throw malformed(url);
    }
    Map<String, String> properties = new HashMap<>();
    properties.put("user", parts.user().isEmpty() ? System.getProperty("user.name") : parts.user());
    properties.put(
        "password",
        parts.password().isEmpty() ? environment.getOrDefault("MYSQL_PWD", "") : parts.password());
    parts
        .parameters()
        .forEach(
            (name, value) -> properties.put(DRIVER_NAMES.getOrDefault(plain(name), name), value));
    boolean verifies = takeFlag(properties, "verifyservercertificate");
    boolean requires = takeFlag(properties, "usessl", "requiressl", "ssl", "tls");
    String implied =
        verifies || properties.containsKey("serverSslCert")
            ? "verify-ca"
            : requires ? "required" : "preferred";
    properties.compute("sslMode", (name, mode) -> sslMode(mode == null ? implied : mode));
    return new Address(
        host.group(1).isEmpty() ? "localhost" : host.group(1),
        port,
        parts.database(),
        Map.copyOf(properties));
  }

  public String user() {
    return properties.getOrDefault("user", "");
  }

  public String password() {
    return properties.getOrDefault("password", "");
  }

  /** A URL that holds no secret. */
  String jdbcUrl() {
    return "jdbc:mariadb://" + host + ":" + port + "/";
  }

  @Override
  public String toString() {
    return host + ":" + port + "/" + database;
  }

  /** Removes other clients' switches for TLS, and returns whether one was on. */
  private static boolean takeFlag(Map<String, String> properties, String... names) {
    boolean on = false;
    for (String name : List.copyOf(properties.keySet())) {
      if (List.of(names).contains(plain(name))) {
        on |= !Objects.toString(properties.remove(name)).matches("(?i)false|0|no|off");
      }
    }
    return on;
  }

  private static @Nullable String sslMode(String mode) {
    return switch (plain(mode)) {
      case "preferred", "prefer" -> null;
      case "disabled", "disable" -> "disable";
      case "required", "require", "trust" -> "trust";
      case "verifyca" -> "verify-ca";
      case "verifyidentity", "verifyfull" -> "verify-full";
      default ->
          throw new FreshetException(
              ErrorCode.BAD_SETTING,
              "the URL's ssl-mode is unknown",
              "Give disabled, preferred, required, verify_ca or verify_identity.");
    };
  }

  private static String plain(String word) {
    return word.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
  }

  private static FreshetException malformed(DatabaseUrl url) {
    return new FreshetException(
        ErrorCode.BAD_SETTING,
        url + " is not a MySQL URL with one host and a database",
        "Write mysql://user:password@host:3306/database, and " + ServerUrl.ENCODING);
  }
}
