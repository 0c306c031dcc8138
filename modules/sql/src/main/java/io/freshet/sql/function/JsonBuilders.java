package io.freshet.sql.function;

import io.freshet.core.row.Row;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.json.JsonText;
import io.freshet.sql.json.JsonText.Kind;
import io.freshet.sql.json.JsonText.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions that make json and jsonb, from SQL values or from other documents. */
final class JsonBuilders {
  private JsonBuilders() {}

  static void register(FunctionTable.Section table) {
    table.bound("to_json(anyelement): json", JsonBuilders::convert);
    table.bound("to_jsonb(anyelement): jsonb", JsonBuilders::convert);
    table.bound("array_to_json(anyarray): json", JsonBuilders::convert);
    for (String type : List.of("json", "jsonb")) {
      for (String arguments : List.of("(): ", "(any...): ")) {
        table.bound(type + "_build_array" + arguments + type, JsonBuilders::array);
        table.bound(type + "_build_object" + arguments + type, JsonBuilders::object);
      }
    }
    table.total().binary("||(jsonb, jsonb): jsonb", JsonBuilders::concatenate);
    table.binary(
        "-(jsonb, text): jsonb", (String json, String key) -> withoutKeys(json, List.of(key)));
    table.binary(
        "-(jsonb, text[]): jsonb", (String json, ArrayValue keys) -> withoutKeys(json, flat(keys)));
    table.binary("-(jsonb, int): jsonb", JsonBuilders::withoutElement);
    table.binary(
        "#-(jsonb, text[]): jsonb",
        (String json, ArrayValue path) -> edit(json, path, null, false));
    table.ternary(
        "jsonb_set(jsonb, text[], jsonb): jsonb",
        (String json, ArrayValue path, String value) -> edit(json, path, value, true));
    table.bound(
        "jsonb_set(jsonb, text[], jsonb, boolean): jsonb",
        site ->
            site.strict(
                all ->
                    edit(
                        (String) all.get(0),
                        (ArrayValue) all.get(1),
                        (String) all.get(2),
                        (Boolean) all.get(3))));
    table.unary("jsonb_strip_nulls(jsonb): jsonb", (String json) -> withoutNulls(json, 0));
  }

  private static boolean isBinary(Site site) {
    return site.type().kind() == Type.Kind.JSONB;
  }

  private static Evaluator convert(Site site) {
    return site.unary(Jsons.writer(site.type(0), isBinary(site), site.traits())::apply);
  }

  private static Function<Row, List<String>> documents(Site site) {
    List<Function<@Nullable Object, String>> writers =
        site.types().stream()
            .map(type -> Jsons.writer(type, isBinary(site), site.traits()))
            .toList();
    return row -> {
      List<String> documents = new ArrayList<>(writers.size());
      for (Object value : site.values(row)) {
        documents.add(writers.get(documents.size()).apply(value));
      }
      return documents;
    };
  }

  private static Evaluator array(Site site) {
    return documents(site).andThen(JsonText::array)::apply;
  }

  private static Evaluator object(Site site) {
    if (site.size() % 2 != 0) {
      throw new NotFastException(site.name() + " with a key that has no value", null);
    }
    List<Function<@Nullable Object, String>> writers = new ArrayList<>();
    for (int i = 0; i < site.size(); i++) {
      // A key is spelled as json spells it, even in jsonb.
      writers.add(Jsons.writer(site.type(i), isBinary(site) && i % 2 == 1, site.traits()));
    }
    return row -> {
      List<@Nullable Object> all = site.values(row);
      List<String> keys = new ArrayList<>();
      List<String> values = new ArrayList<>();
      for (int i = 0; i < all.size(); i += 2) {
        if (all.get(i) == null) {
          throw new EvaluationException(
              isBinary(site)
                  ? "argument " + (i + 1) + ": key must not be null"
                  : "null value not allowed for object key");
        }
        keys.add(Jsons.key(writers.get(i).apply(all.get(i)), site.type(i)));
        values.add(writers.get(i + 1).apply(all.get(i + 1)));
      }
      return isBinary(site)
          ? Jsons.jsonbObject(keys, values)
          : "{" + Jsons.members(keys, values) + "}";
    };
  }

