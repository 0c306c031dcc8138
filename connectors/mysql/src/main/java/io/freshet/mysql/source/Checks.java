package io.freshet.mysql.source;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Retention;
import io.freshet.jdbc.SharedConnection;
import io.freshet.mysql.Connections;
import io.freshet.mysql.binlog.Dump;
import io.freshet.mysql.catalog.ForeignKey;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what in the server's settings and our privileges would keep changes from us. */
final class Checks {
  private static final long SHORT_EXPIRY_SECONDS = Duration.ofDays(1).toSeconds();

  private static final String SETTINGS =
      """
      SHOW GLOBAL VARIABLES WHERE variable_name IN ('log_bin', 'binlog_format', 'binlog_row_image',
        'binlog_row_metadata', 'log_slave_updates', 'log_replica_updates', 'sync_binlog', 'expire_logs_days',
        'binlog_expire_logs_seconds', 'binlog_expire_logs_auto_purge', 'max_binlog_total_size', 'binlog_storage_engine',
        'wsrep_on')
      """;

  private static final String UNFILTER =
      "Remove binlog_do_db and binlog_ignore_db from the source's option file, and restart it.";

  /** The databases that alone are logged, or else those that are not. */
  private record Filters(List<String> only, List<String> ignored) {
    static final Filters NONE = new Filters(List.of(), List.of());

    boolean exist() {
      return !equals(NONE);
    }

    boolean leaveOut(String schema) {
      return only.isEmpty() ? ignored.contains(schema) : !only.contains(schema);
    }
  }

  private final Server server;
  private final Map<String, String> settings = new HashMap<>();
  private @Nullable String account;

