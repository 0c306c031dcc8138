package io.freshet.sql.function;

import io.freshet.core.row.Row;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.SetEvaluator;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One call in an expression, as a function sees it when it makes its evaluator.
 *
 * @param type the type of the result
 */
record Site(
    String name, List<Type> types, List<Evaluator> arguments, Type type, SourceTraits traits) {
  /** A body for one argument that is not NULL. */
  @FunctionalInterface
  interface Unary<A> {
    @Nullable Object apply(A a);
  }

  /** A body for two arguments that are not NULL. */
  @FunctionalInterface
  interface Binary<A, B> {
    @Nullable Object apply(A a, B b);
  }

  /** A body for three arguments that are not NULL. */
  @FunctionalInterface
  interface Ternary<A, B, C> {
    @Nullable Object apply(A a, B b, C c);
  }

  /** An evaluator whose value is known. */
  record Constant(@Nullable Object value) implements Evaluator {
    @Override
    public @Nullable Object evaluate(Row row) {
      return value;
    }
  }

  int size() {
    return arguments.size();
  }

  Type type(int index) {
    return types.get(index);
  }

  Evaluator argument(int index) {
    return arguments.get(index);
  }

  /** The same call with its two arguments the other way round. */
  Site swapped() {
    return new Site(
        name, List.of(type(1), type(0)), List.of(argument(1), argument(0)), type, traits);
  }

  /** The letters of the first argument's collation. */
  Letters letters() {
    return traits.letters(Objects.requireNonNullElse(type(0).collation(), Collation.C));
  }

  /** The same call, once it is known that its collation calls only identical text equal. */
  Site bytewise() {
    Types.requireEquality(type(0));
    return this;
  }

  /** The text of an argument that has to be a constant. */
  String constant(int index, String role) {
    if (argument(index) instanceof Constant constant && constant.value() instanceof String text) {
      return text;
    }
    throw new NotFastException(name + " with a " + role + " that is not a constant", null);
  }

  /** The values of all arguments, NULLs included. */
  List<@Nullable Object> values(Row row) {
    List<@Nullable Object> values = new ArrayList<>(arguments.size());
    for (Evaluator argument : arguments) {
      values.add(argument.evaluate(row));
    }
    return values;
  }

  @SuppressWarnings("unchecked") // The signature decides the classes of the values.
  <A> Evaluator unary(Unary<A> body) {
    Evaluator first = argument(0);
    return row -> {
      Object a = first.evaluate(row);
      return a == null ? null : body.apply((A) a);
    };
  }

  @SuppressWarnings("unchecked")
  <A, B> Evaluator binary(Binary<A, B> body) {
    Evaluator first = argument(0);
    Evaluator second = argument(1);
    return row -> {
      Object a = first.evaluate(row);
      Object b = second.evaluate(row);
      return a == null || b == null ? null : body.apply((A) a, (B) b);
    };
  }

  @SuppressWarnings("unchecked")
  <A, B, C> Evaluator ternary(Ternary<A, B, C> body) {
    return strict(values -> body.apply((A) values.get(0), (B) values.get(1), (C) values.get(2)));
  }

  /** An evaluator that gives NULL if any argument is NULL. */
  Evaluator strict(Unary<List<Object>> body) {
    return row -> {
      List<Object> values = present(row);
      return values == null ? null : body.apply(values);
    };
  }

  /** A set of one column, made from the first argument. NULL gives no rows. */
  @SuppressWarnings("unchecked")
  <A> SetEvaluator column(Function<A, List<? extends @Nullable Object>> body) {
    return (input, skip) -> {
      Object value = argument(0).evaluate(input);
      return rows(value == null ? List.of() : body.apply((A) value), skip);
    };
  }

  static Iterator<Row> rows(List<? extends @Nullable Object> column, long skip) {
    return LongStream.range(skip, column.size())
        .mapToObj(i -> Row.of(new @Nullable Object[] {column.get((int) i)}))
        .iterator();
  }

  /** The values of all arguments, or null if any is NULL. */
  @Nullable List<Object> present(Row row) {
    List<Object> values = new ArrayList<>(arguments.size());
    for (Evaluator argument : arguments) {
      Object value = argument.evaluate(row);
      if (value != null) {
        values.add(value);
      }
    }
    return values.size() == arguments.size() ? values : null;
  }
}
