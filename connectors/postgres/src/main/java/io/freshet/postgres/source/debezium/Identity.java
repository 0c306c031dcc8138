package io.freshet.postgres.source.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Table;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/**
 * A relation's replica identity at one place in the log, which today's catalog cannot tell.
 *
 * @param wholeRows whether old rows are logged whole
 * @param columns those by which old rows are named
 */
record Identity(boolean wholeRows, Set<String> columns) {
  static final Identity NONE = new Identity(false, Set.of());

  /** Reads pgoutput's Relation message, from after its first byte. */
  static Identity parse(ByteBuffer message) {
    message.getInt();
    string(message);
    string(message);
    boolean wholeRows = message.get() == 'f';
    Set<String> columns = new HashSet<>();
    for (int left = message.getShort(); left > 0; left--) {
      boolean named = (message.get() & 1) != 0;
      String column = string(message);
      // The column's type and its modifier.
      message.getLong();
      if (named) {
        columns.add(column);
      }
    }
    return new Identity(wholeRows, columns);
  }

  /** Whether the log says which of the table's rows an update or a delete is of. */
  boolean identifies(Table table) {
    return wholeRows
        || (!table.key().isEmpty()
            && table.key().stream().allMatch(i -> columns.contains(table.columns().get(i).name())));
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