  /** Reads the settings. */
  Checks(Server server) {
    this.server = server;
    server
        .session()
        .query(
            "read the settings",
            SETTINGS,
            row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
        .forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
  }

  static FreshetException logIsOff() {
    return misconfigured(
        "the source keeps no binary log: log_bin is OFF",
        "Put log_bin and server_id = 1 under [mysqld] in its option file, remove any skip-log-bin, and restart it.");
  }

  List<FreshetException> all(List<Table> tables) {
    List<FreshetException> faults = new ArrayList<>(ofSettings());
    if (setting("log_bin").equals("ON")) {
      attempt(
          faults,
          "read the binary log",
          replicationGrant(),
          () -> {
            faults.addAll(ofFilters(tables));
            server.binlog().stamp(server.binlog().end().file(), Dump.PASSING);
          });
    }
    for (Table table : tables) {
      String name = Connections.quoteIdentifier(table.name());
      attempt(
          faults,
          "read " + table.name(),
          grant("SELECT", name),
          () ->
              server
                  .session()
                  .query(
                      "read " + table.name(), "SELECT 1 FROM " + name + " LIMIT 0", row -> true));
    }
    return faults;
  }

  List<FreshetException> ofSettings() {
    List<FreshetException> faults = new ArrayList<>();
    if (!setting("log_bin").equals("ON")) {
      faults.add(logIsOff());
    } else if (!setting("binlog_storage_engine").isEmpty()) {
      faults.add(
          misconfigured(
              "the source keeps its binary log in a storage engine",
              "Remove binlog_storage_engine from its option file, and restart it."));
    }
    require(faults, "binlog_format", "ROW", "has statements in place of rows");
    require(faults, "binlog_row_image", "FULL", "leaves columns out");
    require(faults, "binlog_row_metadata", "FULL", "does not name its columns");
    if (!setting("log_replica_updates").equals("ON")
        && !setting("log_slave_updates").equals("ON")
        && isReplica()) {
      faults.add(
          misconfigured(
              "the source is a replica that does not log what it replicates",
              "Put log_slave_updates under [mysqld] in its option file and restart it, or give --source the primary."));
    }
    return faults;
  }

  Retention retention() {
    List<String> warnings = new ArrayList<>();
    long seconds =
        number("binlog_expire_logs_seconds") > 0
            ? number("binlog_expire_logs_seconds")
            : TimeUnit.DAYS.toSeconds(number("expire_logs_days"));
    if (seconds > 0
        && seconds < SHORT_EXPIRY_SECONDS
        && !setting("binlog_expire_logs_auto_purge").equals("OFF")) {
      warnings.add(
          "The source purges its binary log after "
              + seconds
              + " s, so a longer stop means loading all tables again. Run: "
              + set("binlog_expire_logs_seconds", "604800"));
    }
    if (number("sync_binlog") != 1) {
      warnings.add(
          "If the source's machine crashes, its tables and its binary log may disagree, and with them the views. Run: "
              + set("sync_binlog", "1"));
    }
    if (filters().exist()) {
      warnings.add(
          "The source filters its binary log by a session's default database, so a TRUNCATE or a migration"
              + " that is run from another one goes unnoticed. "
              + UNFILTER);
    }
    return new Retention(
        null,
        number("max_binlog_total_size") > 0 ? (Long) number("max_binlog_total_size") : null,
        warnings);
  }

  List<String> grants(List<Table> tables) {
    Set<String> grants = new LinkedHashSet<>(List.of(replicationGrant()));
    for (Table table : tables) {
      grants.add(grant("SELECT", Connections.quoteIdentifier(table.name())));
      server
          .catalog()
          .unloggedCascades(table.name())
          .forEach(key -> grants.add(grant("SELECT", Connections.quoteIdentifier(key.parent()))));
    }
    return List.copyOf(grants);
  }

  private List<FreshetException> ofFilters(List<Table> tables) {
    return tables.stream()
        .flatMap(
            table ->
                Stream.concat(
                    Stream.of(table.name()),
                    server.catalog().unloggedCascades(table.name()).stream()
                        .map(ForeignKey::parent)))
        .map(TableName::schema)
        .distinct()
        .filter(filters()::leaveOut)
        .map(schema -> misconfigured("the binary log leaves out the database " + schema, UNFILTER))
        .toList();
  }

  private Filters filters() {
    return ifAllowed(
            "read the binary log's filters",
            connection ->
                SharedConnection.query(
                    connection,
                    Binlog.status(connection),
                    row ->
                        new Filters(
                            names(row.getString("Binlog_Do_DB")),
                            names(row.getString("Binlog_Ignore_DB")))))
        .stream()
        .findAny()
        .orElse(Filters.NONE);
  }

  /**
   * MariaDB lists its primaries only under SLAVE MONITOR, but tells anyone how many it follows now.
   */
  private boolean isReplica() {
    String action = "look for replication";
    String primaries =
        server.catalog().isMariaDb() ? "SHOW ALL SLAVES STATUS" : "SHOW REPLICA STATUS";
    return setting("wsrep_on").equals("ON")
        || server
            .session()
            .query(action, "SHOW GLOBAL STATUS LIKE 'Slaves_running'", row -> row.getLong(2) > 0)
            .contains(true)
        || !ifAllowed(
                action, connection -> SharedConnection.query(connection, primaries, row -> true))
            .isEmpty();
  }

  /** A query's rows, or none if it takes a privilege that we lack. */
  private <T> List<T> ifAllowed(String action, SharedConnection.Work<List<T>> query) {
    return server
        .session()
        .call(
            action,
            connection -> {
              try {
                return query.run(connection);
              } catch (SQLException e) {
                if (server.connections().translate(action, e).code()
                    == ErrorCode.PRIVILEGE_MISSING) {
                  return List.of();
                }
                throw e;
              }
            });
  }

  private void attempt(List<FreshetException> faults, String action, String grant, Runnable work) {
    try {
      work.run();
    } catch (RetriableException e) {
      throw e;
    } catch (FreshetException e) {
      // MariaDB refuses to send its log in the words of a failed login.
      boolean denied =
          e.code() == ErrorCode.PRIVILEGE_MISSING || e.getMessage().contains("Access denied");
      faults.add(
          denied
              ? new FreshetException(
                  ErrorCode.PRIVILEGE_MISSING,
                  "the user " + server.connections().user() + " may not " + action,
                  "Have an administrator run: " + grant,
                  e)
              : e);
    }
  }

  private void require(List<FreshetException> faults, String name, String value, String otherwise) {
    if (!settings.getOrDefault(name, value).equals(value)) {
      faults.add(
          misconfigured(
              "%s is %s, so the binary log %s".formatted(name, setting(name), otherwise),
              "Run: "
                  + set(name, "'" + value + "'")
                  + (server.catalog().isMariaDb()
                      ? " Put the same under [mysqld] in the option file."
                      : "")
                  + (name.equals("binlog_row_metadata")
                      ? ""
                      : " Then have the application connect anew.")));
    }
  }

  private String set(String name, String value) {
    return "SET %s %s = %s;"
        .formatted(server.catalog().isMariaDb() ? "GLOBAL" : "PERSIST", name, value);
  }

  private String replicationGrant() {
    return grant("REPLICATION SLAVE, REPLICATION CLIENT", "*.*");
  }

  private String grant(String privileges, String object) {
    if (account == null) {
      String current = server.catalog().evaluate("CURRENT_USER()");
      int at = current.lastIndexOf('@');
      account =
          Connections.quoteIdentifier(current.substring(0, at))
              + "@"
              + Connections.quoteIdentifier(current.substring(at + 1));
    }
    return "GRANT %s ON %s TO %s;".formatted(privileges, object, account);
  }

  private String setting(String name) {
    return settings.getOrDefault(name, "");
  }

  private long number(String name) {
    return new BigDecimal(settings.getOrDefault(name, "0")).longValue();
  }

  private static List<String> names(@Nullable String list) {
    return list == null || list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }

  private static FreshetException misconfigured(String message, String fix) {
    return new FreshetException(ErrorCode.SOURCE_MISCONFIGURED, message, fix);
  }
}
