package io.freshet.pipeline.sink;

import io.freshet.core.source.Position;
import io.freshet.log.frame.Message;
import java.time.Instant;
import java.util.Map;

/**
 * A refresh of a deferred group.
 *
 * @param position the source position that it must reach
 * @param queryMillis by generation, how long the source took; empty for a fast group
 * @param truncate whether the tables are emptied and loaded
 */
public record Occasion(
    String reason,
    Instant startedAt,
    long position,
    Map<Long, Long> queryMillis,
    boolean truncate) {

  /** One that applies the deltas up to a position. */
  public static Occasion through(Position position, String reason, Instant startedAt) {
    return new Occasion(reason, startedAt, position.order(), Map.of(), false);
  }

  static Occasion of(Message.Run run) {
    return new Occasion(
        run.reason(),
        Instant.ofEpochMilli(run.startedAt()),
        Long.MIN_VALUE,
        run.queryMillis(),
        run.truncate());
  }

  /** One that applies the result of an earlier refresh again. */
  static Occasion replay(String reason) {
    return new Occasion(reason, Instant.now(), Long.MIN_VALUE, Map.of(), false);
  }

  /** Whether it is over with this epoch. */
  boolean endsWith(Message.EpochEnd end, Assignment assignment) {
    long settled =
        end.generations().stream()
            .filter(standing -> assignment.hasGeneration(standing.generation()))
            .filter(standing -> standing.filled() || standing.error() != null)
            .count();
    return end.commit().position() >= position && settled == assignment.generations().size();
  }
}
