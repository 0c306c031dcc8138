package io.freshet.sql.bind;

import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.sql.algebra.Obstacle;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.token.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gathers the reasons why one view is not fast, so that binding can go on after the first. */
final class Refusals {
  private final List<Refusal> found = new ArrayList<>();

  /** Each reason once, in the order of the text. */
  List<Refusal> all() {
    Map<String, Refusal> distinct = new LinkedHashMap<>();
    found.forEach(r -> distinct.putIfAbsent(r.place().offset() + r.getMessage(), r));
    return distinct.values().stream()
        .sorted(Comparator.comparingInt(refusal -> refusal.place().offset()))
        .toList();
  }

  void add(Refusal refusal) {
    found.add(refusal);
  }

  /** Does the work, giving a place to a reason that has none. */
  static <T> T at(Supplier<Place> place, Supplier<T> work) {
    try {
      return work.get();
    } catch (Obstacle e) {
      throw new Refusal(place.get(), e.reason(), e.rewrite());
    } catch (NotFastException e) {
      throw new Refusal(place.get(), "Freshet cannot reproduce " + e.reason(), e.rewrite());
    } catch (QueryRejectedException | EvaluationException e) {
      throw new Refusal(place.get(), "the source would fail here: " + e.getMessage(), null);
    }
  }

  /**
   * Does work that nothing later depends on. A reason is noted, and is no obstacle to finding more.
   */
  void attempt(Runnable work) {
    try {
      work.run();
    } catch (Refusal refusal) {
      add(refusal);
    }
  }

  /** The result of work that the view may not need; if it is refused, no reason is kept. */
  <T> Optional<T> unlessRefused(Supplier<T> work) {
    int before = found.size();
    try {
      T result = work.get();
      return found.size() == before ? Optional.of(result) : Optional.empty();
    } catch (Refusal refusal) {
      return Optional.empty();
    } finally {
      found.subList(before, found.size()).clear();
    }
  }

  /** Maps all items, and only then gives up if any is refused. */
  <A, B> List<B> each(List<A> items, Function<A, B> work) {
    List<B> results = new ArrayList<>();
    items.forEach(item -> attempt(() -> results.add(work.apply(item))));
    if (results.size() < items.size()) {
      throw found.get(found.size() - 1);
    }
    return results;
  }

  /** Does work on a text that the user's file only refers to, and reports it at the reference. */
  <T> T behind(Place reference, String what, Supplier<T> work) {
    int before = found.size();
    try {
      T result = work.get();
      if (found.size() == before) {
        return result;
      }
    } catch (Refusal refusal) {
      add(refusal);
    }
    for (int i = before; i < found.size(); i++) {
      Refusal inner = found.get(i);
      found.set(
          i, new Refusal(reference, "in " + what + ", " + inner.getMessage(), inner.rewrite()));
    }
    throw found.get(before);
  }
}
