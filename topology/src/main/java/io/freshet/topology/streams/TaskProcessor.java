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
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Task} for each frame. A task with work left sends itself a record, since only the
 * output of a record's processing is fenced and committed with that record's offset.
 */
final class TaskProcessor implements Processor<byte[], byte[], byte[], byte[]> {
  /** About a second's work, far within a transaction's timeout. */
  private static final long FUEL = 200_000;

  /** Of capture's frames that wait for those behind them, to be worked on together. */
  private static final int MOST_HELD_BYTES = 256 << 10;

  private static final int RESUME_CELL = 1;

  /**
   * A task, and what ties it to Kafka.
   *
   * @param stores the first of which is the task's own
   */
  record Wiring(Task task, List<Store> stores, Outbox outbox, Runnable sendResume) {}

  /** All that is held in memory. Streams may drop what was not committed, and start over. */
  private static final class Running {
    final ProcessorContext<byte[], byte[]> context;
    final Wiring wiring;
    final Reassembler frames;
    final Cell resuming;
    boolean stamped;
    long heldBytes;

    Running(ProcessorContext<byte[], byte[]> context, Wiring wiring) {
      this.context = context;
      this.wiring = wiring;
      frames = new Reassembler(Space.FRAGMENTS.of(wiring.stores().get(0)));
      resuming = new Cell(Space.COUNTERS.of(wiring.stores().get(0)), RESUME_CELL);
    }

    boolean isResumeUnderWay() {
      return Row.of(true).equals(resuming.get());
    }
  }

  private final Function<ProcessorContext<byte[], byte[]>, Wiring> wire;
  private final Inputs inputs;
  private final Transactions transactions;
  private @Nullable Running running;

  TaskProcessor(
      Function<ProcessorContext<byte[], byte[]>, Wiring> wire,
      Inputs inputs,
      Transactions transactions) {
    this.wire = wire;
    this.inputs = inputs;
    this.transactions = transactions;
  }

  /** Writes to no store, since Streams would not count that as something to commit. */
  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    Running now = new Running(context, wire.apply(context));
    running = now;
    if (now.wiring.task().isOwedARun() && !now.isResumeUnderWay()) {
      // This is not fenced, but one Resume too many does no harm.
      AtomicReference<Cancellable> once = new AtomicReference<>();
      once.set(
          context.schedule(
              Duration.ofMillis(1),
              PunctuationType.WALL_CLOCK_TIME,
              time -> {
                requireNonNull(once.get()).cancel();
                now.wiring.sendResume().run();
                now.wiring.outbox().flush();
                now.wiring.outbox().commitIfAwaited();
              }));
    }
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Running now = requireNonNull(running);
    RecordMetadata place = now.context.recordMetadata().orElseThrow();
    boolean last = inputs.isLast(place.topic(), place.partition(), place.offset());
    try {
      if (!now.stamped) {
        now.wiring.stores().forEach(Space::stamp);
        now.stamped = true;
      }
      byte[] frame = now.frames.add(Address.of(record.key()).sender(), record.value());
      if (frame != null) {
        List<Message> messages = Frames.decode(frame);
        now.heldBytes += frame.length;
        boolean hold =
            !last
                && now.heldBytes < MOST_HELD_BYTES
                && messages.stream().allMatch(TaskProcessor::mayWait);
        run(
            now,
            messages,
            hold,
            hold && inputs.isFollowed(place.topic(), place.partition(), place.offset()));
      }
    } catch (StoreException e) {
      throw e.fault(); // Streams picks its recovery by the exception's class.
    }
    if (last) {
      now.wiring.outbox().commitIfAwaited();
    }
  }

  @Override
  public void close() {
    running = null;
  }

  private static boolean mayWait(Message message) {
    return message instanceof Message.Changes
        || message instanceof Message.Commit
        || message instanceof Message.Bookmark;
  }

  /**
   * @param hold whether the messages are only to be put in the inbox
   * @param followed whether a later record is sure to bring another run
   */
  private void run(Running now, List<Message> messages, boolean hold, boolean followed) {
    Wiring wiring = now.wiring;
    boolean resumeUnderWay = now.isResumeUnderWay();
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
    // Streams may hand over the rest of a poll before it commits. That waits in the inbox.
    Fuel fuel = new Fuel(hold ? 0 : transactions.isOverdue() ? 1 : FUEL);
    now.heldBytes = hold ? now.heldBytes : 0;
    if (wiring.task().run(fuel) && !resumeUnderWay && !followed) {
      wiring.sendResume().run();
      resumeUnderWay = true;
    }
    now.resuming.set(Row.of(resumeUnderWay));
    wiring.outbox().flush();
  }
}
