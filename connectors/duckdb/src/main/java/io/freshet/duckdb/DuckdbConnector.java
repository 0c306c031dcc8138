package io.freshet.duckdb;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.target.Target;
import io.freshet.jdbc.file.DatabaseFile;
import io.freshet.jdbc.target.JdbcTarget;
import java.util.List;

/** DuckDB as a target. */
public final class DuckdbConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("duckdb");
  }

  @Override
  public Target openTarget(DatabaseUrl url, String pipelineName) {
    return new JdbcTarget(new DuckdbDatabase(new DatabaseFile(url)), pipelineName);
  }
}
