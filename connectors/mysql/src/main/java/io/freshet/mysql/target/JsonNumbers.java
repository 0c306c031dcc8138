package io.freshet.mysql.target;

import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.jdbc.storage.Storage;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * MySQL's JSON may hold decimals, but reads any fraction in a text as a double. So one that a
 * double would round is refused, and the zeros at the end of the others are noted.
 */
final class JsonNumbers implements Storage.Spelling {
  /** A string, which is passed over, or a number, which is the group. */
  private static final Pattern TOKEN =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(-?\\d[\\d.eE+-]*+)");

  private JsonNumbers() {}

  static Storage storage() {
    return Storage.of("json", value -> value, String.class::cast)
        .noting(new JsonNumbers())
        .only(
            value -> numbers(value).allMatch(JsonNumbers::survives),
            "it would round a number of more than 17 digits");
  }

  private static Stream<String> numbers(Object json) {
    return TOKEN
        .matcher((String) json)
        .results()
        .map(token -> token.group(1))
        .filter(Objects::nonNull);
  }

  private static boolean survives(String number) {
    BigDecimal exact = new BigDecimal(number);
    boolean integer =
        number.matches("-?\\d+")
            && exact.toBigInteger().bitLength() <= (exact.signum() < 0 ? 63 : 64);
    double near = Double.parseDouble(number);
    return integer
        || number.contains("e")
        || (Double.isFinite(near)
            && new BigDecimal(ValueText.format(near, Type.DOUBLE)).compareTo(exact) == 0);
  }

  @Override
  public String note(Object value) {
    return numbers(value)
            .anyMatch(
                number -> number.matches(".*\\.\\d+0|-?0\\.0000.*|-?\\d{15,}\\..*|-?\\d{19,}"))
        ? numbers(value).collect(Collectors.joining(" "))
        : "";
  }

  @Override
  public Object restore(Object stored, String note) {
    Iterator<String> noted = List.of(note.split(" ")).iterator();
    return note.isEmpty()
        ? stored
        : TOKEN
            .matcher((String) stored)
            .replaceAll(
                token -> {
                  String spelled = token.group(1) != null && noted.hasNext() ? noted.next() : null;
                  return Matcher.quoteReplacement(
                      spelled != null
                              && new BigDecimal(spelled).compareTo(new BigDecimal(token.group()))
                                  == 0
                          ? spelled
                          : token.group());
                });
  }
}
