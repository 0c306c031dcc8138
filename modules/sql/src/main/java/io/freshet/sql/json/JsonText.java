package io.freshet.sql.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes JSON apart one level at a time, keeping each part as it was written. */
public final class JsonText {
  /** The deepest nesting of a document that is rewritten or searched as a whole. */
  public static final int MAX_DEPTH = 200;

  /** The order of a jsonb object's keys: shorter first, then by their bytes. */
  public static final Comparator<String> KEY_ORDER =
      Comparator.comparing(
          (String key) -> key.getBytes(UTF_8),
          Comparator.<byte[]>comparingInt(bytes -> bytes.length)
              .thenComparing(Arrays::compareUnsigned));

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** The kinds of JSON values. */
  public enum Kind {
    NULL,
    STRING,
    NUMBER,
    BOOLEAN,
    ARRAY,
    OBJECT;

    public boolean isScalar() {
      return this != ARRAY && this != OBJECT;
    }
  }

  /** A member of an object, or an element of an array with an empty key. */
  public record Part(String key, String json) {}

  private JsonText() {}

  public static JsonParser parser(String json) throws IOException {
    // Offsets into one array are exact, whereas a long String is read through a buffer.
    return FACTORY.createParser(json.toCharArray());
  }

  /** The kind of a valid document. */
  public static Kind kind(String json) {
    return switch (json.stripLeading().charAt(0)) {
      case '{' -> Kind.OBJECT;
      case '[' -> Kind.ARRAY;
      case '"' -> Kind.STRING;
      case 'n' -> Kind.NULL;
      case 't', 'f' -> Kind.BOOLEAN;
      default -> Kind.NUMBER;
    };
  }

  /** The members or elements of a valid document, in order. A scalar has none. */
  public static List<Part> parts(String json) {
    List<Part> parts = new ArrayList<>();
    try (JsonParser in = parser(json)) {
      if (!in.nextToken().isStructStart()) {
        return parts;
      }
      String key = "";
      for (JsonToken token = in.nextToken(); !token.isStructEnd(); token = in.nextToken()) {
        if (token == JsonToken.FIELD_NAME) {
          key = in.getText();
        } else {
          int start = (int) in.currentTokenLocation().getCharOffset();
          parts.add(new Part(key, json.substring(start, skipValue(in, start))));
        }
      }
      return parts;
    } catch (IOException e) {
      throw invalid();
    }
  }

  /** The last member of a valid object that has the key. */
  public static @Nullable String member(String object, String key) {
    String found = null;
    for (Part part : parts(object)) {
      found = part.key().equals(key) ? part.json() : found;
    }
    return found;
  }

  private static int skipValue(JsonParser in, int start) throws IOException {
    if (in.currentToken().isScalarValue() && in.currentToken() != JsonToken.VALUE_STRING) {
      return start + in.getTextLength();
    }
    in.skipChildren().finishToken();
    return (int) in.currentLocation().getCharOffset();
  }

  /** A valid document as SQL text: a string without its quotes, and NULL for null. */
  public static @Nullable String unquote(String json) {
    Kind kind = kind(json);
    if (kind != Kind.STRING) {
      return kind == Kind.NULL ? null : json;
    }
    try (JsonParser in = parser(json)) {
      in.nextToken();
      return string(in);
    } catch (IOException e) {
      throw invalid();
    }
  }

  /** The JSON string that holds the text. */
  public static String quote(String text) {
    StringBuilder out = new StringBuilder(text.length() + 2).append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\' -> out.append('\\').append(c);
        case '\b' -> out.append("\\b");
        case '\f' -> out.append("\\f");
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        case '\t' -> out.append("\\t");
        default -> {
          if (c < ' ') {
            out.append("\\u").append(HexFormat.of().toHexDigits(c));
          } else {
            out.append(c);
          }
        }
      }
    }
    return out.append('"').toString();
  }

  /** Fails unless the text is one JSON value. */
  public static String validate(String text) {
    try (JsonParser in = parser(text)) {
      if (in.nextToken() == null) {
        throw invalid();
      }
      in.skipChildren().finishToken();
      requireEnd(in);
      return text;
    } catch (IOException e) {
      throw invalid();
    }
  }

  /** Fails if a valid document has an escape that SQL text cannot hold, which json permits. */
  public static String requireReadable(String json) {
    if (!json.contains("\\u")) {
      return json;
    }
    try (JsonParser in = parser(json)) {
      while (in.nextToken() != null) {
        string(in);
      }
      return json;
    } catch (IOException e) {
      throw invalid();
    }
  }

  /** The text that jsonb prints for a document. */
  public static String canonical(String text) {
    try (JsonParser in = parser(text)) {
      if (in.nextToken() == null) {
        throw invalid();
      }
      String canonical = canonical(in, 0);
      requireEnd(in);
      return canonical;
    } catch (IOException e) {
      throw invalid();
    }
  }

  private static String canonical(JsonParser in, int depth) throws IOException {
    checkDepth(depth);
    return switch (in.currentToken()) {
      case START_ARRAY -> {
        List<String> elements = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          elements.add(canonical(in, depth + 1));
        }
        yield array(elements);
      }
      case START_OBJECT -> {
        List<Part> members = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_OBJECT) {
          String key = string(in);
          in.nextToken();
          members.add(new Part(key, canonical(in, depth + 1)));
        }
        yield object(members);
      }
      case VALUE_STRING -> quote(string(in));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(in.getText());
      default -> in.getText();
    };
  }

  private static String number(String text) {
    try {
      return ValueText.format(ValueText.parse(text, Type.NUMERIC), Type.NUMERIC);
    } catch (InvalidValueException e) {
      throw new EvaluationException(String.valueOf(e.getMessage()));
    }
  }

  /** The jsonb array of jsonb elements. */
  public static String array(List<String> elements) {
    return "[" + String.join(", ", elements) + "]";
  }

  /** The jsonb object of jsonb members. Of equal keys the last one counts. */
  public static String object(List<Part> members) {
    Map<String, String> sorted = new TreeMap<>(KEY_ORDER);
    members.forEach(member -> sorted.put(member.key(), member.json()));
    StringJoiner out = new StringJoiner(", ", "{", "}");
    sorted.forEach((key, json) -> out.add(quote(key) + ": " + json));
    return out.toString();
  }

  /** Fails past {@link #MAX_DEPTH}. */
  public static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new EvaluationException(
          "JSON is nested deeper than Freshet's limit of " + MAX_DEPTH + " levels");
    }
  }

  private static String string(JsonParser in) throws IOException {
    String text = in.getText();
    for (int at = 0; at < text.length(); at += Character.charCount(text.codePointAt(at))) {
      int codePoint = text.codePointAt(at);
      if (codePoint == 0) {
        throw new EvaluationException("unsupported Unicode escape sequence");
      }
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        throw invalid();
      }
    }
    return text;
  }

  private static void requireEnd(JsonParser in) throws IOException {
    if (in.nextToken() != null) {
      throw invalid();
    }
  }

  private static EvaluationException invalid() {
    return new EvaluationException("invalid input syntax for type json");
  }
}
