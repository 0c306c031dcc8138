package io.freshet.pipeline.logs;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.Extent;
import io.freshet.log.topic.FrameReader;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.refresh.Groups;
import io.freshet.pipeline.refresh.Keeper;
import io.freshet.pipeline.stage.Servers;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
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

  private final Servers servers;
  private final Registry registry;
  private final Capture capture;
  private final Groups groups;
  private final String target;
  private final long maxBytes;
  private final Stage stage = new Stage("log trimmer");
  private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> lastSizes = new HashMap<>();
  private long lastRound = System.nanoTime();

  /**
   * Keeps the logs of a pipeline that writes to one target.
   *
   * @param maxBytes how much a log may grow while a reader stands still
   */
  public Logs(
      Servers servers,
      Registry registry,
      Capture capture,
      Groups groups,
      String target,
      long maxBytes) {
    this.servers = servers;
    this.registry = registry;
    this.capture = capture;
    this.groups = groups;
    this.target = target;
    this.maxBytes = maxBytes;
  }

  public void start(Consumer<Throwable> onFailure) {
    stage.start(this::attempt, onFailure);
  }

  /** Holds all that a log has now. */
  public synchronized Hold hold(String topic) {
    return new Hold(topic, holds);
  }

  public synchronized List<LogStatus> status() {
    Definition definition = capture.definition();
    Map<String, Extent> extents = extents(definition);
    String changes = servers.topics().changes();
    LogStatus.Reader topology =
        new LogStatus.Reader(
            "topology", servers.admin().topologyOffset().orElse(0), LogStatus.Standing.ACTIVE);
    List<LogStatus> logs = new ArrayList<>();
    logs.add(
        LogStatus.of("changes", changes, requireNonNull(extents.get(changes)), List.of(topology)));
    List<Message.Reader> readers = readers(definition);
    for (PlannedGroup group : definition.groups()) {
      String topic = servers.topics().log(group);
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
        .forEach(group -> groupByTopic.put(servers.topics().log(group), group.group().name()));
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
      } else if (!going || readers.size() != registry.readers().size()) {
        registry.save(readers);
      }
    }
    stage.succeeded();
  }

  /** Those that are registered for the present logs, with the target's at its present places. */
  private List<Message.Reader> readers(Definition definition) {
    Set<String> topics =
        definition.groups().stream().map(servers.topics()::log).collect(Collectors.toSet());
    Map<List<String>, Message.Reader> readers = new LinkedHashMap<>();
    registry
        .readers()
        .forEach(reader -> readers.put(List.of(reader.topic(), reader.target()), reader));
    for (Keeper keeper : groups.keepers()) {
      String topic = keeper.assignment().topic();
      keeper
          .state()
          .map(state -> state.checkpoint().offset())
          .ifPresent(
              offset ->
                  readers.compute(
                      List.of(topic, target),
                      (key, old) ->
                          old != null && old.offset() == offset
                              ? old
                              : new Message.Reader(topic, target, offset, 0)));
    }
    return readers.values().stream().filter(reader -> topics.contains(reader.topic())).toList();
  }

  private void trim(Definition definition, Predicate<Message.Reader> named) {
    lastRound = System.nanoTime();
    // The ends are read before the places, so that a reader which starts over meanwhile loses
    // nothing newer.
    Map<String, Extent> extents = extents(definition);
    List<Message.Reader> readers = readers(definition);
    List<Message.Reader> kept = new ArrayList<>();
    Map<String, Long> before = new HashMap<>();
    for (PlannedGroup group : definition.groups()) {
      String topic = servers.topics().log(group);
      Extent extent = requireNonNull(extents.get(topic));
      long growth = growth(topic, extent);
      Keeper keeper =
          groups.keeper(group.id()).filter(found -> found.state().isPresent()).orElse(null);
      boolean registered =
          readers.stream()
              .anyMatch(reader -> reader.topic().equals(topic) && reader.target().equals(target));
      long needed = registered ? extent.end() : 0;
      for (Message.Reader reader :
          readers.stream().filter(each -> each.topic().equals(topic)).toList()) {
        boolean ours = reader.target().equals(target);
        // A complete group's next refresh waits for the target, so its log does not run away.
        boolean counts =
            registry.readers().contains(reader)
                && extent.hasEntriesFrom(reader.offset())
                && !(ours && group.isComplete());
        Message.Reader aged =
            new Message.Reader(
                topic, reader.target(), reader.offset(), counts ? reader.heldBytes() + growth : 0);
        boolean released =
            reader.offset() < extent.start() || named.test(reader) || isPastLimit(aged, group);
        if (ours || !released) {
          kept.add(aged);
        }
        if (!released) {
          long wanted =
              !ours
                  ? Long.MAX_VALUE
                  : keeper != null ? keeper.keepFrom() : group.isComplete() ? 0 : Long.MAX_VALUE;
          needed = Math.min(needed, Math.min(reader.offset(), wanted));
        }
      }
      before.put(
          topic, holds.stream().mapToLong(hold -> hold.offsetIn(topic)).reduce(needed, Math::min));
    }
    registry.save(kept);
    before.put(servers.topics().readers(), registry.offset());
    if (definition.group(PlannedGroup.DEFAULT_ID).isEmpty()) {
      String unread = servers.topics().deltas(PlannedGroup.DEFAULT_ID);
      before.put(unread, requireNonNull(extents.get(unread)).end());
    }
    if (capture.definition().equals(definition)) {
      servers.admin().trim(capture.backlog().bookmarkOffset(), before);
    }
    capture.backlog().forgetThrough(slowestFollower());
    deleteUnused(definition);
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
    return reader.target().equals(target) ? LogStatus.Standing.ACTIVE : LogStatus.Standing.DEPARTED;
  }

  private long slowestFollower() {
    return groups.keepers().stream()
        .filter(keeper -> !keeper.assignment().group().timing().isDeferred())
        .flatMap(keeper -> keeper.state().stream())
        .mapToLong(state -> state.checkpoint().position())
        .min()
        .orElse(capture.position());
  }

  private Map<String, Extent> extents(Definition definition) {
    Set<String> topics =
        new HashSet<>(
            Set.of(servers.topics().changes(), servers.topics().deltas(PlannedGroup.DEFAULT_ID)));
    definition.groups().forEach(group -> topics.add(servers.topics().log(group)));
    return servers.admin().extents(topics);
  }

  /** Deletes the logs of groups that have gone, once nothing writes to them. */
  private void deleteUnused(Definition definition) {
    List<String> unused = new ArrayList<>();
    for (String topic : servers.admin().existing()) {
      long group = servers.topics().groupOf(topic).orElse(Long.MAX_VALUE);
      if (group <= definition.lastId()
          && definition.group(group).isEmpty()
          && groups.keeper(group).isEmpty()
          && (topic.equals(servers.topics().results(group)) || hasEnded(topic))) {
        unused.add(topic);
      }
    }
    if (!unused.isEmpty()) {
      servers.admin().delete(unused);
      unused.forEach(lastSizes::remove);
    }
  }

  private boolean hasEnded(String topic) {
    try (FrameReader reader = servers.reader(topic)) {
      return reader.last().orElse(null) instanceof Message.EpochEnd end
          && end.generations().isEmpty();
    }
  }
}
