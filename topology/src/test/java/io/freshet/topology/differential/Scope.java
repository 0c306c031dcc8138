package io.freshet.topology.differential;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a part of a query may refer to.
 *
 * @param values those of its own query level
 * @param outer those of the levels around it
 * @param depth how many more levels of subqueries may follow
 */
record Scope(List<Relation> relations, List<Value> values, List<Value> outer, int depth) {
  /**
   * @param plain whether it is a qualified column, which is all that a subquery may refer to
   */
  record Value(String sql, Sort sort, boolean plain) {}

  /** A table, a view or a common table expression. */
  record Relation(String name, List<String> columns, List<Sort> sorts) {
    static Relation numbered(String name, List<Sort> sorts) {
      return new Relation(
          name, IntStream.range(0, sorts.size()).mapToObj(i -> "c" + i).toList(), sorts);
    }

    List<Value> values(String alias) {
      return IntStream.range(0, columns.size())
          .mapToObj(i -> new Value(alias + "." + columns.get(i), sorts.get(i), true))
          .toList();
    }
  }

  Scope with(List<Value> own) {
    return new Scope(relations, own, outer, depth);
  }

  Scope with(Relation relation) {
    return new Scope(join(relations, List.of(relation)), values, outer, depth);
  }

  /** For an aggregate's arguments, which would move it to an outer query by referring to that. */
  Scope local() {
    return new Scope(relations, values, List.of(), depth);
  }

  Scope withoutSubqueries() {
    return new Scope(relations, values, outer, 0);
  }

  /** The scope of a subquery. */
  Scope inner() {
    List<Value> visible = join(values.stream().filter(Value::plain).toList(), outer);
    return new Scope(relations, List.of(), visible, depth - 1);
  }

  List<Value> comparable() {
    return values.stream().filter(value -> value.sort().isComparable()).toList();
  }

  static <T> List<T> join(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
