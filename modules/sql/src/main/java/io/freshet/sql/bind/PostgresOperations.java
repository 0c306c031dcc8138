package io.freshet.sql.bind;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.function.Resolver;
import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.WindowCall;
import io.freshet.sql.token.Token;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's side of {@link Operations}. One serves all views of a file. */
final class PostgresOperations extends Operations {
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

  final Resolver postgres;

  PostgresOperations(Catalog catalog, Resolver resolver) {
    super(catalog, resolver);
    this.postgres = resolver;
  }

  @Override
  ParsedQuery parse(List<Token> query) {
    return ParsedQuery.ofPostgres(query);
  }

  @Override
  String itemName(SqlNode item) {
    return Nodes.columnName(item);
  }

  @Override
  Expression function(ExpressionBinder expressions, @Nullable LaterSteps laterSteps, SqlNode node) {
    return new PostgresFunctionBinder(expressions, laterSteps).bind(node);
  }

  @Override
  Expression string(String text) {
    return new Literal(text, Type.UNKNOWN);
  }

  @Override
  Expression collate(Expression value, List<String> path) {
    String name = path.get(path.size() - 1);
    Collation collation =
        catalog
            .collation(path.size() > 1 ? path.get(path.size() - 2) : null, name)
            .orElseThrow(() -> new Obstacle("the collation " + name + " is unknown", null));
    return postgres.collate(value, collation);
  }

  @Override
  Type windowType(WindowCall.Kind kind, List<Expression> arguments) {
    return switch (kind) {
      case ROW_NUMBER, RANK, DENSE_RANK -> Type.BIGINT;
      case PERCENT_RANK, CUME_DIST -> Type.DOUBLE;
      default -> withoutModifiers(arguments.get(0).type());
    };
  }

  @Override
  Expression distance(Expression amount, Type key) {
    return cast(amount, RangeFrame.distanceType(key));
  }

  @Override
  @Nullable Expression shown(Expression value, Type type) {
    return sameType(value.type(), type) ? value : null;
  }

  private static boolean sameType(Type ours, Type theirs) {
    if (ours.element() != null && theirs.element() != null) {
      return sameType(ours.element(), theirs.element());
    }
    boolean named = ours.kind() == Type.Kind.ENUM || ours.kind() == Type.Kind.OPAQUE;
    return ours.kind() == theirs.kind() && (!named || ours.name().equals(theirs.name()));
  }

  @Override
  void requireNoUserOperator(String symbol, List<Expression> operands) {
    if (catalog.hasUserRoutine(symbol, types(operands))) {
      throw new Obstacle(
          "the operator " + symbol + " may be a user's or an extension's here", null);
    }
  }

  @Override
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
    Resolver.SetCall resolved = postgres.setCall(call.name(), standIns);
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

  /** A literal to which nothing gives a type is text. */
  @Override
  Expression typed(Expression value) {
    return value.type().kind() == Type.Kind.UNKNOWN ? cast(value, Type.TEXT) : value;
  }

  Type type(String written) {
    return catalog
        .type(written)
        .orElseThrow(() -> new Obstacle("the type " + written + " is not supported", null));
  }

  /** A number has the narrowest of integer, bigint and numeric that holds it. */
  @Override
  Expression number(String digits) {
    BigInteger value = Nodes.wholeNumber(digits);
    if (value == null) {
      return cast(new Literal(digits, Type.UNKNOWN), Type.NUMERIC);
    }
    int bits = value.bitLength();
    return new Literal(
        value.toString(), bits < 32 ? Type.INTEGER : bits < 64 ? Type.BIGINT : Type.NUMERIC);
  }
}
