package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.parse.Form;
import io.freshet.sql.plan.AggregateCall.Kind;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives aggregates the argument and result types that PostgreSQL's have. */
final class PostgresAggregateBinder {
  private static final Map<String, Kind> KINDS = kinds();

  private final Operations operations;
  private final ExpressionBinder expressions;

  PostgresAggregateBinder(Operations operations, ExpressionBinder expressions) {
    this.operations = operations;
    this.expressions = expressions;
  }

  private static Map<String, Kind> kinds() {
    Map<String, Kind> kinds = new HashMap<>();
    for (Kind kind : Kind.values()) {
      kinds.put(kind.name().toLowerCase(Locale.ROOT), kind);
    }
    kinds.remove("single_value");
    kinds.putAll(
        Map.of("every", Kind.BOOL_AND, "variance", Kind.VAR_SAMP, "stddev", Kind.STDDEV_SAMP));
    return Map.copyOf(kinds);
  }

  static boolean isAggregate(String name) {
    return KINDS.containsKey(name);
  }

  AggregateUse bind(FunctionCall call) {
    Kind kind = requireNonNull(KINDS.get(call.name()));
    List<Expression> written = new WholeRows(expressions).arguments(call);
    operations.requireNoUserFunction(call, written);
    List<Ordering> order = expressions.orderings(call.list(Form.ORDER_BY));
    List<Literal> constants = List.of();
    if (call.has(Form.WITHIN_GROUP)) {
      constants = written.stream().map(this::fraction).toList();
      order = expressions.orderings(call.list(Form.WITHIN_GROUP));
      written = List.of(order.get(0).value());
    }
    List<Expression> arguments = arguments(kind, written);
    List<Expression> uncoerced = written;
    if (call.has(Form.WITHIN_GROUP) || call.has(Form.DISTINCT)) {
      order =
          order.stream()
              .map(o -> o.map(v -> uncoerced.contains(v) ? arguments.get(uncoerced.indexOf(v)) : v))
              .toList();
    }
    boolean extreme = kind == Kind.MIN || kind == Kind.MAX;
    boolean distinct = call.has(Form.DISTINCT) && !extreme;
    for (Expression argument : arguments) {
      if (extreme) {
        operations.resolver.requireOrder(argument.type());
      } else if (distinct || kind == Kind.MODE) {
        operations.resolver.requireEquality(argument.type());
      }
    }
    Type type = kind == Kind.COUNT ? Type.BIGINT : type(kind, arguments.get(0).type());
    boolean several = !constants.isEmpty() && constants.get(0).type().kind() == Type.Kind.ARRAY;
    return new AggregateUse(
        kind,
        arguments,
        distinct,
        filter(call),
        order,
        constants,
        several ? Type.arrayOf(type) : type);
  }

  private @Nullable Expression filter(FunctionCall call) {
    return call.has(Form.FILTER) ? expressions.condition(call.list(Form.FILTER).get(0)) : null;
  }

  /**
   * For {@code json_agg} of whole rows, which starts a line for each: the text between brackets.
   */
  @Nullable AggregateUse jsonRows(FunctionCall call) {
    WholeRows rows = new WholeRows(expressions);
    boolean applies = call.name().equals("json_agg") && !call.has(Form.DISTINCT);
    Namespace.Range row = applies ? rows.row(call.arguments().get(0)) : null;
    if (row == null) {
      return null;
    }
    Expression value =
        operations.call(Call.COALESCE, List.of(rows.jsonText(row), rows.text("null")));
    Expression separator =
        operations.call(Call.CASE, List.of(row.present(), rows.text(", \n "), rows.text(", ")));
    return new AggregateUse(
        Kind.STRING_AGG,
        List.of(value, separator),
        false,
        filter(call),
        expressions.orderings(call.list(Form.ORDER_BY)),
        List.of(),
        value.type());
  }

  /** Puts the brackets around the result of {@link #jsonRows}. */
  Expression jsonArray(Expression elements) {
    Expression opened = operations.call("||", List.of(new Literal("[", Type.UNKNOWN), elements));
    return operations.cast(
        operations.call("||", List.of(opened, new Literal("]", Type.UNKNOWN))), Type.JSON);
  }

  private Literal fraction(Expression written) {
    boolean several =
        written.type().kind() == Type.Kind.ARRAY
            || (written instanceof Literal literal && String.valueOf(literal.text()).contains("{"));
    return operations.constant(
        operations.cast(written, several ? Type.arrayOf(Type.DOUBLE) : Type.DOUBLE),
        "a percentile's fraction");
  }

  private List<Expression> arguments(Kind kind, List<Expression> written) {
    List<Expression> arguments = new ArrayList<>();
    for (Expression argument : written) {
      Type.Kind given = argument.type().kind();
      boolean bytes = written.get(0).type().kind() == Type.Kind.BYTES;
      arguments.add(
          switch (kind) {
            case BOOL_AND, BOOL_OR -> operations.cast(argument, Type.BOOLEAN);
            case STRING_AGG -> bytes ? operations.cast(argument, Type.BYTES) : text(argument);
            case MIN, MAX ->
                given == Type.Kind.VARCHAR ? text(argument) : operations.typed(argument);
            case PERCENTILE_CONT ->
                operations.cast(
                    argument,
                    given == Type.Kind.INTERVAL || given == Type.Kind.TIME
                        ? Type.INTERVAL
                        : Type.DOUBLE);
            case SUM, AVG ->
                given == Type.Kind.TIME ? operations.cast(argument, Type.INTERVAL) : argument;
            case JSON_AGG, JSONB_AGG, JSON_OBJECT_AGG, JSONB_OBJECT_AGG -> jsonValue(argument);
            default -> operations.typed(argument);
          });
    }
    return List.copyOf(arguments);
  }

  private Expression text(Expression value) {
    if (value.type().kind() == Type.Kind.OPAQUE) {
      throw unsupported(Kind.STRING_AGG, value.type());
    }
    return operations.cast(value, Type.TEXT);
  }

  private Expression jsonValue(Expression value) {
    Expression typed = operations.typed(value);
    operations.postgres().postgres.requireJson(typed.type());
    return typed;
  }

  private static Type type(Kind kind, Type argument) {
    Type plain = Operations.withoutModifiers(argument);
    return switch (kind) {
      case SUM ->
          switch (argument.kind()) {
            case SMALLINT, INTEGER -> Type.BIGINT;
            case BIGINT, NUMERIC -> Type.NUMERIC;
            case REAL, DOUBLE, INTERVAL -> plain;
            default -> throw unsupported(kind, argument);
          };
      case AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
          switch (argument.kind()) {
            case SMALLINT, INTEGER, BIGINT, NUMERIC -> Type.NUMERIC;
            case REAL, DOUBLE -> Type.DOUBLE;
            case INTERVAL -> plain;
            default -> throw unsupported(kind, argument);
          };
      case ARRAY_AGG -> argument.kind() == Type.Kind.ARRAY ? plain : Type.arrayOf(plain);
      case JSON_AGG, JSON_OBJECT_AGG -> Type.JSON;
      case JSONB_AGG, JSONB_OBJECT_AGG -> Type.JSONB;
      default -> plain;
    };
  }

  private static Obstacle unsupported(Kind kind, Type argument) {
    return new Obstacle(
        kind.name().toLowerCase(Locale.ROOT) + "() of " + argument.name() + " is not supported",
        kind == Kind.STRING_AGG ? "cast the value to text" : "cast the value to numeric");
  }
}
