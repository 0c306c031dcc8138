package io.freshet.sql.answer;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one column may differ between two right answers.
 *
 * @param likeness within which a difference is none
 * @param open why a greater difference may be right too; null if it cannot
 * @param onlyIfTied whether it is open just in the rows that the plan's {@link Ties} find
 */
record Freedom(Likeness likeness, @Nullable Cause open, boolean onlyIfTied) {
  static final Freedom NONE = of(Likeness.SAME);

  static Freedom of(Likeness likeness) {
    return new Freedom(likeness, null, false);
  }

  /** What allows all that any of them does. */
  static Freedom anyOf(List<Freedom> all) {
    return all.stream().reduce(NONE, Freedom::or);
  }

  Freedom or(Freedom other) {
    Likeness either = Likeness.either(likeness, other.likeness);
    Freedom both = with(either == null ? likeness : either).openedAs(other);
    return either == null ? both.opened(other.cause()) : both;
  }

  Freedom with(Likeness other) {
    return new Freedom(other, open, onlyIfTied);
  }

  /** Open in every row. */
  Freedom opened(Cause cause) {
    return new Freedom(likeness, open == null ? cause : open, false);
  }

  Freedom openedIfTied() {
    return open == null ? new Freedom(likeness, Cause.TIES, true) : this;
  }

  /** Also open wherever the other is. */
  Freedom openedAs(Freedom other) {
    if (other.open == null) {
      return this;
    }
    return other.onlyIfTied ? openedIfTied() : opened(other.open);
  }

  /** For where tied rows can no longer be told from the others. */
  Freedom untied() {
    return new Freedom(likeness, open, false);
  }

  /** Whether it compares, sorts and groups alike in every right answer. */
  boolean isSettled() {
    return open == null
        && (likeness instanceof Likeness.Same || likeness instanceof Likeness.Equal);
  }

  /** What to blame when this freedom decides something else. */
  Cause cause() {
    if (open != null) {
      return open;
    }
    if (likeness instanceof Likeness.Near) {
      return Cause.FLOATS;
    }
    return likeness instanceof Likeness.Shuffled ? Cause.ELEMENT_ORDER : Cause.SPELLING;
  }
}
