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
import java.util.function.Function;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorNode;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Task} on the frames of a {@link Span}, and saves it at the span's end or before
 * Streams commits, whichever is first. A task with work left sends itself a record, since only the
 * output of a record's processing is fenced and committed with that record's offset.
 */
final class TaskProcessor implements Processor<byte[], byte[], byte[], byte[]> {
  /** Well under a second's work, far within a transaction's timeout. */
  private static final long FUEL = 200_000;

  /** After so long without a record, what is at hand is saved and committed. */
  private static final Duration QUIET = Duration.ofMillis(100);

  private static final int RESUME_CELL = 1;

  /**
   * A task, and what ties it to Kafka.
   *
   * @param stores the first of which is the task's own
   * @param durable what lies under those
   */
  record Wiring(
      Task task,
      List<Store> stores,
      List<DurableStore> durable,
      Outbox outbox,
      Runnable sendResume) {}

  private final Function<ProcessorContext<byte[], byte[]>, Wiring> wire;
  private final Inputs inputs;
  private final Transactions transactions;
  private final long mostUncommittedBytes;
  private @Nullable Running running;

  TaskProcessor(
      Function<ProcessorContext<byte[], byte[]>, Wiring> wire,
      Inputs inputs,
      Transactions transactions,
      long mostUncommittedBytes) {
    this.wire = wire;
    this.inputs = inputs;
    this.transactions = transactions;
    this.mostUncommittedBytes = mostUncommittedBytes;
  }

  /** Writes to no store, since Streams would not count that as something to commit. */
  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    Running now =
        new Running((InternalProcessorContext<byte[], byte[]>) context, wire.apply(context));
    running = now;
    now.wiring.durable().forEach(store -> store.beforeCommit(now::saveBeforeCommit));
    if (now.wiring.task().isOwedARun() && !now.resumeUnderWay) {
      // This is not fenced, but one Resume too many does no harm.
      now.wakes = true;
      now.watch();
    }
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Running now = requireNonNull(running);
    now.guard(() -> now.take(record));
  }

  @Override
  public void close() {
    running = null;
  }

  /** All that is held in memory. Streams may drop what was not committed, and start over. */
  private final class Running {
    final InternalProcessorContext<byte[], byte[]> context;
    final ProcessorNode<?, ?, ?, ?> node;
    final Wiring wiring;
    final Reassembler frames;
    final Cell resuming;
    final Span span = new Span();
    @Nullable ProcessorRecordContext lastRecord;
    long lastNanos = System.nanoTime();
    @Nullable Cancellable watch;

    /** Whether the task is to be sent a Resume unasked. */
    boolean wakes;

    boolean resumeUnderWay;

    /** Whether some work is under way, or has thrown. */
    boolean torn;

    Running(InternalProcessorContext<byte[], byte[]> context, Wiring wiring) {
      this.context = context;
      this.node = context.currentNode();
      this.wiring = wiring;
      frames = new Reassembler(Space.FRAGMENTS.of(wiring.stores().get(0)));
      resuming = new Cell(Space.COUNTERS.of(wiring.stores().get(0)), RESUME_CELL);
      resumeUnderWay = Row.of(true).equals(resuming.get());
    }

    void guard(Runnable work) {
      if (torn) {
        throw new StreamsException("a task that has failed cannot go on");
      }
      torn = true;
      try {
        work.run();
      } catch (StoreException e) {
        throw e.fault(); // Streams picks its recovery by the exception's class.
      }
      torn = false;
    }

    void take(Record<byte[], byte[]> record) {
      if (lastRecord == null) {
        wiring.stores().forEach(Space::stamp);
      }
      ProcessorRecordContext place = context.recordContext();
      lastRecord = place;
      byte[] frame = frames.add(Address.of(record.key()).sender(), record.value());
      for (Message message : frame == null ? List.<Message>of() : Frames.decode(frame)) {
        receive(message);
      }
      span.add(record.value().length);
      boolean full = span.isFull() || transactions.isOverdue();
      if (full
          || (!span.expectsMore()
              && inputs.isLast(place.topic(), place.partition(), place.offset()))) {
        save(advance());
      } else if (span.takeStep() && (!advance() || holdsTooMuch())) {
        full = true;
        save(false);
      }
      lastNanos = System.nanoTime();
      if (!span.isOpen() && (wiring.outbox().takeAwaited() || full)) {
        commit();
      } else {
        watch();
      }
    }

    /** Sees to it that a commit comes even if no further record does. */
    void watch() {
      if (watch == null) {
        watch =
            context.schedule(
                QUIET, PunctuationType.WALL_CLOCK_TIME, time -> guard(this::commitIfQuiet));
      }
    }

    private void commitIfQuiet() {
      if (wakes) {
        wakes = false;
        wiring.sendResume().run();
        wiring.outbox().flush();
      }
      if (System.nanoTime() - lastNanos >= QUIET.toNanos()) {
        if (span.isOpen()) {
          save(advance());
        }
        commit();
      }
    }

    private void commit() {
      context.commit();
      if (watch != null && !wakes) {
        watch.cancel();
        watch = null;
      }
    }

    /** Streams' own caches send their records on in the same way. */
    void saveBeforeCommit() {
      if (span.isOpen()) {
        ProcessorNode<?, ?, ?, ?> otherNode = context.currentNode();
        ProcessorRecordContext otherRecord = context.recordContext();
        context.setCurrentNode(node);
        context.setRecordContext(lastRecord);
        try {
          guard(() -> save(!transactions.isOverdue()));
        } finally {
          context.setCurrentNode(otherNode);
          context.setRecordContext(otherRecord);
        }
      }
    }

    private void receive(Message message) {
      if (message instanceof Message.Resume) {
        if (span.isOpen()) {
          save(advance()); // A run that brings changes does no chores, so this gets its own.
        }
        resumeUnderWay = false;
        return;
      }
      wiring.task().receive(message);
      if (message instanceof Message.Load) {
        wiring.outbox().await(); // A load beside live views is paced by the committed offset.
      }
    }

    /** Returns false if the work had to be broken off. */
    private boolean advance() {
      // Streams may hand over the rest of a poll before it commits. That waits in the inbox.
      while (!transactions.isOverdue() && !span.isOverdue() && !holdsTooMuch()) {
        Fuel fuel = new Fuel(FUEL);
        wiring.task().advance(fuel);
        if (fuel.isLeft()) {
          return true;
        }
      }
      return false;
    }

    private void save(boolean withFuel) {
      if (wiring.task().run(new Fuel(withFuel ? FUEL : 1)) && !resumeUnderWay) {
        wiring.sendResume().run();
        resumeUnderWay = true;
      }
      resuming.set(Row.of(resumeUnderWay));
      wiring.outbox().flush();
      wiring.durable().forEach(store -> store.log(context));
      span.close();
    }

    private boolean holdsTooMuch() {
      long bytes = wiring.task().unsavedBytes();
      for (DurableStore store : wiring.durable()) {
        bytes += store.approximateNumUncommittedBytes();
      }
      return bytes > mostUncommittedBytes;
    }
  }
}
