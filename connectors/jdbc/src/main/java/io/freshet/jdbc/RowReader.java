package io.freshet.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;

/** Makes a value of a result's current row. */
public interface RowReader<T> {
  T read(ResultSet row) throws SQLException;
}
