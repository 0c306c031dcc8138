package io.freshet.sql.bind;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Operators;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Comparisons, of single values and of rows. A single value is given as a row of one field. */
final class Comparer {
  private final Operations operations;

  Comparer(Operations operations) {
    this.operations = operations;
  }

  Expression compare(String symbol, List<Expression> left, List<Expression> right) {
    if (left.size() == 1 || symbol.equals(Call.EQUALS)) {
      return Terms.and(pairwise(symbol, left, right));
    } else if (symbol.equals("<>")) {
      return Terms.or(pairwise(symbol, left, right));
    } else if (!Operators.INEQUALITIES.contains(symbol)) {
      throw new Obstacle("the operator " + symbol + " is not supported on rows", null);
    }
    // The first pair that is not equal decides, also if it is NULL.
    List<Expression> equal = pairwise(Call.EQUALS, left, right);
    List<Expression> ordered = pairwise(symbol, left, right);
    Expression rest = ordered.get(ordered.size() - 1);
    for (int i = left.size() - 2; i >= 0; i--) {
      rest = operations.call(Call.CASE, List.of(equal.get(i), rest, ordered.get(i)));
    }
    return rest;
  }

  private List<Expression> pairwise(String symbol, List<Expression> left, List<Expression> right) {
    if (left.size() != right.size()) {
      throw new Obstacle("a row is used as one value", "use its fields apart");
    }
    return IntStream.range(0, left.size())
        .mapToObj(i -> operations.operator(symbol, List.of(left.get(i), right.get(i))))
        .toList();
  }

  Expression distinct(List<Expression> left, List<Expression> right) {
    if (left.size() == 1 && right.size() == 1) {
      // Against a bare NULL this is IS NULL, which needs no equality.
      Expression nothing = Terms.nothing(Type.UNKNOWN);
      if (left.contains(nothing) || right.contains(nothing)) {
        return eachIs("not null", left.contains(nothing) ? right : left);
      }
      operations.requireNoUserOperator(Call.EQUALS, Terms.concat(left, right));
    }
    return Call.not(Terms.and(pairwise(Call.IS_NOT_DISTINCT, left, right)));
  }

  Expression eachIs(String test, List<Expression> fields) {
    return Terms.and(fields.stream().map(f -> operations.call("is " + test, List.of(f))).toList());
  }

  Expression between(String label, List<Expression> operands) {
    operations.requireNoUserOperator(">=", operands.subList(0, 2));
    return operations.call(("between " + label).strip(), operands);
  }

  /** The value, then the list. */
  Expression in(List<List<Expression>> rows) {
    List<Expression> value = rows.get(0);
    if (value.size() > 1) {
      return Terms.or(rows.stream().skip(1).map(row -> compare(Call.EQUALS, value, row)).toList());
    }
    List<Expression> operands = rows.stream().flatMap(List::stream).toList();
    operations.requireNoUserOperator(Call.EQUALS, operands.subList(0, 2));
    return operations.call(Call.IN, operands);
  }

  /** ANY or ALL over an array. */
  Expression quantified(String symbol, boolean any, List<Expression> operands) {
    Type element = Objects.requireNonNullElse(operands.get(1).type().element(), Type.UNKNOWN);
    operations.requireNoUserOperator(symbol, List.of(operands.get(0), Terms.nothing(element)));
    return operations.call(symbol + (any ? " any" : " all"), operands);
  }
}
