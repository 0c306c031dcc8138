package io.freshet.topology.dataflow;

import io.freshet.core.store.Store;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.topology.task.Records;
import io.freshet.topology.task.Space;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Divides the output among the groups' logs. A deferred group's log gets an epoch's end only if the
 * epoch has something for it or was asked for, so that a log which waits for days stays as small as
 * its deltas. A group's last generation is followed by an end that lists none.
 */
final class GroupLogs {
  /**
   * What a group's log was last told.
   *
   * @param open whether it has had anything since the last end of an epoch
   */
  private record Told(long group, List<Message.Standing> standings, boolean open) {}

  private final DeltaLogs logs;
  private final Records<Told> told;

  GroupLogs(Store store, DeltaLogs logs) {
    this.logs = logs;
    this.told = new Records<>(Space.GROUPS.of(store), Told.class);
  }

  void append(PlannedGeneration generation, Message message) {
    long group = generation.group();
    Told last = told.get(group);
    if (last == null || (generation.deferred() && !last.open())) {
      told.put(group, new Told(group, List.of(), true));
    }
    logs.append(group, message);
  }

  void end(Message.EpochEnd end, Function<Long, PlannedGeneration> generations) {
    Map<Long, List<Message.Standing>> byGroup = new TreeMap<>();
    Set<Long> eager = new HashSet<>();
    told.all().forEach(last -> byGroup.put(last.group(), new ArrayList<>()));
    for (Message.Standing standing : end.generations()) {
      PlannedGeneration generation = generations.apply(standing.generation());
      byGroup.computeIfAbsent(generation.group(), unused -> new ArrayList<>()).add(standing);
      if (!generation.deferred() || end.commit().marked()) {
        eager.add(generation.group());
      }
    }
    byGroup.forEach(
        (group, standings) -> {
          Told next = new Told(group, standings, false);
          boolean news = !next.equals(told.get(group));
          if (standings.isEmpty()) {
            told.remove(group);
          } else if (news) {
            told.put(group, next);
          }
          if (news || eager.contains(group)) {
            logs.append(group, new Message.EpochEnd(end.epoch(), end.commit(), standings));
          }
        });
  }
}
