package io.freshet.pipeline.views;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What must start anew, though nothing in the views or the catalog has changed.
 *
 * @param generations their ids, each with the reason
 * @param tables the ids of mirrored or watched tables
 */
public record Renewal(Map<Long, String> generations, Set<Long> tables) {
  public static final Renewal NONE = new Renewal(Map.of(), Set.of());

  public static Renewal ofGenerations(Collection<Long> ids, String reason) {
    Map<Long, String> reasons = new HashMap<>();
    ids.forEach(id -> reasons.put(id, reason));
    return new Renewal(reasons, Set.of());
  }

  public static Renewal ofTables(Collection<Long> ids) {
    return new Renewal(Map.of(), Set.copyOf(ids));
  }

  public Renewal and(Renewal other) {
    Map<Long, String> reasons = new HashMap<>(generations);
    reasons.putAll(other.generations);
    Set<Long> ids = new HashSet<>(tables);
    ids.addAll(other.tables);
    return new Renewal(reasons, ids);
  }
}
