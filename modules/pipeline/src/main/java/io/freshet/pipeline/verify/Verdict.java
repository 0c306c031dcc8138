package io.freshet.pipeline.verify;

import io.freshet.core.target.ViewName;
import io.freshet.sql.answer.Difference;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What verify found for one view.
 *
 * @param difference that of the first comparison, also after a repair; null if none could be made
 * @param note why the view has failed or could not be decided
 */
public record Verdict(
    ViewName view, Outcome outcome, @Nullable Difference difference, @Nullable String note) {
  /** How the table stands to the source's answer. */
  public enum Outcome {
    EQUAL,
    DIFFERS,
    /** It differed, and is equal now. */
    REPAIRED,
    /** SQL leaves the answer open, or there is nothing to compare with until the next refresh. */
    UNDECIDED,
    /** The view is held at its last good state. */
    FAILED;

    /** The name that users see. */
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What verify found for one view in one target. */
  public record In(String target, Verdict verdict) {}

  public boolean isBad() {
    return outcome == Outcome.DIFFERS || outcome == Outcome.FAILED;
  }

  /** From a comparison, and the error for which the target holds the table back, if it does. */
  static Verdict of(ViewName view, Difference difference, @Nullable String held) {
    if (difference.isNone()) {
      return new Verdict(view, held == null ? Outcome.EQUAL : Outcome.FAILED, difference, held);
    }
    String undecided = difference.undecided();
    return new Verdict(
        view,
        undecided == null ? Outcome.DIFFERS : Outcome.UNDECIDED,
        difference,
        undecided == null ? held : undecided);
  }
}
