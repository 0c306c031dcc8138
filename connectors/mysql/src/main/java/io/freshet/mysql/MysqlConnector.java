package io.freshet.mysql;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.core.value.Dialect;
import io.freshet.jdbc.target.JdbcTarget;
import io.freshet.mysql.source.MysqlSource;
import io.freshet.mysql.target.TargetDatabase;
import java.util.List;

/** MySQL 8.0 and MariaDB 10.6 or later, as sources and as targets. */
public final class MysqlConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("mysql", "mariadb");
  }

  @Override
  public Dialect dialect() {
    return Dialect.MYSQL;
  }

  @Override
  public Source openSource(DatabaseUrl url, String pipelineName) {
    return new MysqlSource(url, pipelineName);
  }

  @Override
  public Target openTarget(DatabaseUrl url, String pipelineName) {
    return new JdbcTarget(new TargetDatabase(url, pipelineName), pipelineName);
  }
}
