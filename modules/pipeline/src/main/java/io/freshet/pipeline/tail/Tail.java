package io.freshet.pipeline.tail;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.text.ValueText;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.FrameReader;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.logs.Hold;
import io.freshet.pipeline.logs.Logs;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.status.Sinks;
import io.freshet.pipeline.views.Names;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one fast view's deltas from its group's log, from the first that its table lacks. */
public final class Tail implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);

  /** Of heap. A larger epoch is read again once its commit time is known. */
  private static final long MAX_BYTES = 8 << 20;

  /** One row, as the source would print it, with how often it is added or removed. */
  public record Delta(
      List<@Nullable String> values, long weight, long epoch, Instant committedAt) {}

  private final Kafka kafka;
  private final Capture capture;
  private final Sinks sinks;
  private final PlannedGeneration view;
  private final String topic;
  private final Hold hold;
  private final FrameReader log;
  private long epochStart;
  private @Nullable RowSum open = new RowSum();

  private Tail(Kafka kafka, Capture capture, Sinks sinks, Logs logs, PlannedGeneration view) {
    this.kafka = kafka;
    this.capture = capture;
    this.sinks = sinks;
    this.view = view;
    this.topic = kafka.topics(capture.definition()).deltas(view.group());
    this.log = kafka.reader(topic);
    this.hold = logs.hold(topic);
  }

  /** Starts on a view that is filled. */
  public static Tail open(Kafka kafka, Capture capture, Sinks sinks, Logs logs, String name) {
    Definition definition = capture.definition();
    PlannedGeneration view = Names.view(definition, name);
    if (definition.groupOf(view).isComplete()) {
      throw new FreshetException(
          ErrorCode.BAD_USAGE,
          "the view " + name + " is refreshed completely, so it has no deltas",
          "See _freshet.refresh_history in the target for what each refresh changed.");
    }
    Tail tail = new Tail(kafka, capture, sinks, logs, view);
    try {
      long start = tail.log.startOffset();
      tail.epochStart =
          sinks.reports().stream()
              .flatMap(target -> target.group(definition, view.group()).stream())
              .map(group -> group.checkpoint().offset())
              .filter(offset -> offset >= start)
              .max(Comparator.naturalOrder())
              .orElseGet(tail.log::endOffset);
      tail.log.seek(tail.epochStart);
      return tail;
    } catch (RuntimeException fault) {
      tail.close();
      throw fault;
    }
  }

  public List<Column> columns() {
    return view.generation().table().columns();
  }

  /**
   * Hands over the deltas of the epochs that end within a moment.
   *
   * @throws FreshetException with {@link ErrorCode#STOPPED} once the view is filled anew or goes
   */
  public void poll(Consumer<Delta> deltas) throws InterruptedException {
    sinks.pause(Duration.ZERO);
    List<FrameReader.Frame> frames = log.poll(POLL);
    for (FrameReader.Frame frame : frames) {
      for (Message message : frame.messages()) {
        if (message instanceof Message.EpochEnd end) {
          endEpoch(end, frame.nextOffset(), deltas);
        } else if (open != null) {
          open.addAll(rowsOf(message));
          open = open.footprint() > MAX_BYTES ? null : open;
        }
      }
    }
    if (frames.isEmpty() && !capture.definition().topicIds().containsKey(topic)) {
      throw ended();
    }
  }

  @Override
  public void close() {
    hold.close();
    log.close();
  }

  private void endEpoch(Message.EpochEnd end, long nextOffset, Consumer<Delta> deltas) {
    if (end.generations().stream().noneMatch(standing -> standing.generation() == view.id())) {
      throw ended();
    }
    Consumer<WeightedRow> print =
        row ->
            deltas.accept(
                new Delta(texts(row.row()), row.weight(), end.epoch(), end.commit().time()));
    if (open != null) {
      open.toList().stream()
          .sorted(Comparator.comparingInt(row -> Long.signum(row.weight())))
          .forEach(print);
    } else {
      try (FrameReader again = kafka.reader(topic)) {
        again.read(
            epochStart,
            nextOffset,
            frame -> frame.messages().forEach(message -> rowsOf(message).forEach(print)));
      }
    }
    open = new RowSum();
    epochStart = nextOffset;
    hold.moveTo(nextOffset);
  }

  private List<WeightedRow> rowsOf(Message message) {
    return message instanceof Message.Deltas some && some.generation() == view.id()
        ? some.rows()
        : List.of();
  }

  private List<@Nullable String> texts(Row row) {
    List<@Nullable String> texts = new ArrayList<>();
    for (Column column : columns()) {
      Object value = row.get(texts.size());
      texts.add(value == null ? null : ValueText.format(value, column.type()));
    }
    return texts;
  }

  private FreshetException ended() {
    return new FreshetException(
        ErrorCode.STOPPED,
        "the view "
            + view.view()
            + " has been filled anew or is no longer kept, so its deltas end here",
        "Read its table, and start `freshet tail` again.");
  }
}
