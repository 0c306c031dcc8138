package io.freshet.topology.operator.aggregate;

import io.freshet.core.row.Row;
import io.freshet.core.row.RowCodec;
import io.freshet.core.store.Store;
import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import io.freshet.topology.operator.state.StateReader;
import io.freshet.topology.operator.state.StateWriter;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Counts of rows that SQL holds equal, such as 77.5 and 77.50, of which one stands for all. */
final class Spellings {
  private static final Comparator<Row> SHORTEST_FIRST =
      Comparator.<Row>comparingInt(row -> row.toString().length())
          .thenComparing(RowCodec::encode, Arrays::compareUnsigned);

  private final Map<Row, Long> counts = new LinkedHashMap<>(2);

  Spellings(StateReader in) {
    for (int left = in.readInt(); left > 0; left--) {
      counts.put(in.readRow(), in.readLong());
    }
  }

  /** Whether two values of a type can be equal without being spelled alike. */
  static boolean vary(Type type) {
    return switch (type.kind()) {
      case TEXT, VARCHAR -> Comparisons.foldsText(type);
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, BYTES, UUID, ENUM -> false;
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> false;
      default -> true;
    };
  }

  void add(Row row, long weight) {
    counts.merge(row, weight, (had, more) -> had + more == 0 ? null : had + more);
  }

  long count() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The one that is shown, which depends only on those present; null if there are none. */
  @Nullable Row shown() {
    return counts.isEmpty() ? null : Collections.min(counts.keySet(), SHORTEST_FIRST);
  }

  void write(StateWriter out) {
    out.writeLong(counts.size());
    counts.forEach((row, count) -> out.writeRow(row).writeLong(count));
  }

  /** Keeps them as a value of their own, for as long as there are any. */
  void save(Store store, byte[] key) {
    if (counts.isEmpty()) {
      store.delete(key);
    } else {
      StateWriter out = new StateWriter();
      write(out);
      store.put(key, out.toBytes());
    }
  }
}
