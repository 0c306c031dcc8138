package io.freshet.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.app.settings.HttpAddress;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.javalin.http.Context;
import io.javalin.http.Header;
import java.security.MessageDigest;
import java.util.Objects;

/** Decides who may call the server. */
final class Gate {
  private static final String FETCH_SITE = "Sec-Fetch-Site";

  private final HttpAddress address;

  Gate(HttpAddress address) {
    if (address.token() == null && !HttpAddress.isLoopback(address.host())) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "--http " + address + " is open to other machines, and no token is set",
          "Set FRESHET_HTTP_TOKEN, here and for the commands that call this pipeline.");
    }
    this.address = address;
  }

  /**
   * For what tells nothing of the pipeline, and so needs no token: the page's files and the probes.
   */
  void admitVisitor(Context request) {
    if (address.token() == null && isForeign(request)) {
      throw foreign();
    }
  }

  void admit(Context request) {
    String token = address.token();
    if (token != null) {
      String given = Objects.requireNonNullElse(request.header(Header.AUTHORIZATION), "");
      if (!MessageDigest.isEqual(given.getBytes(UTF_8), ("Bearer " + token).getBytes(UTF_8))) {
        throw new FreshetException(
            ErrorCode.LOGIN_REFUSED,
            "the pipeline's API needs its token",
            "Set FRESHET_HTTP_TOKEN to the token that the pipeline was started with.");
      }
      return;
    }
    // A page's GET may have no Origin, and could still take up the tails.
    String site = Objects.requireNonNullElse(request.header(FETCH_SITE), "none");
    if (isForeign(request) || !(site.equals("none") || site.equals("same-origin"))) {
      throw foreign();
    }
  }

  /** A web page can make a browser call loopback, but not hide the names that it used. */
  private static boolean isForeign(Context request) {
    String host = Objects.requireNonNullElse(request.host(), "");
    String origin = request.header(Header.ORIGIN);
    return !HttpAddress.isLoopback(host.replaceFirst(":\\d+$", ""))
        || (origin != null && !origin.equals("http://" + host));
  }

  private FreshetException foreign() {
    return new FreshetException(
        ErrorCode.LOGIN_REFUSED,
        "the request names a foreign Host or Origin",
        "Call the API at " + address + ", or give the pipeline a token.");
  }
}
