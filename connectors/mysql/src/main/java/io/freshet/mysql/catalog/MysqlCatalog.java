package io.freshet.mysql.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Catalog.MaterializedView;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.jdbc.SharedConnection;
import io.freshet.jdbc.engine.Schema;
import io.freshet.mysql.Connections;
import io.freshet.mysql.Faults;
import io.freshet.mysql.text.FromClauses;
import io.freshet.mysql.value.Cells;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The catalog of one server, read through sessions that cannot write. A database is a schema. */
public final class MysqlCatalog implements Catalog, AutoCloseable {
  /** The overrides under which the server prepares statements, and sends values in binary. */
  public static final Map<String, String> PREPARING =
      Map.of("useServerPrepStmts", "true", "cachePrepStmts", "false");

  /** Our sessions last for days, and must answer as the new one of a complete refresh would. */
  private static final String AS_IF_NEW =
      "SET time_zone = DEFAULT, div_precision_increment = DEFAULT, default_week_format = DEFAULT,"
          + " group_concat_max_len = DEFAULT, lc_time_names = DEFAULT, "
          + Connections.SQL_MODE;

  private final Connections connections;
  private final SharedConnection session;
  private final SharedConnection preparing;
  private final boolean mariaDb;
  private final Collations collations;
  private final Relations relations;
  private final Cascades cascades;

  /** Connects, so that a wrong address or password shows at once. */
  public MysqlCatalog(Connections connections) {
    this.connections = connections;
    session = readOnly(connections, Map.of());
    preparing = readOnly(connections, PREPARING);
    mariaDb = session.call("connect", Connections::isMariaDb);
    collations = session.call("list the collations", Collations::new);
    relations = new Relations(collations, mariaDb);
    cascades = new Cascades(relations);
  }

  public boolean isMariaDb() {
    return mariaDb;
  }

  public Collations collations() {
    return collations;
  }

  /** The foreign keys through which a table's rows can change without the binary log saying so. */
  public List<ForeignKey> unloggedCascades(TableName table) {
    return session.call("look up " + table, connection -> cascades.reaching(connection, table));
  }

  /** Whether the binary log has the rows that a foreign key changes. */
  public boolean logsCascades() {
    return session.call("read the settings", Cascades::areLogged);
  }

  public Set<String> generatedColumns(TableName table) {
    return find(table).map(Relations.Found::generated).orElse(Set.of());
  }

  @Override
  public Dialect dialect() {
    return Dialect.MYSQL;
  }

  @Override
  public String defaultSchema() {
    return connections.database();
  }

  @Override
  public List<TableName> tables() {
    return session
        .query(
            "list the tables",
            """
            SELECT table_schema, table_name FROM information_schema.tables
            WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
              AND table_schema NOT IN ('mysql', 'sys', 'performance_schema', 'information_schema', '_freshet')
              AND LEFT(table_name, 8) <> '_freshet' AND table_comment NOT LIKE ?
            """,
            row -> new TableName(row.getString(1), row.getString(2)),
            Schema.MARK + "%")
        .stream()
        .sorted(Comparator.comparing(TableName::schema).thenComparing(TableName::name))
        .toList();
  }

  @Override
  public Optional<Relation> relation(@Nullable String schema, String name) {
    TableName asked = new TableName(schema == null ? defaultSchema() : schema, name);
    return session.call(
        "look up " + name,
        connection -> {
          Relation relation =
              relations.find(connection, asked).map(Relations.Found::relation).orElse(null);
          return Optional.ofNullable(
              relation instanceof Table table ? cascades.judge(connection, table) : relation);
        });
  }

  @Override
  public Optional<Type> type(String sql) {
    try {
      List<Column> columns = describe("SELECT CAST(NULL AS " + sql + "\n)");
      return columns.size() == 1 ? Optional.of(columns.get(0).type()) : Optional.empty();
    } catch (QueryRejectedException noSuchType) {
      return Optional.empty();
    }
  }

  @Override
  public Optional<Collation> collation(@Nullable String schema, String name) {
    return collations
        .named(name.equalsIgnoreCase("default") ? evaluate("@@collation_database") : name)
        .map(entry -> collations.collation(entry.name()));
  }

  /** {@code UTC}, an offset, a zone's name, or {@code SYSTEM} for that of the server's machine. */
  @Override
  public String timeZone() {
    String zone =
        evaluate(
            "IF(@@global.time_zone = 'SYSTEM' AND @@system_time_zone = 'UTC', 'UTC', @@global.time_zone)");
    return zone.equals("+00:00") ? "UTC" : zone;
  }

  @Override
  public List<Column> describe(String query) {
    Map<TableName, List<Column>> origins = new HashMap<>();
    read(query).forEach((name, found) -> origins.put(name, found.columns()));
    return preparing.call(
        "describe a query",
        connection -> {
          try {
            SharedConnection.execute(connection, AS_IF_NEW);
            return new Descriptions(collations, origins).describe(connection, query);
          } catch (SQLException e) {
            throw rejection(e, query);
          } catch (NullPointerException e) {
            // This is how the driver fails on a type that it does not know.
            throw new QueryRejectedException(
                "the query returns a type that cannot be read, such as VECTOR",
                "Write CAST(column AS BINARY) for it.",
                -1,
                e);
          }
        });
  }

  @Override
  public List<TableName> relationsRead(String query) {
    return read(query).values().stream()
        .map(Relations.Found::relation)
        .filter(relation -> !(relation instanceof Relation.PlainView))
        .map(Relation::name)
        .sorted(Comparator.comparing(TableName::toString))
        .toList();
  }

