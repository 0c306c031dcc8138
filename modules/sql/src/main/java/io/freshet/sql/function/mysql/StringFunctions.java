package io.freshet.sql.function.mysql;

import static io.freshet.sql.function.mysql.MysqlFunctions.argumentType;
import static io.freshet.sql.function.mysql.MysqlFunctions.constant;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.freshet.core.row.Row;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.function.mysql.MysqlFunctions.Body;
import io.freshet.sql.order.CodePointMap;
import io.freshet.sql.plan.Expression.Call;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Functions of text, which count characters from 1, and of bytes. */
final class StringFunctions {
  /** Below the least max_allowed_packet in use, beyond which the source gives NULL. */
  private static final int MOST_CHARACTERS = 1 << 20;

  private static final Charset LATIN1 = Charset.forName("windows-1252");

  private StringFunctions() {}

  static void register(MysqlFunctions table) {
    table.total("text", StringFunctions::toText);
    table.total("spelling", call -> a -> ValueText.format(a[0], argumentType(call)));
    table.total("binary", call -> encoding(call, Bytes::new));
    table.total("length", call -> encoding(call, bytes -> (long) bytes.length));
    table.total("hex", call -> encoding(call, HexFormat.of().withUpperCase()::formatHex));
    table.total("char_length", call -> a -> (long) length((String) a[0]));
    table.total(
        "concat",
        call -> a -> Arrays.stream(a).map(String.class::cast).collect(Collectors.joining()));
    table.lenient("concat_ws", (call, arguments) -> row -> join(arguments, row));
    table.partial("lower", StringFunctions::changeCase);
    table.partial("upper", StringFunctions::changeCase);
    table.total("substring", call -> StringFunctions::substring);
    table.total("left", call -> a -> slice((String) a[0], 0, (Long) a[1]));
    table.total("right", call -> a -> right((String) a[0], Math.max(0, (Long) a[1])));
    table.total("reverse", call -> a -> new StringBuilder((String) a[0]).reverse().toString());
    table.total("replace", call -> a -> replace((String) a[0], (String) a[1], (String) a[2]));
    table.total("ltrim", call -> a -> trimStart((String) a[0], (String) a[1]));
    table.total("rtrim", call -> a -> trimEnd((String) a[0], (String) a[1]));
    table.total(
        "trim", call -> a -> trimEnd(trimStart((String) a[0], (String) a[1]), (String) a[1]));
    table.total("substring_index", call -> a -> fields((String) a[0], (String) a[1], (Long) a[2]));

    table.partial("repeat", call -> a -> repeat((String) a[0], (Long) a[1]));
    table.partial("lpad", call -> a -> pad((String) a[0], (Long) a[1], (String) a[2], true));
    table.partial("rpad", call -> a -> pad((String) a[0], (Long) a[1], (String) a[2], false));
    table.total("cut", StringFunctions::cut);
    table.total("like", Wildcards::like);
  }

  private static Body toText(Call call) {
    Type type = argumentType(call);
    int scale = MysqlTypes.scale(type);
    return MysqlTypes.family(type).isExact()
        ? a -> Decimals.of(a[0]).setScale(scale, RoundingMode.HALF_UP).toPlainString()
        : TimeText.writer(type);
  }

  /** The bytes of the first argument in its character set. */
  private static Body encoding(Call call, Function<byte[], Object> use) {
    if (argumentType(call).kind() == Type.Kind.BYTES) {
      return a -> use.apply(((Bytes) a[0]).array());
    }
    boolean latin = isLatin(call);
    return a -> use.apply(latin ? latinBytes((String) a[0]) : ((String) a[0]).getBytes(UTF_8));
  }

  private static boolean isLatin(Call call) {
    return MysqlTypes.charset(argumentType(call)).equals("latin1");
  }

