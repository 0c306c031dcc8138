package io.freshet.postgres.source;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.postgres.Connections;
import io.freshet.postgres.catalog.PostgresCatalog;
import java.util.List;
import java.util.Map;

/** A PostgreSQL database whose changes one pipeline captures. */
public final class PostgresSource implements Source {
  private final PostgresCatalog catalog;

  public PostgresSource(DatabaseUrl url, String pipelineName) {
    catalog = new PostgresCatalog(new Connections(url, Connections.Role.SOURCE, pipelineName));
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public void check(List<Table> tables, boolean mayAlter) {
    throw refusal();
  }

  @Override
  public Map<TableName, String> publish(List<Table> tables, boolean mayAlter) {
    throw refusal();
  }

  @Override
  public boolean canResume(String pipelineId, Position position) {
    throw refusal();
  }

  @Override
  public Cut begin(String pipelineId) {
    throw refusal();
  }

  @Override
  public Cut cut() {
    throw refusal();
  }

  @Override
  public ChangeStream stream(Position after, List<Table> tables, ChangeListener listener) {
    throw refusal();
  }

  @Override
  public Position mark() {
    throw refusal();
  }

  @Override
  public void abandon() {
    throw refusal();
  }

  @Override
  public void close() {
    catalog.close();
  }

  private static FreshetException refusal() {
    return new FreshetException(
        ErrorCode.SOURCE_FAILED, "this build reads only the catalog", "Use explain.");
  }
}
