package io.freshet.sql.function;

import io.freshet.core.text.ArrayText;
import io.freshet.core.text.DateTimeReader;
import io.freshet.core.text.DateTimeText;
import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import io.freshet.core.value.Type.Kind;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.json.JsonText;
import io.freshet.sql.order.Comparisons;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Conversions between types. */
final class Casts {
  private static final Pattern UUID_DIGITS =
      Pattern.compile("(?:\\p{XDigit}{4}-?){7}\\p{XDigit}{4}");

  private Casts() {}

  static boolean isTotal(Type from, Type to) {
    if (from.element() != null && to.element() != null) {
      return isTotal(from.element(), to.element());
    }
    if (Types.isString(to)) {
      return true;
    }
    if (!to.modifiers().isEmpty()) {
      return false;
    }
    if (Types.hasDay(from) && !Types.same(from, to)) {
      return to.kind() == Kind.DATE || to.kind() == Kind.TIME;
    }
    return Types.convertsImplicitly(from, to)
        && !(from.kind() == Kind.NUMERIC && Types.isFloat(to));
  }

  /** Converts values that are not NULL, and applies the target's modifiers. */
  static Site.Unary<Object> converter(Type from, Type to, SourceTraits traits) {
    if (from.element() != null && to.element() != null) {
      Site.Unary<Object> element = converter(from.element(), to.element(), traits);
      return value -> {
        ArrayValue array = (ArrayValue) value;
        List<@Nullable Object> elements = new ArrayList<>(array.elements().size());
        array.elements().forEach(each -> elements.add(each == null ? null : element.apply(each)));
        return new ArrayValue(array.dimensions(), elements);
      };
    }
    Site.Unary<Object> conversion =
        Types.same(from, to) ? value -> value : between(from, to, traits);
    if (to.equals(Types.withoutModifiers(to)) || from.sql().equals(to.sql())) {
      return conversion;
    }
    UnaryOperator<Object> fit = fitting(from, to);
    return value -> {
      Object converted = conversion.apply(value);
      return converted == null ? null : fit.apply(converted);
    };
  }

  /** Writes values as their type's output function does. */
  static Function<Object, String> output(Type type, SourceTraits traits) {
    return switch (type.kind()) {
      case TIMESTAMPTZ -> {
        Zone zone = traits.zone();
        yield value -> DateTimeText.instant((Long) value, zone.offsetAt((Long) value));
      }
      case ARRAY -> {
        Function<Object, String> element = output(Types.scalar(type), traits);
        yield value -> ArrayText.format((ArrayValue) value, Types.scalar(type), element);
      }
      case OPAQUE -> throw new NotFastException("the text of type " + type.name(), null);
      default -> value -> ValueText.format(value, type);
    };
  }

  /** Writes values as a cast to text does. */
  static Function<Object, String> toText(Type type, SourceTraits traits) {
    return switch (type.kind()) {
      case BOOLEAN -> Object::toString;
      case CHAR -> value -> Comparisons.unpadded((String) value);
      default -> output(type, traits);
    };
  }

  private static Site.Unary<Object> between(Type from, Type to, SourceTraits traits) {
    if (Types.isString(to)) {
      return toText(from, traits)::apply;
    }
    if (Types.isString(from)) {
      Function<String, Object> input = input(from, to, traits);
      return value -> input.apply((String) value);
    }
    if (Types.category(from) == Types.Category.NUMBER
        && Types.category(to) == Types.Category.NUMBER) {
      return NumberCasts.between(from, to)::apply;
    }
    if (Types.hasDay(from) && Types.category(to) == Types.Category.MOMENT) {
      Site.Unary<Long> conversion = Timestamps.conversion(from, to, traits);
      return value -> conversion.apply((Long) value);
    }
    if (from.kind() == Kind.JSONB
        && (to.kind() == Kind.BOOLEAN || Types.category(to) == Types.Category.NUMBER)) {
      return jsonbScalar(to, traits);
    }
    return switch (from.kind() + " " + to.kind()) {
      case "BOOLEAN INTEGER" -> value -> (Boolean) value ? 1L : 0L;
      case "INTEGER BOOLEAN" -> value -> (Long) value != 0;
      case "TIME INTERVAL" -> value -> new Interval(0, 0, (Long) value);
      case "INTERVAL TIME" -> value -> Intervals.toTime((Interval) value);
      case "JSON JSONB" -> value -> JsonText.canonical((String) value);
      case "JSONB JSON" -> value -> value;
      default -> throw unsupported(from, to);
    };
  }

