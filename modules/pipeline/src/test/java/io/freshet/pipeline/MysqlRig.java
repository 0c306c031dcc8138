package io.freshet.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.CapturePath;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.roles.Lead;
import io.freshet.pipeline.status.Status;
import io.freshet.pipeline.views.ViewsText;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** A pipeline in this process, whose source and target are one database of MySQL or MariaDB. */
final class MysqlRig implements AutoCloseable {
  final MysqlDatabase database;
  private final DataDirectory directory;
  private final String name = "m" + UUID.randomUUID().toString().substring(0, 8);
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final Map<String, String> queries = new LinkedHashMap<>();
  private final StringBuilder file = new StringBuilder();
  private Pipeline pipeline;

  MysqlRig(Path folder, Flavor flavor) {
    database = MysqlServer.shared(flavor).createDatabase();
    directory = DataDirectory.open(folder);
  }

  /** Adds a view to those of the next start. */
  void define(String view, String clauses, String query) {
    queries.put(view, query);
    file.append("CREATE MATERIALIZED VIEW %s %s AS %s;\n".formatted(view, clauses, query));
  }

  void start(boolean stopAtGap) {
    DatabaseUrl url = new DatabaseUrl(database.url());
    pipeline =
        Pipeline.start(
            new PipelineSettings(
                name,
                url,
                CapturePath.DEBEZIUM,
                List.of(url),
                List.of(),
                List.of(),
                new KafkaSettings(KafkaServer.shared().address(), Map.of(), null, Map.of()),
                Path.of("unused"),
                Set.of(Role.values()),
                1,
                0,
                false,
                stopAtGap,
                Rig.bounds(2, Duration.ofMinutes(5), 1L << 30)),
            new ViewsText("views.sql", file.toString()),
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

  Lead lead() {
    assertThat(failures).isEmpty();
    return pipeline.lead().orElseThrow();
  }

  Status.View status(String view) {
    return lead().monitor().status().views().stream()
        .filter(status -> status.name().name().equals(view))
        .findAny()
        .orElseThrow();
  }

  /** Waits for the named views, or for all, and holds them against the source's answers. */
  void assertRight(String... names) throws InterruptedException {
    List<String> views = List.copyOf(names.length == 0 ? queries.keySet() : List.of(names));
    lead().monitor().await(views, Rig.PATIENCE);
    for (String view : views) {
      assertThat(database.rows("SELECT * FROM " + view))
          .as(view)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(database.rows(queries.get(view)));
    }
  }

  @Override
  public void close() {
    try (directory;
        database) {
      stop();
    }
  }
}
