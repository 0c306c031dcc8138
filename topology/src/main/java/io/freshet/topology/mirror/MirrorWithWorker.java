package io.freshet.topology.mirror;

import io.freshet.core.store.Store;
import io.freshet.log.definition.Layout;
import io.freshet.log.frame.Message;
import io.freshet.topology.dataflow.DeltaLogs;
import io.freshet.topology.dataflow.Worker;
import io.freshet.topology.task.Exchange;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Task;

/** The whole topology in one task, for a pipeline with one partition: no rows cross Kafka. */
public final class MirrorWithWorker implements Task {
  private final Worker worker;
  private final Mirror mirror;

  public MirrorWithWorker(Layout layout, Store mirrorStore, Store operatorStore, DeltaLogs logs) {
    Exchange within = new Within();
    mirror = new Mirror(layout, mirrorStore, within);
    worker =
        new Worker(
            0,
            1,
            operatorStore,
            within,
            (group, message) -> {
              noteDeltas(message);
              logs.append(group, message);
            });
  }

  /** Whether this layout has run on the mirror's store before. */
  public boolean hasRun() {
    return mirror.hasRun();
  }

  @Override
  public boolean isOwedARun() {
    return mirror.isOwedARun();
  }

  @Override
  public void receive(Message message) {
    mirror.receive(message);
  }

  @Override
  public boolean run(Fuel fuel) {
    work(fuel, false);
    boolean mirrorHasWork = mirror.save(fuel);
    return worker.run(fuel) || mirrorHasWork;
  }

  @Override
  public void advance(Fuel fuel) {
    work(fuel, true);
  }

  @Override
  public long unsavedBytes() {
    return worker.unsavedBytes();
  }

  /** While sums are being held, a longer epoch has fewer deltas for each change, so it goes on. */
  private void noteDeltas(Message message) {
    if (message instanceof Message.Deltas deltas && worker.heldBytes() == 0) {
      mirror.noteDeltas(deltas.rows());
    }
  }

  /** The mirror makes more rows only once the worker is done with the last. */
  private void work(Fuel fuel, boolean moreMayCome) {
    do {
      worker.advance(fuel);
    } while (fuel.isLeft() && mirror.step(fuel, moreMayCome));
  }

  private final class Within implements Exchange {
    @Override
    public void send(int partition, Message message) {
      worker.receive(message);
    }

    @Override
    public void giveWay(Fuel fuel) {
      worker.advance(fuel.whole());
    }
  }
}
