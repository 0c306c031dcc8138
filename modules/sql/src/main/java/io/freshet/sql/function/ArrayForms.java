package io.freshet.sql.function;

import io.freshet.core.text.ArrayText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.ArrayValue.Dimension;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** ARRAY[...], subscripts and slices. */
final class ArrayForms {
  static final ArrayValue EMPTY = ArrayValue.of(List.of());

  private ArrayForms() {}

  static Evaluator constructor(Site site) {
    return site.type(0).element() == null
        ? row -> ArrayValue.of(site.values(row))
        : row -> stack(site.values(row));
  }

  private static ArrayValue stack(List<@Nullable Object> arrays) {
    List<Dimension> inner = null;
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object each : arrays) {
      ArrayValue array = each == null ? EMPTY : (ArrayValue) each;
      if (inner != null && !inner.equals(array.dimensions())) {
        throw new EvaluationException(
            "multidimensional arrays must have array expressions with matching dimensions");
      }
      inner = array.dimensions();
      elements.addAll(array.elements());
    }
    if (inner == null || inner.isEmpty()) {
      return EMPTY;
    }
    if (inner.size() == ArrayText.MAX_DIMENSIONS) {
      throw new EvaluationException(
          "number of array dimensions (7) exceeds the maximum allowed (6)");
    }
    List<Dimension> shape = new ArrayList<>(inner);
    shape.add(0, new Dimension(1, arrays.size()));
    return new ArrayValue(shape, elements);
  }

  /** Takes the array, then a subscript for each dimension. */
  static @Nullable Object subscript(List<Object> arguments) {
    ArrayValue array = (ArrayValue) arguments.get(0);
    if (array.dimensions().size() != arguments.size() - 1) {
      return null;
    }
    long place = 0;
    for (int i = 1; i < arguments.size(); i++) {
      Dimension dimension = array.dimensions().get(i - 1);
      long offset = (Long) arguments.get(i) - dimension.lowerBound();
      if (offset < 0 || offset >= dimension.length()) {
        return null;
      }
      place = place * dimension.length() + offset;
    }
    return array.elements().get((int) place);
  }

  /** Takes the array, then the first and last subscript along its first dimension. */
  static ArrayValue slice(List<Object> arguments) {
    ArrayValue array = (ArrayValue) arguments.get(0);
    if (array.elements().isEmpty()) {
      return EMPTY;
    }
    Dimension outer = array.dimensions().get(0);
    long from = Math.max((Long) arguments.get(1) - outer.lowerBound(), 0);
    long to = Math.min((Long) arguments.get(2) - outer.lowerBound() + 1, outer.length());
    if (from >= to) {
      return EMPTY;
    }
    List<Dimension> shape = new ArrayList<>();
    array.dimensions().forEach(dimension -> shape.add(new Dimension(1, dimension.length())));
    shape.set(0, new Dimension(1, (int) (to - from)));
    int stride = array.elements().size() / outer.length();
    return new ArrayValue(
        shape, new ArrayList<>(array.elements().subList((int) from * stride, (int) to * stride)));
  }
}
