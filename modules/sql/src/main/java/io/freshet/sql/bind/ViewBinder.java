package io.freshet.sql.bind;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Type;
import io.freshet.sql.algebra.Query;
import io.freshet.sql.algebra.Workspace;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Binds one view, with the source's plain views that it reads. */
public final class ViewBinder {
  final Catalog catalog;
  final Operations operations;
  final Workspace workspace;
  final Refusals refusals = new Refusals();
  final Set<Table> tables = new LinkedHashSet<>();

  /** By the number of a column, the table in FROM that it comes from. */
  final Map<Integer, Scanned> scans = new HashMap<>();

  /** The source's plain views, each bound once. */
  final Map<TableName, Plan> plainViews = new HashMap<>();

  private int nesting;

  /** One mention of a table, with the columns that it got. */
  record Scanned(Plan plan, List<Integer> keyPlaces, List<Field> columns) {
    List<Field> key() {
      return keyPlaces.stream().map(columns::get).toList();
    }
  }

  private ViewBinder(Operations operations, Place place) {
    this.catalog = operations.catalog;
    this.operations = operations;
    this.workspace = new Workspace(operations.resolver, place);
  }

  /**
   * Binds a view that the source has accepted.
   *
   * @param columns the source's description of the view
   * @param earlier the views before it in the file
   */
  public static BoundView bind(
      Operations operations, ViewDefinition view, List<Column> columns, List<BoundView> earlier) {
    ViewBinder binder = new ViewBinder(operations.forView(), view.place());
    Plan plan = null;
    try {
      binder.operations.requireSettings(view.query());
      ParsedQuery query = binder.operations.parse(view.query());
      Result result = new QueryBinder(binder, binder.operations, query, earlier).statement();
      if (binder.refusals.all().isEmpty()) {
        result = binder.inTypes(result, columns, view.place());
      }
      plan = binder.finish(result, view.place());
    } catch (Refusal refusal) {
      binder.refusals.add(refusal);
    }
    List<Refusal> refusals = binder.refusals.all();
    return new BoundView(
        view,
        columns,
        refusals.isEmpty() ? plan : null,
        refusals,
        List.copyOf(binder.tables),
        Map.copyOf(binder.operations.weights()));
  }

  /** The plan of a query that stands alone. */
  Plan finish(Result result, Place place) {
    List<Expression> columns =
        refusals.each(
            IntStream.range(0, result.values().size()).boxed().toList(),
            i ->
                Refusals.at(
                    () -> result.places().get(i),
                    () -> result.rows().compute(result.values().get(i))));
    Plan plan = Refusals.at(() -> place, () -> new Query(result.rows(), columns).plan());
    PlanSize.check(plan, place);
    return plan;
  }

  /** The last guard against a reading of the query that is not the source's. */
  private Result inTypes(Result result, List<Column> columns, Place place) {
    if (result.values().size() != columns.size()) {
      throw new Refusal(
          place, "Freshet finds other columns in the query than the source does", null);
    }
    List<Expression> values = new ArrayList<>(result.values());
    for (int i = 0; i < columns.size(); i++) {
      Type ours = values.get(i).type();
      Column theirs = columns.get(i);
      Expression shown = operations.shown(values.get(i), theirs.type());
      if (shown != null) {
        values.set(i, shown);
      } else {
        refusals.add(
            new Refusal(
                result.places().get(i),
                "column %s is %s on the source, but Freshet would compute it as %s"
                    .formatted(theirs.name(), theirs.type().sql(), ours.sql()),
                "cast the operands to the type that you mean"));
      }
    }
    return result.with(new Query(result.rows(), List.copyOf(values)));
  }

  /** Binds a query inside another. CTEs and views nest without any parentheses to show for it. */
  <T> T nested(Supplier<Place> place, Supplier<T> work) {
    if (++nesting > Limits.NESTING) {
      throw Limits.exceeded(place.get(), "queries are nested more than %d deep", Limits.NESTING);
    }
    try {
      return work.get();
    } finally {
      nesting--;
    }
  }
}
