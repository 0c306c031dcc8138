package io.freshet.sql.bind;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.row.Row;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.function.Resolver;
import io.freshet.sql.parse.Form;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Typed operations on bound expressions. One serves all views of a file. */
public final class Operations {
  /** The set-returning functions that name their columns. */
  private static final Map<String, List<String>> COLUMN_NAMES =
      Map.of(
          "json_each", List.of("key", "value"),
          "json_each_text", List.of("key", "value"),
          "json_array_elements", List.of("value"),
          "json_array_elements_text", List.of("value"));

  /**
   * A call of a set-returning function.
   *
   * @param names empty if its one column takes the name of the function or its alias
   */
  record SetCall(
      String function, List<Expression> arguments, List<Type> types, List<String> names) {}

  final Catalog catalog;
  final Resolver resolver;

  public Operations(Catalog catalog) {
    this.catalog = catalog;
    this.resolver = new Resolver(catalog);
  }

  /** A special form, or a function that is known to be the built-in one. */
  Expression call(String name, List<Expression> arguments) {
    return resolver.call(name, arguments);
  }

  Expression operator(String symbol, List<Expression> operands) {
    requireNoUserOperator(symbol, operands);
    return call(symbol, operands);
  }

  void requireNoUserOperator(String symbol, List<Expression> operands) {
    if (catalog.hasUserRoutine(symbol, types(operands))) {
      throw new Obstacle(
          "the operator " + symbol + " may be a user's or an extension's here", null);
    }
  }

  void requireNoUserFunction(FunctionCall call, List<Expression> arguments) {
    if (!call.has(Form.BUILT_IN) && catalog.hasUserRoutine(call.name(), types(arguments))) {
      throw new Obstacle(
          call.name() + "() is a user's or an extension's function",
          "write out its body, or pg_catalog." + call.name() + " if you mean a built-in one");
    }
  }

  private static List<Type> types(List<Expression> expressions) {
    return expressions.stream().map(Expression::type).toList();
  }

  SetCall setCall(FunctionCall call, List<Expression> arguments) {
    requireNoUserFunction(call, arguments);
    // The resolver tries the call out, which it cannot do with a subquery in it.
    List<Expression> standIns = new ArrayList<>();
    arguments.forEach(
        a -> standIns.add(Terms.isPlain(a) ? a : new Field(-1 - standIns.size(), a.type())));
    Resolver.SetCall resolved = resolver.setCall(call.name(), standIns);
    Function<Expression, @Nullable Expression> original =
        part ->
            part instanceof Field field && field.index() < 0
                ? arguments.get(-1 - field.index())
                : null;
    return new SetCall(
        call.name(),
        resolved.arguments().stream().map(argument -> Terms.replace(argument, original)).toList(),
        resolved.columns(),
        COLUMN_NAMES.getOrDefault(call.name().replace("jsonb", "json"), List.of()));
  }

  Expression cast(Expression value, Type type) {
    return resolver.cast(value, type);
  }

  List<Expression> unify(List<Expression> expressions) {
    return resolver.unify(expressions);
  }

  /** A literal to which nothing gives a type is text. */
  Expression typed(Expression value) {
    return value.type().kind() == Type.Kind.UNKNOWN ? cast(value, Type.TEXT) : value;
  }

  Type type(String written) {
    return catalog
        .type(written)
        .orElseThrow(() -> new Obstacle("the type " + written + " is not supported", null));
  }

  /** A number has the narrowest of integer, bigint and numeric that holds it. */
  Expression number(String digits) {
    if (!digits.matches("(?i)-?(\\d+|0[xob]\\p{XDigit}+)")) {
      return cast(new Literal(digits, Type.UNKNOWN), Type.NUMERIC);
    }
    String lower = digits.toLowerCase(Locale.ROOT);
    int radix = lower.contains("x") ? 16 : lower.contains("o") ? 8 : lower.contains("b") ? 2 : 10;
    BigInteger value = new BigInteger(lower.replaceFirst("^(-?)0[xob]", "$1"), radix);
    int bits = value.bitLength();
    return new Literal(
        value.toString(), bits < 32 ? Type.INTEGER : bits < 64 ? Type.BIGINT : Type.NUMERIC);
  }

  /** The value of an expression that must not vary. */
  Literal constant(Expression expression, String what) {
    if (Terms.readsColumns(expression) || !Terms.isPlain(expression)) {
      throw new Obstacle(what + " is not a constant", "write a number there");
    }
    Object value =
        new ExpressionCompiler(catalog.timeZone()).compile(expression).evaluate(Row.EMPTY);
    Type type = expression.type();
    return new Literal(value == null ? null : ValueText.format(value, type), type);
  }

  static Type withoutModifiers(Type type) {
    Type element = type.element();
    return element == null
        ? type.withModifiers(List.of())
        : Type.arrayOf(withoutModifiers(element));
  }
}
