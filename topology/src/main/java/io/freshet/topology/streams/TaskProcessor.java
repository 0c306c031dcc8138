package io.freshet.topology.streams;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.store.Store;
import io.freshet.core.store.StoreException;
import io.freshet.log.frame.Frames;
import io.freshet.log.frame.Message;
import io.freshet.log.split.Reassembler;
import io.freshet.topology.task.Cell;
import io.freshet.topology.task.Fuel;
import io.freshet.topology.task.Space;
import io.freshet.topology.task.Task;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Task} for each frame. A task with work left sends itself a record, since only the
 * output of a record's processing is fenced and committed with that record's offset.
 */
final class TaskProcessor implements Processor<byte[], byte[], byte[], byte[]> {
  /** About a second's work, far within a transaction's timeout. */
  private static final long FUEL = 200_000;

  private static final int RESUME_CELL = 1;

  /** A task, and what ties it to Kafka. */
  record Wiring(Task task, Store store, Outbox outbox, Runnable sendResume) {}

  private record Running(
      ProcessorContext<byte[], byte[]> context, Wiring wiring, Reassembler frames, Cell resuming) {}

  private final Function<ProcessorContext<byte[], byte[]>, Wiring> wire;
  private final Fetches.Last fetched;
  private @Nullable Running running;

  TaskProcessor(Function<ProcessorContext<byte[], byte[]>, Wiring> wire, Fetches.Last fetched) {
    this.wire = wire;
    this.fetched = fetched;
  }

  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    Wiring wiring = wire.apply(context);
    running =
        new Running(
            context,
            wiring,
            new Reassembler(Space.FRAGMENTS.of(wiring.store())),
            new Cell(Space.COUNTERS.of(wiring.store()), RESUME_CELL));
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Running now = requireNonNull(running);
    try {
      byte[] frame = now.frames().add(Address.of(record.key()).sender(), record.value());
      if (frame != null) {
        run(now.wiring(), now.resuming(), Frames.decode(frame));
      }
    } catch (StoreException e) {
      throw e.fault(); // Streams picks its recovery by the exception's class.
    }
    now.context()
        .recordMetadata()
        .filter(place -> fetched.isAt(place.topic(), place.partition(), place.offset()))
        .ifPresent(place -> now.wiring().outbox().commitIfAwaited());
  }

  private static void run(Wiring wiring, Cell resuming, List<Message> messages) {
    boolean resumeUnderWay = Row.of(true).equals(resuming.get());
    for (Message message : messages) {
      if (message instanceof Message.Resume) {
        resumeUnderWay = false;
      } else {
        wiring.task().receive(message);
      }
      if (message instanceof Message.Load) {
        wiring.outbox().await(); // A load beside live views is paced by the committed offset.
      }
    }
    if (wiring.task().run(new Fuel(FUEL)) && !resumeUnderWay) {
      wiring.sendResume().run();
      resumeUnderWay = true;
    }
    resuming.set(Row.of(resumeUnderWay));
    wiring.outbox().flush();
  }
}
