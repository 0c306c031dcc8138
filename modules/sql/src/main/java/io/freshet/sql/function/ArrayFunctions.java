package io.freshet.sql.function;

import io.freshet.core.row.Row;
import io.freshet.core.text.ArrayText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.ArrayValue.Dimension;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.order.Comparisons;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The functions and operators of arrays. */
final class ArrayFunctions {
  private ArrayFunctions() {}

  static void register(FunctionTable.Section table) {
    shapes(table.total());
    joining(table);
    searching(table);
    texts(table);
    table.set("unnest(anyarray): setof anyelement", site -> site.column(ArrayValue::elements));
    table.set(
        "generate_subscripts(anyarray, int): setof int",
        site ->
            (input, skip) -> {
              List<Object> all = site.present(input);
              Dimension axis =
                  all == null ? null : axis((ArrayValue) all.get(0), (Long) all.get(1));
              return axis == null
                  ? Collections.emptyIterator()
                  : LongStream.range(skip, axis.length())
                      .mapToObj(i -> Row.of(axis.lowerBound() + i))
                      .iterator();
            });
  }

  private static void shapes(FunctionTable.Section total) {
    total.unary("cardinality(anyarray): int", (ArrayValue array) -> (long) array.elements().size());
    total.unary(
        "array_ndims(anyarray): int",
        (ArrayValue array) ->
            array.elements().isEmpty() ? null : (Object) (long) array.dimensions().size());
    total.unary(
        "array_dims(anyarray): text",
        (ArrayValue array) -> array.elements().isEmpty() ? null : ArrayText.bounds(array));
    total.binary("array_length(anyarray, int): int", measure(Dimension::length));
    total.binary("array_lower(anyarray, int): int", measure(Dimension::lowerBound));
    total.binary(
        "array_upper(anyarray, int): int",
        measure(axis -> axis.lowerBound() + (axis.length() - 1L)));
  }

  private static Site.Binary<ArrayValue, Long> measure(ToLongFunction<Dimension> measure) {
    return (array, number) -> {
      Dimension axis = axis(array, number);
      return axis == null ? null : (Object) measure.applyAsLong(axis);
    };
  }

  private static @Nullable Dimension axis(ArrayValue array, long number) {
    return number < 1 || number > array.dimensions().size()
        ? null
        : array.dimensions().get((int) number - 1);
  }

  private static void joining(FunctionTable.Section table) {
    table.bound(
        "|| array_append(anycompatiblearray, anycompatible): anycompatiblearray",
        site -> row -> add(site.argument(0).evaluate(row), site.argument(1).evaluate(row), false));
    table.bound(
        "|| array_prepend(anycompatible, anycompatiblearray): anycompatiblearray",
        site -> row -> add(site.argument(1).evaluate(row), site.argument(0).evaluate(row), true));
    table.bound(
        "|| array_cat(anycompatiblearray, anycompatiblearray): anycompatiblearray",
        site ->
            row -> {
              Object a = site.argument(0).evaluate(row);
              Object b = site.argument(1).evaluate(row);
              return a == null ? b : b == null ? a : concatenate((ArrayValue) a, (ArrayValue) b);
            });
  }

  private static ArrayValue add(@Nullable Object value, @Nullable Object element, boolean first) {
    ArrayValue array = value == null ? ArrayForms.EMPTY : (ArrayValue) value;
    requireFlat(array, "argument must be empty or one-dimensional array");
    List<@Nullable Object> elements = new ArrayList<>(array.elements());
    elements.add(first ? 0 : elements.size(), element);
    return like(array, elements);
  }

  /** A flat array that starts at the same subscript as another. */
  private static ArrayValue like(ArrayValue array, List<@Nullable Object> elements) {
    return elements.isEmpty() || array.elements().isEmpty()
        ? ArrayValue.of(elements)
        : new ArrayValue(
            List.of(new Dimension(array.dimensions().get(0).lowerBound(), elements.size())),
            elements);
  }

  private static void requireFlat(ArrayValue array, String complaint) {
    if (array.dimensions().size() > 1) {
      throw new EvaluationException(complaint);
    }
  }

  /** An array with one dimension fewer than the other is one more item of it. */
  private static ArrayValue concatenate(ArrayValue a, ArrayValue b) {
    if (a.elements().isEmpty() || b.elements().isEmpty()) {
      return a.elements().isEmpty() ? b : a;
    }
    boolean level = a.dimensions().size() == b.dimensions().size();
    List<Dimension> outer = (a.dimensions().size() >= b.dimensions().size() ? a : b).dimensions();
    List<Dimension> other = (a.dimensions().size() >= b.dimensions().size() ? b : a).dimensions();
    if (!outer.subList(1, outer.size()).equals(other.subList(level ? 1 : 0, other.size()))) {
      throw new EvaluationException("cannot concatenate incompatible arrays");
    }
    List<Dimension> shape = new ArrayList<>(outer);
    int added = level ? other.get(0).length() : 1;
    shape.set(0, new Dimension(outer.get(0).lowerBound(), outer.get(0).length() + added));
    List<@Nullable Object> elements = new ArrayList<>(a.elements());
    elements.addAll(b.elements());
    return new ArrayValue(shape, elements);
  }