  private static String concatenate(String left, String right) {
    boolean objects = JsonText.kind(left) == Kind.OBJECT && JsonText.kind(right) == Kind.OBJECT;
    List<Part> parts = JsonText.parts(objects ? left : JsonAccess.asArray(left));
    parts.addAll(JsonText.parts(objects ? right : JsonAccess.asArray(right)));
    return container(objects, parts);
  }

  private static String container(boolean object, List<Part> parts) {
    return object
        ? JsonText.object(parts)
        : JsonText.array(parts.stream().map(Part::json).toList());
  }

  private static boolean isScalar(String json) {
    return JsonText.kind(json).isScalar();
  }

  private static List<@Nullable Object> flat(ArrayValue array) {
    if (array.dimensions().size() > 1) {
      throw new EvaluationException("wrong number of array subscripts");
    }
    return array.elements();
  }

  private static String withoutKeys(String json, List<? extends @Nullable Object> keys) {
    if (isScalar(json)) {
      throw new EvaluationException("cannot delete from scalar");
    }
    boolean object = JsonText.kind(json) == Kind.OBJECT;
    List<Part> parts = JsonText.parts(json);
    parts.removeIf(
        part ->
            object
                ? keys.contains(part.key())
                : JsonText.kind(part.json()) == Kind.STRING
                    && keys.contains(JsonText.unquote(part.json())));
    return container(object, parts);
  }

  private static String withoutElement(String json, Long index) {
    if (JsonText.kind(json) != Kind.ARRAY) {
      throw new EvaluationException(
          isScalar(json)
              ? "cannot delete from scalar"
              : "cannot delete from object using integer index");
    }
    return editAt(json, List.of(index.toString()), 0, null, false);
  }

  /** Replaces what is at a path, or deletes it if there is no value. */
  private static String edit(String json, ArrayValue path, @Nullable String value, boolean create) {
    List<@Nullable Object> steps = flat(path);
    if (isScalar(json)) {
      throw new EvaluationException(
          "cannot " + (value == null ? "delete" : "set") + " path in scalar");
    }
    boolean empty = json.equals("[]") || json.equals("{}");
    return steps.isEmpty() || (empty && !create) ? json : editAt(json, steps, 0, value, create);
  }

  private static String editAt(
      String json,
      List<? extends @Nullable Object> path,
      int level,
      @Nullable String value,
      boolean create) {
    JsonText.checkDepth(level);
    if (!(path.get(level) instanceof String step)) {
      throw new EvaluationException("path element at position " + (level + 1) + " is null");
    }
    if (isScalar(json)) {
      return json;
    }
    boolean object = JsonText.kind(json) == Kind.OBJECT;
    List<Part> parts = JsonText.parts(json);
    long place =
        object
            ? parts.stream().map(Part::key).toList().indexOf(step)
            : place(step, level, parts.size());
    boolean last = level == path.size() - 1;
    if (place < 0 || place >= parts.size()) {
      if (last && create && value != null) {
        parts.add(place < 0 ? 0 : parts.size(), new Part(step, value));
      }
    } else if (!last) {
      String inner = editAt(parts.get((int) place).json(), path, level + 1, value, create);
      parts.set((int) place, new Part(step, inner));
    } else if (value == null) {
      parts.remove((int) place);
    } else {
      parts.set((int) place, new Part(step, value));
    }
    return container(object, parts);
  }

  private static long place(String step, int level, int size) {
    Integer index = JsonAccess.index(step);
    if (index == null) {
      throw new EvaluationException(
          "path element at position " + (level + 1) + " is not an integer: \"" + step + "\"");
    }
    return index < 0 ? (long) size + index : index;
  }

  private static String withoutNulls(String json, int depth) {
    JsonText.checkDepth(depth);
    if (isScalar(json)) {
      return json;
    }
    boolean object = JsonText.kind(json) == Kind.OBJECT;
    List<Part> parts = JsonText.parts(json);
    parts.removeIf(part -> object && part.json().equals("null"));
    parts.replaceAll(part -> new Part(part.key(), withoutNulls(part.json(), depth + 1)));
    return container(object, parts);
  }
}
