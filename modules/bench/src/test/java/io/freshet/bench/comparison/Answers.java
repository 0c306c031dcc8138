package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Compares views with the source's answers, by their numbers of rows and sums of their hashes. */
final class Answers {
  private final List<Work.View> views;
  private final Map<String, String> digests = new HashMap<>();
  private final Map<Integer, Map<String, String>> afterDrains = new HashMap<>();

  Answers(Work work, TestDatabase source) {
    views = work.views();
    for (Work.View view : views) {
      digests.put(
          view.name(),
          Column.of(source, view.query()).stream()
              .map(Column::comparable)
              .collect(
                  Collectors.joining(
                      ", ",
                      "SELECT concat(COUNT(*), ' rows, hash ', SUM(hashtextextended(ROW(",
                      ")::text, 0))) FROM ")));
    }
  }

  /** Every turn writes the same backlogs, so the source is asked only in the first. */
  Map<String, String> afterDrains(int drains, TestDatabase source) {
    return afterDrains.computeIfAbsent(drains, unused -> now(source));
  }

  Map<String, String> now(TestDatabase source) {
    Map<String, String> answers = new HashMap<>();
    for (Work.View view : views) {
      answers.put(view.name(), source.value(digests.get(view.name()) + "(" + view.query() + ") q"));
    }
    return answers;
  }

  /** Describes the first view that differs. */
  Optional<String> difference(Map<String, String> expected, TestDatabase target) {
    for (Work.View view : views) {
      String actual = target.value(digests.get(view.name()) + view.name());
      if (!expected.get(view.name()).equals(actual)) {
        return Optional.of(
            "%s has %s, and the source %s"
                .formatted(view.name(), actual, expected.get(view.name())));
      }
    }
    return Optional.empty();
  }
}
