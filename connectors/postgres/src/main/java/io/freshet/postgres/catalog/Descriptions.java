package io.freshet.postgres.catalog;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.value.Type;
import io.freshet.postgres.Faults;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Has the server analyse a query, which it neither plans nor runs. */
public final class Descriptions {
  private Descriptions() {}

  public static List<Column> describe(Connection connection, String query) throws SQLException {
    List<Field> fields = fields(connection, query);
    Types types = new Types(connection);
    List<Column> columns = new ArrayList<>();
    for (Field field : fields) {
      Type type = types.resolve(field.getOID(), field.getMod(), 0);
      if (Objects.requireNonNullElse(type.element(), type).collation() != null) {
        long collation = collation(connection, query, columns.size());
        type = types.resolve(field.getOID(), field.getMod(), collation);
      }
      columns.add(new Column(field.getColumnLabel(), type, true));
    }
    return columns;
  }

  /** The result's columns. JDBC's own way would read a question mark as a parameter. */
  static List<Field> fields(Connection connection, String sql) throws SQLException {
    BaseConnection driver = connection.unwrap(BaseConnection.class);
    List<List<Field>> results = new ArrayList<>();
    try {
      Query query = driver.createQuery(sql, false, false).query;
      if (query.getSubqueries() == null) {
        driver
            .getQueryExecutor()
            .execute(
                query,
                null,
                new ResultHandlerBase() {
                  @Override
                  public void handleResultRows(
                      Query from, Field[] fields, List<Tuple> rows, @Nullable ResultCursor cursor) {
                    results.add(List.of(fields));
                  }

                  @Override
                  public void handleWarning(SQLWarning warning) {}
                },
                0,
                0,
                QueryExecutor.QUERY_ONESHOT
                    | QueryExecutor.QUERY_DESCRIBE_ONLY
                    | QueryExecutor.QUERY_SUPPRESS_BEGIN);
      }
    } catch (SQLException e) {
      throw rejection(e, sql);
    } catch (IndexOutOfBoundsException e) {
      // The driver has no room for the type of a parameter that it was not told of.
      throw new QueryRejectedException(
          "a view's query cannot have parameters", "Write a value in place of $1.", -1, e);
    }
    if (results.size() != 1) {
      throw new QueryRejectedException(
          "this is not a single query", "Write one SELECT statement.", -1, null);
    }
    return results.get(0);
  }

  /**
   * The server's complaint about some SQL.
   *
   * @param sql the text into which the offset points; empty for no offset
   * @throws SQLException the fault itself, if the SQL is not to blame
   */
  static QueryRejectedException rejection(SQLException fault, String sql) throws SQLException {
    if (!blamesText(fault)) {
      throw fault;
    }
    return complaint(fault, sql);
  }

  /** As {@link #rejection}, whatever is to blame. */
  public static QueryRejectedException complaint(SQLException fault, String sql) {
    ServerErrorMessage server =
        fault instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    // The server counts characters from one, and Java counts UTF-16 units from zero.
    int place = server == null || sql.isEmpty() ? -1 : server.getPosition() - 1;
    int offset =
        place < 0
            ? -1
            : sql.offsetByCodePoints(0, Math.min(place, sql.codePointCount(0, sql.length())));
    String hint = server == null ? null : server.getHint();
    return new QueryRejectedException(
        Faults.message(fault), hint == null ? advice(fault) : hint, offset, fault);
  }

  private static String advice(SQLException fault) {
    return switch (Objects.toString(fault.getSQLState(), "")) {
      case "57014" -> "Make the query faster, or allow it more time.";
      case "55P03", "40P01" -> "End the transaction that holds the lock.";
      case "42501" -> "Grant the privilege to Freshet's role: for row-level security, BYPASSRLS.";
      default -> "Correct the query.";
    };
  }

  /** Whether a fault lies in what was sent, and not in the server or our privileges. */
  static boolean blamesText(SQLException fault) {
    return Objects.toString(fault.getSQLState(), "").matches("(?!42501)(0A|22|23|3F|42|54)...");
  }

  /** The planner drops a branch that cannot be taken before it looks at the query inside. */
  private static long collation(Connection connection, String query, int column)
      throws SQLException {
    String aliases =
        IntStream.rangeClosed(0, column)
            .mapToObj(i -> "_freshet_" + i)
            .collect(Collectors.joining(","));
    String sql =
        """
        SELECT pg_collation_for(CASE WHEN false THEN (SELECT _freshet_%d FROM (%s
          ) q (%s)) END)::regcollation::oid
        """
            .formatted(column, Relations.definition(query), aliases);
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet result = statement.executeQuery(sql)) {
        result.next();
        return result.getLong(1);
      }
    } catch (SQLException e) {
      throw rejection(e, "");
    }
  }
}
