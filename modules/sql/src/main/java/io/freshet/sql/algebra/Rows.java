package io.freshet.sql.algebra;

import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.token.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A plan under construction; each step changes it in place. Steps that keep the rows' columns only
 * add others after them, so a position stays good until the rows are grouped.
 *
 * <p>The plan itself never reads an outer column. In a correlated subquery it holds the rows for
 * all outer rows at once, and the {@link #pending} conditions pick those of one. They wait until a
 * join has the outer row at hand.
 */
public final class Rows {

  final Workspace workspace;
  Plan plan;
  List<Field> columns;
  List<Expression> pending = List.of();

  /** Whether one outer row picks one row at most. */
  boolean atMostOne;

  /** Whether an outer row that picks none gets a row of NULLs, as from an aggregate of nothing. */
  boolean padded;

  /** The order in which the source would deliver the rows, as far as queries rely on it. */
  List<Ordering> order = List.of();

  Domains.@Nullable Copies copies;

  /** The columns that were added for a bound, alone or with the expression compared with it. */
  Map<List<Expression>, Field> boundColumns = Map.of();

  /** How many steps the plan is deep, at least. */
  private int depth;

  Rows(Workspace workspace, Plan plan, List<Field> columns) {
    this.workspace = workspace;
    this.plan = plan;
    this.columns = columns;
  }

  public Rows copy() {
    Rows copy = new Rows(workspace, plan, columns);
    copy.become(this);
    return copy;
  }

  /** Makes these the same rows as the others. */
  public void become(Rows other) {
    plan = other.plan;
    columns = other.columns;
    pending = other.pending;
    atMostOne = other.atMostOne;
    padded = other.padded;
    order = other.order;
    copies = other.copies;
    boundColumns = other.boundColumns;
    depth = other.depth;
  }

  /** The plan so far, without the pending conditions. */
  public Plan plan() {
    return plan;
  }

  public List<Field> columns() {
    return columns;
  }

  public List<Ordering> order() {
    return order;
  }

  public void orderBy(List<Ordering> newOrder) {
    order = newOrder;
  }

  public boolean has(int column) {
    return find(column) >= 0;
  }

  /** Whether it reads only columns of these rows. */
  public boolean covers(Expression expression) {
    return outer(List.of(expression)).isEmpty();
  }

  /** Whether it reads any column of these rows. */
  public boolean feeds(Expression expression) {
    return Terms.columns(expression).stream().anyMatch(this::has);
  }

  /** Keeps the rows for which the condition is true. */
  public void filter(Expression condition) {
    List<Expression> conjuncts = Terms.conjuncts(condition);
    restrict(conjuncts.stream().filter(Terms::isPlain).toList());
    for (Expression conjunct : conjuncts) {
      if (!Terms.isPlain(conjunct)) {
        restrict(Terms.conjuncts(new Lowering(this).condition(conjunct)));
      }
    }
  }

  /** A column that holds the expression's value. */
  public Field compute(Expression expression) {
    return append(close(expression));
  }

  /** Adds a column that expressions already name. */
  public void define(Field column, Expression expression) {
    append(close(expression), column);
  }

  /** The position of a column that holds the expression's value. */
  public int place(Expression expression) {
    return position(compute(expression));
  }

  /** The positions of columns that hold the values, which must have an order. */
  public List<SortKey> sortKeys(List<Ordering> orderings) {
    List<SortKey> keys = new ArrayList<>();
    for (Ordering ordering : orderings) {
      Expression value = workspace.resolver.sortable(ordering.value());
      keys.add(new SortKey(place(value), ordering.descending(), ordering.nullsFirst()));
    }
    return List.copyOf(keys);
  }

  /** An equal expression that reads nothing but columns of these rows, which may gain some. */
  Expression close(Expression expression) {
    Expression plain = new Lowering(this).value(expression);
    Domains.unpad(this);
    Set<Integer> outer = outer(List.of(plain));
    return outer.isEmpty() ? plain : Terms.substitute(plain, Domains.copy(this, outer));
  }

  @Nullable Field boundColumn(List<Expression> operands) {
    Field column = boundColumns.get(operands);
    return column != null && has(column.index()) ? column : null;
  }

  void noteBound(List<Expression> operands, Field column) {
    boundColumns = new HashMap<>(boundColumns);
    boundColumns.put(operands, column);
  }

  boolean readsTable() {
    return readsTable(plan);
  }

  private static boolean readsTable(Plan step) {
    return step instanceof Plan.Scan || step.inputs().stream().anyMatch(Rows::readsTable);
  }

  boolean isUnit() {
    return plan.equals(Plan.Values.UNIT) && pending.isEmpty();
  }

  /** The columns that the expressions read and these rows lack. */
  Set<Integer> outer(List<Expression> expressions) {
    Set<Integer> outer = new TreeSet<>(Terms.columns(expressions));
    outer.removeIf(this::has);
    return outer;
  }

  /** Filters by plain conjuncts. */
  void restrict(List<Expression> conjuncts) {
    if (conjuncts.isEmpty()) {
      return;
    }
    Domains.unpad(this);
    List<Expression> now = conjuncts.stream().filter(this::covers).toList();
    pending = Terms.concat(pending, conjuncts.stream().filter(c -> !covers(c)).toList());
    if (now.isEmpty()) {
      return;
    }
    List<Expression> local = now.stream().map(this::local).toList();
    if (plan instanceof Plan.Filter last) {
      local = Terms.concat(Terms.conjuncts(last.condition()), local);
      plan = last.input();
    }
    plan = new Plan.Filter(plan, Terms.and(local));
  }

  /** A column for a plain expression over these rows. */
  Field append(Expression expression) {
    if (expression instanceof Field field && columns.contains(field)) {
      return field;
    }
    return append(expression, workspace.column(expression.type()));
  }

  private Field append(Expression expression, Field column) {
    project(Terms.concat(columns, List.of(expression)));
    columns = Terms.concat(columns, List.of(column));
    return column;
  }

  /** Drops all other columns. */
  void keep(List<Field> kept) {
    if (!kept.equals(columns)) {
      project(List.copyOf(kept));
      columns = List.copyOf(kept);
    }
  }

  /** Joins the last projection where that repeats no work, so that plans stay shallow. */
  private void project(List<Expression> expressions) {
    List<Expression> local = expressions.stream().map(this::local).toList();
    if (plan instanceof Plan.Project last && local.stream().allMatch(e -> merges(e, last))) {
      Map<Integer, Expression> inputs = new HashMap<>();
      last.expressions().forEach(input -> inputs.put(inputs.size(), input));
      plan = new Plan.Project(last.input(), Terms.substitute(local, inputs));
    } else {
      plan = new Plan.Project(plan, local);
    }
  }

  private static boolean merges(Expression local, Plan.Project last) {
    if (local instanceof Field field) {
      Expression input = last.expressions().get(field.index());
      return input instanceof Field || input.type().equals(field.type());
    }
    return Terms.columns(local).stream().allMatch(i -> last.expressions().get(i) instanceof Field);
  }

  /** Moves on to a step that passes the columns on, followed by further ones. */
  void grow(Plan step, List<Field> added) {
    if (++depth > Limits.PLAN_DEPTH) {
      throw Limits.exceeded(
          workspace.place, "the plan is more than %d steps deep", Limits.PLAN_DEPTH);
    }
    plan = step;
    columns = Terms.concat(columns, added);
  }

  int position(Field column) {
    int position = find(column.index());
    if (position < 0) {
      throw Workspace.unreachableColumn();
    }
    return position;
  }

  private int find(int column) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).index() == column) {
        return i;
      }
    }
    return -1;
  }

  /** The expression as a plan holds it, with positions for numbers. */
  Expression local(Expression expression) {
    return Terms.replace(
        expression,
        part -> part instanceof Field field ? new Field(position(field), field.type()) : null);
  }
}
