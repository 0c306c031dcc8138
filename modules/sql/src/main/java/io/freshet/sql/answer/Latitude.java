package io.freshet.sql.answer;

import io.freshet.sql.optimize.UniqueKeys;
import io.freshet.sql.plan.Program;
import java.util.List;

/** Where two right answers to one query may differ. */
public final class Latitude {
  /** Nowhere: even the spelling of values counts. */
  public static final Latitude NONE = new Latitude(List.of());

  private final List<Integer> key;

  private Latitude(List<Integer> key) {
    this.key = key;
  }

  /** What SQL leaves open in a program's answer. */
  public static Latitude of(Program program) {
    return new Latitude(UniqueKeys.of(program.plan()));
  }

  List<Integer> key() {
    return key;
  }
}
