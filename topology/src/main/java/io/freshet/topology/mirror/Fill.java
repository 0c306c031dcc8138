package io.freshet.topology.mirror;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Generations that started together, and how far they have read the mirror. A change behind the
 * cursor flows to them; one ahead of it does not, since they will find its outcome.
 *
 * @param tables those not yet read to the end, of which the first is being read
 * @param cursor the first key of that table that is not yet read, in hex
 */
record Fill(List<Long> generations, List<Long> tables, String cursor) {
  long id() {
    return generations.get(0);
  }

  byte[] cursorKey() {
    return HexFormat.of().parseHex(cursor);
  }

  /** The fill after reading up to a key, or with null, to the table's end. */
  Fill advancedTo(byte @Nullable [] key) {
    return key == null
        ? new Fill(generations, List.copyOf(tables.subList(1, tables.size())), "")
        : new Fill(generations, tables, HexFormat.of().formatHex(key));
  }

  /** Those of the deltas of one of its tables that lie behind the cursor. */
  List<Delta> behind(long table, List<Delta> deltas) {
    if (table != tables.get(0)) {
      return List.of();
    }
    byte[] first = cursorKey();
    return deltas.stream().filter(delta -> Arrays.compareUnsigned(delta.key(), first) < 0).toList();
  }
}
