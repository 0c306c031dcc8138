package io.freshet.postgres.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads rows in the text format of COPY. */
final class CopyLines {
  private final Type[] types;

  CopyLines(List<Column> columns) {
    types = columns.stream().map(Column::type).toArray(Type[]::new);
  }

  /** Reads one line, with its line feed. It overwrites the bytes. */
  Row parse(byte[] line) {
    @Nullable Object[] values = new Object[types.length];
    int read = 0;
    for (int column = 0; column < values.length; column++) {
      if (line[read] == '\\' && line[read + 1] == 'N') {
        read += 3;
        continue;
      }
      int start = read;
      int written = read;
      // No byte of a longer character in UTF-8 looks like a separator or a backslash.
      for (byte next = line[read++]; next != '\t' && next != '\n'; next = line[read++]) {
        line[written++] = next == '\\' ? unescape(line[read++]) : next;
      }
      values[column] =
          ValueText.parse(new String(line, start, written - start, UTF_8), types[column]);
    }
    return Row.of(values);
  }

  private static byte unescape(byte letter) {
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0B;
      default -> letter;
    };
  }
}
