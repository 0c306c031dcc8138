package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.SortKey;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The aggregates of a GROUP BY or a window, compiled for one kind of input row. */
public final class Aggregation {
  /** The first byte of the keys that aggregates use in a group's part of the store. */
  private static final byte INDEXES = 1;

  private final List<Type> types;
  private final ExpressionCompiler compiler;
  private final List<Integer> listedColumns;
  private final Compiled[] calls;

  /**
   * @param filter a column that must be true for a row to count, or -1
   * @param required a column that must not be NULL, or -1
   */
  private record Compiled(int filter, int required, Accumulator.Factory factory) {
    boolean counts(Row row) {
      return (filter < 0 || Boolean.TRUE.equals(row.get(filter)))
          && (required < 0 || row.get(required) != null);
    }
  }

  public Aggregation(List<Type> types, List<AggregateCall> calls, ExpressionCompiler compiler) {
    this.types = types;
    this.compiler = compiler;
    // The source feeds a group's rows to all aggregates in one order, so that array_agg(a) lines up
    // with array_agg(b). Here they line up because all break ties by the same columns.
    this.listedColumns =
        columnsOf(
            calls.stream().filter(call -> Collector.collects(call.kind()) && !call.distinct()));
    this.calls = new Compiled[calls.size()];
    for (int i = 0; i < this.calls.length; i++) {
      this.calls[i] = compile(calls.get(i), i);
    }
  }

  /** Whether an aggregate's result takes reads of the store, and is best made once an epoch. */
  static boolean isDear(AggregateCall call) {
    return Collector.collects(call.kind()) || isOrderedSet(call);
  }

  /** Whether an aggregate keeps all its state in the group's own value. */
  static boolean isSelfContained(AggregateCall call) {
    return switch (call.kind()) {
      case COUNT, SUM, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP, BOOL_AND, BOOL_OR ->
          !call.distinct();
      default -> false;
    };
  }

  int size() {
    return calls.length;
  }

  /**
   * Reads one group's state.
   *
   * @param store the group's part of the store, of which the keys that start with 1 are used
   */
  public State open(StateReader in, Store store) {
    Accumulator[] accumulators = new Accumulator[calls.length];
    for (int i = 0; i < calls.length; i++) {
      accumulators[i] = calls[i].factory().open(in, store);
    }
    return new State(accumulators);
  }

  /** One group's state. After changes it is flushed, before it is written or gives results. */
  public final class State {
    private final Accumulator[] accumulators;

    private State(Accumulator[] accumulators) {
      this.accumulators = accumulators;
    }

    public void add(Row row, long weight) {
      for (int i = 0; i < calls.length; i++) {
        if (calls[i].counts(row)) {
          accumulators[i].add(row, weight);
        }
      }
    }

    public void flush() {
      for (Accumulator accumulator : accumulators) {
        accumulator.flush();
      }
    }

    boolean settle(OperatorContext context) {
      return Arrays.stream(accumulators).allMatch(accumulator -> accumulator.settle(context));
    }

    /**
     * A value for each aggregate.
     *
     * @throws EvaluationException where the source would raise an error
     */
    public Row results() {
      @Nullable Object[] results = new Object[accumulators.length];
      for (int i = 0; i < results.length; i++) {
        results[i] = accumulators[i].result();
      }
      return Row.of(results);
    }

    public void write(StateWriter out) {
      for (Accumulator accumulator : accumulators) {
        accumulator.write(out);
      }
    }
  }

  private Compiled compile(AggregateCall call, int place) {
    int column = -1;
    if (isOrderedSet(call)) {
      column = call.order().get(0).column();
    } else if (!call.arguments().isEmpty()) {
      column = call.arguments().get(0);
    }
    Accumulator.Factory factory = factory(call, column, prefix(place, 0));
    if (call.distinct() && !ignoresDuplicates(call)) {
      factory = Distinct.factory(types, columnsOf(Stream.of(call)), factory, prefix(place, 1));
    }
    return new Compiled(call.filter(), takesNulls(call) ? -1 : column, factory);
  }

  private Accumulator.Factory factory(AggregateCall call, int column, byte[] prefix) {
    return switch (call.kind()) {
      case COUNT -> (in, store) -> new Count(in);
      case SUM, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> sum(call, column);
      case MIN, MAX -> Extreme.factory(call, types.get(column), prefix);
      case BOOL_AND, BOOL_OR -> (in, store) -> new Truths(call, column, in);
      case PERCENTILE_CONT, PERCENTILE_DISC -> Percentile.factory(call, types.get(column), prefix);
      case MODE -> Mode.factory(call.order().get(0), types.get(column), prefix);
      case SINGLE_VALUE -> (in, store) -> new SingleValue(column, in);
      case STRING_AGG, ARRAY_AGG, JSON_AGG, JSONB_AGG, JSON_OBJECT_AGG, JSONB_OBJECT_AGG -> {
        List<Integer> columns = call.distinct() ? columnsOf(Stream.of(call)) : listedColumns;
        yield Listing.factory(call, types, columns, compiler, prefix);
      }
    };
  }

  private Accumulator.Factory sum(AggregateCall call, int column) {
    Type type = types.get(column);
    return switch (type.kind()) {
      case SMALLINT, INTEGER, BIGINT ->
          Spread.isMeasuredBy(call.kind())
              ? (in, store) -> new NumericSum(call, column, in)
              : (in, store) -> new IntegerSum(call, column, in);
      case NUMERIC -> (in, store) -> new NumericSum(call, column, in);
      case REAL, DOUBLE -> (in, store) -> new FloatSum(call, column, in);
      case INTERVAL -> (in, store) -> new IntervalSum(call, column, in);
      default -> throw new IllegalArgumentException("no " + call.kind() + " of " + type.name());
    };
  }

  private static byte[] prefix(int place, int part) {
    return new byte[] {INDEXES, (byte) (place >> 8), (byte) place, (byte) part};
  }

  private static List<Integer> columnsOf(Stream<AggregateCall> calls) {
    return calls
        .flatMap(
            call ->
                Stream.concat(
                    call.arguments().stream(), call.order().stream().map(SortKey::column)))
        .distinct()
        .toList();
  }

  private static boolean isOrderedSet(AggregateCall call) {
    return switch (call.kind()) {
      case PERCENTILE_CONT, PERCENTILE_DISC, MODE -> true;
      default -> false;
    };
  }

  private static boolean ignoresDuplicates(AggregateCall call) {
    return switch (call.kind()) {
      case MIN, MAX, BOOL_AND, BOOL_OR -> true;
      default -> false;
    };
  }

  private static boolean takesNulls(AggregateCall call) {
    return call.kind() == AggregateCall.Kind.SINGLE_VALUE
        || (Collector.collects(call.kind()) && call.kind() != AggregateCall.Kind.STRING_AGG);
  }
}
