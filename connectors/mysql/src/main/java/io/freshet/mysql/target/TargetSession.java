package io.freshet.mysql.target;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Rows;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Session;
import io.freshet.jdbc.engine.Sql;
import io.freshet.jdbc.storage.Types;
import io.freshet.mysql.Connections;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A session on the server. */
final class TargetSession implements Session {
  private static final String NOWHERE = Place.RESERVED + "_no_such_table";

  /** One for each privilege. The server asks for that before it finds that the table is missing. */
  private static final List<String> PROBES =
      List.of(
          "SELECT 1 FROM #",
          "INSERT INTO # VALUES ()",
          "UPDATE # SET c = 1",
          "DELETE FROM #",
          "TRUNCATE TABLE #",
          "ALTER TABLE # FORCE",
          "CREATE TABLE #_either LIKE #");

  private static final int DENIED = 1142;

  private final TargetDatabase database;
  private final Wires wires;
  private final Sql sql;
  private final Types types;
  private final Switches switches;
  private final TargetSchema schema;
  private final Rows rows;
  private boolean open;

  TargetSession(TargetDatabase database, Wires wires, String pipeline) throws SQLException {
    this.database = database;
    this.wires = wires;
    this.sql = wires.main();
    Server server = Server.of(sql);
    Definitions definitions = new Definitions(sql);
    this.types = new TargetTypes(server);
    this.switches = new Switches(wires, definitions, pipeline);
    this.schema = new TargetSchema(wires, server, definitions, switches);
    this.rows = new TargetRows(sql, server, schema::name);
  }

  @Override
  public Sql sql() {
    return sql;
  }

  @Override
  public Types types() {
    return types;
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Rows rows() {
    return rows;
  }

  @Override
  public String identity() throws SQLException {
    return sql.strings(Connections.IDENTITY).get(0);
  }

  @Override
  public List<FreshetException> obstacles() throws SQLException {
    Map<ErrorCode, FreshetException> faults = new LinkedHashMap<>();
    if (sql.strings("SELECT @@log_bin AND @@binlog_format = 'STATEMENT'").equals(List.of("1"))) {
      faults.put(
          ErrorCode.BAD_SETTING,
          new FreshetException(
              ErrorCode.TARGET_FAILED,
              "the target "
                  + database.label()
                  + " logs statements, which rules out writing under READ COMMITTED",
              "SET GLOBAL binlog_format = 'ROW';"));
    }
    for (String probe : PROBES) {
      try {
        wires.beside().execute(probe.replace("#", NOWHERE));
      } catch (SQLException e) {
        if (TargetDatabase.isReadOnly(e)) {
          faults.put(
              ErrorCode.TARGET_FAILED,
              new FreshetException(
                  ErrorCode.TARGET_FAILED,
                  "the target " + database.label() + " is read-only",
                  database.explain(e).fix(),
                  e));
        } else if (e.getErrorCode() == DENIED) {
          String account = sql.strings("SELECT CURRENT_USER()").get(0);
          int at = account.lastIndexOf('@');
          faults.putIfAbsent(
              ErrorCode.PRIVILEGE_MISSING,
              new FreshetException(
                  ErrorCode.PRIVILEGE_MISSING,
                  "Freshet's user lacks some of the privileges %s in the target %s"
                      .formatted(TargetDatabase.PRIVILEGES, database.label()),
                  database.grant(account.substring(0, at), account.substring(at + 1)),
                  e));
        } else if (e.getErrorCode() != Definitions.NO_TABLE) {
          throw e;
        }
      }
    }
    return List.copyOf(faults.values());
  }

  /** No transaction starts between a commit and the renaming that belongs to it. */
  @Override
  public void begin(boolean writing) throws SQLException {
    if (writing) {
      wires.enlistAsWriter();
    }
    while (true) {
      boolean journalled = switches.hasJournal();
      if (!writing) {
        sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      }
      sql.execute(
          writing ? "START TRANSACTION" : "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
      open = true;
      schema.begin(writing);
      if (!journalled || !switches.areUnfinished()) {
        return;
      }
      sql.execute("ROLLBACK");
      switches.finish();
    }
  }

  @Override
  public void serves(long group) {
    switches.serve(group);
  }

  @Override
  public void holds(long group) throws SQLException {
    switches.sweep(group);
  }

  @Override
  public void commit() throws SQLException {
    switches.commit();
    open = false;
  }

  @Override
  public void end() throws SQLException {
    if (open) {
      sql.execute("ROLLBACK");
      open = false;
    }
    switches.abandon();
    wires.closeBeside();
  }

  @Override
  public boolean isReusable() {
    return true;
  }

  @Override
  public void takeOver() throws SQLException {
    wires.endOtherWriters();
  }

  @Override
  public void close() {
    wires.close();
  }
}
