package io.freshet.topology.operator.state;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.Keys;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.topology.operator.Routing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Divides rows into groups by SQL's equality of some columns.
 *
 * <p>A group's key starts with the byte 1, or with 2 if it is the digest of a long one. No key is a
 * prefix of another, so an operator may keep all of a group's state under its key, and state of its
 * own under the byte 0.
 */
public final class Grouping {
  private static final int LONGEST_KEY = 200;
  private static final byte[] PLAIN = {1};
  private static final byte[] DIGESTED = {2};

  private final KeyEncoder encoder;
  private final boolean single;

  public Grouping(List<Type> types, List<Integer> columns) {
    this.encoder = KeyEncoder.equality(types, columns);
    this.single = columns.isEmpty();
  }

  /** The changes that a batch brings to one group. */
  public record Changes(Bytes key, List<WeightedRow> rows) {}

  /** Brings each group's rows together. */
  public Routing routing() {
    return single ? new Routing.First() : new Routing.ByKey(encoder::encode);
  }

  public byte[] key(Row row) {
    byte[] key = encoder.encode(row);
    return key.length <= LONGEST_KEY
        ? Keys.concat(PLAIN, key)
        : Keys.concat(DIGESTED, Keys.digest(key));
  }

  /** A batch by group, in the order of first appearance. */
  public List<Changes> split(List<WeightedRow> batch) {
    if (single && !batch.isEmpty()) {
      return List.of(new Changes(new Bytes(key(batch.get(0).row())), batch));
    }
    Map<Bytes, Changes> groups = new LinkedHashMap<>();
    for (WeightedRow change : batch) {
      groups
          .computeIfAbsent(new Bytes(key(change.row())), k -> new Changes(k, new ArrayList<>(2)))
          .rows()
          .add(change);
    }
    return new ArrayList<>(groups.values());
  }
}
