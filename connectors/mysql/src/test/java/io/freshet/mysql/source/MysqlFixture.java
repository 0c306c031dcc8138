package io.freshet.mysql.source;

import io.freshet.contract.SourceFixture;
import io.freshet.contract.Transcript;
import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/** A source on a new database of a server. */
abstract class MysqlFixture extends SourceFixture {
  final MysqlDatabase database;
  final boolean mariaDb;

  MysqlFixture(MysqlServer server) {
    database = closing(server.createDatabase());
    mariaDb = server.flavor() == Flavor.MARIADB;
  }

  @Override
  protected String url() {
    return plainUrl(database);
  }

  @Override
  protected void execute(String sql) {
    database.execute(sql);
  }

  @Override
  protected Connection connect() {
    return database.connect();
  }

  /** Without TLS, which is slow in the tests' JVM and has tests of its own. */
  static String plainUrl(MysqlDatabase database) {
    return database.url() + "?ssl-mode=disabled";
  }

  /** Runs statements in a session that then ends. */
  void elsewhere(String sql) {
    try (Connection connection = connect()) {
      MysqlDatabase.execute(connection, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Changes one of the server's settings until the test ends. */
  void setGlobal(String name, String value) {
    String old = database.value("SELECT @@global." + name);
    closing(
        () ->
            database
                .server()
                .administer(
                    "SET GLOBAL " + name + " = " + (old.matches("\\d+") ? old : "'" + old + "'")));
    execute("SET GLOBAL " + name + " = " + value);
  }

  Transcript.Entry misfit(String table, String... columns) {
    return new Transcript.Entry(new TableName(database.name(), table), null, Set.of(columns));
  }

  Transcript.Entry inserted(String table, Object... values) {
    return new Transcript.Entry(
        new TableName(database.name(), table), Change.insert(Row.of(values)), Set.of());
  }
}
