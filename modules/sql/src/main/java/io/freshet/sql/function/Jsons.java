package io.freshet.sql.function;

import io.freshet.core.text.ValueText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.json.JsonText;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds json and jsonb values, spaced as PostgreSQL's aggregates space them. {@code
 * ExpressionCompiler.json} and {@code .jsonb} make the elements.
 */
public final class Jsons {
  private Jsons() {}

  /** The result of {@code jsonb_agg}. */
  public static String jsonbArray(List<String> elements) {
    return JsonText.array(elements);
  }

  /**
   * The result of {@code json_agg}.
   *
   * @param type the SQL type of the aggregated values: each array starts a new line
   */
  public static String jsonArray(List<String> elements, Type type) {
    StringBuilder out = new StringBuilder("[");
    for (String element : elements) {
      if (out.length() > 1) {
        out.append(type.element() != null && !element.equals("null") ? ", \n " : ", ");
      }
      out.append(element);
    }
    return out.append(']').toString();
  }

  /**
   * The result of {@code jsonb_object_agg}. Keys are from {@link #key}; the last of equals wins.
   */
  public static String jsonbObject(List<String> keys, List<String> values) {
    return JsonText.object(
        IntStream.range(0, keys.size())
            .mapToObj(i -> new JsonText.Part(keys.get(i), values.get(i)))
            .toList());
  }

  /** The result of {@code json_object_agg}. Keys are from {@link #key}. */
  public static String jsonObject(List<String> keys, List<String> values) {
    return "{ " + members(keys, values) + " }";
  }

  static String members(List<String> keys, List<String> values) {
    return IntStream.range(0, keys.size())
        .mapToObj(i -> JsonText.quote(keys.get(i)) + " : " + values.get(i))
        .collect(Collectors.joining(", "));
  }

  /**
   * The key that a SQL value makes, given the value as JSON.
   *
   * @throws EvaluationException if the value is NULL, an array or JSON
   */
  public static String key(String json, Type type) {

    if (type.element() != null || type.kind() == Type.Kind.JSON || type.kind() == Type.Kind.JSONB) {
      throw new EvaluationException("key value must be scalar, not array, composite, or json");
    }
    String key = JsonText.unquote(json);
    if (key == null) {
      throw new EvaluationException("null value not allowed for object key");
    }
    return key;
  }

  /** Writes values of a type as {@code to_jsonb} does if binary, and else as {@code to_json}. */
  static Function<@Nullable Object, String> writer(Type type, boolean binary, SourceTraits traits) {
    Function<Object, String> writer =
        switch (type.kind()) {
          case BOOLEAN, SMALLINT, INTEGER, BIGINT, JSONB -> Object::toString;
          case NUMERIC, REAL, DOUBLE -> value -> number(ValueText.format(value, type), binary);
          case JSON -> value -> binary ? JsonText.canonical((String) value) : (String) value;
          case TIMESTAMP, TIMESTAMPTZ -> Casts.output(type, traits).andThen(Jsons::timestamp);
          case ARRAY -> {
            Function<@Nullable Object, String> element = writer(Types.scalar(type), binary, traits);
            yield value -> {
              ArrayValue array = (ArrayValue) value;
              return nested(array.dimensions(), array.elements().iterator(), element, binary);
            };
          }
          default -> Casts.output(type, traits).andThen(JsonText::quote);
        };
    return value -> value == null ? "null" : writer.apply(value);
  }

  private static String number(String text, boolean binary) {
    if (text.equals("NaN") || text.endsWith("Infinity")) {
      return JsonText.quote(text);
    }
    return binary && (text.contains("e") || text.equals("-0")) ? JsonText.canonical(text) : text;
  }

  /** JSON puts a T before the time, and always gives the minutes of an offset. */
  private static String timestamp(String text) {
    return '"'
        + text.replaceFirst(" ", "T").replaceFirst("(T.*[+-][0-9]{2})( BC)?$", "$1:00$2")
        + '"';
  }

  private static String nested(
      List<ArrayValue.Dimension> shape,
      Iterator<@Nullable Object> elements,
      Function<@Nullable Object, String> element,
      boolean binary) {
    StringJoiner out = new StringJoiner(binary ? ", " : ",", "[", "]");
    for (int i = 0; !shape.isEmpty() && i < shape.get(0).length(); i++) {
      out.add(
          shape.size() == 1
              ? element.apply(elements.next())
              : nested(shape.subList(1, shape.size()), elements, element, binary));
    }
    return out.toString();
  }
}
