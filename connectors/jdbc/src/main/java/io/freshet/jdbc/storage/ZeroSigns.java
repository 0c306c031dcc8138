package io.freshet.jdbc.storage;

import io.freshet.core.value.ArrayValue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Notes the sign of a floating-point zero, or of those in an array, for a column that may lose it.
 */
public final class ZeroSigns implements Storage.Spelling {
  @Override
  public String note(Object value) {
    if (value instanceof ArrayValue array) {
      return array.elements().stream().noneMatch(ZeroSigns::isNegativeZero)
          ? ""
          : array.elements().stream()
              .map(item -> isNegativeZero(item) ? "-" : "+")
              .collect(Collectors.joining());
    }
    return isNegativeZero(value) ? "-" : "";
  }

  @Override
  public Object restore(Object stored, String note) {
    if (!(stored instanceof ArrayValue array)) {
      return signed(stored, !note.isEmpty());
    }
    List<@Nullable Object> items = new ArrayList<>();
    for (Object item : array.elements()) {
      items.add(item == null ? null : signed(item, note.startsWith("-", items.size())));
    }
    return new ArrayValue(array.dimensions(), items);
  }

  private static boolean isNegativeZero(@Nullable Object value) {
    return value instanceof Number number && Double.compare(number.doubleValue(), -0.0) == 0;
  }

  private static Object signed(Object number, boolean negative) {
    if (((Number) number).doubleValue() != 0) {
      return number;
    }
    double zero = negative ? -0.0 : 0.0;
    return number instanceof Float ? (Object) (float) zero : (Object) zero;
  }
}
