package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Ordering;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.bind.Operations.Habit;
import io.freshet.sql.bind.Operations.Handover;
import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/** One SELECT. All its expressions are bound first; then its steps follow in SQL's order. */
final class SelectBlock {
  private final QueryBinder binder;
  private final SqlSelect select;
  private final Rows rows;
  private final Scope scope;
  private final LaterSteps laterSteps;
  private final Grouping grouping;
  private final List<Item> items = new ArrayList<>();
  private List<SqlNode> distinctOn = List.of();

  /** A column of the result. It is bound once, whichever clause asks first. */
  private static final class Item {
    final String name;
    final SqlNode node;
    @Nullable Expression value;

    Item(String name, SqlNode node, @Nullable Expression value) {
      this.name = name;
      this.node = node;
      this.value = value;
    }

    Expression value(ExpressionBinder expressions) {
      if (value == null) {
        value = expressions.bind(node);
      }
      return value;
    }
  }

  SelectBlock(QueryBinder binder, SqlSelect select, Scope outer) {
    this.binder = binder;
    this.select = select;
    this.rows = binder.workspace.unit();
    SqlNode from = select.getFrom();
    FromBinder tables = new FromBinder(binder, select.getWhere());
    this.scope = outer.inner(from == null ? Namespace.EMPTY : tables.add(rows, from, outer), rows);
    filter(binder, rows, tables.conditions, scope);
    this.laterSteps = new LaterSteps(binder, scope, rows, select.getWindowList());
    this.grouping = new Grouping(binder, rows, laterSteps);
  }

  Result bind(List<SqlNode> clauses) {

    binder.refusals.each(select.getSelectList(), node -> binder.at(node, () -> addItems(node)));
    SqlNodeList groupBy = select.getGroup();
    if (groupBy != null) {
      grouping.bindKeys(groupBy, this::groupKey);
      laterSteps.mayStoreGroups =
          select.isDistinct()
              || clauses.stream().anyMatch(Form.SORT::matches)
              || Nodes.find(select.getSelectList(), node -> node.getKind() == SqlKind.OVER)
                  .isPresent();
    }
    Scope grouped = grouping.scope(scope);
    ExpressionBinder expressions = new ExpressionBinder(binder, grouped, laterSteps);
    List<String> names = items.stream().map(item -> item.name).toList();
    boolean namesItems = binder.operations.has(Habit.NAMES_OF_ITEMS);
    List<Namespace.Binding> named =
        namesItems ? Namespace.bindings(names, values(expressions)) : List.of();
    SqlNode havingNode = select.getHaving();
    List<Expression> having = new ArrayList<>();
    if (havingNode != null) {
      Scope seen =
          grouped.naming(namesItems ? Terms.concat(groupedColumns(), named) : named, List.of());
      binder.refusals.attempt(
          () -> having.add(new ExpressionBinder(binder, seen, laterSteps).condition(havingNode)));
    }
    List<Expression> values = values(expressions);
    Function<SqlNode, Expression> sortValue =
        new ExpressionBinder(binder, grouped.naming(List.of(), named), laterSteps)
            .outputOrValue(names, values);
    Tail tail = new Tail(binder, clauses, expressions, sortValue);
    List<Expression> partition = binder.refusals.each(distinctOn, sortValue);

    boolean groups =
        groupBy != null || (havingNode != null && !namesItems) || laterSteps.hasAggregates();
    if (groups) {
      List<Expression> read = new ArrayList<>(Terms.concat(values, having));
      read.addAll(partition);
      read.addAll(laterSteps.laterOperands());
      tail.order().forEach(ordering -> read.add(ordering.value()));
      grouping.apply(read);
    }
    for (Expression condition : having) {
      binder.applying(requireNonNull(havingNode), () -> rows.filter(grouping.rewrite(condition)));
    }
    laterSteps.applyWindows(grouping::rewrite);
    boolean expanded = laterSteps.applySetCall(grouping::rewrite);
    Query query = new Query(rows, values.stream().map(grouping::rewrite).toList());
    List<Ordering> order = tail.order().stream().map(o -> o.map(grouping::rewrite)).toList();
    if (select.isDistinct()) {
      List<Expression> computed = query.values();
      Query distinct = Steps.distinct(new Query(rows, columns(computed)));
      order =
          order.stream().map(o -> o.map(value -> outputFor(value, computed, distinct))).toList();
      query = distinct;
    } else if (!partition.isEmpty()) {
      keepFirst(partition.stream().map(grouping::rewrite).toList(), order, expanded);
    }
    tail.apply(rows, order);
    return new Result(
        query,
        names,
        items.stream().map(item -> binder.blame(item.node)).toList(),
        groups || tail.limits() || laterSteps.hasWindows());
  }

