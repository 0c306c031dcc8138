package io.freshet.sql.answer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.store.Keys;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.sql.json.JsonText;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A digest of a list that the order of its elements does not change: the sum of their own. */
final class Elements {
  private BigInteger sum = BigInteger.ZERO;

  private Elements() {}

  /** Of an array, a string, or the text of a JSON document. */
  static Bytes digest(Object list, Likeness.Shuffled likeness) {
    Elements elements = new Elements();
    String delimiter = likeness.delimiter();
    if (list instanceof ArrayValue array) {
      elements.addSlices(array);
    } else if (delimiter == null) {
      elements.addParts((String) list, likeness.deep() ? JsonText.MAX_DEPTH : 1);
    } else if (list instanceof Bytes bytes) {
      byte[] between = ((Bytes) ValueText.parse(delimiter, Type.BYTES)).array();
      elements.addPieces(new String(bytes.array(), ISO_8859_1), new String(between, ISO_8859_1));
    } else {
      elements.addPieces((String) list, delimiter);
    }
    return elements.digest();
  }

  private Bytes digest() {
    return new Bytes(sum.toByteArray());
  }

  private void add(Row element, long copies) {
    BigInteger digest = new BigInteger(1, Keys.digest(RowCodec.encode(element)));
    sum = sum.add(digest.multiply(BigInteger.valueOf(copies)));
  }

  /** An aggregate of arrays stacks them along the first dimension. */
  private void addSlices(ArrayValue array) {
    add(Row.of(new ArrayValue(array.dimensions(), List.of())), 1);
    int size = array.elements().size();
    int width = size == 0 ? 1 : size / array.dimensions().get(0).length();
    for (int start = 0; start < size; start += width) {
      add(Row.of(array.elements().subList(start, start + width).toArray()), 1);
    }
  }

  private void addParts(String json, int depth) {
    JsonText.Kind kind = JsonText.kind(json);
    if (depth == 0 || kind.isScalar()) {
      add(Row.of(json), 1);
      return;
    }
    add(Row.of(kind.name()), 1);
    for (JsonText.Part part : JsonText.parts(json)) {
      Elements inner = new Elements();
      inner.addParts(part.json(), depth - 1);
      add(Row.of(part.key(), inner.digest()), 1);
    }
  }

  /** An element that holds the delimiter falls apart the same way wherever it stands. */
  private void addPieces(String text, String delimiter) {
    if (delimiter.isEmpty() || canOverlap(delimiter)) {
      // Nothing tells where an element ends, so only the characters can be counted.
      Map<Integer, Long> counts = new HashMap<>();
      text.chars().forEach(character -> counts.merge(character, 1L, Long::sum));
      counts.forEach((character, count) -> add(Row.of((long) character), count));
      return;
    }
    int start = 0;
    for (int end = text.indexOf(delimiter); end >= 0; end = text.indexOf(delimiter, start)) {
      add(Row.of(text.substring(start, end)), 1);
      start = end + delimiter.length();
    }
    add(Row.of(text.substring(start)), 1);
  }

  /** Whether the end of an element and the start of a delimiter can spell a delimiter. */
  private static boolean canOverlap(String delimiter) {
    return IntStream.range(1, delimiter.length())
        .anyMatch(start -> delimiter.startsWith(delimiter.substring(start)));
  }
}
