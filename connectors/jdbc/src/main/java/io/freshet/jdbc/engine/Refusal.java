package io.freshet.jdbc.engine;

import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewRefusedException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Why one view's table cannot be written or read, in words that follow its name. */
public final class Refusal extends RuntimeException {
  private static final int LONGEST_WORDS = 400;

  private final String fix;
  private final boolean tampering;

  public Refusal(String message, String fix) {
    this(message, fix, false, null);
  }

  private Refusal(String message, String fix, boolean tampering, @Nullable Throwable cause) {
    super(message, cause);
    this.fix = fix;
    this.tampering = tampering;
  }

  /** The table no longer is as Freshet left it. */
  public static Refusal tampered(String message) {
    return new Refusal(
        message, "Rebuild the view, and let nothing but Freshet write to its table.", true, null);
  }

  /** For an error that {@link Database#blamesTable}. */
  public static Refusal of(SQLException error) {
    String words =
        String.valueOf(RejectedIndex.unwrap(error).getMessage()).lines().findFirst().orElse("");
    words = words.length() > LONGEST_WORDS ? words.substring(0, LONGEST_WORDS) + "..." : words;
    return error instanceof RejectedIndex
        ? new Refusal(
            "cannot get an index (" + error.getMessage() + "): " + words,
            "Correct or remove that index. It must be in the target's dialect.",
            false,
            error)
        : new Refusal(
            "cannot take its rows: " + words,
            "Change or end the index, constraint, trigger or session that objects, or mend the rows at the source.",
            false,
            error);
  }

  public boolean isTampering() {
    return tampering;
  }

  public ViewRefusedException of(Generation generation) {
    return new ViewRefusedException(
        generation.id(),
        "the table of view " + generation.table().name() + " " + getMessage(),
        fix,
        getCause());
  }
}