  @Override
  public List<String> functionsThatMayRead(List<String> names) {
    // The server does not hold a function to what it declares, but NO SQL is its author's word.
    List<String> functions =
        session.query(
            "look up functions",
            "SELECT routine_name FROM information_schema.routines WHERE routine_type = 'FUNCTION' AND sql_data_access <> 'NO SQL' AND routine_schema <> 'sys'",
            row -> row.getString(1));
    return names.stream()
        .filter(name -> functions.stream().anyMatch(name::equalsIgnoreCase))
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public boolean isViewTable(TableName table) {
    return !session
        .query(
            "look up " + table,
            "SELECT 1 FROM information_schema.tables WHERE table_schema = ? AND table_name = ? AND table_comment LIKE ?",
            row -> true,
            table.schema(),
            table.name(),
            Schema.MARK + "%")
        .isEmpty();
  }

  @Override
  public String constant(String text, Type type) {
    String literal = Connections.quoteLiteral(text);
    String value =
        evaluate(
            switch (type.kind()) {
              case SMALLINT, INTEGER, BIGINT -> "CAST(" + literal + " AS SIGNED)";
              case NUMERIC ->
                  "CAST(%s AS %s)"
                      .formatted(literal, type.name().equals("decimal") ? type.sql() : "UNSIGNED");
              case REAL, DOUBLE -> "CAST(" + literal + " AS DOUBLE)";
              case DATE -> "CAST(" + literal + " AS DATE)";
              case TIME -> "CAST(" + literal + " AS TIME(6))";
              case TIMESTAMP -> "CAST(" + literal + " AS DATETIME(6))";
              case TIMESTAMPTZ ->
                  "CONVERT_TZ(CAST(" + literal + " AS DATETIME(6)), @@time_zone, '+00:00')";
              case JSON -> "JSON_EXTRACT(" + literal + ", '$')";
              case BYTES ->
                  "CONCAT(" + Connections.quoteLiteral("\\x") + ", LOWER(HEX(" + literal + ")))";
              default -> literal;
            },
            true);
    return switch (type.kind()) {
      case TIME, TIMESTAMP -> value.replaceFirst("\\.?0*$", "");
      case TIMESTAMPTZ -> value.replaceFirst("\\.?0*$", "") + "+00";
      default -> value;
    };
  }

  @Override
  public String evaluate(String expression) {
    return evaluate(expression, false);
  }

  @Override
  public List<String> sort(List<String> strings, Collation collation) {
    String charset = collations.named(collation.name()).orElseThrow().charset();
    return session.query(
        "sort by " + collation.name(),
        """
        SELECT place FROM JSON_TABLE(?, '$[*]' COLUMNS (place FOR ORDINALITY, hex TEXT PATH '$')) AS strings
        ORDER BY CONVERT(CONVERT(UNHEX(hex) USING utf8mb4) USING %s) COLLATE %s, place
        """
            .formatted(charset, Connections.quoteIdentifier(collation.name())),
        row -> strings.get(row.getInt(1) - 1),
        strings.stream()
            .map(text -> '"' + HexFormat.of().formatHex(text.getBytes(UTF_8)) + '"')
            .collect(Collectors.joining(",", "[", "]")));
  }

  /** A built-in function wins over a stored one of its name, and operators cannot be defined. */
  @Override
  public boolean hasUserRoutine(String name, List<Type> arguments) {
    return false;
  }

  @Override
  public List<MaterializedView> materializedViews() {
    return List.of();
  }

  /** The server's complaint about a query, unless the fault is the connection's or may pass. */
  public FreshetException rejection(SQLException fault, String query) {
    FreshetException translated = connections.translate("run a query", fault);
    if (translated instanceof RetriableException) {
      return translated;
    }
    String complaint = Faults.message(fault);
    return new QueryRejectedException(
        complaint,
        translated.code() == ErrorCode.PRIVILEGE_MISSING
            ? translated.fix()
            : "Correct the query, which the source must be able to run.",
        Descriptions.offset(complaint, query),
        fault);
  }

  @Override
  public void close() {
    session.close();
    preparing.close();
  }

  private String evaluate(String expression, boolean strictly) {
    return session.call(
        "evaluate an expression",
        connection -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(AS_IF_NEW);
            ResultSet result = statement.executeQuery("SELECT " + expression);
            String value = result.next() ? Cells.text(result, 1) : null;
            SQLWarning warning = strictly ? statement.getWarnings() : null;
            if (value == null || warning != null) {
              throw new QueryRejectedException(
                  warning == null ? expression + " is NULL" : Faults.message(warning),
                  "Correct the value.",
                  -1,
                  null);
            }
            return value;
          } catch (SQLException e) {
            throw rejection(e, "");
          }
        });
  }

  private Optional<Relations.Found> find(TableName name) {
    return session.call("look up " + name, connection -> relations.find(connection, name));
  }

  /** The relations that a query names, and those behind its views. */
  private Map<TableName, Relations.Found> read(String query) {
    Map<TableName, Relations.Found> read = new HashMap<>();
    Deque<TableName> pending = new ArrayDeque<>(FromClauses.names(query, defaultSchema()));
    while (!pending.isEmpty()) {
      Relations.Found found = find(pending.remove()).orElse(null);
      if (found != null
          && read.put(found.relation().name(), found) == null
          && found.relation() instanceof Relation.PlainView view) {
        pending.addAll(FromClauses.names(view.query(), view.name().schema()));
      }
    }
    return read;
  }

  private static SharedConnection readOnly(Connections connections, Map<String, String> overrides) {
    Map<String, String> all = new HashMap<>(overrides);
    all.put("socketTimeout", "120000");
    all.put("initSql", "SET SESSION TRANSACTION READ ONLY");
    return new SharedConnection(
        () -> connections.open(all), connections::translate, "SET lock_wait_timeout = 30");
  }
}
