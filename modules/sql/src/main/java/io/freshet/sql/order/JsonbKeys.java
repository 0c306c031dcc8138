package io.freshet.sql.order;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.freshet.sql.json.JsonText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The key of a jsonb value. Values sort by kind, containers then by size, and then by content.
 * There is no recursion, so no document is too deep.
 */
final class JsonbKeys {
  // The one exception to the order of kinds: as a whole document, [] is less than a scalar.
  private static final int EMPTY_DOCUMENT = 0;
  private static final int NULL = 1;
  private static final int STRING = 2;
  private static final int NUMBER = 3;
  private static final int FALSE = 4;
  private static final int TRUE = 5;
  private static final int ARRAY = 6;
  private static final int OBJECT = 7;

  private JsonbKeys() {}

  static void write(String jsonb, ValueKeys.Writer strings, KeyBuffer out) {
    if (jsonb.equals("[]")) {
      out.add(EMPTY_DOCUMENT);
      return;
    }
    Deque<Integer> sizes = new ArrayDeque<>();
    try (JsonParser in = JsonText.parser(jsonb)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token.isStructEnd()) {
          sizes.pop();
          continue;
        }
        if (token != JsonToken.FIELD_NAME && !sizes.isEmpty()) {
          out.increment(sizes.getFirst());
        }
        switch (token) {
          case START_ARRAY, START_OBJECT -> {
            out.add(token == JsonToken.START_ARRAY ? ARRAY : OBJECT);
            sizes.push(out.addCounter());
          }
          case FIELD_NAME, VALUE_STRING -> {
            out.add(STRING);
            strings.write(in.getText(), out);
          }
          case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
            out.add(NUMBER);
            out.addNumeric(in.getDecimalValue());
          }
          case VALUE_FALSE -> out.add(FALSE);
          case VALUE_TRUE -> out.add(TRUE);
          default -> out.add(NULL);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
