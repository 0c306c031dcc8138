package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Typing;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.token.Place;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the steps of one view's plan share. */
public final class Workspace {
  final Typing resolver;
  final Place place;
  final Subqueries subqueries = new Subqueries(this);
  private final Map<Integer, Rows> providers = new HashMap<>();
  private int columns;

  /** Takes the place of the view, for an error about its size. */
  public Workspace(Typing resolver, Place place) {
    this.place = place;
    this.resolver = resolver;
  }

  /** A new column. */
  public Field column(Type type) {
    return new Field(columns++, type);
  }

  /** The one row without columns that a SELECT without FROM reads. */
  public Rows unit() {
    Rows unit = rows(Plan.Values.UNIT);
    unit.atMostOne = true;
    return unit;
  }

  /** The rows of a finished plan, under new column numbers. */
  public Rows rows(Plan plan) {
    return new Rows(this, plan, plan.types().stream().map(this::column).toList());
  }

  public Subqueries subqueries() {
    return subqueries;
  }

  /** Says that these rows, as they are now, hold every value that a subquery will see of them. */
  public void offer(Rows rows) {
    Rows snapshot = rows.copy();
    snapshot.columns.forEach(column -> providers.put(column.index(), snapshot));
  }

  /** The present providers of the columns, for {@link #restore}. */
  Map<Integer, Rows> providers(List<Field> outer) {
    Map<Integer, Rows> found = new HashMap<>();
    outer.forEach(column -> found.compute(column.index(), (number, none) -> providers.get(number)));
    return found;
  }

  void restore(Map<Integer, Rows> earlier) {
    providers.putAll(earlier);
  }

  Rows provider(int column) {
    Rows provider = providers.get(column);
    if (provider == null) {
      throw unreachableColumn();
    }
    return provider;
  }

  static Obstacle unreachableColumn() {
    return new Obstacle(
        "a value is used before the step that computes it", "compute it in a subquery in FROM");
  }
}
