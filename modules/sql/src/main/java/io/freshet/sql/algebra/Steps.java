package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The steps that read several rows at once. In a subquery they do so for each outer row apart. */
public final class Steps {
  private Steps() {}

  /** Groups the rows. The keys stay the same columns, and {@code results} name the calls. */
  public static void aggregate(
      Rows rows, List<Field> keys, List<AggregateCall> calls, List<Field> results) {
    List<Field> all = Terms.concat(keys, Domains.keys(rows)).stream().distinct().toList();
    rows.plan = new Plan.Aggregate(rows.plan, positions(rows, all), List.copyOf(calls));
    rows.columns = Terms.concat(all, results);
    rows.atMostOne |= keys.isEmpty();
    rows.padded = keys.isEmpty() && !rows.pending.isEmpty();
    rows.order = List.of();
  }

  /** The columns that hold the values, which must have an equality. */
  public static List<Field> keys(Rows rows, List<Expression> values) {
    values.forEach(value -> rows.workspace.resolver.requireEquality(value.type()));
    return values.stream().map(rows::compute).toList();
  }

  /** SELECT DISTINCT. */
  public static Query distinct(Query query) {
    Rows rows = query.rows();
    List<Field> keys = keys(rows, query.values());
    aggregate(
        rows, keys.isEmpty() ? List.of(rows.compute(Literal.TRUE)) : keys, List.of(), List.of());
    return new Query(rows, List.copyOf(keys));
  }

  /** Which rows of an order are kept. */
  public record Slice(long offset, long limit, boolean withTies) {
    public static final Slice ALL = new Slice(0, Long.MAX_VALUE, false);
    public static final Slice FIRST = new Slice(0, 1, false);
  }

  /** Keeps a slice of each partition. */
  public static void top(Rows rows, List<Expression> partition, List<Ordering> order, Slice slice) {
    if (slice.limit() == 0) {
      rows.filter(Literal.FALSE);
    } else if (slice.offset() > 0 || !(rows.atMostOne || slice.limit() == Long.MAX_VALUE)) {
      List<SortKey> sortKeys = rows.sortKeys(order);
      List<Integer> keys = partition(rows, partition);
      rows.plan =
          new Plan.TopN(rows.plan, keys, sortKeys, slice.offset(), slice.limit(), slice.withTies());
      rows.atMostOne |= partition.isEmpty() && slice.limit() == 1 && !slice.withTies();
    }
  }

  /** Adds window functions, which {@code results} name. */
  public static void window(
      Rows rows,
      List<Expression> partition,
      List<Ordering> order,
      List<WindowCall> calls,
      List<Field> results) {
    List<SortKey> sortKeys = rows.sortKeys(order);
    List<Integer> keys = partition(rows, partition);
    rows.grow(new Plan.Window(rows.plan, keys, sortKeys, List.copyOf(calls)), results);
  }

  private static List<Integer> partition(Rows rows, List<Expression> values) {
    List<Field> keys = keys(rows, values);
    return positions(rows, Terms.concat(keys, Domains.keys(rows))).stream().distinct().toList();
  }

  private static List<Integer> positions(Rows rows, List<Field> columns) {
    return columns.stream().map(rows::position).toList();
  }

  /**
   * Repeats each row for each row of a set-returning function.
   *
   * @param results name the function's columns
   * @return the column that numbers the function's rows
   */
  public static Field expand(
      Rows rows, String function, List<Expression> arguments, List<Field> results, boolean outer) {
    List<Expression> closed = new ArrayList<>();
    if (rows.isUnit() && arguments.stream().noneMatch(Terms::readsColumns)) {
      Query bounds = Lowering.bounds(rows.workspace, arguments);
      rows.become(bounds.rows());
      closed.addAll(bounds.values());
    } else {
      arguments.forEach(argument -> closed.add(rows.close(Lowering.argument(rows, argument))));
    }
    Field number = rows.workspace.column(Type.BIGINT);
    rows.grow(
        new Plan.Expand(
            rows.plan,
            function,
            closed.stream().map(rows::local).toList(),
            results.stream().map(Field::type).toList(),
            outer),
        Terms.concat(results, List.of(number)));
    rows.atMostOne = false;
    rows.order = Terms.concat(rows.order, List.of(Ordering.ascending(number)));
    return number;
  }

