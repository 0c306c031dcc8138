package io.freshet.topology.operator;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import java.util.List;

/** Short ways to write the parts of plans. */
final class Plans {
  static final Type TEXT = Type.TEXT.withCollation(Collation.C);

  private Plans() {}

  static Plan input(Type... types) {
    return new Plan.Values(List.of(types), List.of());
  }

  static SortKey ascending(int column) {
    return new SortKey(column, false, false);
  }

  static SortKey descending(int column) {
    return new SortKey(column, true, true);
  }

  static AggregateCall aggregate(AggregateCall.Kind kind, Type type, Integer... arguments) {
    return new AggregateCall(kind, List.of(arguments), false, -1, List.of(), List.of(), type);
  }

  static AggregateCall with(AggregateCall call, boolean distinct, int filter, SortKey... order) {
    return new AggregateCall(
        call.kind(), call.arguments(), distinct, filter, List.of(order), List.of(), call.type());
  }

  static AggregateCall percentile(
      AggregateCall.Kind kind, Type type, String fraction, SortKey key) {
    Type given = type.kind() == Type.Kind.ARRAY ? Type.arrayOf(Type.DOUBLE) : Type.DOUBLE;
    List<Expression.Literal> constants = List.of(new Expression.Literal(fraction, given));
    return new AggregateCall(kind, List.of(key.column()), false, -1, List.of(key), constants, type);
  }

  static Expression integer(int column) {
    return new Expression.Field(column, Type.INTEGER);
  }

  static Expression call(String name, Type type, Expression... arguments) {
    return new Expression.Call(name, List.of(arguments), type);
  }
}
