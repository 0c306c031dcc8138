package io.freshet.sql.answer;

import io.freshet.core.row.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Decides by one shape whether rows that are not the same are right, wrong, or may be either. */
final class Judge {
  private final Latitude latitude;
  private final Shape shape;
  private final Path directory;
  private final Function<Cursor, Difference> report;
  private final List<Integer> numbers;
  private final double[] largest;

  Judge(Latitude latitude, Shape shape, Path directory, Function<Cursor, Difference> report) {
    this.latitude = latitude;
    this.shape = shape;
    this.directory = directory;
    this.report = report;
    this.numbers =
        IntStream.range(0, shape.columns().size())
            .filter(place -> shape.column(place).likeness() instanceof Likeness.Near)
            .boxed()
            .toList();
    this.largest = new double[shape.columns().size()];
  }

  Difference judge(Tally all) {
    if (!numbers.isEmpty()) {
      all.read().forEach(this::measure);
    }
    Ties ties = shape.ties();
    if (ties == null || shape.rowsOpen() != null) {
      return judgeMarked(all);
    }
    try (Tally marked = new Tally(directory)) {
      try (Tally sorted = new Tally(directory)) {
        ties.mark(all.read(), latitude.types(), sorted, marked::add);
      }
      return judgeMarked(marked);
    }
  }

  private void measure(Entry entry) {
    if (entry.expected() > 0) {
      Row row = entry.row();
      for (int place : numbers) {
        largest[place] = Math.max(largest[place], Math.abs(Pairing.finite(row.get(place))));
      }
    }
  }

  private Difference judgeMarked(Tally all) {
    try (Tally different = new Tally(directory)) {
      leaveOver(all, false, numbers, different);
      Difference difference = report.apply(different.read());
      if (difference.isNone()) {
        return difference;
      }
      if (shape.rowsOpen() != null) {
        return difference.explainedBy(shape.rowsOpen());
      }
      Difference wrong = wrongAmong(different, numbers);
      return !wrong.isNone() && isCertain(all) ? wrong : difference.explainedBy(cause());
    }
  }

  /** Whether rows are also left over by a pairing that is known to be the best. */
  private boolean isCertain(Tally all) {
    return numbers.isEmpty()
        || numbers.stream().anyMatch(place -> !wrongAmong(all, List.of(place)).isNone());
  }

  private Difference wrongAmong(Tally entries, List<Integer> near) {
    try (Tally wrong = new Tally(directory)) {
      leaveOver(entries, true, near, wrong);
      return report.apply(wrong.read());
    }
  }

  private void leaveOver(Tally entries, boolean lenient, List<Integer> near, Tally unpaired) {
    new Pairing(shape, latitude.types(), lenient, near, largest)
        .leaveOver(
            entries.read(),
            directory,
            entry -> unpaired.add(entry.under(latitude.key(entry.row()))));
  }

  private Cause cause() {
    return shape.columns().stream()
        .filter(column -> column.open() != null)
        .map(Freedom::cause)
        .findFirst()
        .orElse(Cause.FLOATS);
  }
}
