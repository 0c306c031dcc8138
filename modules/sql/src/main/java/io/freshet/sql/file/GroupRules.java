package io.freshet.sql.file;

import static io.freshet.sql.file.Syntax.error;

import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds each group of a file to one method and one timing, as far as the text alone can tell. */
final class GroupRules {
  private static final String DEFAULT = Group.DEFAULT.name();

  private final Map<String, Stated<Method>> methods = new HashMap<>();
  private final Map<String, Stated<Timing>> timings = new HashMap<>();

  private GroupRules() {}

  /** The views, each with the method and the timing that any view of its group states. */
  static List<ViewDefinition> apply(List<ViewDefinition> views) {
    GroupRules rules = new GroupRules();
    for (ViewDefinition view : views) {
      Stated<String> group = view.refresh().group();
      if (group != null) {
        requireFreeName(group, views);
        rules.note(group, view.refresh());
      }
    }
    return views.stream().map(rules::completed).toList();
  }

  /** Commands take a view or a group by one name. */
  private static void requireFreeName(Stated<String> group, List<ViewDefinition> views) {
    String name = group.value();
    for (ViewDefinition view : views) {
      Stated<String> own = view.refresh().group();
      if ((view.isNamed(null, name) || view.name().toString().equals(name))
          && (own == null || !own.value().equals(name))) {
        throw error(
            group.place(),
            "the group %s has the name of the view on line %d, which is not in it"
                .formatted(name, view.place().line()),
            "Rename the group, or give that view IN GROUP " + name + " too.");
      }
    }
  }

  private void note(Stated<String> group, Refresh refresh) {
    String name = group.value();
    Stated<Method> method = refresh.method();
    Stated<Timing> timing = refresh.timing();
    if (name.equals(DEFAULT)) {
      if (refresh.demands(Method.COMPLETE) || (timing != null && timing.value().isDeferred())) {
        throw error(
            group.place(), "the group default is always FAST ON COMMIT", "Name another group.");
      }
      methods.putIfAbsent(name, new Stated<>(Method.FAST, group.place()));
    }
    agree(name, "method", method, methods);
    agree(name, "timing", timing, timings);
  }

  private static <T> void agree(
      String group, String what, @Nullable Stated<T> stated, Map<String, Stated<T>> known) {
    Stated<T> first = stated == null ? null : known.putIfAbsent(group, stated);
    if (stated != null && first != null && !first.value().equals(stated.value())) {
      throw error(
          stated.place(),
          "the group %s has two %ss: %s here, and %s on line %d"
              .formatted(group, what, stated.value(), first.value(), first.place().line()),
          "State one " + what + " for the group, or put the view in another.");
    }
  }

  private ViewDefinition completed(ViewDefinition view) {
    Refresh refresh = view.refresh();
    Stated<String> group = refresh.group();
    if (group != null) {
      refresh =
          new Refresh(
              refresh.method() == null ? methods.get(group.value()) : refresh.method(),
              refresh.timing() == null ? timings.get(group.value()) : refresh.timing(),
              refresh.watched(),
              group);
    } else if (view.name().toString().equals(DEFAULT)) {
      throw error(
          view.place(),
          "a view named default would share its name with the group default",
          "Rename the view, or give it IN GROUP.");
    }
    Stated<Timing> timing = refresh.timing();
    Stated<Long> keepDeltas = view.keepDeltas();
    if (refresh.demands(Method.COMPLETE) && timing != null && !timing.value().isDeferred()) {
      throw error(
          timing.place(),
          "a COMPLETE view cannot be refreshed ON COMMIT",
          "Write ON CHANGE, EVERY '5 minutes' or ON DEMAND.");
    } else if (refresh.demands(Method.COMPLETE) && keepDeltas != null) {
      throw error(
          keepDeltas.place(),
          "KEEP DELTAS needs a fast view, but " + view.name() + " is complete",
          "Remove KEEP DELTAS, or COMPLETE.");
    }
    return view.with(refresh, view.indexes());
  }
}
