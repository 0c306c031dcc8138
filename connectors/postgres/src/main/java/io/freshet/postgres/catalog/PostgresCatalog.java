package io.freshet.postgres.catalog;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Field;

/** The catalog of one database, read through a session that cannot write. */
public final class PostgresCatalog implements Catalog, AutoCloseable {
  private final Connections connections;
  private final Session session;

  /** The zone that {@link #timeZone} last gave, which is the one that a plan is made for. */
  private volatile @Nullable String zone;

  /** Connects, so that a wrong address or password shows at once. */
  public PostgresCatalog(Connections connections) {
    this.connections = connections;
    session =
        new Session(
            connections,
            "SET default_transaction_read_only = on; SET lock_timeout = '30s';"
                + " SET plan_cache_mode = force_generic_plan; "
                + StartingSettings.ADOPT_DATE_ORDER);
    session.run("connect", connection -> {});
  }

  @Override
  public Optional<Relation> relation(@Nullable String schema, String name) {
    return session
        .call(
            "look up " + name,
            connection -> Relations.find(connection, connections.pipelineName(), schema, name))
        .map(Relations.Found::relation);
  }

  @Override
  public Optional<Type> type(String sql) {
    return session.call(
        "look up the type " + sql,
        connection -> {
          try {
            // The first accepts nothing but a type's name, and the second keeps its modifiers.
            Session.query(connection, "SELECT ?::text::regtype", row -> row.getString(1), sql);
            Field field =
                Descriptions.fields(connection, "SELECT CAST(NULL AS " + sql + "\n)").get(0);
            return Optional.of(new Types(connection).resolve(field.getOID(), field.getMod(), 0));
          } catch (SQLException e) {
            if (Descriptions.blamesText(e)) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  @Override
  public Optional<Collation> collation(@Nullable String schema, String name) {
    String quoted =
        schema == null
            ? Connections.quoteIdentifier(name)
            : Connections.quoteIdentifier(schema, name);
    return session.call(
        "look up the collation " + name,
        connection -> {
          long oid =
              Session.query(
                      connection, "SELECT to_regcollation(?)::oid", row -> row.getLong(1), quoted)
                  .get(0);
          return oid == 0 ? Optional.empty() : Optional.of(Collations.read(connection, oid));
        });
  }

  @Override
  public String timeZone() {
    String found = StartingSettings.timeZone(connections);
    zone = found;
    return found;
  }

  @Override
  public List<Column> describe(String query) {
    return session.call("describe a query", connection -> Descriptions.describe(connection, query));
  }

  @Override
  public String constant(String text, Type type) {
    String readingZone = Objects.requireNonNullElseGet(zone, this::timeZone);
    // The literal is read when the statement is parsed, and printed after the zone is set back.
    String sql =
        "SET LOCAL TimeZone = %s; SELECT CAST(%s AS %s), set_config('TimeZone', 'UTC', true)"
            .formatted(
                Connections.quoteLiteral(readingZone), Connections.quoteLiteral(text), type.sql());
    return session.call(
        "read a constant",
        connection -> {
          connection.setAutoCommit(false);
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            statement.getMoreResults();
            ResultSet result = statement.getResultSet();
            result.next();
            String value = result.getString(1);
            connection.setAutoCommit(true);
            return value;
          } catch (SQLException e) {
            throw Descriptions.rejection(e, "");
          }
        });
  }

  @Override
  public String evaluate(String expression) {
    return session.call(
        "evaluate a probe",
        connection -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet result = statement.executeQuery("SELECT " + expression);
            result.next();
            return result.getString(1);
          } catch (SQLException e) {
            throw Descriptions.rejection(e, "");
          }
        });
  }

  @Override
  public List<String> sort(List<String> strings, Collation collation) {
    return session.call(
        "sort by " + collation.name(),
        connection -> Collations.sort(connection, strings, collation.name()));
  }

  @Override
  public boolean hasUserRoutine(String name, List<Type> arguments) {
    // Built-in values and literals do not take an extension's type while a built-in routine fits.
    return !session
        .query(
            "look up " + name,
            """
            WITH given AS (SELECT to_regtype(name)::oid AS type, place
              FROM unnest(string_to_array(?, chr(10))) WITH ORDINALITY g (name, place))
            SELECT FROM (
              SELECT oid, proname, pronamespace, string_to_array(proargtypes::text, ' ')::oid[],
                pronargdefaults, provariadic <> 0 FROM pg_proc
              UNION ALL SELECT oid, oprname, oprnamespace,
                array_remove(ARRAY[oprleft, oprright], 0), 0, false FROM pg_operator
            ) r (oid, name, schema, types, defaults, varying)
            JOIN pg_namespace n ON n.oid = r.schema
            WHERE r.name = ?::name AND r.oid >= 16384 AND n.nspname = ANY (current_schemas(true))
              AND (r.varying
                OR cardinality(r.types) - (SELECT count(*) FROM given) BETWEEN 0 AND r.defaults
                AND NOT EXISTS (
                  SELECT FROM given g JOIN pg_type a ON a.oid = g.type
                  JOIN pg_type p ON p.oid = r.types[g.place]
                  WHERE p.typtype <> 'p' AND a.oid NOT IN (p.oid, p.typbasetype)
                    AND (a.typtype <> 'p' OR p.typtype = 'b' AND p.oid >= 16384
                      AND (SELECT max(type) FROM given) < 16384)
                    AND NOT ((p.oid < 16384 OR p.typtype = 'd' OR a.oid >= 16384) AND EXISTS (
                      SELECT FROM pg_cast WHERE castcontext = 'i' AND (castsource, casttarget) IN
                        ((a.oid, p.oid), (a.oid, p.typbasetype), (a.typelem, p.typelem))))))
            """,
            row -> true,
            String.join("\n", arguments.stream().map(Type::name).toList()),
            name)
        .isEmpty();
  }

  @Override
  public List<MaterializedView> materializedViews() {
    return session.call("list the materialized views", MaterializedViews::list);
  }

  @Override
  public List<TableName> relationsRead(String query) {
    return session.call(
        "find what a query reads", connection -> Reads.relations(connection, query));
  }

  @Override
  public List<String> functionsThatMayRead(List<String> names) {
    return session.call("look up functions", connection -> Reads.functions(connection, names));
  }

  @Override
  public boolean isViewTable(TableName table) {
    return session.call("look up " + table, connection -> Reads.isViewTable(connection, table));
  }

  @Override
  public void close() {
    session.close();
  }

  @Override
  public Dialect dialect() {
    return Dialect.POSTGRESQL;
  }

  @Override
  public String defaultSchema() {
    return session
        .query(
            "read the search path",
            "SELECT coalesce(current_schema(), 'public')",
            row -> row.getString(1))
        .get(0);
  }

  @Override
  public List<TableName> tables() {
    return session.call("list the tables", Reads::usersTables);
  }
}
