package io.freshet.mysql;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.jdbc.Side;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Explains the errors of one database and of its driver, each with its fix. */
public final class Faults {
  private static final Set<Integer> LOGIN_REFUSED =
      Set.of(1045, 1130, 1251, 1698, 1820, 1862, 3118, 3159, 4151);
  private static final Set<Integer> DENIED = Set.of(1044, 1095, 1142, 1143, 1227, 1345, 1370);

  /** Too many connections, a shutdown, a session that was killed or sat idle. */
  private static final Set<Integer> AWAY = Set.of(1040, 1053, 1203, 1226, 1927, 3032, 4031);

  /**
   * A full disk, a lack of memory, a lock's timeout, a deadlock, a cancelled or outdated statement.
   */
  private static final Set<Integer> PASSING =
      Set.of(1020, 1021, 1037, 1041, 1114, 1205, 1213, 1317, 1412, 1615, 3572);

  private final Address address;
  private final Side side;

  Faults(Address address, Side side) {
    this.address = address;
    this.side = side;
  }

  /** As {@link Connections#translate}. */
  FreshetException translate(String action, SQLException cause) {
    String state = Objects.toString(cause.getSQLState(), "");
    int code = cause.getErrorCode();
    String message =
        "cannot %s (%s): %s".formatted(action, side.describe(address.toString()), message(cause));
    if (lacksTls(cause)
        || isCausedBy(cause, CertificateException.class)
        || message.contains("SSL hostname verification")
        || message.contains("Self signed certificates")) {
      return new FreshetException(
          ErrorCode.LOGIN_REFUSED,
          message,
          "Check that the server has TLS, with a certificate that the URL's ssl-mode and ssl-ca accept.",
          cause);
    } else if (LOGIN_REFUSED.contains(code) || state.startsWith("28")) {
      return new FreshetException(
          ErrorCode.LOGIN_REFUSED,
          message,
          "Check the user and password in the URL or MYSQL_PWD, the URL's ssl-mode, and that the account "
              + address.user()
              + " may connect from this host.",
          cause);
    } else if (code == 1049) {
      return new FreshetException(
          ErrorCode.DATABASE_UNREACHABLE,
          message,
          "Correct the database's name, or create it with CREATE DATABASE.",
          cause);
    } else if (DENIED.contains(code)) {
      return new FreshetException(
          ErrorCode.PRIVILEGE_MISSING,
          message,
          "Grant that privilege to " + address.user() + ".",
          cause);
    } else if (state.startsWith("08")
        || AWAY.contains(code)
        || isCausedBy(cause, IOException.class)) {
      return new RetriableException(
          ErrorCode.DATABASE_UNREACHABLE,
          message,
          "Check that the server is running and listens at %s:%d."
              .formatted(address.host(), address.port()),
          cause);
    } else if (PASSING.contains(code) || state.startsWith("40")) {
      return new RetriableException(
          side.failure(), message, "Try again. If it persists, see the server's log.", cause);
    }
    return new FreshetException(side.failure(), message, "See the server's log.", cause);
  }

  /** The server's own words, without the driver's decoration. */
  public static String message(SQLException fault) {
    return String.valueOf(fault.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
  }

  static boolean lacksTls(SQLException fault) {
    return message(fault).contains("ssl not enabled in the server");
  }

  private static boolean isCausedBy(@Nullable Throwable fault, Class<?> kind) {
    return fault != null && (kind.isInstance(fault) || isCausedBy(fault.getCause(), kind));
  }
}
