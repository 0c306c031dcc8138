package io.freshet.sqlite;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.target.Target;
import io.freshet.jdbc.file.DatabaseFile;
import io.freshet.jdbc.target.JdbcTarget;
import java.util.List;

/** SQLite as a target. */
public final class SqliteConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("sqlite");
  }

  @Override
  public Target openTarget(DatabaseUrl url, String pipelineName) {
    return new JdbcTarget(new SqliteDatabase(new DatabaseFile(url)), pipelineName);
  }
}
