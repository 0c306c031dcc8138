package io.freshet.mysql.source;

import static org.awaitility.Awaitility.await;

import io.freshet.contract.SourceContract;
import io.freshet.mysql.Samples;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Flavor.class)
class MysqlSourceContractTest extends SourceContract {
  private final MysqlDatabase database;

  MysqlSourceContractTest(Flavor flavor) {
    database = closing(MysqlServer.shared(flavor).createDatabase());
  }

  @Override
  protected String url() {
    return MysqlFixture.plainUrl(database);
  }

  @Override
  protected void execute(String sql) {
    database.execute(sql);
  }

  @Override
  protected Connection connect() {
    return database.connect();
  }

  @Override
  protected void createSamples() {
    Samples.create(database);
  }

  @Override
  protected String insertSamples() {
    return Samples.inserts(database.server().flavor());
  }

  @Override
  protected String slowQuery() {
    return "SELECT n FROM (SELECT 1 AS n UNION ALL SELECT 2) AS two WHERE SLEEP(300 * n) = 0";
  }

  @Override
  protected void loseLog() {
    await()
        .until(
            () -> {
              execute("FLUSH BINARY LOGS");
              List<List<String>> files = database.rows("SHOW BINARY LOGS");
              String newest = files.get(files.size() - 1).get(0);
              execute("PURGE BINARY LOGS TO '" + newest + "'");
              return newest.equals(database.value("SHOW BINARY LOGS"));
            });
  }
}