  private static void searching(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    total.bound("@>(anyarray, anyarray): boolean", site -> overlap(site, true));
    total.bound("<@(anyarray, anyarray): boolean", site -> overlap(site.swapped(), true));
    total.bound("&&(anyarray, anyarray): boolean", site -> overlap(site, false));
    String sought = "(anycompatiblearray, anycompatible): ";
    table.bound(
        "array_position" + sought + "int",
        search(
            (array, found, rest) ->
                positions(array, found).stream()
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null)));
    table.bound(
        "array_positions" + sought + "int[]",
        search((array, found, rest) -> ArrayValue.of(positions(array, found))));
    table.bound(
        "array_remove" + sought + "anycompatiblearray",
        search(
            (array, found, rest) -> {
              requireFlat(array, "removing elements from multidimensional arrays is not supported");
              List<@Nullable Object> elements = new ArrayList<>(array.elements());
              elements.removeIf(found);
              return like(array, elements);
            }));
    total.bound(
        "array_replace(anycompatiblearray, anycompatible, anycompatible): anycompatiblearray",
        search(
            (array, found, rest) -> {
              List<@Nullable Object> elements = new ArrayList<>(array.elements());
              elements.replaceAll(each -> found.test(each) ? rest.get(0) : each);
              return new ArrayValue(array.dimensions(), elements);
            }));
  }

  /** Whether all, or any, of the second array's elements are in the first. NULL is in none. */
  private static Evaluator overlap(Site site, boolean all) {
    Type element = Types.scalar(site.type(0));
    Types.requireEquality(element);
    UnaryOperator<Object> key = Comparisons.hashKey(element);
    return site.binary(
        (ArrayValue whole, ArrayValue part) -> {
          Set<Object> present =
              whole.elements().stream()
                  .filter(Objects::nonNull)
                  .map(key)
                  .collect(Collectors.toSet());
          Predicate<@Nullable Object> found =
              each -> each != null && present.contains(key.apply(each));
          return all
              ? part.elements().stream().allMatch(found)
              : part.elements().stream().anyMatch(found);
        });
  }

  /** The body takes the array, a test for the value sought (NULL too), and further arguments. */
  private static FunctionTable.Binding search(
      Site.Ternary<ArrayValue, Predicate<@Nullable Object>, List<@Nullable Object>> body) {
    return site -> {
      BiPredicate<Object, Object> equal = SpecialForms.equality(site.type(1));
      return row -> {
        List<@Nullable Object> all = site.values(row);
        Object sought = all.get(1);
        return all.get(0) instanceof ArrayValue array
            ? body.apply(
                array,
                each ->
                    (each == null || sought == null)
                        ? each == null && sought == null
                        : equal.test(each, sought),
                all.subList(2, all.size()))
            : null;
      };
    };
  }

  private static List<@Nullable Object> positions(
      ArrayValue array, Predicate<@Nullable Object> found) {
    requireFlat(array, "searching for elements in multidimensional arrays is not supported");
    List<@Nullable Object> positions = new ArrayList<>();
    for (int i = 0; i < array.elements().size(); i++) {
      if (found.test(array.elements().get(i))) {
        positions.add((long) array.dimensions().get(0).lowerBound() + i);
      }
    }
    return positions;
  }

  private static void texts(FunctionTable.Section table) {
    for (String forNull : List.of("", ", text")) {
      table.bound("array_to_string(anyarray, text" + forNull + "): text", ArrayFunctions::join);
      table
          .total()
          .bound(
              "string_to_array(text, text" + forNull + "): text[]",
              site -> {
                Site checked = site.bytewise();
                return row -> split(checked.values(row));
              });
      table.set(
          "string_to_table(text, text" + forNull + "): setof text",
          site -> {
            Site checked = site.bytewise();
            return (input, skip) -> {
              ArrayValue fields = split(checked.values(input));
              return Site.rows(fields == null ? List.of() : fields.elements(), skip);
            };
          });
    }
  }

  private static Evaluator join(Site site) {
    Function<Object, String> output = Casts.output(Types.scalar(site.type(0)), site.traits());
    return row -> {
      List<@Nullable Object> all = site.values(row);
      if (!(all.get(0) instanceof ArrayValue array) || !(all.get(1) instanceof String separator)) {
        return null;
      }
      StringJoiner out = new StringJoiner(separator);
      for (Object element : array.elements()) {
        if (element != null) {
          out.add(output.apply(element));
        } else if (all.size() > 2 && all.get(2) instanceof String forNull) {
          out.add(forNull);
        }
        Strings.checkLength(out.length());
      }
      return out.toString();
    };
  }

  /** Takes the text, a separator (NULL splits into characters), and the spelling of NULL. */
  private static @Nullable ArrayValue split(List<@Nullable Object> arguments) {
    if (!(arguments.get(0) instanceof String text)) {
      return null;
    }
    List<@Nullable Object> fields =
        new ArrayList<>(
            !text.isEmpty() && arguments.get(1) instanceof String separator
                ? Strings.split(text, separator)
                : text.codePoints().mapToObj(Character::toString).toList());
    if (arguments.size() > 2) {
      fields.replaceAll(field -> Objects.equals(field, arguments.get(2)) ? null : field);
    }
    return ArrayValue.of(fields);
  }
}
