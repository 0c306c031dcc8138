package io.freshet.pipeline.sink;

import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.Written;
import io.freshet.log.frame.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One transaction in the target. It works on a copy of the group's state, and returns that. */
final class Write {
  /** So many rows are published in about a tenth of a second. */
  private static final int FEW_ROWS = 20_000;

  /**
   * What a writer knows between transactions.
   *
   * @param aside the ids of the generations that are left to an {@link Aside}
   * @param rows what the transaction that led here did to each table
   */
  record Progress(
      TargetState target, Map<Long, Tally> tallies, Set<Long> aside, Map<ViewName, Written> rows) {}

  private final TargetTransaction transaction;
  private final Assignment assignment;
  private final Checkpoint checkpoint;
  private final Pending pending;
  private final NavigableMap<Long, Generation> generations = new TreeMap<>();
  private final Set<Long> staged;
  private final Set<Long> published;
  private final Set<Long> aside;
  private final Map<Long, Tally> tallies;
  private final Map<ViewName, ViewRecord> recorded = new HashMap<>();
  private final Map<ViewName, ViewRecord> records = new LinkedHashMap<>();
  private final Map<ViewName, Written> written = new HashMap<>();

  Write(
      TargetTransaction transaction,
      Assignment assignment,
      Progress before,
      Checkpoint checkpoint,
      Pending pending) {
    this.transaction = transaction;
    this.assignment = assignment;
    this.checkpoint = checkpoint;
    this.pending = pending;
    this.staged = new HashSet<>(before.target().staged());
    this.published = new HashSet<>(before.target().published());
    this.aside = new HashSet<>(before.aside());
    this.tallies = new HashMap<>(before.tallies());
    before.target().views().forEach(record -> records.put(record.view(), record));
    recorded.putAll(records);
    for (Generation generation : before.target().generations()) {
      generations.put(generation.id(), generation);
      if (!isOurs(generation)) {
        forget(generation);
      }
    }
    for (Generation generation : pending.started()) {
      if (assignment.hasGeneration(generation.id())) {
        if (!generations.containsKey(generation.id())) {
          hold(generation, null); // Whatever its record says is of an earlier generation.
        }
        track(generation);
        tallies.put(generation.id(), Tally.startingNow());
      }
    }
  }

  /** Puts part of an epoch out of sight, since it is too large to hold until it ends. */
  Progress stageAll() {
    generations.values().forEach(this::stage);
    return commit();
  }

  /**
   * Brings the views to the end of an epoch. Deltas of a generation that the target does not track
   * are passed over: it missed their start, or the view has a newer one.
   *
   * @param refused generations that are to be held back, with the reasons
   * @param ending the refresh that is over with this epoch, if any
   * @param mayPutAside whether the target takes a second transaction
   */
  Progress applyThrough(
      Message.EpochEnd end,
      Map<Long, String> refused,
      @Nullable Occasion ending,
      boolean mayPutAside) {
    Map<Long, Message.Standing> standings = new HashMap<>();
    end.generations().forEach(standing -> standings.put(standing.generation(), standing));
    List<Generation> leaving =
        mayPutAside
                && aside.isEmpty()
                && !published.containsAll(generations.keySet())
                && !assignment.group().timing().isDeferred()
            ? toPutAside(end, refused, ending)
            : List.of();
    List<RefreshRecord> history = new ArrayList<>();
    // In the order of their ids, so that a view's newest generation decides its state.
    for (Generation generation : List.copyOf(generations.values())) {
      Message.Standing standing = standings.get(generation.id());
      if (standing == null) {
        forget(generation);
        continue;
      }
      ViewName view = generation.table().name();
      String error = standing.error() != null ? standing.error() : refused.get(generation.id());
      boolean whole =
          standing.filled() && !aside.contains(generation.id()) && !leaving.contains(generation);
      boolean filling = !published.contains(generation.id());
      advance(generation, whole && !isTooEarly(generation, end, ending), error, end, ending);
      boolean fails =
          error != null
              && (!recorded.containsKey(view) || recorded.get(view).state() != ViewState.FAILED);
      boolean filled = filling && published.contains(generation.id());
      if (ending != null || (!assignment.group().timing().isDeferred() && (filled || fails))) {
        history.add(entry(generation, filling, ending, error));
      }
    }
    for (Generation generation : leaving) {
      transaction.stage(generation, List.of());
      staged.add(generation.id());
      aside.add(generation.id());
    }
    if (!history.isEmpty()) {
      transaction.log(history);
    }
    return commit();
  }

