package io.freshet.jdbc.table;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.jdbc.books.Books;
import io.freshet.jdbc.books.Claim;
import io.freshet.jdbc.books.Claims;
import io.freshet.jdbc.engine.Description;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;

/** Decides whether a table's name is ours to use. */
final class Ownership {
  private Ownership() {}

  /**
   * Throws {@link ErrorCode#TABLE_NOT_OURS} unless we may keep such a table.
   *
   * @return the claim that we go on from, if its table is there
   */
  static Optional<Claim> requireAvailable(Books books, Blueprint wanted) throws SQLException {
    Description occupant = books.session().schema().describe(wanted.place()).orElse(null);
    if (occupant == null) {
      return Optional.empty();
    }
    Claims claims = new Claims(books);
    Claim held = claims.to(wanted.place()).filter(claim -> claim.covers(occupant)).orElse(null);
    Claim.Kind kind = wanted.kind();
    String taken = "the target's " + occupant.kind() + " " + wanted.place();
    String rename = "Give the view another name, or drop or rename that " + occupant.kind() + ".";
    if (held == null) {
      if (kind == Claim.Kind.PREBUILT) {
        return Optional.empty();
      }
      throw notOurs(
          taken + " was not created by Freshet",
          rename
              + (kind == Claim.Kind.CREATED && occupant.isTable()
                  ? " ON PREBUILT TABLE adopts it."
                  : ""));
    }
    ViewName holder = held.view().name();
    if (!held.pipeline().equals(books.pipeline())) {
      if (claims.isRunning(held) || kind != Claim.Kind.PREBUILT) {
        throw notOurs(taken + " belongs to the pipeline " + held.pipeline(), rename);
      }
    } else if ((held.kind() == Claim.Kind.DELTAS) != (kind == Claim.Kind.DELTAS)
        || !schemaOf(holder).equals(schemaOf(wanted.view().name()))) {
      throw notOurs(
          taken + " is kept for view " + holder,
          "Give the view another name, or first run: freshet drop " + holder);
    } else if (held.kind() == Claim.Kind.PREBUILT && kind == Claim.Kind.CREATED) {
      throw notOurs(
          taken + " was adopted as a prebuilt one",
          "Keep ON PREBUILT TABLE in the view, or drop or rename that table.");
    }
    return Optional.of(held);
  }

  private static String schemaOf(ViewName view) {
    return Objects.requireNonNullElse(view.schema(), "public");
  }

  private static FreshetException notOurs(String message, String fix) {
    return new FreshetException(ErrorCode.TABLE_NOT_OURS, message, fix);
  }
}
