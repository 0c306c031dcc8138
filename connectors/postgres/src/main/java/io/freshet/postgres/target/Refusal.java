package io.freshet.postgres.target;

import static java.util.Objects.requireNonNull;

import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewRefusedException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Why one view's table cannot be written, in words that follow its name. */
final class Refusal extends RuntimeException {
  /** Classes of SQLSTATE that speak of the server, the connection or a race, never of a table. */
  private static final Pattern OF_THE_TARGET = Pattern.compile("(08|25|28|40|53|57|58|XX).*");

  static final String LOCKED = "55P03";
  static final String DEPENDED_ON = "2BP01";
  static final String NO_TABLE = "42P01";

  private static final int LONGEST_DETAIL = 300;

  private final String fix;

  Refusal(String message, String fix) {
    super(message);
    this.fix = fix;
  }

  /** The table no longer is as Freshet left it. */
  static Refusal tampered(String message) {
    return new Refusal(
        message, "Rebuild the view, and let nothing but Freshet write to its table.");
  }

  /** The refusal that an error of a statement on a view's table amounts to, if it is one. */
  static Optional<Refusal> of(SQLException error) {
    ServerErrorMessage server =
        error instanceof PSQLException failure ? failure.getServerErrorMessage() : null;
    String state = error.getSQLState();
    if (server == null || state == null || OF_THE_TARGET.matcher(state).matches()) {
      return Optional.empty();
    }
    String words = server.getMessage() + detail(server);
    Refusal refusal =
        switch (state) {
          case LOCKED ->
              new Refusal(
                  "is locked by another session",
                  "Let that session finish, or end it: pg_locks shows it. Freshet tries again by itself.");
          case "22P05" ->
              new Refusal(
                  "cannot take its rows: " + words,
                  "Use a target whose encoding is UTF8, or leave that value out of the view.");
          case NO_TABLE, "3F000" -> tampered("was dropped or renamed: " + words);
          case "42703" -> tampered("was altered: " + words);
          case "42501" ->
              new Refusal("cannot be written: " + words, "Grant that privilege to Freshet's role.");
          case DEPENDED_ON, "0A000" ->
              new Refusal(
                  "cannot be reshaped or truncated: " + words,
                  "Drop what depends on the table, and create it again once the view is live.");
          default ->
              new Refusal(
                  "cannot take its rows: " + words,
                  "Change or drop the index, constraint, trigger or type that objects, or mend"
                      + " the rows at the source.");
        };
    refusal.initCause(error);
    return Optional.of(refusal);
  }

  /** As {@link #of(SQLException)}, for an error of a CREATE INDEX of the views file. */
  static Optional<Refusal> ofIndex(SQLException error, String index) {
    Optional<Refusal> general = of(error);
    if (general.isEmpty() || LOCKED.equals(error.getSQLState())) {
      return general;
    }
    ServerErrorMessage server = requireNonNull(((PSQLException) error).getServerErrorMessage());
    Refusal refusal =
        new Refusal(
            "cannot get the index " + index + ": " + server.getMessage() + detail(server),
            "Correct or remove that CREATE INDEX, or give the target what the index needs.");
    refusal.initCause(error);
    return Optional.of(refusal);
  }

  private static String detail(ServerErrorMessage server) {
    String detail = server.getDetail();
    if (detail == null) {
      return "";
    }
    String shown =
        detail.length() > LONGEST_DETAIL ? detail.substring(0, LONGEST_DETAIL) + "..." : detail;
    return " (" + shown.replace('\n', ' ') + ")";
  }

  ViewRefusedException of(Generation generation) {
    return new ViewRefusedException(
        generation.id(),
        "the table of view " + generation.table().name() + " " + getMessage(),
        fix,
        getCause());
  }
}
