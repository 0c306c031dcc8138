package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A column of a query's answer, with a type that both PostgreSQL and Flink can spell. */
record Column(String name, String type) {
  static List<Column> of(TestDatabase source, String query) {
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM (" + query + ") q LIMIT 0")) {
      ResultSetMetaData described = none.getMetaData();
      List<Column> columns = new ArrayList<>();
      for (int i = 1; i <= described.getColumnCount(); i++) {
        columns.add(new Column(described.getColumnName(i), type(described, i)));
      }
      return columns;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  String inPostgres() {
    return name + " " + type;
  }

  String inFlink() {
    return "`" + name + "` " + (type.equals("text") ? "STRING" : type);
  }

  /** Its value without a decimal's trailing zeros, since Flink's sums have a fixed scale. */
  String comparable() {
    return type.startsWith("decimal") ? "trim_scale(" + name + ")" : name;
  }

  private static String type(ResultSetMetaData described, int i) throws SQLException {
    return switch (described.getColumnTypeName(i)) {
      case "int4" -> "int";
      case "int8" -> "bigint";
      case "date" -> "date";
      case "text", "varchar", "uuid" -> "text";
      case "numeric" ->
          described.getPrecision(i) == 0
              ? "decimal(38, 4)"
              : "decimal(%d, %d)".formatted(described.getPrecision(i), described.getScale(i));
      default -> throw new IllegalArgumentException(described.getColumnTypeName(i));
    };
  }
}
