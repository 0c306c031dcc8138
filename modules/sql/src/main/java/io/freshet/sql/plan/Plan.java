package io.freshet.sql.plan;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A multiset of rows, defined by its inputs. Equal subtrees of a plan are computed once. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(Plan.Scan.class),
  @JsonSubTypes.Type(Plan.Clock.class),
  @JsonSubTypes.Type(Plan.Values.class),
  @JsonSubTypes.Type(Plan.Filter.class),
  @JsonSubTypes.Type(Plan.Project.class),
  @JsonSubTypes.Type(Plan.Union.class),
  @JsonSubTypes.Type(Plan.Aggregate.class),
  @JsonSubTypes.Type(Plan.Join.class),
  @JsonSubTypes.Type(Plan.Threshold.class),
  @JsonSubTypes.Type(Plan.Expand.class),
  @JsonSubTypes.Type(Plan.TopN.class),
  @JsonSubTypes.Type(Plan.Window.class)
})
public sealed interface Plan {
  /** The types of the columns. */
  List<Type> types();

  List<Plan> inputs();

  /** A node without inputs. */
  sealed interface Leaf extends Plan {
    @Override
    default List<Plan> inputs() {
      return List.of();
    }
  }

  /** A node with one input. */
  sealed interface Unary extends Plan {
    Plan input();

    @Override
    default List<Plan> inputs() {
      return List.of(input());
    }
  }

  /** Some columns of a table. {@code key} holds the places of its key, if all of it is there. */
  record Scan(TableName table, List<Column> columns, List<Integer> key) implements Leaf {
    @Override
    public List<Type> types() {
      return columns.stream().map(Column::type).toList();
    }
  }

  /** One row that holds {@code now()}: the source's commit time of the epoch. */
  record Clock() implements Leaf {
    @Override
    public List<Type> types() {
      return List.of(Type.TIMESTAMPTZ);
    }
  }

  /** Constant rows. */
  record Values(List<Type> types, List<List<Expression>> rows) implements Leaf {
    /** One row without columns, which a SELECT without FROM reads. */
    public static final Values UNIT = new Values(List.of(), List.of(List.of()));
  }

  /** The rows for which the condition is true. */
  record Filter(Plan input, Expression condition) implements Unary {
    @Override
    public List<Type> types() {
      return input.types();
    }
  }

  /** One computed row for each row. */
  record Project(Plan input, List<Expression> expressions) implements Unary {
    @Override
    public List<Type> types() {
      return expressions.stream().map(Expression::type).toList();
    }
  }

  /** UNION ALL of inputs with like types. */
  record Union(List<Plan> inputs) implements Plan {
    @Override
    public List<Type> types() {
      return inputs.get(0).types();
    }
  }

  /** The keys, then the calls, for each group. Without keys there is always just one row. */
  record Aggregate(Plan input, List<Integer> keys, List<AggregateCall> calls) implements Unary {
    @Override
    public List<Type> types() {
      List<Type> types = input.types();
      return Stream.concat(keys.stream().map(types::get), calls.stream().map(AggregateCall::type))
          .toList();
    }
  }

  /**
   * Pairs of rows whose keys are equal and for which the condition is true.
   *
   * @param condition over the left columns followed by the right ones; null if always true
   */
  record Join(Kind kind, Plan left, Plan right, List<Key> keys, @Nullable Expression condition)
      implements Plan {

    /** Which rows come out. */
    public enum Kind {
      INNER,
      LEFT,
      FULL,
      /** The left rows that have a match. */
      SEMI,
      /** The left rows that have none. */
      ANTI,
      /** Each left row, followed by whether it has a match, which is never NULL. */
      MARK
    }

    /** A column of each input, of one type. NULL matches NULL only if {@code nullSafe}. */
    public record Key(int left, int right, boolean nullSafe) {}

    @Override
    public List<Type> types() {
      return switch (kind) {
        case INNER, LEFT, FULL -> followedBy(left, right.types().stream());
        case SEMI, ANTI -> left.types();
        case MARK -> followedBy(left, Stream.of(Type.BOOLEAN));
      };
    }

    @Override
    public List<Plan> inputs() {
      return List.of(left, right);
    }
  }

  /**
   * Each row, followed by how one of its columns compares with a bound: the integer -1, 0 or 1, or
   * NULL if either is NULL. When the bound moves, only the rows that it passes change.
   *
   * @param bound one column of the same type, with one row or, standing for NULL, none
   */
  record Threshold(Plan input, int column, Plan bound) implements Plan {
    @Override
    public List<Type> types() {
      return followedBy(input, Stream.of(Type.INTEGER));
    }

    @Override
    public List<Plan> inputs() {
      return List.of(input, bound);
    }
  }

  /**
   * Each row, once for each row that a set-returning function gives for it, followed by that row's
   * columns and then by its number, a bigint from 1.
   *
   * @param outer whether a row for which it gives none comes out once, followed by NULLs
   */
  record Expand(
      Plan input, String function, List<Expression> arguments, List<Type> columns, boolean outer)
      implements Unary {
    @Override
    public List<Type> types() {
      return followedBy(input, Stream.concat(columns.stream(), Stream.of(Type.BIGINT)));
    }
  }

  /**
   * Of each partition, in order, the {@code limit} rows after the first {@code offset}. Ties are
   * broken by the rows' own values, so the answer is stable.
   *
   * @param limit {@link Long#MAX_VALUE} for all
   * @param withTies whether the peers of the last row come out too
   */
  record TopN(
      Plan input,
      List<Integer> partition,
      List<SortKey> order,
      long offset,
      long limit,
      boolean withTies)
      implements Unary {
    @Override
    public List<Type> types() {
      return input.types();
    }
  }

  /** Each row, followed by window functions that share a partition and an order. */
  record Window(Plan input, List<Integer> partition, List<SortKey> order, List<WindowCall> calls)
      implements Unary {
    @Override
    public List<Type> types() {
      return followedBy(input, calls.stream().map(WindowCall::type));
    }
  }

  private static List<Type> followedBy(Plan first, Stream<Type> rest) {
    return Stream.concat(first.types().stream(), rest).toList();
  }
}
