package io.freshet.log.frame;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Change;
import io.freshet.core.source.Position;
import io.freshet.core.target.Generation;
import io.freshet.core.value.Bytes;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.PlannedGeneration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of a frame. */
public sealed interface Message {
  // The changes topic, from capture to the mirror.

  /** From here on, the pipeline keeps these tables and generations. */
  record Define(Definition definition) implements Message {}

  /** Rows of a table's load. */
  record Load(long table, List<Row> rows) implements Message {}

  /** The table's load is whole, and the last {@link Commit} is no older than it. */
  record Loaded(long table) implements Message {}

  /** Changes to one table, in the source's order. */
  record Changes(long table, List<Change> changes) implements Message {}

  /**
   * The changes so far are whole source transactions, up to this position.
   *
   * @param marked whether every group's log is to have this epoch's end
   */
  record Commit(long position, Instant time, boolean marked) implements Message {}

  /**
   * Where capture goes on if this is the last frame that it wrote.
   *
   * @param position the end of the last whole transaction
   * @param loading the tables whose mirrors are not whole, or whose watch has not begun; they get
   *     new ids after a crash
   * @param transaction the id of the one after the position, if {@code sent} is not empty
   * @param sent by table, how many of that transaction's changes the topic already has
   * @param changed by watched table, the position of its last change
   */
  record Bookmark(
      Position position,
      List<Long> loading,
      long transaction,
      Map<Long, Long> sent,
      Map<Long, Long> changed)
      implements Message {
    public Bookmark withLoading(List<Long> tables) {
      return new Bookmark(position, tables, transaction, sent, changed);
    }
  }

  // The exchange, between the topology's tasks. The mirror also sends EpochEnd there.

  /** A generation's operators are needed from here on. */
  record Install(PlannedGeneration generation) implements Message {}

  /** Rows for one input of one node, with the cursor of work that was put off. */
  record Batch(
      long epoch,
      long generation,
      int node,
      int input,
      List<WeightedRow> rows,
      @Nullable Bytes cursor)
      implements Message {}

  /** For each level of operators, the last epoch that a partition has closed. */
  record Progress(int partition, List<Long> closed) implements Message {}

  /** A task's call to itself to go on with work that it put off. */
  record Resume() implements Message {}

  // A group's log, from the topology or a complete refresh to the sink writer.

  /** Comes before the generation's first delta. Whatever came for it before no longer counts. */
  record Start(Generation generation) implements Message {}

  /** Deltas of the epoch that the next {@link EpochEnd} ends. */
  record Deltas(long generation, List<WeightedRow> rows) implements Message {}

  /**
   * An epoch is whole. A generation that it does not list has ended for good. In a group's log it
   * is the last message of its frame, so that a checkpoint can lie just after it.
   */
  record EpochEnd(long epoch, Commit commit, List<Standing> generations) implements Message {}

  /**
   * How a generation stands at the end of an epoch.
   *
   * @param filled whether its deltas so far add up to the whole view
   * @param error what the source would raise for the view's query, if anything
   */
  record Standing(long generation, boolean filled, @Nullable String error) {}

  /**
   * Describes a complete refresh. It shares its frame with the {@link EpochEnd} that ends it.
   *
   * @param firstOffset where the refresh starts in the log
   * @param startedAt in milliseconds since 1970
   * @param queryMillis by generation, how long its query took
   * @param truncate whether the tables are to be emptied and loaded
   */
  record Run(
      long firstOffset,
      String reason,
      long startedAt,
      Map<Long, Long> queryMillis,
      boolean truncate)
      implements Message {}

  // The readers topic, of which only the last message counts.

  /** Who reads the groups' logs. */
  record Readers(List<Reader> readers) implements Message {}

  /**
   * One target's place in one group's log.
   *
   * @param offset that of its checkpoint
   * @param heldBytes how much the log has grown since it last moved
   */
  record Reader(String topic, String target, long offset, long heldBytes) {}
}
