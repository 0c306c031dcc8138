package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Subqueries in expressions. Until the rows are known that it is evaluated for, a subquery is a
 * call whose arguments are its own number, the outer columns that it reads, and its operands.
 */
public final class Subqueries {
  private static final String NAME = "subquery";
  private static final String SECOND_ROW =
      "more than one row returned by a subquery used as an expression";

  private enum Kind {
    SCALAR,
    EXISTS,
    ANY
  }

  /** For ANY, the query's first value is the comparison, and {@code operands} its outer sides. */
  private record Subquery(
      Kind kind,
      Query query,
      List<Field> outer,
      List<Field> operands,
      Map<Integer, Rows> providers) {}

  private final Workspace workspace;
  private final List<Subquery> known = new ArrayList<>();

  Subqueries(Workspace workspace) {
    this.workspace = workspace;
  }

  /** The value of a query's one column in its one row. */
  public Expression scalar(Query query) {
    Expression value = query.values().get(0);
    return query.rows().isUnit() ? value : define(Kind.SCALAR, query, Map.of(), value.type());
  }

  public Expression exists(Rows rows) {
    rows.order = List.of();
    return rows.padded
        ? Literal.TRUE
        : define(Kind.EXISTS, new Query(rows, List.of()), Map.of(), Type.BOOLEAN);
  }

  /**
   * Whether a comparison is true for any of the rows; else NULL if it is so for any.
   *
   * @param query whose values are columns of its rows
   * @param comparison over those and the operands' stand-ins; NULL only if some operand or some
   *     value of the query is
   * @param operands new columns that stand for the outer sides of the comparison
   */
  public Expression any(Query query, Expression comparison, Map<Field, Expression> operands) {
    query.rows().order = List.of();
    Query compared = new Query(query.rows(), Terms.concat(List.of(comparison), query.values()));
    return define(Kind.ANY, compared, operands, Type.BOOLEAN);
  }

  private Expression define(Kind kind, Query query, Map<Field, Expression> operands, Type type) {
    List<Field> standIns = List.copyOf(operands.keySet());
    Set<Integer> numbers = Terms.columns(standIns);
    List<Field> outer =
        query.outerColumns().stream().filter(column -> !numbers.contains(column.index())).toList();
    List<Expression> arguments = new ArrayList<>(List.of(new Field(-2 - known.size(), type)));
    arguments.addAll(outer);
    arguments.addAll(operands.values());
    known.add(new Subquery(kind, query, outer, standIns, workspace.providers(outer)));
    return new Call(NAME, List.copyOf(arguments), type);
  }

  static boolean isSubquery(Call call) {
    return call.name().equals(NAME);
  }

  /** Whether the expression holds a scalar subquery that may have a second row. */
  boolean mayOverflow(Expression expression) {
    if (expression instanceof Call call) {
      return call.arguments().stream().anyMatch(this::mayOverflow);
    }
    Subquery subquery =
        expression instanceof Field field && field.index() < -1 ? numbered(field) : null;
    return subquery != null && subquery.kind() == Kind.SCALAR && !subquery.query().rows().atMostOne;
  }

  private Subquery numbered(Field number) {
    return known.get(-2 - number.index());
  }

  /** Joins a subquery to the rows, and gives its value over the result. */
  Expression attach(Rows rows, Call call, Lowering lowering, Lowering.Unknown unknown) {
    Iterator<Expression> arguments = call.arguments().iterator();
    Subquery subquery = numbered((Field) arguments.next());
    Domains.unpad(rows);
    Map<Integer, Expression> outer = new HashMap<>();
    subquery.outer().forEach(column -> outer.put(column.index(), arguments.next()));
    List<Expression> operands = new ArrayList<>();
    for (Field standIn : subquery.operands()) {
      operands.add(lowering.guarded(lowering.value(arguments.next())));
      outer.put(standIn.index(), operands.get(operands.size() - 1));
    }
    workspace.offer(rows);
    // The rows as they were are a smaller plan than the rows with other subqueries joined to them.
    workspace.restore(subquery.providers());
    Query query = subquery.query().substituting(outer);
    Expression value =
        switch (subquery.kind()) {
          case SCALAR -> single(rows, query);
          case EXISTS -> hasRow(rows, query.rows(), List.of());
          case ANY -> compare(rows, query, operands, unknown);
        };
    return value.type().equals(call.type()) ? value : workspace.resolver.cast(value, call.type());
  }