  /** MySQL's latin1 is windows-1252, in which five further bytes stand for themselves. */
  private static byte[] latinBytes(String text) {
    byte[] bytes = text.getBytes(LATIN1);
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = text.charAt(i) < 0x100 ? (byte) text.charAt(i) : bytes[i];
    }
    return bytes;
  }

  private static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  private static @Nullable String join(List<Evaluator> arguments, Row row) {
    if (!(arguments.get(0).evaluate(row) instanceof String separator)) {
      return null;
    }
    StringJoiner text = new StringJoiner(separator);
    for (Evaluator part : arguments.subList(1, arguments.size())) {
      if (part.evaluate(row) instanceof String present) {
        text.add(present);
      }
    }
    return text.toString();
  }

  /** The second argument maps each character to how far its other case lies from it. */
  private static Body changeCase(Call call) {
    CodePointMap distances = CodePointMap.decode(constant(call, 1));
    return a -> {
      StringBuilder text = new StringBuilder();
      for (int c : ((String) a[0]).codePoints().toArray()) {
        int[] distance = distances.get(c);
        if (distance.length == 0) {
          throw new EvaluationException(
              "the source garbles the other case of the character U+%04X; use REFRESH COMPLETE"
                  .formatted(c));
        }
        text.appendCodePoint(c + distance[0]);
      }
      return text.toString();
    };
  }

  private static String substring(Object[] arguments) {
    String text = (String) arguments[0];
    long position = (Long) arguments[1];
    long start = position < 0 ? length(text) + position : position - 1;
    return start < 0
        ? ""
        : slice(text, start, arguments.length > 2 ? (Long) arguments[2] : Long.MAX_VALUE);
  }

  private static String right(String text, long count) {
    return slice(text, Math.max(0, length(text) - count), count);
  }

  private static String slice(String text, long start, long count) {
    int length = length(text);
    if (start >= length || count <= 0) {
      return "";
    }
    int from = text.offsetByCodePoints(0, (int) start);
    return text.substring(
        from, text.offsetByCodePoints(from, (int) Math.min(count, length - start)));
  }

  private static String replace(String text, String old, String replacement) {
    return old.isEmpty() ? text : text.replace(old, replacement);
  }

  private static String trimStart(String text, String part) {
    int start = 0;
    while (!part.isEmpty() && text.startsWith(part, start)) {
      start += part.length();
    }
    return text.substring(start);
  }

  private static String trimEnd(String text, String part) {
    int end = text.length();
    while (!part.isEmpty() && text.startsWith(part, end - part.length())) {
      end -= part.length();
    }
    return text.substring(0, end);
  }

  /** So many fields from the start, or if the count is negative, from the end. */
  private static String fields(String text, String delimiter, long count) {
    List<String> all = Splitter.on(delimiter).splitToList(text);
    int size = all.size();
    return String.join(
        delimiter,
        count >= 0
            ? all.subList(0, (int) Math.min(count, size))
            : all.subList((int) Math.max(0, size + count), size));
  }

  private static String repeat(String text, long times) {
    if (text.isEmpty() || times <= 0) {
      return "";
    } else if (times > MOST_CHARACTERS / text.length()) {
      throw new EvaluationException(
          "a repeated or padded string is longer than " + MOST_CHARACTERS + " characters");
    }
    return text.repeat((int) times);
  }

  private static @Nullable String pad(String text, long length, String filler, boolean before) {
    long missing = length - length(text);
    if (length < 0) {
      return null;
    } else if (missing <= 0) {
      return slice(text, 0, length);
    }
    String padding = slice(repeat(filler, (missing - 1) / length(filler) + 1), 0, missing);
    return before ? padding + text : text + padding;
  }

  /** The whole characters within so many bytes, as GROUP_CONCAT keeps them. */
  private static Body cut(Call call) {
    long most = Long.parseLong(constant(call, 1));
    boolean latin = isLatin(call);
    return a -> {
      String text = (String) a[0];
      if (latin) {
        return slice(text, 0, most);
      }
      byte[] bytes = text.getBytes(UTF_8);
      if (bytes.length <= most) {
        return text;
      }
      int end = (int) most;
      while ((bytes[end] & 0xC0) == 0x80) {
        end--;
      }
      return new String(bytes, 0, end, UTF_8);
    };
  }
}
