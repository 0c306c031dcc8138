package io.freshet.core.target;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.PastRefresh;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A target, as one pipeline sees it. One thread uses it at a time, and groups that are written at
 * once each have their own. It connects when it is first used, and again after a {@link
 * RetriableException}.
 */
public interface Target extends AutoCloseable {
  /** Names the database, alike at every start and without a user or a password. */
  String label();

  /** Equals {@code Source.identity} just if both are the same database, by whichever address. */
  String identity();

  /**
   * Checks that we may create these tables and our own, that no table of such a name belongs to
   * someone else, and that each prebuilt one is there and fits. Changes nothing.
   */
  default void check(List<ViewTable> tables) {
    List<FreshetException> faults = diagnose(tables);
    if (!faults.isEmpty()) {
      throw faults.get(0);
    }
  }

  /** Every fault that {@link #check} could find, and not just the first. */
  List<FreshetException> diagnose(List<ViewTable> tables);

  /** Those of all groups under this pipeline's name. Changes nothing. */
  List<Checkpoint> checkpoints();

  /** The records of all the pipeline's views, orphaned ones too. Changes nothing. */
  List<ViewRecord> views();

  /** A view's last refreshes, the newest first. Changes nothing. */
  List<PastRefresh> history(ViewName view, int most);

  /** What the target remembers of a group; empty if that has no checkpoint. Changes nothing. */
  default Optional<TargetState> state(long group) {
    try (TargetSnapshot snapshot = snapshot(group)) {
      return snapshot.state();
    }
  }

  /**
   * Records that just these views are kept, and how. One without a record, or with an orphaned one,
   * becomes loading; all that are not given become orphaned. Records that would not change are not
   * touched, since other groups may be writing them.
   */
  void register(Map<ViewName, Group> kept);

  /** Starts a group, or starts it over, at a checkpoint and with no generations. */
  void reset(Checkpoint start);

  /**
   * Forgets a group's checkpoint, generations and staged rows. Its views' tables and records stay.
   */
  void retire(long group);

  /**
   * Forgets views with their generations, and drops their tables and tables of deltas, all or
   * nothing. A prebuilt table is never dropped. Nothing writes to their tables meanwhile.
   *
   * @param preserveTables whether the tables stay, as the user's own
   * @throws FreshetException with {@link ErrorCode#TABLE_IN_USE} if something depends on a table
   */
  void drop(List<ViewName> views, boolean preserveTables);

  /**
   * Throws what {@link #drop} would throw as things stand. It changes nothing, and locks nothing.
   */
  void checkDrop(List<ViewName> views, boolean preserveTables);

  /**
   * Starts a transaction that moves a group's checkpoint.
   *
   * @throws FreshetException with {@link ErrorCode#FENCED} if the checkpoint is not at {@code from}
   */
  TargetTransaction begin(Checkpoint from, Checkpoint to);

  /** Whether two transactions can write at once, which {@link #beginAside} needs. */
  boolean writesAside();

  /**
   * Ends the transactions that other processes have open under this pipeline's name, where the
   * target allows that. A frozen writer would otherwise keep its locks from its successor.
   */
  void takeOver();

  /**
   * The statements with which an administrator lets our user keep these tables, whether or not they
   * have been run.
   */
  List<String> grants(List<ViewTable> tables);

  /**
   * Starts a transaction that publishes while another goes on moving the group's checkpoint from
   * here. Until {@link TargetTransaction#join} it may only publish, and it does not see the deltas
   * that are staged apart.
   */
  TargetTransaction beginAside(Checkpoint at);

  /** Opens a view of one group as it stands now. This object is busy until that is closed. */
  TargetSnapshot snapshot(long group);

  /**
   * Retires every group and orphans every view, so that a later pipeline of this name may take the
   * tables over. Where there never was such a pipeline, it changes nothing.
   */
  default void destroy() {
    checkpoints().forEach(checkpoint -> retire(checkpoint.group()));
    if (!views().isEmpty()) {
      register(Map.of());
    }
  }

  /** From any thread: makes the statement that is running, if one is, fail as a retriable fault. */
  void cancel();

  @Override
  void close();
}
