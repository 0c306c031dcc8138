package io.freshet.sql.function;

import io.freshet.core.row.Row;
import io.freshet.core.value.ArrayValue;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.json.JsonText;
import io.freshet.sql.json.JsonText.Kind;
import io.freshet.sql.json.JsonText.Part;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions that look into json and jsonb. */
final class JsonAccess {
  private static final Pattern INDEX = Pattern.compile("\\s*+([+-]?0*[0-9]{1,10})");

  private JsonAccess() {}

  static void register(FunctionTable.Section table) {
    // Only json can hold escapes that fail when they are read.
    lookups(table, "json");
    lookups(table.total(), "jsonb");
    for (String type : List.of("json", "jsonb")) {
      table
          .total()
          .unary(
              "%s_typeof(%s): text".formatted(type, type),
              (String json) -> JsonText.kind(json).name().toLowerCase(Locale.ROOT));
      table.unary("%s_array_length(%s): int".formatted(type, type), JsonAccess::length);
      sets(table, type);
    }
    table.binary(
        "@> jsonb_contains(jsonb, jsonb): boolean",
        (String whole, String part) -> contains(whole, part));
    table.binary("<@(jsonb, jsonb): boolean", (String part, String whole) -> contains(whole, part));
    FunctionTable.Section total = table.total();
    total.binary(
        "? jsonb_exists(jsonb, text): boolean",
        (String json, String key) -> keys(json).contains(key));
    total.binary(
        "?| jsonb_exists_any(jsonb, text[]): boolean",
        (String json, ArrayValue keys) -> keys.elements().stream().anyMatch(keys(json)::contains));
    total.binary(
        "?& jsonb_exists_all(jsonb, text[]): boolean",
        (String json, ArrayValue keys) ->
            keys.elements().stream().filter(Objects::nonNull).allMatch(keys(json)::contains));
  }

  private static void lookups(FunctionTable.Section table, String type) {
    boolean binary = type.equals("jsonb");
    for (boolean text : List.of(false, true)) {
      String form = (text ? ">" : "") + "(" + type + ", %s): " + (text ? "text" : type);
      BiFunction<String, Function<String, @Nullable String>, @Nullable String> look =
          (json, finder) -> {
            String found = finder.apply(binary ? json : JsonText.requireReadable(json));
            return text && found != null ? JsonText.unquote(found) : found;
          };
      table.binary(
          "->" + form.formatted("text"),
          (String json, String key) -> look.apply(json, whole -> member(whole, key)));
      table.binary(
          "->" + form.formatted("int"),
          (String json, Long index) -> look.apply(json, whole -> element(whole, index, binary)));
      Site.Binary<String, List<? extends @Nullable Object>> follow =
          (json, path) ->
              path.stream().anyMatch(Objects::isNull)
                  ? null
                  : look.apply(json, whole -> follow(trimmed(whole), path));
      table.binary(
          "#>" + form.formatted("text[]"),
          (String json, ArrayValue path) -> follow.apply(json, path.elements()));
      table.bound(
          "%s_extract_path%s(%s, text...): %s"
              .formatted(type, text ? "_text" : "", type, text ? "text" : type),
          site ->
              site.strict(all -> follow.apply((String) all.get(0), all.subList(1, all.size()))));
    }
  }

  /** An empty path gives the whole document, and PostgreSQL keeps the blanks before a scalar. */
  private static String trimmed(String json) {
    return JsonText.kind(json).isScalar() ? json.stripTrailing() : json.strip();
  }

  private static @Nullable String member(String json, String key) {
    return JsonText.kind(json) == Kind.OBJECT ? JsonText.member(json, key) : null;
  }

  /** To this operator, a scalar of jsonb is an array of itself. */
  private static @Nullable String element(String json, long index, boolean binary) {
    Kind kind = JsonText.kind(json);
    if (kind != Kind.ARRAY) {
      return binary && kind != Kind.OBJECT && (index == 0 || index == -1) ? json : null;
    }
    List<Part> parts = JsonText.parts(json);
    long place = index < 0 ? parts.size() + index : index;
    return place >= 0 && place < parts.size() ? parts.get((int) place).json() : null;
  }

  /** Where json repeats a key, the last member through which the path leads is taken. */
  private static @Nullable String follow(String json, List<? extends @Nullable Object> path) {
    if (path.isEmpty()) {
      return json;
    }
    JsonText.checkDepth(path.size());
    String step = String.valueOf(path.get(0));
    List<? extends @Nullable Object> rest = path.subList(1, path.size());
    if (JsonText.kind(json) == Kind.ARRAY) {
      Integer index = index(step);
      String element = index == null ? null : element(json, index, false);
      return element == null ? null : follow(element, rest);
    }
    String found = null;
    for (Part member : JsonText.parts(json)) {
      String deeper = member.key().equals(step) ? follow(member.json(), rest) : null;
      found = deeper == null ? found : deeper;
    }
    return found;
  }

