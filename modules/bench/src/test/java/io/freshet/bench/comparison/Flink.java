package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Flink SQL as a MiniCluster, from its PostgreSQL CDC source to its JDBC sink. */
final class Flink {
  static final String POM = "modules/bench/flink/pom.xml";
  static final String SEPARATOR = "\n\n";

  /** A system property with this prefix overrides one of the job's settings. */
  private static final String OVERRIDE = "bench.flink.";

  private final Work work;
  private final TestDatabase source;
  private final TestDatabase target;
  private final boolean forDelay;

  Flink(Work work, TestDatabase source, TestDatabase target, boolean forDelay) {
    this.work = work;
    this.source = source;
    this.target = target;
    this.forDelay = forDelay;
  }

  /** Has Maven fetch Flink's jars, if it has not yet. */
  static String classPath(Path root) throws IOException, InterruptedException {
    Path pom = root.resolve(POM);
    Path file = pom.resolveSibling("target/classpath");
    if (!Files.exists(file)
        || Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(pom)) < 0) {
      System.out.println("Fetching Flink.");
      Files.deleteIfExists(file);
      Commands.run(
          "mvn",
          "-B",
          "-q",
          "-f",
          pom.toString(),
          "dependency:build-classpath",
          "-Dmdep.outputFile=" + file);
    }
    return Files.readString(file).strip();
  }

  /** Makes the publications and the target's tables, and returns the command that runs the job. */
  ProcessBuilder prepare(Path root, Path folder) throws IOException, InterruptedException {
    List<String> statements = new ArrayList<>();
    work.tables().forEach(table -> statements.add(source(table)));
    work.views().forEach(view -> statements.add(sink(view)));
    statements.add(
        work.views().stream()
            .map(view -> "INSERT INTO " + view.name() + " " + view.query() + ";\n")
            .collect(Collectors.joining("", "EXECUTE STATEMENT SET BEGIN\n", "END")));
    Files.writeString(folder.resolve("job.sql"), String.join(SEPARATOR, statements));
    try (Writer file = Files.newBufferedWriter(folder.resolve("job.properties"))) {
      settings(folder).store(file, null);
    }
    URI job =
        URI.create(FlinkJob.class.getProtectionDomain().getCodeSource().getLocation().toString());
    return new ProcessBuilder(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx1g",
        "-XX:+UseParallelGC",
        "-XX:+ExitOnOutOfMemoryError",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "-Djava.io.tmpdir=" + folder,
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        "-cp",
        classPath(root) + File.pathSeparator + Path.of(job),
        FlinkJob.class.getName(),
        "job.properties",
        "job.sql");
  }

  private Properties settings(Path folder) {
    Properties settings = new Properties();
    settings.put("parallelism.default", "1");
    settings.put("pipeline.object-reuse", "true");
    settings.put("restart-strategy.type", "none");
    settings.put("rest.bind-address", "127.0.0.1");
    settings.put("jobmanager.bind-host", "127.0.0.1");
    // Its fastest state, which fits the heap at the default sizes. Larger ones need RocksDB.
    settings.put("state.backend.type", "hashmap");
    settings.put("taskmanager.memory.managed.size", "512m");
    settings.put("state.backend.rocksdb.use-bloom-filter", "true");
    settings.put("execution.checkpointing.interval", "10s");
    settings.put("execution.checkpointing.incremental", "true");
    settings.put("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
    // A source takes no checkpoint until its snapshot is done.
    settings.put("execution.checkpointing.tolerable-failed-checkpoints", "100");
    settings.put("execution.buffer-timeout.interval", forDelay ? "1ms" : "100ms");
    settings.put("table.exec.mini-batch.enabled", "true");
    settings.put("table.exec.mini-batch.allow-latency", forDelay ? "10ms" : "500ms");
    settings.put("table.exec.mini-batch.size", "20000");
    settings.put("table.optimizer.agg-phase-strategy", "TWO_PHASE");
    // One task writes each sink, so changes need not be put back in order.
    settings.put("table.exec.sink.upsert-materialize", "NONE");
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith(OVERRIDE)) {
        settings.put(name.substring(OVERRIDE.length()), System.getProperty(name));
      }
    }
    return settings;
  }

  /** Each table has its own publication, and its own server name, without which sources stall. */
  private String source(String table) {
    source.execute("CREATE PUBLICATION %1$s FOR TABLE %1$s".formatted(table));
    String key =
        source.value(
            "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'p' AND conrelid = '%s'::regclass"
                .formatted(table));
    URI url = URI.create(source.url());
    return """
        CREATE TABLE %1$s (%2$s, %3$s NOT ENFORCED) WITH (
          'connector' = 'postgres-cdc', 'hostname' = '%4$s', 'port' = '%5$d',
          'username' = 'postgres', 'password' = 'postgres', 'database-name' = '%6$s',
          'schema-name' = 'public', 'table-name' = '%1$s', 'slot.name' = '%1$s',
          'decoding.plugin.name' = 'pgoutput', 'debezium.database.server.name' = '%1$s',
          'debezium.publication.name' = '%1$s', 'debezium.publication.autocreate.mode' = 'disabled',
          'debezium.poll.interval.ms' = '5')"""
        .formatted(
            table,
            list(Column.of(source, "TABLE " + table), Column::inFlink),
            key,
            url.getHost(),
            url.getPort(),
            source.name());
  }

  private String sink(Work.View view) {
    List<Column> columns = Column.of(source, view.query());
    target.execute(
        "CREATE TABLE %s (%s, PRIMARY KEY (%s))"
            .formatted(view.name(), list(columns, Column::inPostgres), view.key()));
    URI url = URI.create(target.url());
    return """
        CREATE TABLE %1$s (%2$s, PRIMARY KEY (%3$s) NOT ENFORCED) WITH (
          'connector' = 'jdbc', 'url' = 'jdbc:postgresql://%4$s:%5$d/%6$s?reWriteBatchedInserts=true',
          'username' = 'postgres', 'password' = 'postgres', 'table-name' = '%1$s',
          'sink.buffer-flush.max-rows' = '20000', 'sink.buffer-flush.interval' = '%7$s')"""
        .formatted(
            view.name(),
            list(columns, Column::inFlink),
            view.key(),
            url.getHost(),
            url.getPort(),
            target.name(),
            forDelay ? "10ms" : "250ms");
  }

  private static String list(List<Column> columns, Function<Column, String> spelling) {
    return columns.stream().map(spelling).collect(Collectors.joining(", "));
  }
}
