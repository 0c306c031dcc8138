package io.freshet.sql.bind;

import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The names that a FROM clause brings.
 *
 * @param columns what a star stands for, and what a name without a table can mean
 */
record Namespace(List<Range> ranges, List<Binding> columns) {
  static final Namespace EMPTY = new Namespace(List.of(), List.of());

  /**
   * A column. Its value is null if the source's log does not carry it.
   *
   * @param invisible whether a star and NATURAL JOIN pass it over
   */
  record Binding(String name, @Nullable Expression value, boolean invisible) {
    Binding(String name, @Nullable Expression value) {
      this(name, value, false);
    }

    Expression require() {
      if (value == null) {
        throw new Obstacle(
            "column " + name + " is not in the source's log, and Freshet cannot compute it",
            "write its expression in its place, to see why");
      }
      return value;
    }
  }

  /**
   * A table, or anything else with an alias.
   *
   * @param scalar whether it is a function of one column, for which its own name stands too
   * @param present true, but NULL where an outer join found no row of it
   */
  record Range(
      @Nullable String schema,
      String name,
      List<Binding> columns,
      boolean scalar,
      Expression present) {
    Range map(UnaryOperator<Expression> change) {
      return new Range(schema, name, Namespace.map(columns, change), scalar, change.apply(present));
    }
  }

  static List<Binding> bindings(List<String> names, List<? extends Expression> values) {
    return IntStream.range(0, names.size())
        .mapToObj(i -> new Binding(names.get(i), values.get(i)))
        .toList();
  }

  static Optional<Binding> find(List<Binding> columns, String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  Namespace plus(Namespace other) {
    return new Namespace(Terms.concat(ranges, other.ranges), Terms.concat(columns, other.columns));
  }

  /** The distinct values of all its names. */
  List<Expression> values() {
    Set<Expression> values = new LinkedHashSet<>();
    map(
        value -> {
          values.add(value);
          return value;
        });
    return List.copyOf(values);
  }

  /** The same names for other values, given in the order of {@link #values}. */
  Namespace withValues(List<Expression> replacements) {
    Map<Expression, Expression> mapping = new HashMap<>();
    return map(value -> mapping.computeIfAbsent(value, key -> replacements.get(mapping.size())));
  }

  private Namespace map(UnaryOperator<Expression> change) {
    return new Namespace(ranges.stream().map(r -> r.map(change)).toList(), map(columns, change));
  }

  private static List<Binding> map(List<Binding> columns, UnaryOperator<Expression> change) {
    return columns.stream()
        .map(
            c ->
                c.value() == null
                    ? c
                    : new Binding(c.name(), change.apply(c.value()), c.invisible()))
        .toList();
  }
}
