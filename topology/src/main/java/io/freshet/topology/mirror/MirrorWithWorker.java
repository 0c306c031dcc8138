package io.freshet.topology.mirror;

import io.freshet.core.store.Store;
import io.freshet.log.definition.Layout;
import io.freshet.log.frame.Message;
import io.freshet.topology.dataflow.DeltaLogs;
import io.freshet.topology.dataflow.Worker;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Task;

/** The whole topology in one task, for a pipeline with one partition: no rows cross Kafka. */
public final class MirrorWithWorker implements Task {
  private final Worker worker;
  private final Mirror mirror;

  public MirrorWithWorker(Layout layout, Store mirrorStore, Store operatorStore, DeltaLogs logs) {
    worker = new Worker(0, 1, operatorStore, this::send, logs);
    mirror = new Mirror(layout, mirrorStore, this::send);
  }

  /** Whether this layout has run on the mirror's store before. */
  public boolean hasRun() {
    return mirror.hasRun();
  }

  @Override
  public boolean isOwedARun() {
    return mirror.isOwedARun();
  }

  private void send(int partition, Message message) {
    worker.receive(message);
  }

  @Override
  public void receive(Message message) {
    mirror.receive(message);
  }

  @Override
  public boolean run(Fuel fuel) {
    // The mirror makes more rows only once the worker is done with the last.
    boolean outOfFuel = worker.work(fuel);
    while (!outOfFuel && mirror.step(fuel)) {
      outOfFuel = worker.work(fuel);
    }
    boolean mirrorHasWork = mirror.save();
    return worker.save(fuel) || mirrorHasWork || outOfFuel;
  }
}
