package io.freshet.topology.differential;

import io.freshet.topology.differential.Queries.Query;
import io.freshet.topology.differential.Trial.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Cuts a failure down: first the query, by pruning its choices, then the statements. */
final class Shrinker {
  private static final int QUERIES_IN_A_TRIAL = 25;
  private static final int MOST_QUERY_TRIALS = 60;

  private final Set<String> tried = new HashSet<>();
  private Trial trial;
  private Query query;
  private Verdict verdict;

  private Shrinker(Trial trial, Query query, Verdict verdict) {
    this.trial = trial;
    this.query = query;
    this.verdict = verdict;
  }

  /** A small case with the same kind of fault, in the format of the SQL cases. */
  static String shrink(Trial trial, Query query, Verdict verdict) {
    Shrinker shrinker = new Shrinker(trial, query, verdict);
    shrinker.shrinkQuery();
    Schema before;
    do {
      before = shrinker.trial.schema();
      shrinker.shrinkSteps();
    } while (!before.equals(shrinker.trial.schema()));
    return "-- %s%s\n%s"
        .formatted(
            shrinker.verdict.detail().replace('\n', ' '),
            shrinker.query.dumped() ? " (as dumped)" : "",
            shrinker.trial.asCase(shrinker.query));
  }

  /** Tries the shortest of the prunings first, many in each trial. */
  private void shrinkQuery() {
    for (int round = 0; round < MOST_QUERY_TRIALS; round++) {
      List<Query> candidates = new ArrayList<>();
      for (Query pruned : prunings()) {
        if (candidates.size() < QUERIES_IN_A_TRIAL && tried.add(pruned.text() + pruned.dumped())) {
          candidates.add(replay("q" + candidates.size(), pruned.tree()));
        }
      }
      if (candidates.isEmpty()) {
        return;
      }
      List<Verdict> verdicts = trial.run(candidates);
      for (int i = 0; i < candidates.size(); i++) {
        if (verdicts.get(i).kind() == verdict.kind()) {
          query = replay("q", candidates.get(i).tree());
          verdict = verdicts.get(i);
          break;
        }
      }
    }
  }

  private List<Query> prunings() {
    int size = size(replay("q", query.tree()));
    return query.tree().prunings().stream()
        .map(tree -> replay("q", tree))
        .filter(pruned -> size(pruned) < size)
        .sorted(Comparator.comparingInt(Shrinker::size))
        .toList();
  }

  private static int size(Query query) {
    return query.text().length() + (query.dumped() ? 1 : 0);
  }

  private Query replay(String name, Choices.Tree tree) {
    return Queries.make(name, trial.schema(), Choices.replaying(tree));
  }

  private void shrinkSteps() {
    for (int step = steps().size() - 1; step >= 0; step--) {
      List<List<String>> without = new ArrayList<>(steps());
      without.remove(step);
      if (step > 0 && keepIfItFails(without)) {
        continue;
      }
      for (int statement = steps().get(step).size() - 1; statement >= 0; statement--) {
        List<String> fewer = new ArrayList<>(steps().get(step));
        fewer.remove(statement);
        List<List<String>> changed = new ArrayList<>(steps());
        changed.set(step, fewer);
        keepIfItFails(changed);
      }
    }
  }

  private List<List<String>> steps() {
    return trial.schema().steps();
  }

  private boolean keepIfItFails(List<List<String>> steps) {
    Trial smaller =
        trial.with(new Schema(trial.schema().relations(), trial.schema().definitions(), steps));
    Verdict now = smaller.run(List.of(query)).get(0);
    boolean fails = now.kind() == verdict.kind();
    if (fails) {
      trial = smaller;
      verdict = now;
    }
    return fails;
  }
}
