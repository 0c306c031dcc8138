package io.freshet.topology.dataflow;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.store.Keys;
import io.freshet.core.store.PrefixedStore;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.topology.operator.OperatorContext;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.MeteredStore;
import io.freshet.topology.task.Space;
import java.nio.ByteBuffer;
import java.util.List;

/** One call of an operator: its state, its fuel, and what it emits. */
final class OperatorCall implements OperatorContext {
  private final Dataflow dataflow;
  private final Node node;
  private final Store state;
  private final Fuel fuel;
  private final boolean firstPartition;
  private final RowSum output = new RowSum();
  private final Errors errors = new Errors();

  OperatorCall(Dataflow dataflow, Node node, Store store, Fuel fuel, boolean firstPartition) {
    this.dataflow = dataflow;
    this.node = node;
    this.state = new MeteredStore(stateOf(store, dataflow.generation(), node.id), fuel);
    this.fuel = fuel;
    this.firstPartition = firstPartition;
  }

  static Store stateOf(Store store, long generation, int node) {
    byte[] number = ByteBuffer.allocate(Short.BYTES).putShort((short) node).array();
    return new PrefixedStore(store, Keys.concat(Space.ownedBy(generation), number));
  }

  /** Sends on what the operator emitted. */
  void finish(long epoch) {
    dataflow.emit(node, output.toList(), errors, epoch);
  }

  @Override
  public Store store() {
    return state;
  }

  @Override
  public void emit(Row row, long weight) {
    fuel.burn(row.footprint());
    output.add(row, weight);
  }

  @Override
  public void fail(String message, Row row, List<Type> types, long weight) {
    fuel.burn(0);
    errors.add(message, row, types, weight);
  }

  @Override
  public boolean hasFuel() {
    return fuel.isLeft();
  }

  @Override
  public boolean isFirstPartition() {
    return firstPartition;
  }
}
