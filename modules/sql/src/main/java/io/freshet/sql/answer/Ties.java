package io.freshet.sql.answer;

import io.freshet.core.row.Row;
import io.freshet.core.store.Keys;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import io.freshet.sql.order.KeyEncoder;
import io.freshet.sql.plan.SortKey;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds, in an answer that shows its order, the rows that a tie can have changed: the peers of a
 * row at which the answer was cut. Of a top ten, all other rows are certain.
 *
 * @param offset whether rows were cut off before the first of each partition
 * @param limit a partition with this many rows may have been cut after its last
 * @param numbered whether rows show their positions, so that any peers may have changed places
 */
record Ties(
    List<Integer> partition, List<SortKey> order, boolean offset, long limit, boolean numbered) {

  /** The source's rows of a partition: how many, and the keys of the first and the last. */
  private record Extent(long rows, @Nullable Bytes first, @Nullable Bytes last) {}

  /** The same over a projection whose column i is {@code sources.get(i)}; null if it hides them. */
  @Nullable Ties projected(List<Integer> sources) {
    if (!sources.containsAll(partition)
        || !order.stream().map(SortKey::column).allMatch(sources::contains)) {
      return null;
    }
    return new Ties(
        partition.stream().map(sources::indexOf).toList(),
        order.stream()
            .map(
                key ->
                    new SortKey(sources.indexOf(key.column()), key.descending(), key.nullsFirst()))
            .toList(),
        offset,
        limit,
        numbered);
  }

  Ties limitedTo(long rows) {
    return new Ties(partition, order, offset, Math.min(limit, rows), numbered);
  }

  /** Passes on the entries, each marked as tied or not. It sorts them in the empty tally. */
  void mark(Cursor entries, List<Type> types, Tally sorted, Consumer<Entry> marked) {
    KeyEncoder partitions = KeyEncoder.equality(types, partition);
    KeyEncoder ranks = KeyEncoder.ordering(types, order);
    entries.forEach(
        entry -> {
          Row row = entry.row();
          sorted.add(entry.under(Keys.concat(partitions.encode(row), ranks.encode(row))));
        });
    Scout extents = new Scout(sorted.read(), entry -> new Bytes(partitions.encode(entry.row())));
    Scout peers = new Scout(sorted.read(), Entry::key);
    sorted
        .read()
        .forEach(
            entry -> {
              Extent extent = extents.around(entry);
              marked.accept(
                  entry.marked(
                      (numbered && peers.around(entry).rows() > 1)
                          || (offset && entry.key().equals(extent.first()))
                          || (extent.rows() >= limit && entry.key().equals(extent.last()))));
            });
  }

  /** Reads ahead to the end of each group of entries. It must be asked about every group. */
  private static final class Scout {
    private final Cursor cursor;
    private final Function<Entry, Bytes> groupOf;
    private @Nullable Entry ahead;
    private @Nullable Bytes group;
    private Extent extent = new Extent(0, null, null);

    Scout(Cursor cursor, Function<Entry, Bytes> groupOf) {
      this.cursor = cursor;
      this.groupOf = groupOf;
      this.ahead = cursor.next();
    }

    Extent around(Entry entry) {
      Bytes wanted = groupOf.apply(entry);
      if (!wanted.equals(group)) {
        group = wanted;
        extent = new Extent(0, null, null);
        for (; ahead != null && groupOf.apply(ahead).equals(wanted); ahead = cursor.next()) {
          if (ahead.expected() > 0) {
            Bytes first = extent.first() == null ? ahead.key() : extent.first();
            extent = new Extent(extent.rows() + ahead.expected(), first, ahead.key());
          }
        }
      }
      return extent;
    }
  }
}
