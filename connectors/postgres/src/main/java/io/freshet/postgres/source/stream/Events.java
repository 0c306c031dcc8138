package io.freshet.postgres.source.stream;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeListener;
import io.freshet.core.source.Position;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Relations;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the decoder's messages into calls on a listener, and keeps them until they are taken. */
public final class Events {
  private static final long EVENT_BYTES = 64;

  private final Connection metadata;
  private final LogStream.Positions positions;
  private final Map<Long, Table> byNumber = new HashMap<>();
  private final Map<TableName, Table> byName = new HashMap<>();
  private final Map<Long, RowLayout> layouts = new HashMap<>();
  private final Map<Long, Set<Long>> partitions = new HashMap<>();

  /** The relations that the log has described since its last change. */
  private final List<RelationMessage> justDescribed = new ArrayList<>();

  private List<Consumer<ChangeListener>> pending = new ArrayList<>();
  private long bytes;

  /** A recent id of 64 bits. The slot keeps all ids in the log within 2^31 of the present. */
  private long recentTransaction;

  /**
   * The open transaction, until it turns out to concern us. The publication may carry other tables,
   * even our own views', and to pass their commits on would make each of our writes cause the next.
   */
  private @Nullable Long unannounced;

  Events(Connection metadata, List<Table> tables, LogStream.Positions positions)
      throws SQLException {
    this.positions = positions;
    this.metadata = metadata;
    for (Table table : tables) {
      byNumber.put(Relations.oid(table), table);
      partitions.put(Relations.oid(table), Relations.partitions(table));
      byName.put(table.name(), table);
    }
    recentTransaction =
        Session.query(
                metadata,
                "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint",
                row -> row.getLong(1))
            .get(0);
  }

  /** The id of 64 bits that ends in the given 32 and is nearest to another. */
  static long widen(long id, long near) {
    return near + (int) (id - near);
  }

  /** Notes how the log lays out a table's rows from here on. */
  public void describe(RelationMessage message) {
    justDescribed.add(message);
    long relation = message.relation();
    TableName name = message.name();
    // A table is followed by its number, so that no change is lost while it has another name.
    Table table = byNumber.get(relation);
    try {
      if (table != null) {
        layouts.put(relation, RowLayout.of(metadata, table, message));
      } else if (byName.containsKey(name)) {
        layouts.put(relation, RowLayout.misfit(byName.get(name)));
      } else {
        layouts.remove(relation);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("cannot read the types of " + name, e);
    }
  }

  public void begin(long id) {
    long transaction = widen(id, recentTransaction);
    recentTransaction = Math.max(recentTransaction, transaction);
    unannounced = transaction;
  }

  /** The open transaction, if there is one, holds a message that may be a mark. */
  public void mark() {
    announce();
  }

  public void change(long relation, LoggedChange message) {
    RelationMessage partition = newPartition(relation, message);
    justDescribed.clear();
    Table attached = partition == null ? null : byNumber.get(partition.relation());
    if (attached != null) {
      // It has become a partition, so the log gives its changes to another table.
      report(attached, null, Set.of());
    }
    RowLayout layout = layouts.get(relation);
    if (layout != null) {
      Table table = layout.table();
      boolean fits =
          partition == null || RowLayout.isWatched(table) || fits(partition, relation, table);
      report(table, fits ? layout.change(message) : null, fits ? layout.misfits() : Set.of());
    }
  }

  public void commit(long end, Instant time) {
    if (unannounced == null) {
      Position position = positions.ofCommit(end, time);
      add(listener -> listener.commit(position, time));
    }
    unannounced = null;
  }

  boolean isEmpty() {
    return pending.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  List<Consumer<ChangeListener>> take() {
    List<Consumer<ChangeListener>> taken = pending;
    pending = new ArrayList<>();
    bytes = 0;
    return taken;
  }

  /**
   * The partition in which a row changes, if it is the first to do so since the stream started or
   * the partition was altered. The log then describes the root, the partition, and the change.
   */
  private @Nullable RelationMessage newPartition(long root, LoggedChange message) {
    int last = justDescribed.size() - 1;
    return message.kind() != Change.Kind.TRUNCATE
            && last > 0
            && justDescribed.get(last - 1).relation() == root
            && justDescribed.get(last).relation() != root
        ? justDescribed.get(last)
        : null;
  }

  /** Nothing would tell if a partition that the description lacks were dropped with its rows. */
  private boolean fits(RelationMessage partition, long root, Table table) {
    return partitions.getOrDefault(root, Set.of()).contains(partition.relation())
        && partition.identifies(table);
  }

  /** Tells of a change, which is null if it does not fit the table. */
  private void report(Table table, @Nullable Change change, Set<String> misfits) {
    announce();
    if (change != null) {
      bytes += change.footprint();
      add(listener -> listener.change(table.name(), change));
    } else if (RowLayout.isWatched(table)) {
      report(table, Change.update(Row.EMPTY, Row.EMPTY), misfits);
    } else {
      add(listener -> listener.misfit(table.name(), misfits));
    }
  }

  private void announce() {
    Long transaction = unannounced;
    if (transaction != null) {
      add(listener -> listener.begin(transaction));
      unannounced = null;
    }
  }

  private void add(Consumer<ChangeListener> event) {
    pending.add(event);
    bytes += EVENT_BYTES;
  }
}
