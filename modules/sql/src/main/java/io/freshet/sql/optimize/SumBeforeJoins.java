package io.freshet.sql.optimize;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts and sums a table's rows by their join keys before they meet the tables that they refer to,
 * and adds those parts up afterwards:
 *
 * <pre>
 * sum x of (A join B) = sum part of ((keys of A, sum x of A as part) join B)
 * </pre>
 *
 * The join then stores a row for each key instead of each row, and a change of B fans out as
 * little.
 */
final class SumBeforeJoins {
  private static final Set<Type.Kind> EXACT =
      Set.of(Type.Kind.SMALLINT, Type.Kind.INTEGER, Type.Kind.BIGINT, Type.Kind.NUMERIC);

  /** A count or a sum, over expressions that cannot fail. Either may be absent. */
  private record Part(
      AggregateCall call, @Nullable Expression argument, @Nullable Expression filter) {
    List<Expression> expressions() {
      return Stream.of(argument, filter).filter(Objects::nonNull).toList();
    }

    Part map(UnaryOperator<Expression> rewrite) {
      return new Part(
          call,
          argument == null ? null : rewrite.apply(argument),
          filter == null ? null : rewrite.apply(filter));
    }
  }

  private SumBeforeJoins() {}

  static Plan apply(Plan plan) {
    return Plans.bottomUp(
        plan,
        (old, node) ->
            node instanceof Plan.Aggregate aggregate ? split(aggregate).orElse(node) : node);
  }

  private static Optional<Plan> split(Plan.Aggregate aggregate) {
    List<Expression> columns = Plans.columns(aggregate.input());
    if (aggregate.calls().isEmpty()
        || !aggregate.calls().stream().allMatch(call -> addsUp(call, columns))) {
      return Optional.empty();
    }
    List<Part> parts =
        aggregate.calls().stream()
            .map(
                call ->
                    new Part(
                        call,
                        call.arguments().isEmpty() ? null : columns.get(call.arguments().get(0)),
                        call.filter() < 0 ? null : columns.get(call.filter())))
            .toList();
    return summed(aggregate.input(), aggregate.keys(), parts, false)
        .map(summed -> total(summed, aggregate));
  }

  /** Floats are left out, since each part would be rounded. */
  private static boolean addsUp(AggregateCall call, List<Expression> columns) {
    return !call.distinct()
        && call.order().isEmpty()
        && call.type().dialect() == Dialect.POSTGRESQL
        && (call.kind() == AggregateCall.Kind.COUNT
            || (call.kind() == AggregateCall.Kind.SUM
                && EXACT.contains(columns.get(call.arguments().get(0)).type().kind())));
  }

  private static Plan total(Plan summed, Plan.Aggregate original) {
    int keys = original.keys().size();
    List<AggregateCall> sums = new ArrayList<>();
    for (AggregateCall call : original.calls()) {
      sums.add(call(AggregateCall.Kind.SUM, List.of(keys + sums.size()), -1, call.type()));
    }
    Plan total = new Plan.Aggregate(summed, Plans.range(0, keys), List.copyOf(sums));
    List<Expression> results = Plans.columns(total);
    for (int i = 0; i < sums.size(); i++) {
      Type type = sums.get(i).type();
      if (original.calls().get(i).kind() == AggregateCall.Kind.COUNT) {
        results.set(
            keys + i,
            new Call(Call.COALESCE, List.of(results.get(keys + i), new Literal("0", type)), type));
      }
    }
    return Plans.project(total, results);
  }

  /**
   * A plan of the kept columns followed by the parts, whose sums are those over the node's rows.
   *
   * @param joined whether a join lies above the node
   */
  private static Optional<Plan> summed(
      Plan node, List<Integer> kept, List<Part> parts, boolean joined) {
    if (isOneTable(node)) {
      return joined ? ofTable(node, kept, parts) : Optional.empty();
    } else if (node instanceof Plan.Project project) {
      return throughProject(project, kept, parts, joined);
    } else if (node instanceof Plan.Join join && join.kind() == Plan.Join.Kind.INNER) {
      return throughJoin(join, kept, parts, true).or(() -> throughJoin(join, kept, parts, false));
    } else if (node instanceof Plan.Filter filter) {
      List<Integer> needed = with(kept, List.of(filter.condition()));
      return summed(filter.input(), needed, parts, joined)
          .map(
              input ->
                  new Plan.Filter(input, Expressions.move(filter.condition(), needed::indexOf)))
          .map(
              input ->
                  Plans.select(
                      input,
                      Plans.concat(
                          kept.stream().map(needed::indexOf).toList(),
                          Plans.range(needed.size(), input.types().size()))));
    }
    return Optional.empty();
  }

