package io.freshet.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.status.Status;
import io.freshet.sql.file.ViewsFile;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.Oracle;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** A source, a target, and a pipeline between them in this process, on a Kafka that tests share. */
final class Rig implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  final TestDatabase source = PostgresServer.shared().createDatabase();
  final TestDatabase target = PostgresServer.shared().createDatabase();

  PipelineSettings.Bounds bounds = new PipelineSettings.Bounds(2, Duration.ofMinutes(5), 1L << 30);

  private final DataDirectory directory;
  private final int partitions;
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final String name = "p" + UUID.randomUUID().toString().substring(0, 8);
  private List<SqlCase.View> views = List.of();
  private Pipeline pipeline;

  Rig(Path folder, int partitions) {
    this.directory = DataDirectory.open(folder);
    this.partitions = partitions;
  }

  String name() {
    return name;
  }

  Pipeline pipeline() {
    return pipeline;
  }

  void start(String viewsFile) {
    start(viewsFile, target, true);
  }

  void start(String viewsFile, TestDatabase into, boolean prepareSource) {
    stop();
    views = SqlCase.parseViews(viewsFile);
    PipelineSettings settings =
        new PipelineSettings(
            name,
            new DatabaseUrl(source.url()),
            new DatabaseUrl(into.url()),
            KafkaServer.shared().address(),
            Map.of(),
            Path.of("unused"),
            partitions,
            prepareSource,
            bounds);
    pipeline =
        Pipeline.start(
            settings,
            ViewsFile.parse("views.sql", viewsFile),
            directory,
            failures::add,
            new Cancellation());
  }

  void stop() {
    if (pipeline != null) {
      pipeline.close();
      pipeline = null;
    }
    assertThat(failures).isEmpty();
  }

  Status.View status(String view) {
    return pipeline.monitor().status().views().stream()
        .filter(status -> status.name().name().equals(view))
        .findAny()
        .orElseThrow();
  }

  void await(String... names) {
    try {
      pipeline.monitor().await(List.of(names), PATIENCE);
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
