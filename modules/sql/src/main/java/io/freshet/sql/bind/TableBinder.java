package io.freshet.sql.bind;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Steps;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.token.Lexer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;

/** Reads a table as a query sees it: with the columns that its log lacks, and its descendants. */
final class TableBinder {
  private final ViewBinder view;

  TableBinder(ViewBinder view) {
    this.view = view;
  }

  /**
   * Makes the unit into the table's rows.
   *
   * @param only whether to leave its descendants out
   */
  List<Namespace.Binding> read(Rows unit, Table table, boolean only) {
    boolean alone = only || table.descendants().isEmpty();
    List<Namespace.Binding> columns = alone ? scan(unit, table) : union(unit, table);
    List<Namespace.Binding> all = Terms.concat(columns, compute(unit, table, columns, false));
    if (alone) {
      // A key is unique in one table only, so a union has none.
      ViewBinder.Scanned scanned = new ViewBinder.Scanned(unit.plan(), table.key(), unit.columns());
      unit.columns().forEach(column -> view.scans.put(column.index(), scanned));
    }
    return table.allColumns().stream().map(column -> named(all, column.name())).toList();
  }

  /** The columns that the table stores. */
  private List<Namespace.Binding> scan(Rows rows, Table table) {
    view.tables.add(table);
    rows.become(view.workspace.rows(new Plan.Scan(table.name(), table.columns(), table.key())));
    List<Namespace.Binding> logged =
        Namespace.bindings(table.columns().stream().map(Column::name).toList(), rows.columns());
    return Terms.concat(logged, compute(rows, table, logged, true));
  }

  private List<Namespace.Binding> union(Rows unit, Table parent) {
    Map<Rows, List<Namespace.Binding>> members = new LinkedHashMap<>();
    for (Table member : Terms.concat(List.of(parent), descendants(parent))) {
      Rows rows = view.workspace.unit();
      members.put(rows, scan(rows, member));
    }
    List<Column> shared =
        parent.allColumns().stream()
            .filter(
                column ->
                    members.values().stream()
                        .allMatch(own -> named(own, column.name()).value() != null))
            .toList();
    List<Query> branches = new ArrayList<>();
    members.forEach(
        (rows, own) ->
            branches.add(
                new Query(
                    rows,
                    shared.stream().map(column -> named(own, column.name()).require()).toList())));
    List<Field> results =
        shared.stream().map(column -> view.workspace.column(column.type())).toList();
    unit.become(Steps.union(branches, results));
    return Namespace.bindings(shared.stream().map(Column::name).toList(), results);
  }

  private List<Table> descendants(Table parent) {
    List<Table> tables = new ArrayList<>();
    for (TableName name : parent.descendants()) {
      Relation found = view.catalog.relation(name.schema(), name.name()).orElse(null);
      if (!(found instanceof Table table)) {
        String reason = found instanceof Relation.Uncapturable other ? other.reason() : "is gone";
        throw new Obstacle(
            name + ", which inherits from " + parent.name() + ", " + reason,
            "read ONLY " + parent.name());
      }
      tables.add(table);
    }
    return tables;
  }

  /** The stored or the virtual generated columns, but for those that cannot be reproduced. */
  private List<Namespace.Binding> compute(
      Rows rows, Table table, List<Namespace.Binding> inputs, boolean stored) {
    Scope scope = Scope.EMPTY.inner(new Namespace(List.of(), inputs), rows);
    List<Namespace.Binding> columns = new ArrayList<>();
    for (Table.Computed generated : table.computed()) {
      String text = generated.expression();
      Column column = generated.column();
      if (generated.stored() == stored
          && text != null
          && view.catalog.dialect() == Dialect.POSTGRESQL) {
        view.refusals
            .unlessRefused(() -> value(rows, column, text, scope))
            .ifPresent(value -> columns.add(new Namespace.Binding(column.name(), value)));
      }
    }
    return columns;
  }

  private Expression value(Rows rows, Column column, String text, Scope scope) {
    ParsedQuery query =
        ParsedQuery.ofPostgres(
            Lexer.of(Dialect.POSTGRESQL, "the column " + column.name(), "SELECT " + text)
                .statement());
    QueryBinder binder = new QueryBinder(view, view.operations, query, List.of());
    SqlNode node = ((SqlSelect) query.root()).getSelectList().get(0);
    Type type = column.type();
    return binder.at(
        node,
        () -> {
          Expression value =
              view.operations.cast(new ExpressionBinder(binder, scope, null).bind(node), type);
          Collation collation = Objects.requireNonNullElse(type.element(), type).collation();
          return rows.compute(
              collation == null ? value : view.operations.resolver.collate(value, collation));
        });
  }

  /** One that is missing is an obstacle only to a query that reads it. */
  private static Namespace.Binding named(List<Namespace.Binding> columns, String name) {
    return Namespace.find(columns, name).orElseGet(() -> new Namespace.Binding(name, null));
  }
}
