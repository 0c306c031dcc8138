package io.freshet.topology.operator.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.function.Jsons;
import io.freshet.sql.plan.AggregateCall;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the value of a string, array or JSON aggregate from its rows, which come in order. */
public final class Collector {
  /** The most heap that the elements of one value may take. */
  private static final int MOST_MEBIBYTES = 128;

  private static final int MOST_DIMENSIONS = 6;

  private final AggregateCall.Kind kind;
  private final List<Integer> arguments;
  private final List<Type> types;
  private final ExpressionCompiler compiler;
  private final List<@Nullable Object> firsts = new ArrayList<>();
  private final List<@Nullable Object> seconds = new ArrayList<>();
  private double room = MOST_MEBIBYTES << 20;

  /**
   * @param arguments the places of the aggregate's arguments in the rows
   * @param types the rows'
   */
  public Collector(
      AggregateCall.Kind kind,
      List<Integer> arguments,
      List<Type> types,
      ExpressionCompiler compiler) {
    this.kind = kind;
    this.arguments = arguments;
    this.types = types;
    this.compiler = compiler;
  }

  /** Whether an aggregate is one of these. */
  public static boolean collects(AggregateCall.Kind kind) {
    return switch (kind) {
      case STRING_AGG, ARRAY_AGG, JSON_AGG, JSONB_AGG, JSON_OBJECT_AGG, JSONB_OBJECT_AGG -> true;
      default -> false;
    };
  }

  /** Appends copies of a row, and returns false once the value is too large to be built. */
  public boolean add(Row row, long copies) {
    Row values = row.select(arguments);
    if (kind == AggregateCall.Kind.STRING_AGG && values.get(0) == null) {
      return true;
    }
    room -= (double) copies * (values.footprint() - Row.EMPTY.footprint());
    for (long i = 0; i < copies && room >= 0; i++) {
      firsts.add(values.get(0));
      if (values.size() > 1) {
        seconds.add(values.get(1));
      }
    }
    return room >= 0;
  }

  /**
   * The aggregate's value.
   *
   * @throws EvaluationException if it is too large, or where the source would raise an error
   */
  public @Nullable Object result() {
    if (room < 0) {
      throw new EvaluationException(
          "one value of %s takes more than %d MiB; group more finely, or aggregate fewer rows"
              .formatted(kind.name().toLowerCase(Locale.ROOT), MOST_MEBIBYTES));
    }
    if (firsts.isEmpty()) {
      return null;
    }
    Type type = type(0);
    return switch (kind) {
      case STRING_AGG -> type.kind() == Type.Kind.BYTES ? joinBytes() : joinText();
      case ARRAY_AGG -> type.element() == null ? ArrayValue.of(firsts) : stackArrays();
      case JSON_AGG -> Jsons.jsonArray(texts(firsts, value -> compiler.json(value, type)), type);
      case JSONB_AGG -> Jsons.jsonbArray(texts(firsts, value -> compiler.jsonb(value, type)));
      case JSON_OBJECT_AGG ->
          Jsons.jsonObject(
              texts(firsts, key -> Jsons.key(compiler.json(key, type), type)),
              texts(seconds, value -> compiler.json(value, type(1))));
      case JSONB_OBJECT_AGG ->
          Jsons.jsonbObject(
              texts(firsts, key -> Jsons.key(compiler.json(key, type), type)),
              texts(seconds, value -> compiler.jsonb(value, type(1))));
      default -> throw new IllegalStateException(kind + " does not collect");
    };
  }

  private Type type(int argument) {
    return types.get(arguments.get(argument));
  }

  private static List<String> texts(
      List<@Nullable Object> values, Function<@Nullable Object, String> writer) {
    List<String> texts = new ArrayList<>(values.size());
    for (Object value : values) {
      texts.add(writer.apply(value));
    }
    return texts;
  }

  /** Each value but the first is preceded by its own row's delimiter. */
  private String joinText() {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < firsts.size(); i++) {
      if (i > 0 && seconds.get(i) instanceof String delimiter) {
        text.append(delimiter);
      }
      text.append(firsts.get(i));
    }
    return text.toString();
  }

  private Bytes joinBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < firsts.size(); i++) {
      if (i > 0 && seconds.get(i) instanceof Bytes delimiter) {
        bytes.writeBytes(delimiter.array());
      }
      bytes.writeBytes(((Bytes) requireNonNull(firsts.get(i))).array());
    }
    return new Bytes(bytes.toByteArray());
  }

  private ArrayValue stackArrays() {
    List<ArrayValue.Dimension> shape = List.of();
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object value : firsts) {
      if (!(value instanceof ArrayValue array)) {
        throw new EvaluationException("cannot accumulate null arrays");
      }
      if (shape.isEmpty() && array.dimensions().isEmpty()) {
        throw new EvaluationException("cannot accumulate empty arrays");
      }
      if (!shape.isEmpty() && !shape.equals(array.dimensions())) {
        throw new EvaluationException("cannot accumulate arrays of different dimensionality");
      }
      shape = array.dimensions();
      elements.addAll(array.elements());
    }
    if (shape.size() >= MOST_DIMENSIONS) {
      throw new EvaluationException(
          "number of array dimensions (7) exceeds the maximum allowed (6)");
    }
    ArrayValue.Dimension outer = new ArrayValue.Dimension(1, firsts.size());
    return new ArrayValue(Stream.concat(Stream.of(outer), shape.stream()).toList(), elements);
  }
}
