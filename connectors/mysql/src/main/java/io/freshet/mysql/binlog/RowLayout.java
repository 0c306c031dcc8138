package io.freshet.mysql.binlog;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.mysql.value.Input;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How the rows under one {@link TableMap} give a table's columns, which are matched by name. */
public final class RowLayout {
  private final Table table;

  private final int[] places;
  private final List<Function<Input, Object>> decoders = new ArrayList<>();

  private final List<Integer> all;
  private final Optional<Set<String>> misfit;

  public RowLayout(Table table, TableMap map, Charsets charsets) {
    this.table = table;

    places = table.columns().stream().mapToInt(column -> map.indexOf(column.name())).toArray();
    all = IntStream.range(0, places.length).boxed().toList();
    Set<String> misfits = new HashSet<>();
    for (int i : all) {
      Column column = table.columns().get(i);
      if (places[i] >= 0 && Decoders.fits(map.fields().get(places[i]), column.type(), charsets)) {
        decoders.add(Decoders.of(map.fields().get(places[i]), column.type(), charsets));
      } else {
        misfits.add(column.name());
      }
    }
    boolean keyHolds =
        table.key().isEmpty()
            || map.isUniqueIn(
                table.key().stream().map(i -> table.columns().get(i).name()).toList());
    misfit =
        !map.isReadable() || !keyHolds
            ? Optional.of(Set.of())
            : Optional.of(Set.copyOf(misfits)).filter(columns -> !columns.isEmpty());
  }

  /** What keeps any row from being read, as {@code ChangeListener.misfit} takes it. */
  public Optional<Set<String>> misfit() {
    return misfit;
  }

  /** The change that the images stand at; null if they lack something that it needs. */
  public @Nullable Change change(Event.Kind kind, RowImages images) {
    Row before = null;
    if (kind != Event.Kind.INSERT && (kind == Event.Kind.DELETE || !keepsKey(images))) {
      before = row(images, images.before(), table.key().isEmpty() ? all : table.key());
      if (before == null || kind == Event.Kind.DELETE) {
        return before == null ? null : Change.delete(before);
      }
    }
    Row after = row(images, images.after(), all);
    return after == null
        ? null
        : kind == Event.Kind.INSERT ? Change.insert(after) : Change.update(before, after);
  }

  private boolean keepsKey(RowImages images) {
    for (int i : table.key()) {
      if (!images.before().agrees(images.after(), places[i])) {
        return false;
      }
    }
    return !table.key().isEmpty();
  }

  private @Nullable Row row(RowImages images, RowImages.Image image, List<Integer> wanted) {
    @Nullable Object[] values = new Object[places.length];
    for (int i : wanted) {
      Input cell = image.cell(places[i]);
      if (!image.has(places[i])) {
        return null;
      } else if (cell != null && image.isEdit(places[i])) {
        Input old = images.before().cell(places[i]);
        JsonDocument document = old == null ? null : JsonDocument.read(old);
        if (document == null || !document.edit(cell)) {
          return null;
        }
        values[i] = document.toString();
      } else if (cell != null) {
        values[i] = decoders.get(i).apply(cell);
      }
    }
    return Row.of(values);
  }
}
