package io.freshet.mysql.source;

import io.freshet.core.catalog.TableName;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.Connections;
import io.freshet.mysql.binlog.Charsets;
import io.freshet.mysql.binlog.Query;
import io.freshet.mysql.catalog.MysqlCatalog;
import io.freshet.mysql.text.Effect;
import io.freshet.mysql.text.Effects;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** What the parts of one source share. */
record Server(
    Connections connections,
    SharedConnection session,
    MysqlCatalog catalog,
    Binlog binlog,
    Timeline timeline,
    boolean foldsNames) {

  static Server connect(Connections connections) {
    MysqlCatalog catalog = new MysqlCatalog(connections);
    SharedConnection session = connections.session("SET lock_wait_timeout = 30");
    try {
      return new Server(
          connections,
          session,
          catalog,
          new Binlog(connections, session),
          new Timeline(),
          !catalog.evaluate("@@lower_case_table_names").equals("0"));
    } catch (RuntimeException fault) {
      catalog.close();
      throw fault;
    }
  }

  /** The server's clock, in a session that is in UTC. */
  static Instant now(Connection connection) throws SQLException {
    return SharedConnection.query(
            connection,
            "SELECT UNIX_TIMESTAMP(NOW(6))",
            row ->
                Instant.EPOCH.plus(
                    row.getBigDecimal(1).movePointRight(6).longValue(), ChronoUnit.MICROS))
        .get(0);
  }

  Instant now() {
    return session.call("read the clock", Server::now);
  }

  Charsets charsets() {
    return new Charsets(catalog.collations(), session);
  }

  /** A name in the form in which it equals every other spelling that the server takes for it. */
  TableName fold(TableName name) {
    return foldsNames
        ? new TableName(
            name.schema().toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT))
        : name;
  }

  /** What a statement did to rows, with folded names. */
  List<Effect> effects(Query query, Charsets charsets) {
    return query.readings(charsets).stream()
        .flatMap(words -> Effects.of(words, query.schema()).stream())
        .map(effect -> new Effect(effect.kind(), fold(effect.table()), effect.columns()))
        .distinct()
        .toList();
  }
}
