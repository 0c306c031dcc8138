package io.freshet.sql.plan;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.freshet.core.value.Type;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A typed scalar expression over one row. Every cast is explicit. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(Expression.Field.class),
  @JsonSubTypes.Type(Expression.Literal.class),
  @JsonSubTypes.Type(Expression.Call.class)
})
public sealed interface Expression {
  Type type();

  /** Passes on each field that it reads, from left to right, as often as it is read. */
  default void forEachField(Consumer<Field> action) {
    if (this instanceof Field field) {
      action.accept(field);
    } else if (this instanceof Call call) {
      call.arguments().forEach(argument -> argument.forEachField(action));
    }
  }

  /** The row's value at a place. */
  record Field(int index, Type type) implements Expression {}

  /** A constant in the spelling of {@code ValueText}; NULL if the text is null. */
  record Literal(@Nullable String text, Type type) implements Expression {
    public static final Literal TRUE = new Literal("t", Type.BOOLEAN);
    public static final Literal FALSE = new Literal("f", Type.BOOLEAN);

    public static Literal of(boolean truth) {
      return truth ? TRUE : FALSE;
    }
  }

  /**
   * A function, an operator or a special form. The name and the arguments' types pick the
   * implementation.
   */
  record Call(String name, List<Expression> arguments, Type type) implements Expression {
    /** Two or more booleans, left to right until one is false. */
    public static final String AND = "and";

    /** Two or more booleans, left to right until one is true. */
    public static final String OR = "or";

    public static final String NOT = "not";
    public static final String EQUALS = "=";
    public static final String IS_NULL = "is null";
    public static final String IS_NOT_DISTINCT = "is not distinct from";

    /** Condition, result, condition, result, and so on, then the ELSE result. */
    public static final String CASE = "case";

    public static final String COALESCE = "coalesce";

    /** A value, then the list that it is looked for in. */
    public static final String IN = "in";

    /** One argument, converted to the call's type. */
    public static final String CAST = "cast";

    /** Fails with the message that is its one argument. */
    public static final String RAISE = "raise";

    /** A call that gives a boolean. Its arguments already have the types that it takes. */
    public static Expression test(String name, List<Expression> arguments) {
      return new Call(name, List.copyOf(arguments), Type.BOOLEAN);
    }

    public static Expression test(String name, Expression... arguments) {
      return test(name, List.of(arguments));
    }

    public static Expression not(Expression condition) {
      return test(NOT, condition);
    }
  }
}