  /** A step of a path as a place in an array, if it is one. */
  static @Nullable Integer index(String step) {
    Matcher digits = INDEX.matcher(step);
    long index = digits.matches() ? Long.parseLong(digits.group(1)) : Long.MAX_VALUE;
    return index == (int) index ? Integer.valueOf((int) index) : null;
  }

  private static long length(String json) {
    Kind kind = JsonText.kind(json);
    if (kind != Kind.ARRAY) {
      throw new EvaluationException(
          "cannot get array length of a " + (kind == Kind.OBJECT ? "non-array" : "scalar"));
    }
    return JsonText.parts(json).size();
  }

  /** An object's keys, or the strings of an array or a scalar. */
  private static Set<@Nullable Object> keys(String json) {
    Set<@Nullable Object> keys = new HashSet<>();
    boolean object = JsonText.kind(json) == Kind.OBJECT;
    for (Part part : JsonText.parts(object ? json : asArray(json))) {
      if (object || JsonText.kind(part.json()) == Kind.STRING) {
        keys.add(object ? part.key() : JsonText.unquote(part.json()));
      }
    }
    return keys;
  }

  static String asArray(String json) {
    return JsonText.kind(json) == Kind.ARRAY ? json : "[" + json + "]";
  }

  /** At the top alone, an array also contains each scalar that it has. */
  private static boolean contains(String whole, String part) {
    boolean wrap = JsonText.kind(whole) == Kind.ARRAY && JsonText.kind(part) != Kind.OBJECT;
    return contains(whole, wrap ? asArray(part) : part, 0);
  }

  private static boolean contains(String whole, String part, int depth) {
    JsonText.checkDepth(depth);
    Kind kind = JsonText.kind(whole);
    if (kind != JsonText.kind(part)) {
      return false;
    }
    if (kind.isScalar()) {
      return whole.equals(part)
          || (kind == Kind.NUMBER && new BigDecimal(whole).compareTo(new BigDecimal(part)) == 0);
    }
    List<Part> present = JsonText.parts(whole);
    for (Part wanted : JsonText.parts(part)) {
      boolean found = false;
      for (int i = 0; i < present.size() && !found; i++) {
        Part each = present.get(i);
        found = each.key().equals(wanted.key()) && contains(each.json(), wanted.json(), depth + 1);
      }
      if (!found) {
        return false;
      }
    }
    return true;
  }

  private static void sets(FunctionTable.Section table, String type) {
    String form = type + "_%s(" + type + "): setof %s";
    table.set(
        form.formatted("array_elements", type), rows(Kind.ARRAY, part -> Row.of(part.json())));
    table.set(
        form.formatted("array_elements_text", "text"),
        rows(Kind.ARRAY, part -> Row.of(new @Nullable Object[] {JsonText.unquote(part.json())})));
    table.set(form.formatted("object_keys", "text"), rows(Kind.OBJECT, part -> Row.of(part.key())));
    table.set(
        form.formatted("each", "text, " + type),
        rows(Kind.OBJECT, part -> Row.of(part.key(), part.json())));
    table.set(
        form.formatted("each_text", "text, text"),
        rows(Kind.OBJECT, part -> Row.of(part.key(), JsonText.unquote(part.json()))));
  }

  private static FunctionTable.SetBinding rows(Kind wanted, Function<Part, Row> row) {
    return site ->
        (input, skip) -> {
          if (!(site.argument(0).evaluate(input) instanceof String json)) {
            return Collections.emptyIterator();
          }
          if (JsonText.kind(json) != wanted) {
            throw new EvaluationException(complaint(site.name(), JsonText.kind(json)));
          }
          boolean unread = site.name().equals("json_array_elements");
          List<Part> parts = JsonText.parts(unread ? json : JsonText.requireReadable(json));
          return parts.stream().skip(skip).map(row).iterator();
        };
  }

  private static String complaint(String function, Kind found) {
    boolean scalar = found.isScalar();
    if (function.startsWith("jsonb_array")) {
      return "cannot extract elements from " + (scalar ? "a scalar" : "an object");
    }
    if (function.startsWith("json_each")) {
      return "cannot deconstruct " + (scalar ? "a scalar" : "an array as an object");
    }
    String what =
        function.startsWith("jsonb_each")
            ? "a non-object"
            : scalar ? "a scalar" : found == Kind.ARRAY ? "an array" : "a non-array";
    return "cannot call " + function + " on " + what;
  }
}
