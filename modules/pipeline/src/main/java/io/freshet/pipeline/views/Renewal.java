package io.freshet.pipeline.views;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What must start anew, though nothing in the views or the catalog has changed.
 *
 * @param generations their ids, each with the reason
 * @param tables the ids of mirrored or watched tables
 * @param columns by mirrored table, those whose values the log no longer tells
 */
public record Renewal(
    Map<Long, String> generations, Set<Long> tables, Map<Long, Set<String>> columns) {
  public static final Renewal NONE = new Renewal(Map.of(), Set.of(), Map.of());

  public static Renewal ofGenerations(Collection<Long> ids, String reason) {
    Map<Long, String> reasons = new HashMap<>();
    ids.forEach(id -> reasons.put(id, reason));
    return new Renewal(reasons, Set.of(), Map.of());
  }

  public static Renewal ofTables(Collection<Long> ids) {
    return new Renewal(Map.of(), Set.copyOf(ids), Map.of());
  }

  public static Renewal ofColumns(long table, Set<String> columns) {
    return new Renewal(Map.of(), Set.of(), Map.of(table, columns));
  }

  public Renewal and(Renewal other) {
    Map<Long, String> reasons = new HashMap<>(generations);
    reasons.putAll(other.generations);
    Map<Long, Set<String>> names = new HashMap<>(columns);
    other.columns.forEach((table, more) -> names.merge(table, more, Renewal::union));
    return new Renewal(reasons, union(tables, other.tables), names);
  }

  private static <T> Set<T> union(Set<T> some, Set<T> others) {
    return Stream.concat(some.stream(), others.stream()).collect(Collectors.toSet());
  }
}
