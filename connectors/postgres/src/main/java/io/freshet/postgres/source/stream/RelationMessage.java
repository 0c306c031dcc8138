package io.freshet.postgres.source.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.core.Oid;

/**
 * The log's description of a relation at one place in it, which today's catalog cannot tell.
 *
 * @param wholeRows whether old rows are logged whole
 */
public record RelationMessage(
    long relation, TableName name, boolean wholeRows, List<Logged> columns) {
  /**
   * A column of the log's rows.
   *
   * @param identifying whether old rows are named by it
   */
  public record Logged(String name, boolean identifying, long type, int modifier) {}

  /** Room for all of the message but its columns, and for each column, as {@link #plain} has it. */
  private static final int PART_BYTES = 16;

  /** Reads pgoutput's message, from after its first byte. */
  public static RelationMessage parse(ByteBuffer message) {
    long relation = Integer.toUnsignedLong(message.getInt());
    TableName name = new TableName(string(message), string(message));
    boolean wholeRows = message.get() == 'f';
    List<Logged> columns = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      boolean identifying = (message.get() & 1) != 0;
      columns.add(
          new Logged(
              string(message),
              identifying,
              Integer.toUnsignedLong(message.getInt()),
              message.getInt()));
    }
    return new RelationMessage(relation, name, wholeRows, columns);
  }

  /**
   * The message for Debezium's decoder. Every column is text, so each value is handed over as the
   * server spelled it, and has its place for a name, since some names are refused.
   */
  public ByteBuffer plain() {
    ByteBuffer message = ByteBuffer.allocate(PART_BYTES * (columns.size() + 1));
    message.put((byte) 'R').putInt((int) relation).put("s\0t\0d".getBytes(UTF_8));
    message.putShort((short) columns.size());
    for (int place = 0; place < columns.size(); place++) {
      message.put(("\0c" + place + "\0").getBytes(UTF_8)).putInt(Oid.TEXT).putInt(-1);
    }
    return message.flip();
  }

  /** Whether the log says which of the table's rows an update or a delete is of. */
  boolean identifies(Table table) {
    List<String> named = columns.stream().filter(Logged::identifying).map(Logged::name).toList();
    return wholeRows
        || (!table.key().isEmpty()
            && table.key().stream().allMatch(i -> named.contains(table.columns().get(i).name())));
  }

  private static String string(ByteBuffer message) {
    int length = 0;
    while (message.get(message.position() + length) != 0) {
      length++;
    }
    byte[] bytes = new byte[length];
    message.get(bytes).get();
    return new String(bytes, UTF_8);
  }
}
