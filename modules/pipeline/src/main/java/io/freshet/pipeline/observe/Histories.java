package io.freshet.pipeline.observe;

import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.target.ViewName;
import io.freshet.pipeline.status.Inquiry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Asks the targets for the views' last refreshes, one question a view at a time. */
final class Histories {
  private final Function<ViewName, Map<String, List<PastRefresh>>> targets;
  private final Map<ViewName, Inquiry<Map<String, List<PastRefresh>>>> inquiries =
      new ConcurrentHashMap<>();

  Histories(Function<ViewName, Map<String, List<PastRefresh>>> targets) {
    this.targets = targets;
  }

  /** By the label of each target; empty if the answer does not come in time. */
  Map<String, List<PastRefresh>> of(ViewName view) {
    return inquiries
        .computeIfAbsent(view, unused -> new Inquiry<>(() -> targets.apply(view)))
        .answer()
        .orElse(Map.of());
  }

  /** Forgets all other views. An inquiry holds its last answer, and views come and go. */
  void retain(Collection<ViewName> kept) {
    inquiries.keySet().retainAll(kept);
  }
}
