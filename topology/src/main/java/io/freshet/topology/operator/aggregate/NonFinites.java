package io.freshet.topology.operator.aggregate;

import io.freshet.core.value.NonFinite;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import org.jspecify.annotations.Nullable;

/** Counts of the values that cannot be subtracted from a sum. */
final class NonFinites {
  private long negative;
  private long positive;
  private long notNumbers;

  NonFinites(StateReader in) {
    if (in.readBoolean()) {
      negative = in.readLong();
      positive = in.readLong();
      notNumbers = in.readLong();
    }
  }

  void add(NonFinite value, long weight) {
    switch (value) {
      case NEGATIVE_INFINITY -> negative += weight;
      case POSITIVE_INFINITY -> positive += weight;
      case NAN -> notNumbers += weight;
    }
  }

  /** What they make of any sum; null if there are none. */
  @Nullable NonFinite sum() {
    if (notNumbers > 0 || (negative > 0 && positive > 0)) {
      return NonFinite.NAN;
    }
    if (negative > 0) {
      return NonFinite.NEGATIVE_INFINITY;
    }
    return positive > 0 ? NonFinite.POSITIVE_INFINITY : null;
  }

  void write(StateWriter out) {
    boolean any = sum() != null;
    out.writeBoolean(any);
    if (any) {
      out.writeLong(negative).writeLong(positive).writeLong(notNumbers);
    }
  }
}