  /** UNION ALL of queries whose values have the types of {@code results}, which name them. */
  public static Rows union(List<Query> branches, List<Field> results) {
    Workspace workspace = branches.get(0).rows().workspace;
    List<List<Field>> values = new ArrayList<>();
    Set<Integer> outer = new TreeSet<>();
    for (Query branch : branches) {
      Rows rows = branch.rows();
      Domains.unpad(rows);
      List<Field> computed = new ArrayList<>();
      for (int i = 0; i < results.size(); i++) {
        computed.add(
            new Field(rows.compute(branch.values().get(i)).index(), results.get(i).type()));
      }
      values.add(computed);
      outer.addAll(rows.outer(rows.pending));
    }
    List<Plan> plans = new ArrayList<>();
    Rows first = branches.get(0).rows();
    for (int i = 0; i < branches.size(); i++) {
      Rows rows = branches.get(i).rows();
      if (!outer.isEmpty()) {
        // The same domain gives every branch the same ties, in the same order.
        values.get(i).addAll(Domains.join(rows, outer).ties().stream().map(Steps::copyIn).toList());
      }
      rows.keep(values.get(i));
      plans.addAll(rows.plan instanceof Plan.Union nested ? nested.inputs() : List.of(rows.plan));
    }
    List<Field> copies = first.pending.stream().map(Steps::copyIn).toList();
    Rows union =
        new Rows(
            workspace,
            plans.size() == 1 ? plans.get(0) : new Plan.Union(List.copyOf(plans)),
            Terms.concat(results, copies));
    union.pending = first.pending;
    return union;
  }

  private static Field copyIn(Expression tie) {
    return (Field) ((Call) tie).arguments().get(0);
  }

  /** VALUES, whose expressions have the given types. */
  public static Query values(Workspace workspace, List<Type> types, List<List<Expression>> lines) {
    if (lines.size() == 1) {
      return new Query(workspace.unit(), lines.get(0));
    }
    // Each line is numbered, for aggregates that depend on the order.
    List<Type> numbered = Terms.concat(types, List.of(Type.INTEGER));
    List<List<Expression>> constant = new ArrayList<>();
    List<Query> branches = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      List<Expression> line = Terms.concat(lines.get(i), List.of(Terms.integer(i, Type.INTEGER)));
      if (line.stream().allMatch(value -> Terms.isPlain(value) && !Terms.readsColumns(value))) {
        constant.add(line);
      } else {
        branches.add(new Query(workspace.unit(), line));
      }
    }
    if (!constant.isEmpty()) {
      Rows rows = workspace.rows(new Plan.Values(numbered, List.copyOf(constant)));
      branches.add(new Query(rows, List.copyOf(rows.columns)));
    }
    List<Field> results = numbered.stream().map(workspace::column).toList();
    Rows rows = union(branches, results);
    rows.order = List.of(Ordering.ascending(results.get(types.size())));
    return new Query(rows, List.copyOf(results.subList(0, types.size())));
  }

  /** COUNT(*), or of the rows where a boolean column is true. */
  static AggregateCall count(int filter) {
    return new AggregateCall(
        AggregateCall.Kind.COUNT, List.of(), false, filter, List.of(), List.of(), Type.BIGINT);
  }

  /** INTERSECT or EXCEPT of queries whose values have the types of {@code results}. */
  public static Rows compare(
      Query left, Query right, List<Field> results, boolean intersect, boolean all) {
    Workspace workspace = left.rows().workspace;
    Field isLeft = workspace.column(Type.BOOLEAN);
    Rows rows =
        union(
            List.of(
                new Query(left.rows(), Terms.concat(left.values(), List.of(Literal.TRUE))),
                new Query(right.rows(), Terms.concat(right.values(), List.of(Literal.FALSE)))),
            Terms.concat(results, List.of(isLeft)));
    Field lefts = workspace.column(Type.BIGINT);
    Field rights = workspace.column(Type.BIGINT);
    aggregate(
        rows,
        keys(rows, List.copyOf(results)),
        List.of(count(rows.place(isLeft)), count(rows.place(Call.not(isLeft)))),
        List.of(lefts, rights));
    Literal one = Terms.integer(1, Type.BIGINT);
    Expression copies = workspace.resolver.call(intersect ? "least" : "-", List.of(lefts, rights));
    if (all) {
      expand(
          rows,
          "generate_series",
          List.of(one, copies),
          List.of(workspace.column(Type.BIGINT)),
          false);
      rows.order = List.of();
    } else {
      rows.filter(intersect ? Call.test(">=", copies, one) : Call.test("<", rights, one));
    }
    return rows;
  }
}
