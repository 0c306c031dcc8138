package io.freshet.sql.file;

import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A view's REFRESH clause, completed by those of the other views of its group.
 *
 * @param method null for FORCE
 * @param timing null for the default of the method that the view gets
 * @param watched the names after {@code ON CHANGE OF}, which are the view's own
 */
public record Refresh(
    @Nullable Stated<Method> method,
    @Nullable Stated<Timing> timing,
    List<TableReference> watched,
    @Nullable Stated<String> group) {
  /** The timing of a complete view that states none. */
  public static final Timing ON_CHANGE =
      Timing.onChange(Duration.ofMinutes(3), Duration.ofMinutes(30));

  static final Refresh NONE = new Refresh(null, null, List.of(), null);

  public boolean demands(Method demanded) {
    return method != null && method.value() == demanded;
  }

  /** The timing of a view that gets this method. */
  public Timing timingUnder(Method used) {
    if (timing != null && timing.value().isDeferred()) {
      return timing.value();
    }
    return used == Method.FAST ? Timing.ON_COMMIT : ON_CHANGE;
  }
}
