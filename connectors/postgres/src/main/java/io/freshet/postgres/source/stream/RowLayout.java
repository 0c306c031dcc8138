package io.freshet.postgres.source.stream;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Table;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.core.value.Unchanged;
import io.freshet.postgres.catalog.Relations;
import io.freshet.postgres.catalog.Types;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a table's columns are in the log's rows. */
final class RowLayout {
  private final Table table;
  private final Type[] types;

  /** Each column's place in the log's rows; null if those no longer fit the table. */
  private final int @Nullable [] places;

  private final Set<String> misfits;

  /** Whether the log can be trusted to say which row an update or a delete is of. */
  private final boolean identifies;

  private RowLayout(Table table, int @Nullable [] places, Set<String> misfits, boolean identifies) {
    this.misfits = misfits;
    this.table = table;
    this.types = table.columns().stream().map(column -> column.type()).toArray(Type[]::new);
    this.places = places;
    this.identifies = identifies;
  }

  static RowLayout misfit(Table table) {
    return new RowLayout(table, null, Set.of(), false);
  }

  /** Whether it is only wanted to know that a table changes. */
  static boolean isWatched(Table table) {
    return table.columns().isEmpty();
  }

  static RowLayout of(Connection metadata, Table table, RelationMessage logged)
      throws SQLException {
    int[] places = new int[table.columns().size()];
    Set<String> misfits = new HashSet<>();
    table.columns().forEach(column -> misfits.add(column.name()));
    for (int place = 0; place < logged.columns().size(); place++) {
      RelationMessage.Logged column = logged.columns().get(place);
      int index = table.indexOf(column.name());
      if (index >= 0
          && Types.spelling(metadata, column.type(), column.modifier())
              .equals(Optional.of(table.columns().get(index).type().sql()))) {
        places[index] = place;
        misfits.remove(column.name());
      }
    }
    // The identity that counts for a partition's rows is its own, and not the root's.
    boolean identifies = logged.identifies(table) || !Relations.partitions(table).isEmpty();
    return new RowLayout(table, misfits.isEmpty() ? places : null, Set.copyOf(misfits), identifies);
  }

  /** The table's columns that the log's rows lack, or have in another type. */
  Set<String> misfits() {
    return misfits;
  }

  Table table() {
    return table;
  }

  /** The change that a message tells of, or null if it does not fit the table. */
  @Nullable Change change(LoggedChange message) {
    Change.Kind operation = message.kind();
    if (isWatched(table)) {
      return switch (operation) {
        case INSERT -> Change.insert(Row.EMPTY);
        case DELETE -> Change.delete(Row.EMPTY);
        case TRUNCATE -> Change.truncate();
        case UPDATE -> Change.update(Row.EMPTY, Row.EMPTY);
      };
    } else if (places == null) {
      return null;
    } else if (operation == Change.Kind.TRUNCATE) {
      return Change.truncate();
    } else if (operation == Change.Kind.INSERT) {
      return Change.insert(row(message.after(), places, null));
    }
    Row old = message.before();
    Row before = old == null ? null : row(old, places, null);
    if (!identifies || (before == null ? table.key().isEmpty() : lacksKey(before))) {
      return null;
    }
    return operation == Change.Kind.DELETE
        ? Change.delete(requireNonNull(before))
        : Change.update(before, row(message.after(), places, before));
  }

  /** A key's columns are never NULL, unless the log now names rows by others. */
  private boolean lacksKey(Row before) {
    for (int column : table.key()) {
      if (before.get(column) == null) {
        return true;
      }
    }
    return false;
  }

  private Row row(Row logged, int[] places, @Nullable Row before) {
    @Nullable Object[] values = new Object[places.length];
    for (int i = 0; i < values.length; i++) {
      Object value = logged.get(places[i]);
      if (value == Unchanged.VALUE) {
        Object old = before == null ? null : before.get(i);
        values[i] = old == null ? Unchanged.VALUE : old;
      } else if (value instanceof String text) {
        values[i] = ValueText.parse(text, types[i]);
      }
    }
    return Row.of(values);
  }
}
