package io.freshet.pipeline.sink;

import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.log.frame.Message;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One transaction in the target. It works on a copy of the target's state, and returns that. */
final class Write {
  private final TargetTransaction transaction;
  private final Checkpoint checkpoint;
  private final Pending pending;
  private final NavigableMap<Long, Generation> generations = new TreeMap<>();
  private final Set<Long> staged;
  private final Map<ViewName, ViewRecord> records = new LinkedHashMap<>();

  Write(TargetTransaction transaction, TargetState before, Checkpoint checkpoint, Pending pending) {
    this.transaction = transaction;
    this.checkpoint = checkpoint;
    this.pending = pending;
    this.staged = new HashSet<>(before.staged());
    before.generations().forEach(generation -> generations.put(generation.id(), generation));
    before.views().forEach(record -> records.put(record.view(), record));
    for (Generation generation : pending.started()) {
      transaction.track(generation);
      generations.put(generation.id(), generation);
    }
  }

  /** Puts part of an epoch out of sight, since it is too large to hold until it ends. */
  TargetState stageAll() {
    generations.values().forEach(generation -> stage(generation, pending.deltas(generation)));
    return commit();
  }

  /**
   * Brings the views to the end of an epoch. Deltas of a generation that the target does not track
   * are passed over: it missed their start, and the view has a newer one.
   *
   * @param refused generations that are to be held back, with the reasons
   */
  TargetState applyThrough(Message.EpochEnd end, Map<Long, String> refused) {
    Map<ViewName, ViewRecord> before = Map.copyOf(records);
    records.replaceAll((view, record) -> withState(record, ViewState.ORPHANED, null));
    Map<Long, Message.Standing> standings = new HashMap<>();
    end.generations().forEach(standing -> standings.put(standing.generation(), standing));
    // In the order of their ids, so that a view's newest generation decides its state.
    for (Generation generation : List.copyOf(generations.values())) {
      Message.Standing standing = standings.get(generation.id());
      if (standing == null) {
        transaction.forget(generation);
        generations.remove(generation.id());
        staged.remove(generation.id());
      } else {
        String error = standing.error() != null ? standing.error() : refused.get(generation.id());
        records.put(generation.table().name(), advance(generation, standing.filled(), error, end));
      }
    }
    transaction.record(
        records.values().stream()
            .filter(record -> !record.equals(before.get(record.view())))
            .toList());
    return commit();
  }

  private ViewRecord advance(
      Generation generation, boolean filled, @Nullable String error, Message.EpochEnd end) {
    ViewName view = generation.table().name();
    ViewRecord record =
        records.getOrDefault(view, new ViewRecord(view, ViewState.LOADING, 0, 0, null, null, null));
    List<WeightedRow> deltas = pending.deltas(generation);
    if (!filled || error != null) {
      stage(generation, deltas);
      return withState(record, error == null ? ViewState.LOADING : ViewState.FAILED, error);
    }
    if (record.generation() != generation.id()) {
      stage(generation, deltas);
      transaction.publish(generation);
    } else if (staged.contains(generation.id())) {
      stage(generation, deltas);
      transaction.applyStaged(generation);
    } else if (!deltas.isEmpty()) {
      transaction.apply(generation, deltas);
    }
    staged.remove(generation.id());
    return new ViewRecord(
        view,
        ViewState.LIVE,
        generation.id(),
        end.epoch(),
        end.commit().time(),
        Instant.now(),
        null);
  }

  private void stage(Generation generation, List<WeightedRow> deltas) {
    if (!deltas.isEmpty()) {
      transaction.stage(generation, deltas);
      staged.add(generation.id());
    }
  }

  private TargetState commit() {
    transaction.commit();
    return new TargetState(
        checkpoint, List.copyOf(generations.values()), staged, List.copyOf(records.values()));
  }

  private static ViewRecord withState(ViewRecord record, ViewState state, @Nullable String error) {
    return new ViewRecord(
        record.view(),
        state,
        record.generation(),
        record.epoch(),
        record.committedAt(),
        record.refreshedAt(),
        error);
  }
}