  /** The columns that GROUP BY names, which HAVING prefers to an item of the same name. */
  private List<Namespace.Binding> groupedColumns() {
    return Objects.<List<SqlNode>>requireNonNullElse(select.getGroup(), List.of()).stream()
        .flatMap(key -> Form.ROLLUP.matches(key) ? Form.operands(key).stream() : Stream.of(key))
        .filter(SqlIdentifier.class::isInstance)
        .map(key -> new Namespace.Binding(ParsedQuery.name(key), groupKey(key)))
        .toList();
  }

  private List<Expression> values(ExpressionBinder expressions) {
    if (!binder.isOutermost(select)) {
      return binder.refusals.each(items, item -> item.value(expressions));
    }
    // No query reads these columns, so NULL can stand in for one while more reasons are sought.
    items.forEach(item -> binder.refusals.attempt(() -> item.value(expressions)));
    return items.stream()
        .map(item -> Objects.requireNonNullElse(item.value, Terms.nothing(Type.UNKNOWN)))
        .toList();
  }

  /** Applies conjuncts. Subqueries come last, so that they are computed for few outer rows. */
  static void filter(QueryBinder binder, Rows rows, List<SqlNode> conditions, Scope scope) {
    ExpressionBinder expressions = new ExpressionBinder(binder, scope, null);
    Map<Boolean, List<SqlNode>> conjuncts =
        conditions.stream()
            .collect(Collectors.partitioningBy(c -> Nodes.find(c, Nodes::isQuery).isPresent()));
    for (List<SqlNode> batch : List.of(conjuncts.get(false), conjuncts.get(true))) {
      List<Map.Entry<SqlNode, Expression>> bound = new ArrayList<>();
      for (SqlNode node : batch) {
        binder.refusals.attempt(() -> bound.add(Map.entry(node, expressions.condition(node))));
      }
      bound.sort(Comparator.comparing(entry -> Terms.readsClock(entry.getValue())));
      for (Map.Entry<SqlNode, Expression> entry : bound) {
        binder.refusals.attempt(
            () -> binder.applying(entry.getKey(), () -> rows.filter(entry.getValue())));
      }
    }
  }

  private SqlNode addItems(SqlNode node) {
    if (Form.DISTINCT_ON.matches(node)) {
      distinctOn = Form.operands(node);
    } else if (node instanceof SqlIdentifier identifier && identifier.isStar()) {
      List<String> path = ParsedQuery.names(node);
      List<Namespace.Binding> columns =
          path.size() == 1
              ? scope.names().columns()
              : scope.range(path.subList(0, path.size() - 1));
      columns.stream()
          .filter(column -> !column.invisible())
          .forEach(column -> items.add(new Item(column.name(), node, column.require())));
    } else if (node.getKind() == SqlKind.AS) {
      SqlCall alias = (SqlCall) node;
      items.add(new Item(ParsedQuery.name(alias.operand(1)), alias.operand(0), null));
    } else if (!Form.NO_COLUMNS.matches(node)) {
      items.add(new Item(binder.operations.itemName(node), node, null));
    }
    return node;
  }

  /** Unlike ORDER BY, GROUP BY takes a name for an input column before it tries the outputs. */
  private Expression groupKey(SqlNode node) {
    ExpressionBinder expressions = new ExpressionBinder(binder, scope, laterSteps);
    String name = Nodes.simpleName(node);
    long columns = scope.names().columns().stream().filter(c -> c.name().equals(name)).count();
    // A name that two tables have is an error, unless the select list may say which is meant.
    int index =
        name == null || columns == 1
            ? Nodes.ordinal(node)
            : items.stream().map(item -> item.name).toList().indexOf(name);
    return index >= 0 ? items.get(index).value(expressions) : expressions.bind(node);
  }

  private List<Expression> columns(List<Expression> values) {
    List<Expression> columns = new ArrayList<>();
    for (Item item : items) {
      Expression value = values.get(columns.size());
      Operations operations = binder.operations;
      binder.applying(
          item.node,
          () ->
              columns.add(
                  rows.compute(operations.handOver(operations.typed(value), Handover.STORED))));
    }
    return columns;
  }

  private static Expression outputFor(Expression value, List<Expression> values, Query distinct) {
    int index = values.indexOf(value);
    return index < 0 ? value : distinct.values().get(index);
  }

  private void keepFirst(List<Expression> partition, List<Ordering> order, boolean expanded) {
    binder.applying(
        distinctOn.get(0),
        () -> {
          if (expanded) {
            throw new Obstacle(
                "DISTINCT ON meets a set-returning function in the select list",
                "move the function to FROM");
          }
          List<Ordering> within =
              (order.isEmpty() ? rows.order() : order)
                  .stream().filter(ordering -> !partition.contains(ordering.value())).toList();
          Steps.top(rows, partition, within, Steps.Slice.FIRST);
        });
  }
}
