package io.freshet.sql.answer;

import org.jspecify.annotations.Nullable;

/** How alike two right values of a column are. */
sealed interface Likeness {
  Likeness SAME = new Same();
  Likeness EQUAL = new Equal();

  /** Even in their spelling. */
  record Same() implements Likeness {}

  /** By SQL's equality, as 1.0 and 1.00 are. */
  record Equal() implements Likeness {}

  /**
   * Lists of the same elements, in any order.
   *
   * @param delimiter what parts the elements of a string; null for other lists
   * @param deep whether the lists within a JSON document are in any order too
   */
  record Shuffled(@Nullable String delimiter, boolean deep) implements Likeness {
    static final Shuffled LIST = new Shuffled(null, false);
    static final Shuffled DEEP = new Shuffled(null, true);
  }

  /**
   * Numbers that come of a floating-point sum, whose error depends on the order of its terms.
   *
   * <p>An answer does not show how many terms a sum had, nor how large they were, so no bound on
   * the error can be proved. There are two instead: one that ordinary sums keep, and one that only
   * sums of extreme length or cancellation pass. What lies between is undecided.
   *
   * @param usual the relative error that is no difference
   * @param possible the relative error beyond which a value is wrong
   * @param step what the number was then rounded to a multiple of, or zero
   */
  record Near(double usual, double possible, double step) implements Likeness {
    /** A billion terms of one sign cannot err by more. */
    static final Near DOUBLE = new Near(1e-9, 1e-6, 0);

    /** The source adds reals as reals, so a few million terms can err by this much. */
    static final Near REAL = new Near(1e-4, 0.25, 0);

    /** The error that cancellation leaves is relative to the terms, not to their sum. */
    private static final double ASSUMED_MAGNITUDE = 1000;

    private static final double SHARE_OF_LARGEST = 1e-6;

    Near or(Near other) {
      return new Near(
          Math.max(usual, other.usual),
          Math.max(possible, other.possible),
          Math.max(step, other.step));
    }

    Near roundedTo(double multiple) {
      return new Near(usual, possible, step + multiple);
    }

    /** The usual error of a value, given the largest magnitude in its column. */
    double usualError(double magnitude, double largest) {
      return usual * Math.max(magnitude, Math.min(1, largest));
    }

    double possibleError(double magnitude, double largest) {
      double terms = Math.max(ASSUMED_MAGNITUDE, largest * SHARE_OF_LARGEST);
      return step + possible * Math.max(magnitude, terms);
    }
  }

  /** One that allows all that either does; null if there is none. */
  static @Nullable Likeness either(Likeness first, Likeness second) {
    if (first instanceof Near one && second instanceof Near other) {
      return one.or(other);
    }
    return covers(first, second) ? first : covers(second, first) ? second : null;
  }

  private static boolean covers(Likeness wide, Likeness narrow) {
    return wide.equals(narrow)
        || narrow instanceof Same
        || (wide instanceof Near && narrow instanceof Equal)
        || (wide.equals(Shuffled.DEEP) && narrow.equals(Shuffled.LIST));
  }
}
