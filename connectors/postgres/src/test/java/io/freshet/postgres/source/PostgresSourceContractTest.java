package io.freshet.postgres.source;

import io.freshet.contract.SourceContract;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.sql.Connection;

class PostgresSourceContractTest extends SourceContract {
  private final TestDatabase database = closing(PostgresServer.shared().createDatabase());

  @Override
  protected String url() {
    return database.url();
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
    execute(
        """
        CREATE TYPE mood AS ENUM ('low', 'high');
        CREATE TABLE samples (id int PRIMARY KEY, a bool, b bigint, c numeric, d real, e float8, f char(3), g text, h bytea,
          i date, j time, k timestamp, l timestamptz, m interval, n uuid, o json, p jsonb, q mood, r int[], s inet)""");
  }

  @Override
  protected String insertSamples() {
    return """
        INSERT INTO samples VALUES (1, true, -9223372036854775808, 'NaN', '-0', 5e-324, 'a', E'é\\n', '\\x00ff', 'infinity',
          '24:00', '0001-01-01 BC', '2024-10-27 00:30+02', '1 mon -1 day', gen_random_uuid(), '{ "a" : 1 }', '[1.50]', 'high',
          '{{1,NULL},{3,4}}', '::1');
        INSERT INTO samples (id) VALUES (2)""";
  }

  @Override
  protected String slowQuery() {
    return "SELECT 1 AS one FROM pg_sleep(600)";
  }

  @Override
  protected void loseLog() {
    source().destroy();
  }
}
