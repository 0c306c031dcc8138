package io.freshet.jdbc.table;

import io.freshet.core.row.WeightedRow;
import io.freshet.jdbc.storage.Decimals;
import io.freshet.jdbc.storage.Storage;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjIntConsumer;

/** Chooses the scale of the decimal columns that follow their values. */
final class Scales {
  private Scales() {}

  /** Whether a column cannot hold a new value, which it could with another scale. */
  static boolean areOutgrown(RowLayout layout, Deltas deltas) throws SQLException {
    AtomicBoolean outgrown = new AtomicBoolean();
    List<Optional<Decimals.Bounds>> bounds =
        layout.storages().stream()
            .map(storage -> Decimals.Bounds.declared(storage.type()))
            .toList();
    forEachNumber(
        layout,
        deltas,
        (number, column) -> {
          if (!bounds.get(column).orElseThrow().holds(number)) {
            outgrown.set(true);
          }
        });
    return outgrown.get();
  }

  /**
   * The layout with the longest fractions of these rows, as far as their whole parts leave room.
   */
  static RowLayout fitted(RowLayout layout, Deltas rows) throws SQLException {
    int[] wholes = new int[layout.storages().size()];
    int[] scales = new int[wholes.length];
    forEachNumber(
        layout,
        rows,
        (number, column) -> {
          wholes[column] = Math.max(wholes[column], Decimals.whole(number));
          scales[column] = Math.max(scales[column], number.scale());
        });
    List<Storage> storages = new ArrayList<>(layout.storages());
    for (int i = 0; i < wholes.length; i++) {
      Storage.Sizing sizing = storages.get(i).sizing();
      if (sizing != null) {
        storages.set(i, sizing.withScale().apply(Math.min(scales[i], sizing.digits() - wholes[i])));
      }
    }
    return layout.with(storages);
  }

  /** It passes over the numbers that no scale would hold, so that it is those that are refused. */
  private static void forEachNumber(
      RowLayout layout, Deltas deltas, ObjIntConsumer<BigDecimal> numbers) throws SQLException {
    List<Storage> storages = layout.storages();
    if (storages.stream().allMatch(storage -> storage.sizing() == null)) {
      return;
    }
    deltas.forEach(
        rows -> {
          for (WeightedRow row : rows) {
            for (int i = 0; i < storages.size() && row.weight() > 0; i++) {
              Storage.Sizing sizing = storages.get(i).sizing();
              if (sizing != null
                  && row.row().get(i) instanceof BigDecimal number
                  && Decimals.whole(number) + Decimals.fraction(number) <= sizing.digits()) {
                numbers.accept(number, i);
              }
            }
          }
        });
  }
}
