package io.freshet.postgres.target;

import io.freshet.contract.target.TargetContract;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.sql.Connection;
import java.util.Set;

class PostgresContractTest extends TargetContract {
  private final TestDatabase database = PostgresServer.shared().createDatabase();

  @Override
  protected String url() {
    return database.url();
  }

  @Override
  protected Connection connect() {
    return database.connect();
  }

  @Override
  protected void discard() {
    database.close();
  }

  @Override
  protected Set<String> unheld() {
    return Set.of("mysql nul", "mysql zero date", "mysql zero datetime");
  }
}
