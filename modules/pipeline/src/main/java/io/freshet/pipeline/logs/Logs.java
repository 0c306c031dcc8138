package io.freshet.pipeline.logs;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.Extent;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.results.Results;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Stage;
import io.freshet.pipeline.status.Inquiry;
import io.freshet.pipeline.status.Sinks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trims each log to its slowest reader. A reader that is released, by name or because the log has
 * grown too much without it, is filled again when it next reads.
 */
public final class Logs implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Logs.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration ROUND = Duration.ofSeconds(30);

  private final Kafka kafka;
  private final Capture capture;
  private final Results results;
  private final Sinks sinks;
  private final long maxBytes;
  private final Stage stage = Stage.retryingAll("log trimmer");
  private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> lastSizes = new HashMap<>();
  private final Inquiry<List<LogStatus>> inquiry = new Inquiry<>(this::status);
  private @Nullable Registry registry;
  private long lastRound = System.nanoTime();

  /**
   * Keeps a pipeline's logs.
   *
   * @param maxBytes how much a log may grow while a reader stands still
   */
  public Logs(Kafka kafka, Capture capture, Results results, Sinks sinks, long maxBytes) {
    this.kafka = kafka;
    this.capture = capture;
    this.results = results;
    this.sinks = sinks;
    this.maxBytes = maxBytes;
  }

  public void start(Consumer<Throwable> onFailure) {
    stage.start(this::attempt, onFailure);
  }

  /** Holds all that a log has now. */
  public synchronized Hold hold(String topic) {
    return new Hold(topic, holds);
  }

  /** As {@link #status}, but empty if Kafka does not tell in time. */
  public Optional<List<LogStatus>> inquire() {
    return inquiry.answer();
  }

  public synchronized List<LogStatus> status() {
    Definition definition = capture.definition();
    Map<String, Extent> extents = extents(definition);
    String changes = kafka.topics(definition).changes();
    LogStatus.Reader topology =
        new LogStatus.Reader(
            "topology", kafka.topology(definition).offset().orElse(0), LogStatus.Standing.ACTIVE);
    List<LogStatus> logs = new ArrayList<>();
    logs.add(
        LogStatus.of("changes", changes, requireNonNull(extents.get(changes)), List.of(topology)));
    List<Message.Reader> readers = readers(definition);
    for (PlannedGroup group : definition.groups()) {
      String topic = kafka.topics(definition).log(group);
      Extent extent = requireNonNull(extents.get(topic));
      logs.add(
          LogStatus.of(
              group.group().name(),
              topic,
              extent,
              readers.stream()
                  .filter(reader -> reader.topic().equals(topic))
                  .sorted(Comparator.comparingLong(Message.Reader::offset))
                  .map(
                      reader ->
                          new LogStatus.Reader(
                              reader.target(), reader.offset(), standing(reader, extent)))
                  .toList()));
    }
    return logs;
  }

  /**
   * Trims now.
   *
   * @param release the name of a target or a group to let go of first, or null
   */
  public synchronized List<LogStatus> purge(@Nullable String release) {
    Definition definition = capture.definition();
    Map<String, String> groupByTopic = new HashMap<>();
    definition
        .groups()
        .forEach(
            group -> groupByTopic.put(kafka.topics(definition).log(group), group.group().name()));
    Predicate<Message.Reader> named =
        reader ->
            release != null
                && (release.equals(reader.target())
                    || release.equals(groupByTopic.get(reader.topic())));
    List<Message.Reader> readers = readers(definition);
    if (release != null && readers.stream().noneMatch(named)) {
      Set<String> known = new TreeSet<>(groupByTopic.values());
      readers.forEach(reader -> known.add(reader.target()));
      throw new FreshetException(
          ErrorCode.UNKNOWN_READER,
          "no target or group named " + release + " reads the logs",
          "Name one of these: " + String.join(", ", known) + ".");
    }
    trim(definition, named);
    return status();
  }

  /**
   * Stores the readers' last places, which count for a target that is then left out of the
   * settings.
   */
  @Override
  public void close() {
    stage.close();
  }

  private void attempt() throws InterruptedException {
    boolean going = stage.pause(POLL);
    synchronized (this) {
      Definition definition = capture.definition();
      List<Message.Reader> readers = readers(definition);
      if (going && System.nanoTime() - lastRound >= ROUND.toNanos()) {
        trim(definition, reader -> false);
      } else if (!going || readers.size() != registry(definition).stored().size()) {
        registry(definition).save(readers);
      }
    }
    stage.succeeded();
  }

  private Registry registry(Definition definition) {
    String topic = kafka.topics(definition).readers();
    if (registry == null || !registry.topic().equals(topic)) {
      registry = new Registry(kafka, topic);
    }
    return registry;
  }

  private List<Message.Reader> readers(Definition definition) {
    return registry(definition).present(definition, targets(), sinks.lastReports());
  }

  /** The labels of those that the sink writes or, while there is no sink, of our own settings'. */
  private List<String> targets() {
    List<TargetReport> reports = sinks.reports();
    return reports.isEmpty()
        ? sinks.destinations().stream().map(Destination::label).toList()
        : reports.stream().map(TargetReport::label).toList();
  }

  private void trim(Definition definition, Predicate<Message.Reader> named) {
    lastRound = System.nanoTime();
    Topics topics = kafka.topics(definition);
    Registry stored = registry(definition);
    // The ends are read before the places, so that a reader which starts over meanwhile loses
    // nothing newer.
    Map<String, Extent> extents = extents(definition);
    List<Message.Reader> readers = readers(definition);
    List<String> targets = targets();
    List<Message.Reader> kept = new ArrayList<>();
    Map<String, Long> before = new HashMap<>();
    for (PlannedGroup group : definition.groups()) {
      String topic = topics.log(group);
      Extent extent = requireNonNull(extents.get(topic));
      long growth = growth(topic, extent);
      List<Message.Reader> its =
          readers.stream().filter(each -> each.topic().equals(topic)).toList();
      long foremost =
          its.stream()
              .filter(each -> targets.contains(each.target()))
              .mapToLong(Message.Reader::offset)
              .max()
              .orElse(0);
      long needed = extent.end();
      for (Message.Reader reader : its) {
        boolean active = targets.contains(reader.target());
        // A complete group's next refresh waits for some target, so its log does not run away from
        // all.
        boolean counts =
            stored.stored().contains(reader)
                && extent.hasEntriesFrom(reader.offset())
                && !(active && group.isComplete() && reader.offset() == foremost);
        Message.Reader aged =
            new Message.Reader(
                topic, reader.target(), reader.offset(), counts ? reader.heldBytes() + growth : 0);
        boolean released =
            reader.offset() < extent.start() || named.test(reader) || isPastLimit(aged, group);
        if (active || !released) {
          kept.add(aged);
        }
        if (!released) {
          needed =
              Math.min(
                  needed,
                  group.isComplete()
                      ? Math.min(reader.offset(), results.keepFrom(topic))
                      : reader.offset());
        }
      }
      before.put(
          topic, holds.stream().mapToLong(hold -> hold.offsetIn(topic)).reduce(needed, Math::min));
    }
    stored.save(kept);
    before.put(topics.readers(), stored.offset());
    if (definition.group(PlannedGroup.DEFAULT_ID).isEmpty()) {
      String unread = topics.deltas(PlannedGroup.DEFAULT_ID);
      before.put(unread, requireNonNull(extents.get(unread)).end());
    }
    long bookmark = capture.backlog().bookmarkOffset();
    if (capture.definition().equals(definition)) {
      kafka.topology(definition).trim(bookmark, before);
    }
    capture.backlog().forgetThrough(sinks.followers(definition).min().orElse(capture.position()));
    lastSizes.keySet().retainAll(extents.keySet());
    if (sinks.hasSettledOn(definition)) {
      new Leftovers(kafka).delete(definition);
    }
  }

  private long growth(String topic, Extent extent) {
    long size = Objects.requireNonNullElse(extent.bytes(), 0L);
    Long last = lastSizes.put(topic, size);
    return last == null ? 0 : Math.max(0, size - last);
  }

  private boolean isPastLimit(Message.Reader reader, PlannedGroup group) {
    if (reader.heldBytes() <= maxBytes) {
      return false;
    }
    LOG.warn(
        "The log of the group {} has grown by more than --max-log-size without {} reading it. It is trimmed, and the views there will be filled again.",
        group.group().name(),
        reader.target());
    return true;
  }

  private LogStatus.Standing standing(Message.Reader reader, Extent extent) {
    if (reader.offset() < extent.start()) {
      return LogStatus.Standing.RELEASED;
    }
    return targets().contains(reader.target())
        ? LogStatus.Standing.ACTIVE
        : LogStatus.Standing.DEPARTED;
  }

  private Map<String, Extent> extents(Definition definition) {
    Set<String> topics =
        new HashSet<>(
            Set.of(
                kafka.topics(definition).changes(),
                kafka.topics(definition).deltas(PlannedGroup.DEFAULT_ID)));
    definition.groups().forEach(group -> topics.add(kafka.topics(definition).log(group)));
    return kafka.admin().extents(topics);
  }
}
