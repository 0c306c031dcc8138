package io.freshet.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.ColumnDecoder;

/**
 * Reads the rows of a statement that the server prepared. Unlike text, these keep all of a FLOAT.
 */
public final class Results {

  private Results() {}

  /**
   * A TIMESTAMP is taken to be in UTC, or may be given as seconds since 1970. A BIT must be a
   * table's column.
   */
  public static Row row(ResultSet result, List<Column> columns) throws SQLException {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Cells.Cell cell = result.getObject(i + 1, Cells.Cell.class);
      values[i] =
          cell == null ? null : value(cell.bytes().array(), cell.column(), columns.get(i).type());
    }
    return Row.of(values);
  }

  /** An integer of a type; the bits of a negative one count as unsigned if it is. */
  public static Object integer(long value, boolean unsigned, Type type) {
    return switch (type.kind()) {
      case NUMERIC ->
          unsigned && value < 0
              ? new BigDecimal(Long.toUnsignedString(value))
              : BigDecimal.valueOf(value);
      case SMALLINT, INTEGER, BIGINT -> value;
      default -> decimal(BigDecimal.valueOf(value), type);
    };
  }

  /** The server may compute a column in another type than it described, as in a temporary table. */
  private static Object value(byte[] bytes, ColumnDecoder column, Type type) {
    Input in = new Input(bytes);
    return switch (column.getType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INTEGER, BIGINT, YEAR ->
          integer(
              column.isSigned() ? in.signed(bytes.length) : in.unsigned(bytes.length),
              !column.isSigned(),
              type);
      case BIT -> integer(in.bigEndian(bytes.length), true, type);
      case DECIMAL, OLDDECIMAL -> decimal(new BigDecimal(in.text(bytes.length)), type);
      case FLOAT -> floating(Float.intBitsToFloat((int) in.unsigned(4)), type);
      case DOUBLE -> floating(Double.longBitsToDouble(in.unsigned(8)), type);
      case DATE, NEWDATE, DATETIME, TIMESTAMP ->
          dateTime(new Input(Arrays.copyOf(bytes, 11)), type);
      case TIME -> time(new Input(Arrays.copyOf(bytes, 12)));
      default -> type.kind() == Type.Kind.BYTES ? new Bytes(bytes) : in.text(bytes.length);
    };
  }

  private static Object floating(double value, Type type) {
    return type.kind() == Type.Kind.REAL ? (Object) (float) value : (Object) value;
  }

  private static Object decimal(BigDecimal value, Type type) {
    return switch (type.kind()) {
      // MySQL's IF and CASE send a value in the scale of the branch that it comes from.
      case NUMERIC ->
          type.modifiers().size() > 1
              ? value.setScale(Math.max(value.scale(), type.modifiers().get(1)))
              : value;
      case SMALLINT, INTEGER, BIGINT -> value.longValueExact();
      case REAL, DOUBLE -> floating(value.doubleValue(), type);
      case TIMESTAMPTZ -> Temporals.instant(value.movePointRight(6).longValueExact(), type);
      case BYTES -> new Bytes(value.toPlainString().getBytes(UTF_8));
      default -> value.toPlainString();
    };
  }

  private static Object dateTime(Input in, Type type) {
    int year = (int) in.unsigned(2);
    int month = in.next();
    int day = in.next();
    return type.kind() == Type.Kind.DATE
        ? Temporals.date(year, month, day)
        : Temporals.dateTime(year, month, day, clock(in, 0), type);
  }

  private static long time(Input in) {
    int sign = in.next() == 0 ? 1 : -1;
    return sign * clock(in, in.unsigned(4));
  }

  private static long clock(Input in, long days) {
    return Temporals.time(days * 24 + in.next(), in.next(), in.next(), in.unsigned(4));
  }
}
