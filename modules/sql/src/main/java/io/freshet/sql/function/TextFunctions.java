package io.freshet.sql.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.row.Row;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.order.Comparisons;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Functions of text. */
final class TextFunctions {
  private TextFunctions() {}

  static void register(FunctionTable.Section table) {
    measures(table.total());
    joining(table);
    parts(table);
    rewriting(table);
    searching(table);
  }

  private static void measures(FunctionTable.Section total) {
    String lengths = "length char_length character_length";
    total.unary(lengths + "(text): int", (String text) -> (long) Strings.length(text));
    total.unary(
        lengths + "(bpchar): int",
        (String text) -> (long) Strings.length(Comparisons.unpadded(text)));
    total.unary("octet_length(text): int", (String text) -> (long) text.getBytes(UTF_8).length);
    total.unary("octet_length(bpchar): int", (String text) -> (long) text.getBytes(UTF_8).length);
    total.unary("ascii(text): int", (String text) -> text.isEmpty() ? 0L : text.codePointAt(0));
  }

  private static void joining(FunctionTable.Section table) {
    for (String types : List.of("text, text", "text, anynonarray", "anynonarray, text")) {
      table
          .total()
          .bound(
              "||(" + types + "): text",
              site -> {
                Function<Object, String> left = Casts.toText(site.type(0), site.traits());
                Function<Object, String> right = Casts.toText(site.type(1), site.traits());
                return site.binary((a, b) -> left.apply(a).concat(right.apply(b)));
              });
    }
    table
        .total()
        .bound(
            "concat(any...): text",
            site -> {
              Function<Row, List<@Nullable String>> texts = texts(site);
              return row -> join("", texts.apply(row));
            });
    table
        .total()
        .bound(
            "concat_ws(text, any...): text",
            site -> {
              Function<Row, List<@Nullable String>> texts = texts(site);
              return row -> {
                List<@Nullable String> all = texts.apply(row);
                String separator = all.get(0);
                return separator == null ? null : join(separator, all.subList(1, all.size()));
              };
            });
    table.total().bound("format(text, any...): text", TextFunctions::format);
  }

  private static Function<Row, List<@Nullable String>> texts(Site site) {
    List<Function<Object, String>> outputs =
        site.types().stream().map(type -> Casts.output(type, site.traits())).toList();
    return row -> {
      List<@Nullable String> texts = new ArrayList<>(outputs.size());
      for (Object value : site.values(row)) {
        texts.add(value == null ? null : outputs.get(texts.size()).apply(value));
      }
      return texts;
    };
  }

  private static String join(String separator, List<@Nullable String> texts) {
    return texts.stream().filter(Objects::nonNull).collect(Collectors.joining(separator));
  }

  private static Evaluator format(Site site) {
    String pattern = site.constant(0, "pattern");
    String plain = pattern.replace("%%", "");
    if (plain.replace("%s", "").contains("%") || plain.split("%s", -1).length > site.size()) {
      throw new NotFastException(
          "format with other than one plain placeholder for each argument", "use concat");
    }
    Function<Row, List<@Nullable String>> texts = texts(site);
    return row ->
        pattern.formatted(
            texts.apply(row).stream().skip(1).map(text -> text == null ? "" : text).toArray());
  }

  private static void parts(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    total.binary(
        "substring substr(text, int): text",
        (String text, Long from) -> Strings.after(text, from - 1));
    table.ternary("substring substr(text, int, int): text", TextFunctions::substring);
    total.binary(
        "left(text, int): text",
        (String text, Long n) -> Strings.first(text, n < 0 ? Strings.length(text) + n : n));

    table.binary("right(text, int): text", TextFunctions::right);
    for (String name : List.of("btrim", "ltrim", "rtrim")) {
      boolean start = !name.equals("rtrim");
      boolean end = !name.equals("ltrim");
      total.unary(name + "(text): text", (String text) -> trim(text, " ", start, end));
      total.binary(
          name + "(text, text): text", (String text, String set) -> trim(text, set, start, end));
    }
  }

  private static String substring(String text, Long from, Long count) {
    if (count < 0) {
      throw new EvaluationException("negative substring length not allowed");
    }
    return Strings.after(Strings.first(text, from - 1 + count), from - 1);
  }

  private static String right(String text, Long count) {
    if (count == Integer.MIN_VALUE) {
      // The answer changed in a minor release of PostgreSQL.
      throw new EvaluationException(
          "Freshet does not take the least integer as the count of right");
    }
    return Strings.after(text, count < 0 ? -count : Strings.length(text) - count);
  }

