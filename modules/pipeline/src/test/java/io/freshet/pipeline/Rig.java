package io.freshet.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.CapturePath;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.Step;
import io.freshet.pipeline.views.ViewsText;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.Oracle;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** A source, a target, and a pipeline between them in this process, on a Kafka that tests share. */
final class Rig implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  final TestDatabase source;
  final TestDatabase target = PostgresServer.shared().createDatabase();

  PipelineSettings.Bounds bounds = bounds(2, Duration.ofMinutes(5), 1L << 30);
  List<String> replicated = List.of();
  List<String> excluded = List.of();
  List<String> moreTargets = List.of();
  boolean stopAtGap;
  int partitions;

  String kafka = KafkaServer.shared().address();
  final List<Throwable> failures = new CopyOnWriteArrayList<>();

  private final DataDirectory directory;

  private final String name = "p" + UUID.randomUUID().toString().substring(0, 8);
  private List<SqlCase.View> views = List.of();
  private Pipeline pipeline;

  Rig(Path folder, int partitions) {
    this(folder, partitions, PostgresServer.shared());
  }

  Rig(Path folder, int partitions, PostgresServer sourceServer) {
    this.source = sourceServer.createDatabase();
    this.directory = DataDirectory.open(folder);
    this.partitions = partitions;
  }

  static PipelineSettings.Bounds bounds(int refreshes, Duration refreshTimeout, long logBytes) {
    return new PipelineSettings.Bounds(refreshes, refreshTimeout, logBytes, 512 << 20, 0);
  }

  String name() {
    return name;
  }

  Lead pipeline() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .until(
            () -> {
              assertThat(failures).isEmpty();
              return pipeline.lead();
            },
            Optional::isPresent)
        .orElseThrow();
  }

  void start(String viewsFile) {
    start(viewsFile, target, true);
  }

  void start(String viewsFile, TestDatabase into, boolean prepareSource) {
    stop();
    views = SqlCase.parseViews(viewsFile);
    pipeline =
        Pipeline.start(
            settings(into, prepareSource, Set.of(Role.values())),
            text(viewsFile),
            directory,
            failures::add,
            new Cancellation());
  }

  /** Starts a further process of the pipeline, which the caller closes. */
  Pipeline join(DataDirectory own, String viewsFile, Role... roles) {
    views = views.isEmpty() ? SqlCase.parseViews(viewsFile) : views;
    return Pipeline.start(
        settings(target, true, Set.of(roles)),
        text(viewsFile),
        own,
        failures::add,
        new Cancellation());
  }

  /** Has the other methods speak to such a process, and stop it. */
  void follow(Pipeline other) {
    pipeline = other;
  }

  private PipelineSettings settings(TestDatabase into, boolean prepareSource, Set<Role> roles) {
    return new PipelineSettings(
        name,
        new DatabaseUrl(source.url()),
        CapturePath.DEBEZIUM,
        Stream.concat(Stream.of(into.url()), moreTargets.stream()).map(DatabaseUrl::new).toList(),
        replicated,
        excluded,
        new KafkaSettings(kafka, Map.of(), null, Map.of()),
        Path.of("unused"),
        roles,
        partitions,
        1,
        prepareSource,
        stopAtGap,
        bounds);
  }

  private static ViewsText text(String viewsFile) {
    return viewsFile.isEmpty() ? ViewsText.NONE : new ViewsText("views.sql", viewsFile);
  }

  List<Step> apply(String viewsFile) throws InterruptedException {
    List<Step> steps = pipeline().changes().apply(text(viewsFile), false).steps();
    views = SqlCase.parseViews(viewsFile);
    return steps;
  }

  void refresh(String... names) throws InterruptedException {
    pipeline().refreshes().refresh(List.of(names), false, true);
  }

  /** Some columns of a view's history, the oldest entry first, each as one line. */
  List<String> history(String view, String columns) {
    return target
        .rows(
            "SELECT concat_ws(' ', %s) FROM _freshet.refresh_history WHERE name = '%s' ORDER BY finished_at"
                .formatted(columns, view))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  void stop() {
    if (pipeline != null) {
      pipeline.close();
      pipeline = null;
    }
    assertThat(failures).isEmpty();
  }

  Status.View status(String view) {
    return pipeline().monitor().status().views().stream()
        .filter(status -> status.name().name().equals(view))
        .findAny()
        .orElseThrow();
  }

  void await(String... names) {
    try {
      pipeline().monitor().await(List.of(names), PATIENCE);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    } catch (FreshetException e) {
      assertThat(failures).isEmpty();
      throw e;
    }
  }

  /** Waits for the named views, or for all, and holds them against the source's answers. */
  void assertRight(String... names) {
    assertRightIn(target, names);
  }

  void assertRightIn(TestDatabase database, String... names) {
    await(names);
    assertShown(database, names);
  }

  /** Holds views against the source's answers as they are now, without waiting. */
  void assertShown(TestDatabase database, String... names) {
    List<SqlCase.View> judged =
        views.stream()
            .filter(view -> names.length == 0 || List.of(names).contains(view.name()))
            .toList();
    assertThat(judged).isNotEmpty();
    try (Oracle oracle = new Oracle(source, judged)) {
      judged.forEach(
          view -> assertThat(oracle.difference(view, database)).as(view.name()).isEmpty());
    }
  }

  /** Waits until so many sessions of a database wait for an advisory lock. */
  static void awaitLock(TestDatabase database, int sessions) {
    awaitLock(database, sessions, () -> {});
  }

  static void awaitLock(TestDatabase database, int sessions, Runnable meanwhile) {
    Awaitility.await()
        .atMost(PATIENCE)
        .until(
            () -> {
              meanwhile.run();
              return waitingForLock(database) == sessions;
            });
  }

  static int waitingForLock(TestDatabase database) {
    return Integer.parseInt(
        database.value(
            "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"));
  }

  Set<String> topics() {
    try (TopicAdmin admin = new TopicAdmin(new Cluster(kafka, Map.of()))) {
      return admin.existing(new Topics(name, partitions));
    }
  }

  /** The generation that a view's table shows. */
  long generation(String view) {
    return Long.parseLong(
        target.value("SELECT generation FROM _freshet.views WHERE name = '" + view + "'"));
  }

  @Override
  public void close() {
    try (directory;
        source;
        target) {
      stop();
    }
  }
}
