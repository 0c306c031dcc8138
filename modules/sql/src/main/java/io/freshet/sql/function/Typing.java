package io.freshet.sql.function;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import java.util.List;

/**
 * Builds typed expressions by the rules of a dialect. Every method throws {@link NotFastException}
 * for what we cannot reproduce exactly.
 */
public interface Typing {
  /** A function, an operator or a special form. */
  Expression call(String name, List<Expression> arguments);

  /** The value in another type. Every dialect knows PostgreSQL's booleans and integers. */
  Expression cast(Expression value, Type type);

  /** {@code value COLLATE collation}. */
  Expression collate(Expression value, Collation collation);

  /** The expressions in their common type, as UNION and CASE find it. */
  List<Expression> unify(List<Expression> expressions);

  /** Refuses a type that we cannot sort as the source does. */
  void requireOrder(Type type);

  /** The value as a sort key. */
  Expression sortable(Expression value);

  /** Refuses a type whose values we cannot group or join as the source does. */
  void requireEquality(Type type);

  /**
   * What tells a column's values apart, where equality is not enough: 1.0 equals 1.00. A cast of
   * the first expression gives the column back.
   */
  List<Expression> identity(Expression column);
}
