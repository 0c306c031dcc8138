package io.freshet.topology.operator.window;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.WindowCall;
import io.freshet.topology.operator.aggregate.Aggregation;
import io.freshet.topology.operator.aggregate.Collector;
import io.freshet.topology.operator.state.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a window, compiled. Aggregates of the whole partition, and its size where a call
 * needs that, are <em>totals</em>: they are kept as a GROUP BY keeps them, and need no sweep.
 */
final class WindowFunctions {
  private static final AggregateCall COUNT =
      new AggregateCall(
          AggregateCall.Kind.COUNT, List.of(), false, -1, List.of(), List.of(), Type.BIGINT);

  private final List<Type> types;
  private final boolean ordered;
  private final ExpressionCompiler compiler;
  private final List<AggregateCall> totalCalls = new ArrayList<>();
  private final List<Integer> distanceColumns = new ArrayList<>();
  private final List<SuffixExtreme.Index> indexes = new ArrayList<>();
  private final List<Tracker.Factory> factories;
  private final Aggregation totals;

  WindowFunctions(Plan.Window node, ExpressionCompiler compiler) {
    this.types = node.input().types();
    this.ordered = !node.order().isEmpty();
    this.compiler = compiler;
    this.factories = node.calls().stream().map(this::compile).toList();
    this.totals = new Aggregation(types, totalCalls, compiler);
  }

  Aggregation totals() {
    return totals;
  }

  /** The arguments that say how far from a row its value is found; nearly always constants. */
  Row distances(Row row) {
    return row.select(distanceColumns);
  }

  /** Tells the calls that keep an index of a row's copy that has come or gone. */
  void index(Store partition, byte[] key, Row row, boolean present) {
    indexes.forEach(index -> index.update(partition, key, row, present));
  }

  List<Tracker> open(Checkpoint.Reader state, SortedRows rows, Outcome totals) {
    List<Tracker> trackers = new ArrayList<>(factories.size());
    for (Tracker.Factory factory : factories) {
      trackers.add(factory.open(state, rows, totals));
    }
    return trackers;
  }

  private Tracker.Factory compile(WindowCall call) {
    return switch (call.kind()) {
      case ROW_NUMBER, RANK, DENSE_RANK -> (state, rows, known) -> new Rank(call.kind(), state);
      case PERCENT_RANK -> {
        ToLongFunction<Outcome> size = size();
        yield (state, rows, known) ->
            new Share(
                new Rank(WindowCall.Kind.RANK, state),
                rank -> (rank - 1.0) / Math.max(1, size.applyAsLong(known) - 1));
      }
      case CUME_DIST -> {
        ToLongFunction<Outcome> size = size();
        Tracker.Factory soFar = aggregate(COUNT, WindowCall.Frame.DEFAULT);
        yield (state, rows, known) ->
            new Share(
                soFar.open(state, rows, known), count -> (double) count / size.applyAsLong(known));
      }
      case NTILE -> {
        ToLongFunction<Outcome> size = size();
        yield (state, rows, known) ->
            new Tile(call.arguments().get(0), size.applyAsLong(known), state);
      }
      case LAG, LEAD -> {
        noteDistance(call);
        yield (state, rows, known) -> new Neighbour(call, state, rows);
      }
      case FIRST_VALUE, NTH_VALUE -> {
        noteDistance(call);
        yield (state, rows, known) -> new NthValue(call, state, rows);
      }
      case LAST_VALUE -> (state, rows, known) -> new LastValue(call, state, rows);
      case AGGREGATE -> aggregate(requireNonNull(call.aggregate()), call.frame());
    };
  }

  private Tracker.Factory aggregate(AggregateCall call, WindowCall.Frame frame) {
    if (Collector.collects(call.kind())) {
      Supplier<Collector> collectors =
          () -> new Collector(call.kind(), call.arguments(), types, compiler);
      return (state, rows, known) ->
          new FrameListing(frame, call.filter(), collectors, state, rows);
    }
    if (isWhole(frame)) {
      int place = total(call);
      return (state, rows, known) -> new Total(known, place);
    }
    if (call.kind() == AggregateCall.Kind.MIN || call.kind() == AggregateCall.Kind.MAX) {
      if (frame.end() == null) {
        SuffixExtreme.Index index = new SuffixExtreme.Index(call, types, indexes.size());
        indexes.add(index);
        return (state, rows, known) -> new SuffixExtreme(frame, index, state, rows);
      }
      Comparator<Object> order = Comparisons.of(types.get(call.arguments().get(0)));
      Comparator<Object> betterFirst =
          call.kind() == AggregateCall.Kind.MIN ? order : order.reversed();
      return (state, rows, known) -> new FrameExtreme(frame, call, betterFirst, state, rows);
    }
    Aggregation aggregation = new Aggregation(types, List.of(call), compiler);
    return (state, rows, known) -> new FrameSum(frame, aggregation, state, rows);
  }

  private boolean isWhole(WindowCall.Frame frame) {
    boolean allPeers = frame.peers() && !ordered;
    Long start = frame.start();
    Long end = frame.end();
    return (start == null || (allPeers && start <= 0)) && (end == null || (allPeers && end >= 0));
  }

  private void noteDistance(WindowCall call) {
    if (call.arguments().size() > 1) {
      distanceColumns.add(call.arguments().get(1));
    }
  }

  private ToLongFunction<Outcome> size() {
    int place = total(COUNT);
    return known -> known.error() == null ? (Long) requireNonNull(known.values().get(place)) : 1;
  }

  private int total(AggregateCall call) {
    if (!totalCalls.contains(call)) {
      totalCalls.add(call);
    }
    return totalCalls.indexOf(call);
  }

  /** One of the totals. */
  private record Total(Outcome totals, int place) implements Tracker {
    @Override
    public void arrive(SortedRows.Entry current) {}

    @Override
    public @Nullable Object value(SortedRows.Entry current) {
      return totals.values().get(place);
    }

    @Override
    public void write(Checkpoint.Writer state) {}
  }

  /** A count of rows as a share of the partition. */
  private record Share(Tracker count, LongToDoubleFunction share) implements Tracker {
    @Override
    public void arrive(SortedRows.Entry current) {
      count.arrive(current);
    }

    @Override
    public boolean step(SortedRows.Entry current) {
      return count.step(current);
    }

    @Override
    public Object value(SortedRows.Entry current) {
      return share.applyAsDouble((Long) requireNonNull(count.value(current)));
    }

    @Override
    public byte[] floor() {
      return count.floor();
    }

    @Override
    public void write(Checkpoint.Writer state) {
      count.write(state);
    }
  }
}
