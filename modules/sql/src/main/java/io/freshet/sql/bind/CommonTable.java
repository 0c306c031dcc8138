package io.freshet.sql.bind;

import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.parse.Refusal;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A query of WITH. It is bound at its first use, since the source ignores one that has none. */
final class CommonTable {
  private final Supplier<Result> definition;
  private boolean binding;
  private @Nullable Result result;
  private @Nullable Refusal refusal;

  CommonTable(Supplier<Result> definition) {
    this.definition = definition;
  }

  /** The rows for one use. All uses share one plan. */
  Result use() {
    if (refusal != null) {
      throw refusal;
    } else if (result == null) {
      if (binding) {
        throw new Obstacle("recursion is not supported", "write out a fixed number of levels");
      }
      binding = true;
      try {
        result = definition.get();
      } catch (Refusal e) {
        refusal = e;
        throw e;
      }
    }
    return result.with(result.query().renumbered());
  }
}