  private static Function<String, Object> input(Type from, Type to, SourceTraits traits) {
    return switch (to.kind()) {
      case SMALLINT, INTEGER, BIGINT, NUMERIC ->
          traits.since(16)
              ? text -> NumberCasts.parseSince16(text, to)
              : text -> ValueText.parse(text, to);
      case BOOLEAN, REAL, DOUBLE, BYTES, DATE, TIME, TIMESTAMP -> text -> ValueText.parse(text, to);
      case TIMESTAMPTZ -> {
        Zone zone = traits.zone();
        yield text -> DateTimeReader.instant(text, zone::toInstant);
      }
      case INTERVAL -> {
        boolean infinities = traits.since(17);
        yield text -> {
          Interval quantity = Quantities.parse(text);
          Interval interval = quantity != null ? quantity : (Interval) ValueText.parse(text, to);
          if (interval.isInfinite() && !infinities) {
            throw InvalidValueException.syntax("interval", text);
          }
          return interval;
        };
      }
      case UUID -> Casts::parseUuid;
      case JSON -> JsonText::validate;
      case JSONB -> JsonText::canonical;
      case ENUM ->
          text -> {
            if (!to.labels().contains(text)) {
              throw new EvaluationException(
                  "invalid input value for enum "
                      + to.name().replaceFirst("^public\\.", "")
                      + ": \""
                      + text
                      + "\"");
            }
            return text;
          };
      default -> throw unsupported(from, to);
    };
  }

  private static String parseUuid(String text) {
    boolean braced = text.length() > 1 && text.startsWith("{") && text.endsWith("}");
    String digits = braced ? text.substring(1, text.length() - 1) : text;
    if (!UUID_DIGITS.matcher(digits).matches()) {
      throw InvalidValueException.syntax("uuid", text);
    }
    StringBuilder uuid = new StringBuilder(digits.replace("-", "").toLowerCase(Locale.ROOT));
    return uuid.insert(20, '-').insert(16, '-').insert(12, '-').insert(8, '-').toString();
  }

  private static Site.Unary<Object> jsonbScalar(Type to, SourceTraits traits) {
    boolean truth = to.kind() == Kind.BOOLEAN;
    boolean nullIsNull = traits.since(18);
    UnaryOperator<Object> narrow = truth ? value -> value : NumberCasts.between(Type.NUMERIC, to);
    return value -> {
      JsonText.Kind kind = JsonText.kind((String) value);
      if (kind == (truth ? JsonText.Kind.BOOLEAN : JsonText.Kind.NUMBER)) {
        return narrow.apply(ValueText.parse((String) value, truth ? to : Type.NUMERIC));
      }
      if (kind == JsonText.Kind.NULL && nullIsNull) {
        return null;
      }
      String found =
          kind == JsonText.Kind.NUMBER ? "numeric" : kind.name().toLowerCase(Locale.ROOT);
      throw new EvaluationException("cannot cast jsonb " + found + " to type " + to.name());
    };
  }

  private static UnaryOperator<Object> fitting(Type from, Type to) {
    if (to.kind() == Kind.INTERVAL || to.kind() == Kind.OPAQUE) {
      throw unsupported(from, to);
    }
    int size = to.modifiers().get(0);
    return switch (to.kind()) {
      case NUMERIC -> {
        int scale = to.modifiers().size() > 1 ? to.modifiers().get(1) : 0;
        yield value -> Numerics.fit(value, size, scale);
      }
      case VARCHAR -> value -> Strings.first((String) value, size);
      case CHAR ->
          value -> {
            String text = Strings.first((String) value, size);
            return text + " ".repeat(size - Strings.length(text));
          };
      case TIME, TIMESTAMP, TIMESTAMPTZ -> value -> Timestamps.round((Long) value, size);
      default -> throw unsupported(from, to);
    };
  }

  private static NotFastException unsupported(Type from, Type to) {
    return new NotFastException("a cast from " + from.name() + " to " + to.sql(), null);
  }
}
