package io.freshet.postgres;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.postgres.source.PostgresSource;
import io.freshet.postgres.target.PostgresTarget;
import java.util.List;

/** PostgreSQL 14 or later, as a source and as a target. */
public final class PostgresConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("postgresql", "postgres");
  }

  @Override
  public Source openSource(DatabaseUrl url, String pipelineName) {
    return openSource(url, pipelineName, CapturePath.DEBEZIUM);
  }

  @Override
  public Source openSource(DatabaseUrl url, String pipelineName, CapturePath path) {
    return new PostgresSource(url, pipelineName, path);
  }

  @Override
  public Target openTarget(DatabaseUrl url, String pipelineName) {
    return new PostgresTarget(url, pipelineName);
  }
}
