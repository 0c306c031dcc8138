package io.freshet.jdbc.storage;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** SQL arrays as JSON, which nests for each dimension. */
public final class JsonArrays {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private JsonArrays() {}

  /** A column of text, in which numbers and booleans are JSON's own and all else is a string. */
  public static Storage inText(String declared, Type element) {
    return Storage.of(
        declared,
        value ->
            write(
                (ArrayValue) value,
                item -> item instanceof Boolean ? item.toString() : ValueText.format(item, element),
                item -> isBare(item, element)),
        cell -> read((String) cell, text -> ValueText.parse(text, element)));
  }

  private static boolean isBare(Object item, Type element) {
    return switch (element.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> true;
      case NUMERIC -> item instanceof BigDecimal;
      case REAL, DOUBLE -> Double.isFinite(((Number) item).doubleValue());
      default -> false;
    };
  }

  /** Writes each element's text, as a string unless it is bare. */
  public static String write(
      ArrayValue array, Function<Object, String> text, Predicate<Object> bare) {
    if (array.dimensions().stream().anyMatch(axis -> axis.lowerBound() != 1)) {
      throw new UnfitValue("it holds only arrays whose subscripts start at 1");
    } else if (array.elements().isEmpty()) {
      return "[]";
    }
    StringWriter json = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(json)) {
      writeLevel(out, array.dimensions(), array.elements().iterator(), text, bare);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return json.toString();
  }

  private static void writeLevel(
      JsonGenerator out,
      List<ArrayValue.Dimension> axes,
      Iterator<@Nullable Object> items,
      Function<Object, String> text,
      Predicate<Object> bare)
      throws IOException {
    out.writeStartArray();
    for (int i = 0; i < axes.get(0).length(); i++) {
      if (axes.size() > 1) {
        writeLevel(out, axes.subList(1, axes.size()), items, text, bare);
        continue;
      }
      Object item = items.next();
      if (item == null) {
        out.writeNull();
      } else if (bare.test(item)) {
        out.writeRawValue(text.apply(item));
      } else {
        out.writeString(text.apply(item));
      }
    }
    out.writeEndArray();
  }

  public static ArrayValue read(String json, Function<String, Object> value) {
    List<@Nullable Object> elements = new ArrayList<>();
    NavigableMap<Integer, ArrayValue.Dimension> axes = new TreeMap<>();
    try (JsonParser in = JSON.createParser(json)) {
      int length = 0;
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token == JsonToken.END_ARRAY) {
          axes.put(in.getParsingContext().getNestingDepth(), new ArrayValue.Dimension(1, length));
        } else if (token != JsonToken.START_ARRAY) {
          elements.add(token == JsonToken.VALUE_NULL ? null : value.apply(in.getText()));
        }
        length = in.getParsingContext().getEntryCount();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (axes.isEmpty()
        || axes.values().stream()
                .mapToLong(ArrayValue.Dimension::length)
                .reduce(1, Math::multiplyExact)
            != elements.size()) {
      throw new IllegalArgumentException("not an array");
    }
    return new ArrayValue(elements.isEmpty() ? List.of() : List.copyOf(axes.values()), elements);
  }
}
