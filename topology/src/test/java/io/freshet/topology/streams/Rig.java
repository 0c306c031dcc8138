package io.freshet.topology.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.json.Json;
import io.freshet.core.refresh.Group;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Type;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.Layout;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.definition.StoredViews;
import io.freshet.log.frame.Message;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.FrameReader;
import io.freshet.log.topic.FrameWriter;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.testing.KafkaServer;
import io.freshet.topology.LocalSink;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * Plays capture and the sink writer on a real broker. Each source transaction adds rows, and every
 * epoch of the log is held against the counts that its position implies.
 */
final class Rig implements AutoCloseable {
  static final int TEAMS = 10;
  private static final AtomicLong NAMES = new AtomicLong();
  private static final List<Column> COLUMNS =
      Stream.of("id", "team").map(name -> new Column(name, Type.BIGINT, true)).toList();
  private static final MirroredTable TABLE =
      new MirroredTable(
          1, new Table(new TableName("public", "t"), COLUMNS, List.of(0), List.of(), ""));

  final Cluster cluster;
  final Admin admin;
  final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  Topics topics;

  private final Path directory;
  private final List<Compute> started = new ArrayList<>();
  private final FrameWriter writer;
  private final FrameReader reader;
  private final LocalSink sink = new LocalSink(this::check);
  private final Map<Long, Long> rowsAt = new HashMap<>();
  private long generation = 1;
  private long rows;
  private long position;
  private long shown;
  private String supervised;

  Rig(Path directory, int partitions) throws Exception {
    this(directory, partitions, new Cluster(KafkaServer.shared().address(), Map.of()));
  }

  Rig(Path directory, int partitions, Cluster cluster) throws Exception {
    this.cluster = cluster;
    admin = Admin.create(cluster.clientSettings(Map.of(), Map.of()));
    this.directory = directory;
    topics = new Topics("compute" + NAMES.incrementAndGet(), partitions);
    create(
        1,
        topics.changes(),
        topics.resume(),
        topics.deltas(0),
        topics.changelog(topics.mirrorStore()));
    try (TopicAdmin topicAdmin = new TopicAdmin(cluster)) {
      topicAdmin.topology(topics).begin();
    }
    writer = new FrameWriter(cluster, topics.writer("capture"));
    reader = new FrameReader(cluster, topics.deltas(0));
    reader.seek(0);
    define();
    send(new Message.Loaded(TABLE.id()));
  }

  void changeLayout(int partitions) throws Exception {
    topics = new Topics(topics.pipeline(), 0, new Layout(topics.layout().id() + 1, partitions));
    define();
  }

  Path stateOf(String instance) {
    return directory.resolve(instance);
  }

  Compute start(String instance) {
    return start(instance, topics, cluster);
  }

  /** Starts it again after a fault that may pass, as the pipeline does. */
  void startSupervised(String instance) {
    supervised = instance;
    start(instance);
  }

  Compute start(String instance, Topics of, Cluster through) {
    Compute compute = Compute.start(through, of, settings(stateOf(instance)), failures::add);
    started.add(compute);
    return compute;
  }

  static ComputeSettings settings(Path state) {
    return new ComputeSettings(state, state.getFileName().toString(), 1, 32 << 20);
  }

  void insert(int perTeam) {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < perTeam * TEAMS; i++) {
      changes.add(Change.insert(Row.of(rows, rows++ % TEAMS)));
    }
    send(new Message.Changes(TABLE.id(), changes));
  }

  void commit() {
    rowsAt.put(++position, rows);
    send(new Message.Commit(position, Instant.EPOCH.plusSeconds(position), false));
  }

  /** Writes a transaction, and waits until the view shows it. */
  void advance() {
    insert(3);
    commit();
    catchUp();
  }

  void catchUp() {
    until(
        () -> {
          read();
          return shown == position;
        });
  }

  /** Keeps writing transactions until something holds. */
  void writeUntil(Callable<Boolean> done) {
    until(
        () -> {
          insert(3);
          commit();
          read();
          return done.call();
        });
  }

  FreshetException nextFailure() {
    until(() -> !failures.isEmpty());
    return (FreshetException) failures.remove();
  }

  void create(int partitions, String... names) throws Exception {
    admin
        .createTopics(
            Stream.of(names)
                .map(name -> new NewTopic(name, Optional.of(partitions), Optional.empty()))
                .toList())
        .all()
        .get();
  }

  static void until(Callable<Boolean> done) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(2))
        .until(done);
  }

  @Override
  public void close() {
    started.forEach(Compute::close);
    writer.close();
    reader.close();
    admin.close();
  }

  private void define() throws Exception {
    create(topics.partitions(), topics.exchange(), topics.changelog(topics.operatorStore()));
    AggregateCall count =
        new AggregateCall(
            AggregateCall.Kind.COUNT, List.of(), false, -1, List.of(), List.of(), Type.BIGINT);
    Plan perTeam =
        new Plan.Aggregate(
            new Plan.Scan(TABLE.table().name(), COLUMNS, List.of(0)), List.of(1), List.of(count));
    Plan teamsPerSize = new Plan.Aggregate(perTeam, List.of(1), List.of(count));
    ViewTable shape =
        new ViewTable(new ViewName(null, "v"), List.of(), List.of(), List.of(), false, 0);
    PlannedGeneration planned =
        new PlannedGeneration(
            new Generation(++generation, shape, ""),
            0,
            false,
            Json.write(new Program(teamsPerSize, "UTC")),
            "",
            List.of(TABLE.id()),
            null);
    send(
        new Message.Define(
            new Definition(
                "",
                0,
                topics.layout(),
                generation,
                List.of(TABLE),
                List.of(),
                List.of(new PlannedGroup(0, Group.DEFAULT, List.of())),
                List.of(planned),
                StoredViews.NONE,
                Map.of())));
    shown = -1;
  }

  private void send(Message message) {
    writer.write(topics.changes(), List.of(message));
  }

  private void read() {
    if (supervised != null && failures.peek() instanceof RetriableException) {
      failures.remove();
      started.forEach(Compute::close);
      start(supervised);
    }
    assertThat(failures).isEmpty();
    reader
        .poll(Duration.ofMillis(20))
        .forEach(frame -> frame.messages().forEach(message -> sink.append(0, message)));
  }

  private void check(Message.EpochEnd end) {
    for (Message.Standing standing : end.generations()) {
      assertThat(standing.error()).isNull();
      if (standing.filled()) {
        assertThat(sink.rows(standing.generation()))
            .containsExactly(Row.of(rowsAt.get(end.commit().position()) / TEAMS, (long) TEAMS));
        shown = standing.generation() == generation ? end.commit().position() : shown;
      }
    }
  }
}
