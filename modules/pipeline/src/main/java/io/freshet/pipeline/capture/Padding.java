package io.freshet.pipeline.capture;

import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.log.definition.MirroredTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts NULLs in the places of a mirror's retired columns, which the source no longer sends. */
final class Padding {
  private final int width;
  private final List<Integer> places;

  Padding(MirroredTable mirrored) {
    this.width = mirrored.table().columns().size();
    this.places =
        mirrored.streamed().columns().stream()
            .map(column -> mirrored.table().indexOf(column.name()))
            .toList();
  }

  Change of(Change change) {
    return new Change(change.kind(), widen(change.before()), widen(change.after()));
  }

  private @Nullable Row widen(@Nullable Row row) {
    if (row == null) {
      return null;
    }
    @Nullable Object[] values = new Object[width];
    for (int i = 0; i < places.size(); i++) {
      values[places.get(i)] = row.get(i);
    }
    return Row.of(values);
  }
}