  /** Ends a transaction aside, at the epoch that the group's other views show. */
  Progress rejoin(List<Aside.Published> done, Message.EpochEnd end) {
    transaction.join(checkpoint);
    aside.clear();
    List<RefreshRecord> history = new ArrayList<>();
    for (Aside.Published one : done) {
      Generation generation = one.generation();
      tallies.put(generation.id(), tallyOf(generation).applied(one.rows(), one.time()));
      written.merge(generation.table().name(), one.rows(), Written::plus);
      published.add(generation.id());
      advance(generation, true, null, end, null);
      history.add(entry(generation, true, null, null));
    }
    transaction.log(history);
    return commit();
  }

  /**
   * The generations that are to be published now, if they are large and other views would wait for
   * them. Small ones are not, so that a view whose table is being kept fresh switches in step.
   */
  private List<Generation> toPutAside(
      Message.EpochEnd end, Map<Long, String> refused, @Nullable Occasion ending) {
    List<Generation> whole =
        end.generations().stream()
            .filter(
                standing ->
                    standing.filled()
                        && standing.error() == null
                        && !refused.containsKey(standing.generation()))
            .flatMap(standing -> Stream.ofNullable(generations.get(standing.generation())))
            .filter(generation -> !isTooEarly(generation, end, ending))
            .toList();
    List<Generation> filled =
        whole.stream().filter(generation -> !published.contains(generation.id())).toList();
    return filled.size() < whole.size() && filled.stream().anyMatch(this::mayBeLarge)
        ? filled
        : List.of();
  }

  private boolean mayBeLarge(Generation generation) {
    return tallyOf(generation).stagedRows() + pending.deltas(generation).size() > FEW_ROWS;
  }

  /** Whether a fast view's generation must wait to be published, even if it is filled. */
  private boolean isTooEarly(
      Generation generation, Message.EpochEnd end, @Nullable Occasion ending) {
    if (assignment.isComplete() || published.contains(generation.id())) {
      return false;
    }
    // A deferred view first appears as its refresh ends, and so stands still once it is live.
    if (ending == null && assignment.group().timing().isDeferred()) {
      return true;
    }
    // The table of a view that was complete may show more than capture has come to.
    ViewRecord record = records.get(generation.table().name());
    Instant shown = record == null || record.epoch() == 0 ? null : record.committedAt();
    return shown != null && end.commit().time().isBefore(shown);
  }

  /** A fast view's older generation keeps its table fresh until the assigned one takes over. */
  private boolean isOurs(Generation generation) {
    ViewRecord record = records.get(generation.table().name());
    return assignment.hasGeneration(generation.id())
        || (record != null
            && !assignment.isComplete()
            && assignment.hasView(record.view())
            && record.generation() == generation.id()
            && published.contains(generation.id()));
  }

  private void advance(
      Generation generation,
      boolean filled,
      @Nullable String error,
      Message.EpochEnd end,
      @Nullable Occasion ending) {
    ViewName view = generation.table().name();
    Instant time = end.commit().time();
    if (!filled || error != null) {
      if (assignment.isComplete()) {
        track(generation); // The next refresh starts from empty, so what has come is of no use.
      } else {
        stage(generation);
      }
      hold(generation, error);
      return;
    }
    if (published.add(generation.id())) {
      stage(generation);
      apply(
          generation,
          () -> transaction.publish(generation, time, ending != null && ending.truncates()));
    } else if (staged.contains(generation.id())) {
      stage(generation);
      apply(generation, () -> transaction.applyStaged(generation, time));
    } else {
      List<WeightedRow> deltas = pending.deltas(generation);
      if (!deltas.isEmpty()) {
        apply(generation, () -> transaction.apply(generation, deltas, time));
      }
    }
    staged.remove(generation.id());
    records.put(
        view,
        new ViewRecord(
            view,
            ViewState.LIVE,
            generation.id(),
            end.epoch(),
            time,
            refreshedAt(view, ending),
            null));
  }

