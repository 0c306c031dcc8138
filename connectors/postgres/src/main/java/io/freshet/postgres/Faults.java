package io.freshet.postgres;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.jdbc.Side;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Explains the errors of one database and of its driver, each with its fix. */
public final class Faults {
  private final Address address;
  private final Side side;

  Faults(Address address, Side side) {
    this.address = address;
    this.side = side;
  }

  /** As {@link Connections#translate}. */
  FreshetException translate(String action, SQLException cause) {
    String state = Objects.toString(cause.getSQLState(), "");
    String message =
        "cannot %s (%s): %s".formatted(action, side.describe(address.toString()), message(cause));
    // The driver rejects the connection itself when the server wants a password and it has none.
    if (state.startsWith("28") || state.equals("08004")) {
      return new FreshetException(
          ErrorCode.LOGIN_REFUSED,
          message,
          "Check the user and password in the URL, PGPASSWORD or ~/.pgpass, the URL's sslmode, and"
              + " that pg_hba.conf admits "
              + quoteIdentifier(address.user())
              + " from this host.",
          cause);
    } else if (isCertificateFault(cause)) {
      return new FreshetException(
          ErrorCode.LOGIN_REFUSED,
          message,
          "Check that sslrootcert names the authority of the server's certificate, that the certificate names the URL's host, and that sslcert and sslkey can be read.",
          cause);
    } else if (state.equals("25006")) {
      return new RetriableException(
          side.failure(),
          message,
          "Let the %s's address lead to a primary server that takes writes.".formatted(side.word()),
          cause);
    } else if (state.equals("3D000")) {
      return new FreshetException(
          ErrorCode.DATABASE_UNREACHABLE,
          message,
          "Correct the database's name in the URL, or run: CREATE DATABASE %s;"
              .formatted(quoteIdentifier(address.database())),
          cause);
    } else if (state.equals("42501")) {
      return new FreshetException(
          ErrorCode.PRIVILEGE_MISSING,
          message,
          "Grant that privilege to " + quoteIdentifier(address.user()) + ".",
          cause);
    } else if (state.matches("08...|57P0.")) {
      return new RetriableException(
          ErrorCode.DATABASE_UNREACHABLE,
          message,
          "Check that PostgreSQL is running and listens at " + address.hosts() + ".",
          cause);
    } else if (state.matches("40...|53...|55P03|55006|57014|58030|25P0[34]")) {
      // A deadlock, a lack of resources, a lock or object in use, a cancelled statement, a failing
      // disk.
      return new RetriableException(
          side.failure(), message, "Try again. If it persists, see the server's log.", cause);
    }
    return new FreshetException(side.failure(), message, "See the server's log.", cause);
  }

  /** The driver gives these the state of a lost connection, but they do not pass by themselves. */
  private static boolean isCertificateFault(SQLException fault) {
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      if (cause instanceof GeneralSecurityException || cause instanceof FileNotFoundException) {
        return true;
      }
    }
    return String.valueOf(fault.getMessage()).contains("PgjdbcHostnameVerifier");
  }

  /** The server's own words, without the driver's decoration. */
  public static String message(SQLException fault) {
    ServerErrorMessage server =
        fault instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    if (server != null) {
      return String.valueOf(server.getMessage());
    }
    if (fault.getCause() instanceof UnknownHostException unknown) {
      return "unknown host " + unknown.getMessage();
    }
    return fault.getCause() instanceof IOException io && io.getMessage() != null
        ? io.getMessage()
        : String.valueOf(fault.getMessage());
  }
}
