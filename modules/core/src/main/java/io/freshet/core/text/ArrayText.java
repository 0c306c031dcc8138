package io.freshet.core.text;

import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Arrays, with their bounds, their nesting and the quoting of their elements. */
public final class ArrayText {
  /** The most dimensions that an array has. */
  public static final int MAX_DIMENSIONS = 6;

  private static final Pattern BOUNDS = Pattern.compile("\\[(-?[0-9]{1,10}):-?[0-9]{1,10}]=?");

  private final String text;
  private final Type element;
  private final char delimiter;
  private final List<@Nullable Object> elements = new ArrayList<>();
  private final int[] lengths = new int[MAX_DIMENSIONS];
  private int dimensions;
  private int at;

  private ArrayText(String text, Type element) {
    this.text = text;
    this.element = element;
    this.delimiter = delimiter(element);
  }

  private static char delimiter(Type element) {
    return element.builtIn() && element.name().equals("box") ? ';' : ',';
  }

  /** Reads what {@link #format} writes. */
  static ArrayValue parse(String text, Type element) {
    return text.equals("{}") ? ArrayValue.of(List.of()) : new ArrayText(text, element).read();
  }

  private ArrayValue read() {
    List<Integer> lowerBounds = new ArrayList<>();
    while (peek() == '[') {
      Matcher bounds = BOUNDS.matcher(text).region(at, text.length());
      require(bounds.lookingAt());
      lowerBounds.add((int) NumberText.parseInteger(bounds.group(1), Integer.MAX_VALUE, "integer"));
      at = bounds.end();
    }
    while (text.startsWith("{", at + dimensions)) {
      dimensions++;
    }
    require(dimensions <= MAX_DIMENSIONS);
    require(lowerBounds.isEmpty() || lowerBounds.size() == dimensions);
    readLevel(0);
    require(at == text.length());
    List<ArrayValue.Dimension> shape = new ArrayList<>(dimensions);
    for (int i = 0; i < dimensions; i++) {
      shape.add(
          new ArrayValue.Dimension(lowerBounds.isEmpty() ? 1 : lowerBounds.get(i), lengths[i]));
    }
    return new ArrayValue(shape, elements);
  }

  private void readLevel(int depth) {
    require(next() == '{');
    int length = 0;
    char after;
    do {
      if (depth + 1 < dimensions) {
        readLevel(depth + 1);
      } else {
        elements.add(readElement());
      }
      length++;
      after = next();
    } while (after == delimiter);
    require(after == '}' && (lengths[depth] == 0 || lengths[depth] == length));
    lengths[depth] = length;
  }

  private @Nullable Object readElement() {
    if (peek() != '"') {
      int start = at;
      while (!isSpecial(peek(), delimiter)) {
        at++;
      }
      require(at > start);
      String word = text.substring(start, at);
      return word.equalsIgnoreCase("NULL") ? null : ValueText.parse(word, element);
    }
    at++;
    StringBuilder word = new StringBuilder();
    for (char c = next(); c != '"'; c = next()) {
      word.append(c == '\\' ? next() : c);
    }
    return ValueText.parse(word.toString(), element);
  }

  private char peek() {
    require(at < text.length());
    return text.charAt(at);
  }

  private char next() {
    char c = peek();
    at++;
    return c;
  }

  private void require(boolean condition) {
    if (!condition) {
      throw new InvalidValueException("malformed array literal: \"" + text + "\"");
    }
  }

  /** Writes an array whose elements are spelled by the given function. */
  public static String format(ArrayValue array, Type element, Function<Object, String> spelling) {
    if (array.elements().isEmpty()) {
      return "{}";
    }
    StringBuilder out = new StringBuilder();
    List<ArrayValue.Dimension> shape = array.dimensions();
    if (shape.stream().anyMatch(dimension -> dimension.lowerBound() != 1)) {
      out.append(bounds(array)).append('=');
    }
    writeLevel(out, shape, array.elements().iterator(), delimiter(element), spelling);
    return out.toString();
  }

  /** The subscripts along each axis: {@code [1:2][0:3]}. */
  public static String bounds(ArrayValue array) {
    return array.dimensions().stream()
        .map(axis -> "[" + axis.lowerBound() + ":" + (axis.lowerBound() + axis.length() - 1) + "]")
        .collect(Collectors.joining());
  }

  private static void writeLevel(
      StringBuilder out,
      List<ArrayValue.Dimension> shape,
      Iterator<@Nullable Object> elements,
      char delimiter,
      Function<Object, String> spelling) {
    for (int i = 0; i < shape.get(0).length(); i++) {
      out.append(i == 0 ? '{' : delimiter);
      if (shape.size() > 1) {
        writeLevel(out, shape.subList(1, shape.size()), elements, delimiter, spelling);
      } else {
        Object value = elements.next();
        out.append(value == null ? "NULL" : quote(spelling.apply(value), delimiter));
      }
    }
    out.append('}');
  }

  private static String quote(String word, char delimiter) {
    boolean plain = !word.isEmpty() && !word.equalsIgnoreCase("NULL");
    for (int i = 0; plain && i < word.length(); i++) {
      plain = !isSpecial(word.charAt(i), delimiter);
    }
    return plain ? word : '"' + word.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static boolean isSpecial(char c, char delimiter) {
    return c == delimiter || c == '{' || c == '}' || c == '"' || c == '\\' || Blanks.isBlank(c);
  }
}