  /**
   * A deferred view counts as refreshed only when its refresh is over, since its schedule starts
   * then.
   */
  private Instant refreshedAt(ViewName view, @Nullable Occasion ending) {
    if (ending != null) {
      return ending.refreshedAt();
    }
    ViewRecord last = assignment.group().timing().isDeferred() ? records.get(view) : null;
    return last == null || last.refreshedAt() == null ? Instant.now() : last.refreshedAt();
  }

  /** Records that the view's table stays as it is. */
  private void hold(Generation generation, @Nullable String error) {
    ViewName view = generation.table().name();
    ViewState state = error == null ? ViewState.LOADING : ViewState.FAILED;
    ViewRecord last =
        records.getOrDefault(view, new ViewRecord(view, state, 0, 0, null, null, null));
    records.put(
        view,
        new ViewRecord(
            view,
            state,
            last.generation(),
            last.epoch(),
            last.committedAt(),
            last.refreshedAt(),
            error));
  }

  private RefreshRecord entry(
      Generation generation, boolean filling, @Nullable Occasion occasion, @Nullable String error) {
    Tally tally =
        error != null && filling ? tallies.get(generation.id()) : tallies.remove(generation.id());
    String reason;
    if (filling && !assignment.isComplete()) {
      reason = generation.reason();
    } else if (occasion != null) {
      reason = occasion.reason();
    } else {
      reason = "commit";
      tally = null; // It has counted every commit since the fill.
    }
    return Objects.requireNonNullElseGet(tally, Tally::startingNow)
        .toRecord(generation, assignment.group(), reason, occasion, error);
  }

  private void track(Generation generation) {
    transaction.track(generation);
    generations.put(generation.id(), generation);
    staged.remove(generation.id());
    published.remove(generation.id());
  }

  private void forget(Generation generation) {
    transaction.forget(generation);
    generations.remove(generation.id());
    staged.remove(generation.id());
    published.remove(generation.id());
    tallies.remove(generation.id());
  }

  private void stage(Generation generation) {
    List<WeightedRow> deltas = pending.deltas(generation);
    if (!deltas.isEmpty()) {
      Tally tally = tallyOf(generation);
      long began = System.nanoTime();
      if (aside.contains(generation.id())) {
        transaction.stageApart(generation, deltas);
      } else {
        transaction.stage(generation, deltas);
      }
      staged.add(generation.id());
      tallies.put(
          generation.id(),
          tally.staged(deltas.size(), Duration.ofNanos(System.nanoTime() - began)));
    }
  }

  private void apply(Generation generation, Supplier<Written> write) {
    Tally tally = tallyOf(generation);
    long began = System.nanoTime();
    Written rows = write.get();
    written.merge(generation.table().name(), rows, Written::plus);
    tallies.put(generation.id(), tally.applied(rows, Duration.ofNanos(System.nanoTime() - began)));
  }

  private Tally tallyOf(Generation generation) {
    return tallies.computeIfAbsent(generation.id(), unused -> Tally.startingNow());
  }

  private Progress commit() {
    transaction.record(
        records.values().stream()
            .filter(record -> !record.equals(recorded.get(record.view())))
            .toList());
    transaction.commit();
    return new Progress(
        new TargetState(
            checkpoint,
            List.copyOf(generations.values()),
            staged,
            published,
            List.copyOf(records.values())),
        tallies,
        aside,
        written);
  }
}
