package io.freshet.topology.mirror;

import io.freshet.core.store.Store;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.Layout;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.topology.task.Records;
import io.freshet.topology.task.Space;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which layout the mirror works for. Its rows outlast them all, but it feeds generations only while
 * its topology's layout is that of the last definition. At other times it sends nothing.
 */
final class Succession {
  /**
   * @param running the layout of the topology that ran the mirror last
   * @param defined that of the last definition, if there was one
   * @param waiting that definition's generations, if they are for a later topology
   */
  private record Stored(
      Layout running, @Nullable Layout defined, List<PlannedGeneration> waiting) {}

  private final Layout layout;
  private final Records<Stored> stored;

  Succession(Layout layout, Store store) {
    this.layout = layout;
    stored = new Records<>(Space.LAYOUT.of(store), Stored.class);
    Stored last = stored.get(0);
    if (last != null && !last.running().equals(layout) && last.running().id() >= layout.id()) {
      throw Mirror.outdated();
    }
  }

  boolean hasTakenOver() {
    Stored last = stored.get(0);
    return last != null && last.running().equals(layout);
  }

  boolean isAwaited() {
    return stored.get(0) != null && !hasTakenOver();
  }

  /** Makes the mirror this layout's, and returns the generations that have waited for that. */
  List<PlannedGeneration> takeOver() {
    Stored last = stored.get(0);
    List<PlannedGeneration> waiting = last == null ? List.of() : last.waiting();
    keep(last == null ? null : last.defined(), waiting);
    return isFeeding() ? waiting : List.of();
  }

  void define(Definition definition) {
    keep(definition.layout(), definition.fastGenerations());
  }

  boolean isFeeding() {
    Stored last = stored.get(0);
    return last != null && last.running().equals(layout) && layout.equals(last.defined());
  }

  private void keep(@Nullable Layout defined, List<PlannedGeneration> generations) {
    boolean later = defined != null && defined.id() > layout.id();
    stored.put(0, new Stored(layout, defined, later ? generations : List.of()));
  }
}
