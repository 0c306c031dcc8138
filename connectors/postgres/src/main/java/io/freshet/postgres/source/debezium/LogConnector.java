package io.freshet.postgres.source.debezium;

import static java.util.Objects.requireNonNull;

import io.freshet.postgres.source.stream.Batch;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Debezium's own PostgreSQL task in its engine. That task converts values with
 * loss, splits a change of key in two, and builds an envelope for each change.
 */
public final class LogConnector extends SourceConnector {
  private static final String VERSION = "1";

  private Map<String, String> settings = Map.of();

  @Override
  public void start(Map<String, String> settings) {
    this.settings = settings;
  }

  @Override
  public Class<Task> taskClass() {
    return Task.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(settings);
  }

  @Override
  public void stop() {}

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public String version() {
    return VERSION;
  }

  /** Gives the engine each batch as one record. */
  public static final class Task extends SourceTask {
    private volatile @Nullable Supplier<Batch> batches;

    void attach(Supplier<Batch> batches) {
      this.batches = batches;
    }

    @Override
    public void start(Map<String, String> settings) {}

    @Override
    public List<SourceRecord> poll() {
      return List.of(
          new SourceRecord(Map.of(), Map.of(), "changes", null, requireNonNull(batches).get()));
    }

    @Override
    public void stop() {}

    @Override
    public String version() {
      return VERSION;
    }
  }
}
