package io.freshet.pipeline.observe;

import io.freshet.core.catalog.TableName;
import io.freshet.core.source.Retention;
import io.freshet.core.target.ViewName;
import io.freshet.pipeline.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The last five minutes of the figures. They are held in memory, and start anew with capture. */
public final class Trends {
  static final int SAMPLES = 300;

  /**
   * Some samples. Each list has one value for each time, which is NaN if it is not known.
   *
   * @param changesPerSecond by table
   */
  public record Window(
      List<Instant> times,
      List<Float> backlog,
      List<Float> heldBytes,
      Map<TableName, List<Float>> changesPerSecond,
      Map<ViewName, List<Float>> lagMillis,
      Map<ViewName, List<Float>> rowsPerSecond) {}

  private final Instant[] times = new Instant[SAMPLES];
  private final Series backlog = new Series(SAMPLES);
  private final Series heldBytes = new Series(SAMPLES);
  private Map<TableName, Series> changes = Map.of();
  private Map<ViewName, Series> lags = Map.of();
  private Map<ViewName, Series> rows = Map.of();
  private long taken;
  private long lastNanos;

  synchronized void add(Figures figures, Instant time, long nanos) {
    double seconds = (nanos - lastNanos) / 1e9;
    Retention retention = figures.status().retention();
    times[(int) (taken % SAMPLES)] = time.truncatedTo(ChronoUnit.MILLIS);
    backlog.set(taken, figures.backlog());
    heldBytes.set(taken, retention == null ? null : retention.heldBytes());
    changes =
        advance(
            changes,
            figures.tables(),
            Figures.OfTable::name,
            (series, table) -> series.setRate(taken, table.changes(), seconds));
    lags =
        advance(
            lags,
            figures.views(),
            view -> view.status().name(),
            (series, view) -> series.set(taken, lagMillis(view.status())));
    rows =
        advance(
            rows,
            figures.views(),
            view -> view.status().name(),
            (series, view) -> series.setRate(taken, mostRows(view), seconds));
    lastNanos = nanos;
    taken++;
  }

  synchronized Window after(Instant time) {
    long from = taken;
    while (from > Math.max(0, taken - SAMPLES) && timeOf(from - 1).isAfter(time)) {
      from--;
    }
    return new Window(
        LongStream.range(from, taken).mapToObj(this::timeOf).toList(),
        backlog.between(from, taken),
        heldBytes.between(from, taken),
        since(from, changes),
        since(from, lags),
        since(from, rows));
  }

  private Instant timeOf(long sample) {
    return times[(int) (sample % SAMPLES)];
  }

  private <K> Map<K, List<Float>> since(long from, Map<K, Series> all) {
    Map<K, List<Float>> values = new LinkedHashMap<>();
    all.forEach((key, series) -> values.put(key, series.between(from, taken)));
    return values;
  }

  /** Gives each subject's series its next value, and forgets the series of those that have gone. */
  private static <K, T> Map<K, Series> advance(
      Map<K, Series> known, List<T> subjects, Function<T, K> key, BiConsumer<Series, T> set) {
    Map<K, Series> next = new LinkedHashMap<>();
    for (T subject : subjects) {
      Series series =
          Objects.requireNonNullElseGet(known.get(key.apply(subject)), () -> new Series(SAMPLES));
      set.accept(series, subject);
      next.put(key.apply(subject), series);
    }
    return next;
  }

  private static @Nullable Long lagMillis(Status.View view) {
    Duration lag = view.lag();
    return lag == null ? null : lag.toMillis();
  }

  /** Every target gets the same rows, so the count is that of the one which has got the most. */
  private static @Nullable Long mostRows(Figures.OfView view) {
    return view.rows().values().stream()
        .map(written -> written.inserted() + written.deleted())
        .max(Comparator.naturalOrder())
        .orElse(null);
  }
}
