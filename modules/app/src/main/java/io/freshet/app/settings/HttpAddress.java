package io.freshet.app.settings;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where the API listens. The token is a secret. */
public record HttpAddress(String host, int port, @Nullable String token) {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");

  /** Whether a host, as a URL writes it, is this machine by its spelling alone. */
  public static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
