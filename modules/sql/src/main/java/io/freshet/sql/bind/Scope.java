package io.freshet.sql.bind;

import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Rows;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What names mean at one level of a query.
 *
 * @param providers the rows that hold the values of the names
 * @param grouping how an inner level sees those values: as group keys, if this level is grouped
 */
record Scope(
    @Nullable Scope outer,
    Namespace names,
    Map<String, CommonTable> commonTables,
    List<Rows> providers,
    UnaryOperator<Expression> grouping) {
  static final Scope EMPTY =
      new Scope(null, Namespace.EMPTY, Map.of(), List.of(), UnaryOperator.identity());

  Scope inner(Namespace innerNames, Rows... rows) {
    return new Scope(this, innerNames, Map.of(), List.of(rows), UnaryOperator.identity());
  }

  Scope with(Map<String, CommonTable> tables) {
    return new Scope(this, Namespace.EMPTY, tables, List.of(), UnaryOperator.identity());
  }

  /** This level after GROUP BY. */
  Scope grouped(List<Rows> rows, UnaryOperator<Expression> asKeys) {
    return new Scope(outer, names, commonTables, rows, asKeys);
  }

  /** This level with further names for its values, which come before its columns or after them. */
  Scope naming(List<Namespace.Binding> before, List<Namespace.Binding> after) {
    List<Namespace.Binding> columns = Terms.concat(Terms.concat(before, names.columns()), after);
    return new Scope(
        outer, new Namespace(names.ranges(), columns), commonTables, providers, grouping);
  }

  /** Whether a query at this level can be correlated. */
  boolean isNested() {
    return outer != null && (!outer.names.columns().isEmpty() || outer.isNested());
  }

  @Nullable CommonTable commonTable(String name) {
    CommonTable table = commonTables.get(name);
    return table != null || outer == null ? table : outer.commonTable(name);
  }

  /** The value of a column, named with or without its table and schema. */
  Expression column(List<String> path) {
    String name = path.get(path.size() - 1);
    List<String> qualifier = path.subList(0, path.size() - 1);
    Expression value =
        qualifier.isEmpty()
            ? search(level -> Namespace.find(level.names.columns(), name))
            : search(level -> level.ownRange(qualifier).map(range -> require(range, name)));
    if (value == null) {
      value = search(level -> level.ownRange(path).map(range -> require(range, "")));
    }
    if (value == null) {
      throw notLogged(String.join(".", path));
    }
    return value;
  }

  /** Whether a name means a column of this very level. */
  boolean owns(List<String> path) {
    return path.size() == 1
        ? Namespace.find(names.columns(), path.get(0)).isPresent()
        : ownRange(path.subList(0, path.size() - 1)).isPresent();
  }

  /** Whether a name means a column or a whole row of this very level. */
  boolean mentions(List<String> path) {
    return owns(path)
        || (ownRange(path).isPresent()
            && search(level -> Namespace.find(level.names.columns(), path.get(0))) == null);
  }

  /** The innermost column that some level has. */
  private @Nullable Expression search(Function<Scope, Optional<Namespace.Binding>> column) {
    Optional<Namespace.Binding> own = column.apply(this);
    if (own.isPresent()) {
      return own.get().require();
    }
    for (Scope level = outer; level != null; level = level.outer) {
      Optional<Namespace.Binding> found = column.apply(level);
      if (found.isPresent()) {
        return level.grouping.apply(found.get().require());
      }
    }
    return null;
  }

  /** A column of a range; the empty name means the whole row. */
  private static Namespace.Binding require(Namespace.Range range, String name) {
    if (!name.isEmpty()) {
      return Namespace.find(range.columns(), name).orElseThrow(() -> notLogged(name));
    } else if (!range.scalar()) {
      throw new Obstacle("a whole row is used as one value", "name its columns");
    }
    return range.columns().get(0);
  }

  private static Obstacle notLogged(String name) {
    return new Obstacle(name + " is not a column that the source's log carries", null);
  }

  /** The row that a name stands for, with a star or because it is no column's; else null. */
  Namespace.@Nullable Range wholeRow(List<String> path) {
    boolean star = path.get(path.size() - 1).isEmpty();
    List<String> qualifier = star ? path.subList(0, path.size() - 1) : path;
    Namespace.Range found = null;
    for (Scope level = this; level != null; level = level.outer) {
      if (!star
          && (path.size() > 1 || Namespace.find(level.names.columns(), path.get(0)).isPresent())) {
        return null;
      } else if (found == null) {
        found = level.ownRange(qualifier).orElse(null);
      }
    }
    return found == null || found.scalar() ? null : found;
  }

  /** The columns of a table that a star follows. */
  List<Namespace.Binding> range(List<String> qualifier) {
    Optional<Namespace.Range> range = ownRange(qualifier);
    if (range.isPresent()) {
      return range.get().columns();
    } else if (outer == null) {
      throw new Obstacle("the fields of a composite value are not supported", null);
    }
    return outer.range(qualifier);
  }

  private Optional<Namespace.Range> ownRange(List<String> qualifier) {
    int size = qualifier.size();
    return names.ranges().stream()
        .filter(range -> range.name().equals(qualifier.get(size - 1)))
        .filter(range -> size == 1 || qualifier.get(size - 2).equals(range.schema()))
        .findFirst();
  }
}