  private static Optional<Plan> throughProject(
      Plan.Project project, List<Integer> kept, List<Part> parts, boolean joined) {
    List<Expression> values = project.expressions();
    if (!parts.stream()
        .flatMap(part -> part.expressions().stream())
        .allMatch(
            each ->
                Expressions.inline(each, values)
                    .filter(inlined -> !Functions.canFail(inlined))
                    .isPresent())) {
      return Optional.empty();
    }
    List<Expression> wanted = kept.stream().map(values::get).toList();
    List<Integer> needed = with(List.of(), wanted);
    List<Part> inlined =
        parts.stream()
            .map(part -> part.map(each -> Expressions.inline(each, values).orElseThrow()))
            .toList();
    return summed(project.input(), needed, inlined, joined)
        .map(
            input ->
                Plans.project(
                    input,
                    Plans.concat(
                        Expressions.move(wanted, needed::indexOf),
                        Plans.columns(input).subList(needed.size(), input.types().size()))));
  }

  /** Only a side whose rows each have one match at most is likely to have many for a key. */
  private static Optional<Plan> throughJoin(
      Plan.Join join, List<Integer> kept, List<Part> parts, boolean left) {
    Plan side = left ? join.left() : join.right();
    Plan other = left ? join.right() : join.left();
    int start = left ? 0 : join.left().types().size();
    int end = start + side.types().size();
    List<Integer> otherKeys =
        join.keys().stream().map(key -> left ? key.right() : key.left()).toList();
    if (UniqueKeys.candidates(other).stream().noneMatch(otherKeys::containsAll)
        || !parts.stream()
            .flatMap(part -> part.expressions().stream())
            .allMatch(each -> Expressions.readsOnly(each, start, end))) {
      return Optional.empty();
    }
    Expression condition = join.condition();
    List<Integer> needed =
        Stream.concat(
                join.keys().stream().map(key -> left ? key.left() : key.right()),
                with(kept, Stream.ofNullable(condition).toList()).stream()
                    .filter(place -> start <= place && place < end)
                    .map(place -> place - start))
            .distinct()
            .toList();
    List<Part> moved =
        parts.stream()
            .map(part -> part.map(each -> Expressions.move(each, place -> place - start)))
            .toList();
    return summed(side, needed, moved, true)
        .map(
            input -> {
              int growth = input.types().size() - side.types().size();
              IntUnaryOperator now =
                  place ->
                      place < start
                          ? place
                          : place < end ? start + needed.indexOf(place - start) : place + growth;
              List<Plan.Join.Key> keys =
                  join.keys().stream()
                      .map(
                          key ->
                              new Plan.Join.Key(
                                  left ? needed.indexOf(key.left()) : key.left(),
                                  left ? key.right() : needed.indexOf(key.right()),
                                  key.nullSafe()))
                      .toList();
              Plan pairs =
                  new Plan.Join(
                      join.kind(),
                      left ? input : other,
                      left ? other : input,
                      keys,
                      condition == null ? null : Expressions.move(condition, now));
              int firstPart = start + needed.size();
              return Plans.select(
                  pairs,
                  Plans.concat(
                      kept.stream().map(now::applyAsInt).toList(),
                      Plans.range(firstPart, firstPart + parts.size())));
            });
  }

  private static Optional<Plan> ofTable(Plan table, List<Integer> kept, List<Part> parts) {
    List<Expression> columns =
        new ArrayList<>(kept.stream().map(Plans.columns(table)::get).toList());
    if (kept.isEmpty()
        || !columns.stream().map(Expression::type).allMatch(SumBeforeJoins::hasOneSpelling)
        || UniqueKeys.candidates(table).stream().anyMatch(kept::containsAll)) {
      return Optional.empty();
    }
    List<AggregateCall> calls = new ArrayList<>();
    for (Part part : parts) {
      part.expressions().stream()
          .filter(each -> !columns.contains(each))
          .distinct()
          .toList()
          .forEach(columns::add);
      calls.add(
          call(
              part.call().kind(),
              part.argument() == null ? List.of() : List.of(columns.indexOf(part.argument())),
              part.filter() == null ? -1 : columns.indexOf(part.filter()),
              part.call().type()));
    }
    return Optional.of(
        new Plan.Aggregate(
            Plans.project(table, columns), Plans.range(0, kept.size()), List.copyOf(calls)));
  }

  /** No join has multiplied its rows, so a part is far from overflowing. */
  private static boolean isOneTable(Plan node) {
    return node instanceof Plan.Scan
        || ((node instanceof Plan.Filter || node instanceof Plan.Project)
            && isOneTable(node.inputs().get(0)));
  }

  /** Whether values that are equal are the same, so that grouping by them loses nothing. */
  private static boolean hasOneSpelling(Type type) {
    Collation collation = type.collation();
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DATE, TIMESTAMP, TIMESTAMPTZ, UUID, ENUM -> true;
      case TEXT, VARCHAR -> collation == null || collation.deterministic();
      default -> false;
    };
  }

  /** Some places, and then the others that some expressions read. */
  private static List<Integer> with(List<Integer> places, List<Expression> expressions) {
    return Stream.concat(places.stream(), Expressions.fields(expressions).stream().boxed())
        .distinct()
        .toList();
  }

  private static AggregateCall call(
      AggregateCall.Kind kind, List<Integer> arguments, int filter, Type type) {
    return new AggregateCall(kind, arguments, false, filter, List.of(), List.of(), type);
  }
}