  /** A second row is an error only where the value is read, so it is counted, not refused. */
  private Expression single(Rows rows, Query query) {
    Rows inner = query.rows();
    if (inner.atMostOne || picksByKey(inner)) {
      inner.atMostOne = true;
      return Joins.left(rows, inner, Literal.TRUE, query.values()).get(0);
    }
    // Only the columns are gathered. The value is computed from them for the rows that read it.
    Map<Integer, Field> gathered = new HashMap<>();
    Field count = workspace.column(Type.BIGINT);
    List<Field> results = new ArrayList<>(List.of(count));
    List<AggregateCall> calls = new ArrayList<>(List.of(Steps.count(-1)));
    Set<Integer> read = Terms.columns(query.values());
    for (Field column : inner.columns) {
      if (read.contains(column.index())) {
        Field result = workspace.column(column.type());
        gathered.put(column.index(), result);
        results.add(result);
        calls.add(
            new AggregateCall(
                AggregateCall.Kind.SINGLE_VALUE,
                List.of(inner.position(column)),
                false,
                -1,
                List.of(),
                List.of(),
                column.type()));
      }
    }
    Steps.aggregate(inner, List.of(), calls, results);
    Joins.cross(rows, inner);
    Expression value = Terms.substitute(query.values().get(0), gathered);
    Literal one = Terms.integer(1, Type.BIGINT);
    return Terms.choose(
        Call.test(">", count, one),
        new Call(Call.RAISE, List.of(new Literal(SECOND_ROW, Type.TEXT)), value.type()),
        Terms.onlyIf(Call.test(Call.EQUALS, count, one), value));
  }

  /** Whether the correlation fixes all columns of a table's key. */
  private static boolean picksByKey(Rows inner) {
    Set<Integer> fixed = Domains.equated(inner);
    Plan plan = inner.plan;
    while (plan instanceof Plan.Filter filter) {
      plan = filter.input();
    }
    return plan instanceof Plan.Scan scan && !scan.key().isEmpty() && fixed.containsAll(scan.key());
  }

  /** Whether any row passes conditions that read only the inner rows. */
  private static Field hasRow(Rows rows, Rows inner, List<Expression> conditions) {
    Rows passing = inner.copy();
    passing.restrict(conditions);
    if (passing.pending.isEmpty()) {
      // All outer rows share the answer, so they should hear only of the first row and the last.
      passing = Steps.distinct(new Query(passing, List.of())).rows();
    }
    return Joins.mark(rows, passing, List.of());
  }

  private Expression compare(
      Rows rows, Query query, List<Expression> operands, Lowering.Unknown unknown) {
    Rows inner = query.rows();
    Expression comparison = query.values().get(0);
    Field match = Joins.mark(rows, inner, Terms.conjuncts(comparison));
    if (unknown == Lowering.Unknown.AS_FALSE) {
      return match;
    }
    Expression innerNull = anyNull(query.values().subList(1, query.values().size()));
    Expression outerNull = anyNull(operands);
    List<Expression> undecided = new ArrayList<>();
    if (operands.size() == 1) {
      undecided.add(hasRow(rows, inner, List.of(innerNull)));
      undecided.add(Terms.and(List.of(outerNull, hasRow(rows, inner, List.of()))));
    } else {
      // Only rows with a NULL, on one side or the other, are held against all of the other side.
      Expression isNull = Call.test(Call.IS_NULL, comparison);
      Rows withNull = inner.copy();
      withNull.restrict(List.of(innerNull));
      undecided.add(Joins.mark(rows, withNull, List.of(isNull)));
      Expression lacksValue = Call.test(Call.EQUALS, outerNull, inner.append(Literal.TRUE));
      undecided.add(Joins.mark(rows, inner, List.of(lacksValue, isNull)));
    }
    Expression open = Terms.or(undecided);
    return Terms.or(
        List.of(
            match,
            unknown == Lowering.Unknown.AS_TRUE
                ? open
                : Terms.choose(open, Terms.nothing(Type.BOOLEAN), Literal.FALSE)));
  }

  private static Expression anyNull(List<Expression> values) {
    return Terms.or(values.stream().map(value -> Call.test(Call.IS_NULL, value)).toList());
  }
}
