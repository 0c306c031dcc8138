package io.freshet.sql.function.mysql;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.order.CodePointMap;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table of MySQL's functions. A call names one by a prefix and the name that it has here. */
public final class MysqlFunctions {
  private static final String PREFIX = "mysql:";

  /** The type of a constant argument that carries something learnt from the source. */
  public static final Type SETTING = MysqlTypes.of(Type.Kind.TEXT, "setting");

  /** The type of a constant argument that is an encoded {@link CodePointMap}. */
  public static final Type TABLE_OF_CHARACTERS = MysqlTypes.of(Type.Kind.TEXT, "characters");

  private static final MysqlFunctions TABLE = new MysqlFunctions();

  /** Computes a value from arguments of which none is NULL. */
  @FunctionalInterface
  interface Body {
    @Nullable Object apply(Object[] arguments);
  }

  /** Makes the evaluator of one call. */
  @FunctionalInterface
  interface Binding {
    Evaluator bind(Call call, List<Evaluator> arguments);
  }

  private final Map<String, Binding> bindings = new HashMap<>();
  private final Set<String> total = new HashSet<>();

  private MysqlFunctions() {
    NumberFunctions.register(this);
    StringFunctions.register(this);
    TimeFunctions.register(this);
  }

  /** A call whose arguments have the types that the function takes. */
  public static Call call(String name, Type type, List<Expression> arguments) {
    return new Call(PREFIX + name, List.copyOf(arguments), type);
  }

  public static Call call(String name, Type type, Expression... arguments) {
    return call(name, type, List.of(arguments));
  }

  public static boolean isOne(Call call) {
    return call.name().startsWith(PREFIX);
  }

  /** The name of any call, without the prefix if it has one. */
  public static String plainName(Call call) {
    return isOne(call) ? call.name().substring(PREFIX.length()) : call.name();
  }

  /** Whether it is a call of the function that has this name here. */
  public static boolean calls(Expression expression, String name) {
    return expression instanceof Call call && call.name().equals(PREFIX + name);
  }

  /** Whether the function gives a value for all arguments. */
  public static boolean isTotal(Call call) {
    return TABLE.total.contains(plainName(call));
  }

  public static Evaluator bind(Call call, List<Evaluator> arguments) {
    return requireNonNull(TABLE.bindings.get(plainName(call)), call.name()).bind(call, arguments);
  }

  /** Adds a function that gives NULL for NULL, and can fail. */
  void partial(String name, Function<Call, Body> body) {
    bindings.put(name, (call, arguments) -> strict(body.apply(call), arguments));
  }

  /** Adds a function that gives NULL for NULL, and never fails. */
  void total(String name, Function<Call, Body> body) {
    partial(name, body);
    total.add(name);
  }

  /** Adds a function that sees NULLs, and never fails. */
  void lenient(String name, Binding binding) {
    bindings.put(name, binding);
    total.add(name);
  }

  /** The text of an argument that is a constant. */
  static String constant(Call call, int index) {
    return requireNonNull(((Expression.Literal) call.arguments().get(index)).text());
  }

  static Type argumentType(Call call) {
    return call.arguments().get(0).type();
  }

  private static Evaluator strict(Body body, List<Evaluator> arguments) {
    Evaluator[] evaluators = arguments.toArray(Evaluator[]::new);
    return row -> {
      Object[] values = new Object[evaluators.length];
      for (int i = 0; i < values.length; i++) {
        Object value = evaluators[i].evaluate(row);
        if (value == null) {
          return null;
        }
        values[i] = value;
      }
      return body.apply(values);
    };
  }
}
