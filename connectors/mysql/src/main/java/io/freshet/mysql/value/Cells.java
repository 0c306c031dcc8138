package io.freshet.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.value.Bytes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Calendar;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.ReadableByteBuf;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.client.util.MutableInt;
import org.mariadb.jdbc.plugin.Codec;

/**
 * Has the driver hand over a value's bytes as they came. Its own conversions lose zero dates, long
 * times and the spelling of numbers. The driver finds this class by {@link ServiceLoader}.
 */
public final class Cells implements Codec<Cells.Cell> {
  /** A value that is not NULL, and the column that it is of. */
  public record Cell(Bytes bytes, ColumnDecoder column) {}

  /** A value of a plain statement's result, as the server prints it. */
  public static @Nullable String text(ResultSet row, int column) throws SQLException {
    Cell cell = row.getObject(column, Cell.class);
    return cell == null ? null : new String(cell.bytes().array(), UTF_8);
  }

  @Override
  public String className() {
    return Cell.class.getName();
  }

  @Override
  public boolean canDecode(ColumnDecoder column, Class<?> type) {
    return type == Cell.class;
  }

  @Override
  public Cell decodeText(
      ReadableByteBuf buffer,
      MutableInt length,
      ColumnDecoder column,
      Calendar calendar,
      Context context) {
    return new Cell(new Bytes(buffer.readBytes(length.get())), column);
  }

  @Override
  public Cell decodeBinary(
      ReadableByteBuf buffer,
      MutableInt length,
      ColumnDecoder column,
      Calendar calendar,
      Context context) {
    return decodeText(buffer, length, column, calendar, context);
  }

  @Override
  public boolean canEncode(Object value) {
    return false;
  }

  @Override
  public void encodeText(
      Writer writer, Context context, Cell value, Calendar calendar, Long length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void encodeBinary(
      Writer writer, Context context, Cell value, Calendar calendar, Long length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getApproximateTextProtocolLength(Cell value, Long length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getBinaryEncodeType() {
    throw new UnsupportedOperationException();
  }
}
