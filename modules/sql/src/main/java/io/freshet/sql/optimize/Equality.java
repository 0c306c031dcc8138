package io.freshet.sql.optimize;

import static io.freshet.sql.optimize.Expressions.isCall;

import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * A conjunct that can be a join's key: each side reads only its own input.
 *
 * @param left over the same columns as the conjunct, as is {@code right}
 */
record Equality(Expression left, Expression right, boolean nullSafe) {
  static Optional<Equality> of(Expression conjunct, IntPredicate isLeft, IntPredicate isRight) {
    boolean nullSafe = isCall(conjunct, Call.IS_NOT_DISTINCT);
    if (!nullSafe && !isCall(conjunct, Call.EQUALS)) {
      return Optional.empty();
    }
    List<Expression> sides = Expressions.arguments(conjunct);
    for (int i = 0; i < 2; i++) {
      Expression left = sides.get(i);
      Expression right = sides.get(1 - i);
      if (reads(left, isLeft) && reads(right, isRight) && alike(left.type(), right.type())) {
        return Optional.of(new Equality(left, right, nullSafe));
      }
    }
    return Optional.empty();
  }

  Expression conjunct() {
    return Call.test(nullSafe ? Call.IS_NOT_DISTINCT : Call.EQUALS, left, right);
  }

  /** Whether it reads an input, and nothing else. */
  static boolean reads(Expression side, IntPredicate input) {
    BitSet fields = Expressions.fields(side);
    return !fields.isEmpty() && fields.stream().allMatch(input);
  }

  /**
   * Modifiers and deterministic collations do not change which values are equal. MySQL's resolver
   * leaves operands in different types only where those compare alike.
   */
  static boolean alike(Type left, Type right) {
    if (left.dialect() == Dialect.MYSQL || right.dialect() == Dialect.MYSQL) {
      return true;
    }
    return left.kind() == right.kind()
        && left.name().equals(right.name())
        && Comparisons.hasEquality(left)
        && Comparisons.hasEquality(right);
  }
}
