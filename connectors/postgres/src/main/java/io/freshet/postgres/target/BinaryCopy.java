package io.freshet.postgres.target;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.row.WeightedRow;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;

/**
 * Moves rows by COPY's binary format: a {@code bigint} weight, then cells as UTF-8 in {@code
 * bytea}.
 */
final class BinaryCopy {
  /** Takes the rows that are read. */
  interface Receiver {
    void accept(long weight, @Nullable String[] cells);
  }

  /** The signature, no flags and no extension. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private static final int BUFFER_BYTES = 1 << 16;

  /** In place of a length it says NULL, and in place of a row's width that no row follows. */
  private static final short NONE = -1;

  private BinaryCopy() {}

  static void write(TargetSession session, String table, RowLayout layout, List<WeightedRow> rows)
      throws SQLException {
    CopyIn copy = session.copying().copyIn("COPY " + table + " FROM STDIN (FORMAT binary)");
    try {
      ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).put(HEADER);
      for (WeightedRow row : rows) {
        makeRoom(Short.BYTES + Integer.BYTES + Long.BYTES, buffer, copy);
        buffer.putShort((short) (layout.width() + 1)).putInt(Long.BYTES).putLong(row.weight());
        for (int cell = 0; cell < layout.width(); cell++) {
          put(layout.cell(row.row(), cell), buffer, copy);
        }
      }
      makeRoom(Short.BYTES, buffer, copy);
      makeRoom(BUFFER_BYTES, buffer.putShort(NONE), copy);
    } catch (RuntimeException e) {
      // The driver would have the rollback wait for ever for the copy to end.
      copy.cancelCopy();
      throw e;
    }
    copy.endCopy();
  }

  private static void put(@Nullable String text, ByteBuffer buffer, CopyIn copy)
      throws SQLException {
    makeRoom(Integer.BYTES, buffer, copy);
    if (text == null) {
      buffer.putInt(NONE);
      return;
    }
    byte[] bytes = text.getBytes(UTF_8);
    makeRoom(bytes.length, buffer.putInt(bytes.length), copy);
    if (bytes.length > buffer.remaining()) {
      copy.writeToCopy(bytes, 0, bytes.length);
    } else {
      buffer.put(bytes);
    }
  }

  private static void makeRoom(int bytes, ByteBuffer buffer, CopyIn copy) throws SQLException {
    if (buffer.remaining() < bytes) {
      copy.writeToCopy(buffer.array(), buffer.arrayOffset(), buffer.position());
      buffer.clear();
    }
  }

  /** Holds one row at a time. If the receiver throws, the session is closed. */
  static void read(TargetSession session, String query, Receiver receiver) throws SQLException {
    CopyOut copy = session.copying().copyOut("COPY (" + query + ") TO STDOUT (FORMAT binary)");
    try {
      int start = HEADER.length;
      for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
        readRow(ByteBuffer.wrap(message).position(start), receiver);
        start = 0;
      }
    } catch (RuntimeException e) {
      // Nothing else stops the server from sending the rest.
      session.close();
      throw e;
    }
  }

  private static void readRow(ByteBuffer row, Receiver receiver) {
    short width = row.getShort();
    if (width == NONE) {
      return;
    }
    long weight = row.position(row.position() + Integer.BYTES).getLong();
    @Nullable String[] cells = new String[width - 1];
    for (int cell = 0; cell < cells.length; cell++) {
      int length = row.getInt();
      if (length != NONE) {
        cells[cell] = new String(row.array(), row.arrayOffset() + row.position(), length, UTF_8);
        row.position(row.position() + length);
      }
    }
    receiver.accept(weight, cells);
  }
}
