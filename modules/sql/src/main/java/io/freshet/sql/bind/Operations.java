package io.freshet.sql.bind;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.function.Resolver;
import io.freshet.sql.function.Typing;
import io.freshet.sql.mysql.MysqlResolver;
import io.freshet.sql.mysql.Session;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.WindowCall;
import io.freshet.sql.token.Token;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * All that the binder does differently for each dialect: typed operations on bound expressions, and
 * the meaning of names. Where a method has a body, that is what the standard says.
 */
public abstract sealed class Operations permits PostgresOperations, MysqlOperations {
  /** A way to read a clause that is not the standard's. */
  enum Habit {
    /**
     * GROUP BY, HAVING and ORDER BY see the select list's names, and HAVING alone groups nothing.
     */
    NAMES_OF_ITEMS,
    /**
     * The columns of USING are the first table's own, in its order. RIGHT JOIN's first is the
     * right.
     */
    USING_FIRST_TABLE,
    /** An ORDER BY or LIMIT in parentheses is applied before one that follows them. */
    NESTED_LIMITS,
    /** ROLLUP of no rows gives none. */
    NO_TOTAL_OF_NOTHING
  }

  /** How a value passes from the step that computes it to another, which may cost it digits. */
  enum Handover {
    /** Through a temporary table. */
    STORED,
    /** Through one, or not, as the source's planner likes. */
    PERHAPS_STORED,
    /** Out of a scalar subquery. */
    SUBQUERY,
    /** Into a function that picks one row's value. */
    PICKED
  }

  final Catalog catalog;
  final Typing resolver;

  Operations(Catalog catalog, Typing resolver) {
    this.catalog = catalog;
    this.resolver = resolver;
  }

  /** Remembers the source's answers, so it serves one round of planning. */
  public static Operations of(Catalog catalog) {
    if (catalog.dialect() == Dialect.POSTGRESQL) {
      return new PostgresOperations(catalog, new Resolver(catalog));
    }
    Session session = new Session(catalog);
    return new MysqlOperations(catalog, session, new MysqlResolver(session));
  }

  /** For syntax that only PostgreSQL's spellers produce. */
  final PostgresOperations postgres() {
    return (PostgresOperations) this;
  }

  /** Those that bind one view. */
  Operations forView() {
    return this;
  }

  /** Those for a view of the source that this one reads. */
  Operations forPlainView(TableName view) {
    return this;
  }

  /** What the view's program must carry of its collations so far. The caller may add to it. */
  Map<String, String> weights() {
    return new HashMap<>();
  }

  /** Refuses a user's query that the source's settings give another meaning. */
  void requireSettings(List<Token> query) {}

  abstract ParsedQuery parse(List<Token> query);

  boolean has(Habit habit) {
    return false;
  }

  /** The catalog's name of a column, as the parsed query spells it. */
  String columnName(String name) {
    return name;
  }

  /** The name of a schema or a table, as the parsed query spells it before a column. */
  String rangeName(String name) {
    return name;
  }

  /** The name of an item of a select list that has no alias. */
  abstract String itemName(SqlNode item);

  /** The columns of a table, as a query sees them. */
  List<Namespace.Binding> columns(Table table, List<Namespace.Binding> columns) {
    return columns;
  }

  /** Binds a call of any kind of function. */
  abstract Expression function(
      ExpressionBinder expressions, @Nullable LaterSteps laterSteps, SqlNode node);

  abstract Expression number(String digits);

  abstract Expression string(String text);

  /** {@code value COLLATE path}. */
  abstract Expression collate(Expression value, List<String> path);

  /** The value with a type of its own, where no context gives it one. */
  Expression typed(Expression value) {
    return value;
  }

  Expression handOver(Expression value, Handover where) {
    return value;
  }

  /** One column of the two sides of a set operation, in the type of the result. */
  List<Expression> unifySides(Expression left, Expression right) {
    return unify(List.of(left, right));
  }

  /** That of a window function which is no aggregate. */
  abstract Type windowType(WindowCall.Kind kind, List<Expression> arguments);

  /** The distance of a RANGE frame, as what is added to a sort key of this type. */
  abstract Expression distance(Expression amount, Type key);

  /** A view's column in the type that the source describes; null if ours is another. */
  abstract @Nullable Expression shown(Expression value, Type type);

  /** Refuses an operator that a user's may shadow. */
  void requireNoUserOperator(String symbol, List<Expression> operands) {}

  /** Refuses a function that a user's may shadow. */
  void requireNoUserFunction(FunctionCall call, List<Expression> arguments) {}

  /** A special form, or a function that is known to be the built-in one. */
  Expression call(String name, List<Expression> arguments) {
    return resolver.call(name, arguments);
  }

  Expression operator(String symbol, List<Expression> operands) {
    requireNoUserOperator(symbol, operands);
    return call(symbol, operands);
  }

  Expression cast(Expression value, Type type) {
    return resolver.cast(value, type);
  }

  List<Expression> unify(List<Expression> expressions) {
    return resolver.unify(expressions);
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
