package io.freshet.sql.answer;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives entries one at a time. */
@FunctionalInterface
interface Cursor {
  /** Null at the end, and ever after. */
  @Nullable Entry next();

  default void forEach(Consumer<Entry> action) {
    for (Entry entry = next(); entry != null; entry = next()) {
      action.accept(entry);
    }
  }
}