  private static String trim(String text, String set, boolean start, boolean end) {
    int from = 0;
    int to = text.length();
    while (start && from < to && set.indexOf(text.codePointAt(from)) >= 0) {
      from = text.offsetByCodePoints(from, 1);
    }
    while (end && from < to && set.indexOf(text.codePointBefore(to)) >= 0) {
      to = text.offsetByCodePoints(to, -1);
    }
    return text.substring(from, to);
  }

  private static void rewriting(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    total.bound("lower(text): text", site -> site.<String>unary(site.letters()::lower));
    total.bound("upper(text): text", site -> site.<String>unary(site.letters()::upper));
    total.bound(
        "initcap(text): text", site -> site.<String>unary(site.letters().capitalizer()::apply));
    total.unary(
        "reverse(text): text", (String text) -> new StringBuilder(text).reverse().toString());
    total.ternary("translate(text, text, text): text", TextFunctions::translate);
    table.binary(
        "repeat(text, int): text",
        (String text, Long times) -> {
          Strings.checkLength(Strings.length(text) * times);
          return text.repeat((int) Math.max(times, 0));
        });
    for (String name : List.of("lpad", "rpad")) {
      boolean left = name.equals("lpad");
      table.binary(name + "(text, int): text", (String text, Long n) -> pad(text, n, " ", left));
      table.ternary(
          name + "(text, int, text): text",
          (String text, Long n, String fill) -> pad(text, n, fill, left));
    }
    table.ternary(
        "overlay(text, text, int): text",
        (String text, String part, Long from) -> overlay(text, part, from, Strings.length(part)));
    table.bound(
        "overlay(text, text, int, int): text",
        site ->
            site.strict(
                all ->
                    overlay(
                        (String) all.get(0),
                        (String) all.get(1),
                        (Long) all.get(2),
                        (Long) all.get(3))));
    table.unary("chr(int): text", TextFunctions::character);
    total.unary("to_hex(int): text", (Long number) -> Integer.toHexString(number.intValue()));
    total.unary("to_hex(bigint): text", Long::toHexString);
  }

  private static String translate(String text, String from, String to) {
    int[] replacements = to.codePoints().toArray();
    StringBuilder out = new StringBuilder(text.length());
    for (int c : text.codePoints().toArray()) {
      int at = from.indexOf(c);
      if (at < 0) {
        out.appendCodePoint(c);
      } else if (from.codePointCount(0, at) < replacements.length) {
        out.appendCodePoint(replacements[from.codePointCount(0, at)]);
      }
    }
    return out.toString();
  }

  private static String pad(String text, long length, String fill, boolean left) {
    long missing = length - Strings.length(text);
    if (missing <= 0 || fill.isEmpty()) {
      return Strings.first(text, length);
    }
    Strings.checkLength(length);
    String padding = Strings.first(fill.repeat((int) missing / Strings.length(fill) + 1), missing);
    return left ? padding + text : text + padding;
  }

  private static String overlay(String text, String part, long from, long count) {
    String start = substring(text, 1L, from - 1);
    return start + part + Strings.after(text, NumberCasts.inRange(from + count, Type.INTEGER) - 1);
  }

  private static String character(Long code) {
    if (code <= 0) {
      throw new EvaluationException(
          code == 0 ? "null character not permitted" : "character number must be positive");
    }
    if (code > Character.MAX_CODE_POINT) {
      throw new EvaluationException("requested character too large for encoding: " + code);
    }
    if (code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE) {
      throw new EvaluationException("requested character not valid for encoding: " + code);
    }
    return Character.toString(code.intValue());
  }

  private static void searching(FunctionTable.Section table) {
    FunctionTable.Section total = table.total();
    total.bound(
        "position strpos(text, text): int",
        site ->
            site.bytewise()
                .binary(
                    (String text, String part) -> {
                      int at = text.indexOf(part);
                      return at < 0 ? 0L : text.codePointCount(0, at) + 1L;
                    }));
    total.bound(
        "starts_with ^@(text, text): boolean",
        site -> site.bytewise().binary((String text, String start) -> text.startsWith(start)));
    table.bound(
        "replace(text, text, text): text", site -> site.bytewise().ternary(TextFunctions::replace));
    table.bound(
        "split_part(text, text, int): text", site -> site.bytewise().ternary(TextFunctions::field));
  }

  private static String replace(String text, String from, String to) {
    if (from.isEmpty()) {
      return text;
    }
    if (to.length() > from.length()) {
      Strings.checkLength((Strings.split(text, from).size() - 1L) * (to.length() - from.length()));
    }
    return text.replace(from, to);
  }

  private static String field(String text, String separator, Long place) {
    if (place == 0) {
      throw new EvaluationException("field position must not be zero");
    }
    List<String> fields = Strings.split(text, separator);
    long index = place > 0 ? place - 1 : fields.size() + place;
    return index >= 0 && index < fields.size() ? fields.get((int) index) : "";
  }
}
