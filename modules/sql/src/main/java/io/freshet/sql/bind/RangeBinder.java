package io.freshet.sql.bind;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Joins;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.function.Functions;
import io.freshet.sql.parse.Form;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.token.Lexer;
import io.freshet.sql.token.Place;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Binds one item of FROM that is not a join: a table, a view, a subquery or a function. */
final class RangeBinder {
  private final QueryBinder binder;
  private final ViewBinder view;
  private final SqlNode source;
  private final boolean only;
  private final @Nullable String alias;
  private final List<String> columnAliases;

  RangeBinder(QueryBinder binder, SqlNode item) {
    this.binder = binder;
    this.view = binder.view;
    List<SqlNode> parts =
        item.getKind() == SqlKind.AS ? ((SqlCall) item).getOperandList() : List.of(item);
    SqlNode first = parts.get(0);
    SqlNode inner =
        first.getKind() == SqlKind.COLLECTION_TABLE ? ((SqlCall) first).operand(0) : first;
    this.only = Form.ONLY.matches(inner);
    this.source = only ? Form.operand(inner, 0) : first;
    this.alias = parts.size() > 1 ? ParsedQuery.name(parts.get(1)) : null;
    this.columnAliases = Nodes.names(parts.subList(Math.min(2, parts.size()), parts.size()));
  }

  boolean isFunction() {
    return source.getKind() == SqlKind.COLLECTION_TABLE;
  }

  /** Makes the unit into the item's rows. */
  Namespace add(Rows unit, Scope outer, Scope lateral) {
    if (isFunction()) {
      return expand(unit, lateral, false);
    } else if (source instanceof SqlIdentifier) {
      return named(unit, ParsedQuery.names(source), outer);
    }
    Result result =
        source.getKind() == SqlKind.LATERAL
            ? binder.table(((SqlCall) source).operand(0), lateral)
            : binder.table(source, outer);
    unit.become(result.rows());
    return names(null, "", Namespace.bindings(result.names(), result.values()));
  }

  private Namespace named(Rows unit, List<String> path, Scope scope) {
    String name = path.get(path.size() - 1);
    String schema = path.size() > 1 ? path.get(path.size() - 2) : null;
    CommonTable common = schema == null ? scope.commonTable(name) : null;
    if (common != null) {
      Result result = common.use();
      unit.become(result.rows());
      return names(null, name, Namespace.bindings(result.names(), result.values()));
    }
    for (BoundView earlier : binder.earlier) {
      if (earlier.definition().isNamed(schema, name)) {
        view.tables.addAll(earlier.tables());
        earlier.tables().forEach(table -> binder.operations.columns(table, List.of()));
        view.operations.weights().putAll(earlier.weights());
        Plan plan = earlier.plan();
        if (plan == null) {
          throw new Obstacle("it reads the view " + name + ", which is not fast", null);
        }
        return names(schema, name, read(unit, plan, earlier.columns()));
      }
    }
    Relation relation =
        view.catalog
            .relation(schema, name)
            .orElseThrow(() -> new Obstacle(name + " is not a table or a view", null));
    return names(relation.name().schema(), name, relation(unit, relation));
  }

  private List<Namespace.Binding> relation(Rows unit, Relation relation) {
    if (relation instanceof Table table) {
      return binder.operations.columns(table, new TableBinder(view).read(unit, table, only));
    } else if (relation instanceof Relation.PlainView plain) {
      return read(unit, plan(plain), plain.columns());
    }
    throw new Obstacle(relation.name() + " " + ((Relation.Uncapturable) relation).reason(), null);
  }

  private List<Namespace.Binding> read(Rows unit, Plan plan, List<Column> columns) {
    unit.become(view.workspace.rows(plan));
    return Namespace.bindings(columns.stream().map(Column::name).toList(), unit.columns());
  }

  /** A view of the source reads the source's own relations, whatever the file's views are named. */
  private Plan plan(Relation.PlainView plain) {
    Plan plan = view.plainViews.get(plain.name());
    if (plan == null) {
      String what = "the source's view " + plain.name();
      Place reference = binder.place(source);
      plan =
          view.refusals.behind(
              reference,
              what,
              () -> {
                Operations operations = view.operations.forPlainView(plain.name());
                ParsedQuery query =
                    operations.parse(
                        Lexer.of(view.catalog.dialect(), what, plain.query()).statement());
                return view.finish(
                    new QueryBinder(view, operations, query, List.of()).statement(), reference);
              });
      view.plainViews.put(plain.name(), plan);
    }
    return plan;
  }

  /** Joins a function's rows to the rows that its arguments can read. */
  Namespace expand(Rows rows, Scope scope, boolean outer) {
    SqlNode written = ((SqlCall) source).operand(0);
    boolean numbered = Form.ORDINALITY.matches(written);
    SqlNode node = numbered ? Form.operand(written, 0) : written;
    String name = Nodes.columnName(node);
    String columnName = alias == null ? name : alias;
    ExpressionBinder expressions = new ExpressionBinder(binder, scope, null);
    List<Namespace.Binding> columns;
    Expression number = Terms.integer(1, Type.BIGINT);
    if (Form.FUNCTION.matches(node) && Functions.returnsSet(name)) {
      FunctionCall call = new FunctionCall(node);
      PostgresOperations.SetCall set =
          binder.operations.postgres().setCall(call, expressions.all(call.arguments()));
      List<Field> results = set.types().stream().map(view.workspace::column).toList();
      // A function that reads no column is computed once, and not for each row beside it.
      boolean alone = !outer && set.arguments().stream().noneMatch(rows::feeds);
      Rows expanded = alone ? view.workspace.unit() : rows;
      number =
          Refusals.at(
              () -> binder.blame(node),
              () -> Steps.expand(expanded, set.function(), set.arguments(), results, outer));
      if (alone) {
        Joins.cross(rows, expanded);
      }
      columns =
          Namespace.bindings(set.names().isEmpty() ? List.of(columnName) : set.names(), results);
    } else {
      columns =
          List.of(
              new Namespace.Binding(columnName, binder.operations.typed(expressions.bind(node))));
    }
    return names(
        null,
        name,
        numbered
            ? Terms.concat(columns, List.of(new Namespace.Binding("ordinality", number)))
            : columns);
  }

  private Namespace names(@Nullable String schema, String name, List<Namespace.Binding> columns) {
    Operations operations = binder.operations;
    List<Namespace.Binding> renamed = new ArrayList<>();
    columns.forEach(
        c ->
            renamed.add(
                new Namespace.Binding(operations.columnName(c.name()), c.value(), c.invisible())));
    for (int i = 0; i < columnAliases.size(); i++) {
      renamed.set(i, new Namespace.Binding(columnAliases.get(i), columns.get(i).value()));
    }
    boolean scalar = isFunction() && columns.size() == 1;
    Namespace.Range range =
        new Namespace.Range(
            alias == null && schema != null ? operations.rangeName(schema) : null,
            alias == null ? operations.rangeName(name) : alias,
            renamed,
            scalar,
            Literal.TRUE);
    return new Namespace(List.of(range), renamed);
  }
}
