package io.freshet.sql.bind;

import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.algebra.Terms;
import io.freshet.sql.plan.Expression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that a FROM clause brings.
 *
 * @param columns what a star stands for, and what a name without a table can mean
 */
record Namespace(List<Range> ranges, List<Binding> columns) {
  static final Namespace EMPTY = new Namespace(List.of(), List.of());

  /** A column. Its value is null if the source's log does not carry it. */
  record Binding(String name, @Nullable Expression value) {
    Expression require() {
      if (value == null) {
        throw new Obstacle(
            "column " + name + " is not in the source's log",
            "if it is a generated column, write its expression in its place");
      }
      return value;
    }
  }

  /**
   * A table, or anything else with an alias.
   *
   * @param scalar whether it is a function of one column, for which its own name stands too
   */
  record Range(@Nullable String schema, String name, List<Binding> columns, boolean scalar) {}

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
    return Stream.concat(columns.stream(), ranges.stream().flatMap(r -> r.columns().stream()))
        .map(Binding::value)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /** The same names for other values, given in the order of {@link #values}. */
  Namespace withValues(List<Expression> replacements) {
    Map<Expression, Expression> mapping = new HashMap<>();
    values().forEach(value -> mapping.put(value, replacements.get(mapping.size())));
    UnaryOperator<List<Binding>> replace =
        bindings ->
            bindings.stream().map(b -> new Binding(b.name(), mapping.get(b.value()))).toList();
    return new Namespace(
        ranges.stream()
            .map(r -> new Range(r.schema(), r.name(), replace.apply(r.columns()), r.scalar()))
            .toList(),
        replace.apply(columns));
  }
}
