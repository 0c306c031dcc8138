package io.freshet.sql.order;

import static java.util.Objects.requireNonNull;

import io.freshet.core.text.DateTimes;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Interval;
import io.freshet.core.value.Type;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;

/** The key of one value, for each type. */
final class ValueKeys {
  /** Adds the key of a value that is not NULL. */
  @FunctionalInterface
  interface Writer {
    void write(Object value, KeyBuffer out);

    default Bytes key(Object value) {
      KeyBuffer out = new KeyBuffer();
      write(value, out);
      return new Bytes(out.toArray());
    }
  }

  private ValueKeys() {}

  static Writer ordering(Type type) {
    return writer(type, true);
  }

  static Writer equality(Type type) {
    return writer(type, false);
  }

  private static Writer writer(Type type, boolean ordered) {
    if (MysqlKeys.isCollated(type)) {
      Weights weights = MysqlKeys.weights(type);
      return (value, out) -> weights.write((String) value, out);
    } else if (MysqlKeys.isDated(type)) {
      return (value, out) -> out.addLong(MysqlKeys.packed(value, type));
    }
    return switch (type.kind()) {
      case BOOLEAN -> (value, out) -> out.add((Boolean) value ? 1 : 0);
      case SMALLINT, INTEGER, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
          (value, out) -> out.addLong((Long) value);
      case NUMERIC -> (value, out) -> out.addNumeric(value);
      case REAL, DOUBLE -> ValueKeys::writeFloat;
      case TEXT, VARCHAR, UNKNOWN -> text(type, ordered);
      case CHAR -> {
        Writer text = text(type, ordered);
        yield (value, out) -> text.write(Comparisons.unpadded((String) value), out);
      }
      case BYTES -> (value, out) -> out.addBytes(((Bytes) value).array());
      case UUID -> ValueKeys::writeUuid;
      case INTERVAL -> ValueKeys::writeSpan;
      case ENUM -> ordered ? labels(type) : text(type, false);
      case JSONB -> {
        Writer strings = text(type, ordered);
        yield (value, out) -> JsonbKeys.write((String) value, strings, out);
      }
      case ARRAY -> array(writer(requireNonNull(type.element()), ordered));
      case JSON, OPAQUE -> throw new IllegalArgumentException(type.sql() + " has no equality");
    };
  }

  private static Writer text(Type type, boolean ordered) {
    TextOrder order = TextOrder.of(ordered ? type.collation() : null);
    return (value, out) -> order.write((String) value, out);
  }

  private static void writeFloat(Object value, KeyBuffer out) {
    long bits = Double.doubleToLongBits(Comparisons.withoutSignedZero(value));
    out.addLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
  }

  private static void writeUuid(Object value, KeyBuffer out) {
    for (byte b : HexFormat.of().parseHex(((String) value).replace("-", ""))) {
      out.add(b);
    }
  }

  /** Intervals compare as if a month had 30 days and a day 24 hours. */
  private static void writeSpan(Object value, KeyBuffer out) {
    Interval span = (Interval) value;
    out.addLong(span.months() * 30L + span.days() + Math.floorDiv(span.micros(), DateTimes.DAY));
    out.addLong(Math.floorMod(span.micros(), DateTimes.DAY));
  }

  /** A label newer than the plan sorts last, until the change of the type is noticed. */
  private static Writer labels(Type type) {
    Map<String, Integer> places = new HashMap<>();
    type.labels().forEach(label -> places.put(label, places.size()));
    if (type.dialect() == Dialect.MYSQL) {
      // What it stores for a value that is no label.
      places.putIfAbsent("", -1);
    }
    return (value, out) -> {
      Integer place = places.get((String) value);
      out.addLong(place == null ? places.size() : place);
      if (place == null) {
        out.addText((String) value);
      }
    };
  }

  /** Arrays compare by their elements, with NULL greatest, and only then by their shapes. */
  private static Writer array(Writer element) {
    return (value, out) -> {
      ArrayValue array = (ArrayValue) value;
      for (Object item : array.elements()) {
        out.add(item == null ? 2 : 1);
        if (item != null) {
          element.write(item, out);
        }
      }
      out.add(0);
      out.add(array.dimensions().size());
      array.dimensions().forEach(dimension -> out.addLong(dimension.length()));
      array.dimensions().forEach(dimension -> out.addLong(dimension.lowerBound()));
    };
  }
}
