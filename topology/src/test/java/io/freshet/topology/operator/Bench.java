package io.freshet.topology.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.MemoryStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * Runs one operator as harshly as its contract allows: built anew for every call, with as little
 * fuel as the test says. It checks that no weight falls below zero, and counts the work.
 */
final class Bench {
  static final int AMPLE_FUEL = 20_000;

  private final Plan node;
  private final ExpressionCompiler compiler = new ExpressionCompiler("UTC");
  private final MemoryStore memory = new MemoryStore();
  private final Map<Row, Long> output = new HashMap<>();
  private final Map<Row, Long> errors = new HashMap<>();
  private int fuel = AMPLE_FUEL;
  private Cost cost = new Cost();

  /** The work done since {@link #measure} began. */
  static final class Cost {
    long gets;
    long writes;
    long scans;
    long visited;
    long emitted;
    long calls;
    long dearestCall;

    long accesses() {
      return gets + writes + scans + visited;
    }
  }

  Bench(Plan node) {
    this.node = node;
  }

  Bench fuel(int amount) {
    fuel = amount;
    return this;
  }

  Bench apply(int input, List<WeightedRow> batch) {
    Remainder rest = new Remainder(batch, null);
    while (rest != null) {
      Remainder now = rest;
      byte[] cursor = now.cursor() == null ? null : now.cursor().array();
      rest = call((operator, context) -> operator.apply(input, now.batch(), cursor, context));
    }
    return this;
  }

  Bench endEpoch() {
    boolean done = false;
    while (!done) {
      done = call(Operator::endEpoch);
    }
    return this;
  }

  /** One epoch of changes to the first input. */
  Bench epoch(WeightedRow... changes) {
    return apply(0, List.of(changes)).endEpoch();
  }

  /** Inserts a row for each number below a count, in batches, and ends the epoch. */
  Bench load(int input, int count, LongFunction<Row> row) {
    for (int from = 0; from < count; from += 1000) {
      apply(
          input,
          LongStream.range(from, Math.min(count, from + 1000))
              .mapToObj(i -> new WeightedRow(row.apply(i), 1))
              .toList());
    }
    return endEpoch();
  }

  Cost measure(Runnable work) {
    Cost measured = new Cost();
    cost = measured;
    work.run();
    cost = new Cost();
    return measured;
  }

  Map<Row, Long> output() {
    return output;
  }

  List<String> errors() {
    return errors.keySet().stream().map(error -> (String) error.get(0)).distinct().toList();
  }

  int storedEntries() {
    return memory.size();
  }

  static WeightedRow insert(Object... values) {
    return new WeightedRow(Row.of(values), 1);
  }

  static WeightedRow delete(Object... values) {
    return new WeightedRow(Row.of(values), -1);
  }

  private <T> T call(BiFunction<Operator, OperatorContext, T> action) {
    Call call = new Call();
    Operator operator = Operators.create(node, compiler);
    T result = action.apply(operator, call);
    operator.save(call);
    cost.calls++;
    cost.emitted += call.emitted.size();
    cost.dearestCall = Math.max(cost.dearestCall, call.burnt);
    commit(call.emitted, output);
    commit(call.failed, errors);
    return result;
  }

  private static void commit(RowSum changes, Map<Row, Long> weights) {
    for (WeightedRow change : changes.toList()) {
      Long weight =
          weights.merge(change.row(), change.weight(), (a, b) -> a + b == 0 ? null : a + b);
      if (weight != null && weight < 0) {
        throw new AssertionError("deleted more often than inserted: " + change.row());
      }
    }
  }

  private final class Call implements OperatorContext, Store {
    private final RowSum emitted = new RowSum();
    private final RowSum failed = new RowSum();
    private long burnt;
    private int openScans;

    @Override
    public Store store() {
      return this;
    }

    @Override
    public void emit(Row row, long weight) {
      burnt++;
      emitted.add(row, weight);
    }

    @Override
    public void fail(String message, Row row, List<Type> types, long weight) {
      assertThat(types).hasSize(row.size());
      failed.add(Row.of(message).concat(row), weight);
    }

    @Override
    public boolean hasFuel() {
      return burnt < fuel;
    }

    @Override
    public boolean isFirstPartition() {
      return true;
    }

    @Override
    public byte[] get(byte[] key) {
      burnt++;
      cost.gets++;
      return memory.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
      write();
      memory.put(key, value);
    }

    @Override
    public void delete(byte[] key) {
      write();
      memory.delete(key);
    }

    @Override
    public void scan(byte[] from, byte[] to, Visitor visitor) {
      scan(() -> memory.scan(from, to, counting(visitor)));
    }

    @Override
    public void scanBackward(byte[] from, byte[] to, Visitor visitor) {
      scan(() -> memory.scanBackward(from, to, counting(visitor)));
    }

    private void write() {
      if (openScans > 0) {
        throw new AssertionError("a write during a scan");
      }
      burnt++;
      cost.writes++;
    }

    private void scan(Runnable scan) {
      burnt++;
      cost.scans++;
      openScans++;
      scan.run();
      openScans--;
    }

    private Visitor counting(Visitor visitor) {
      return (key, value) -> {
        burnt++;
        cost.visited++;
        return visitor.visit(key, value);
      };
    }
  }
}
