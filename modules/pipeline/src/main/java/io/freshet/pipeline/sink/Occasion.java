package io.freshet.pipeline.sink;

import io.freshet.core.source.Position;
import io.freshet.log.frame.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A refresh of a deferred group.
 *
 * @param position the source position that it must reach
 * @param run the source's part in it; null for a fast group, and until the log has told of it
 */
public record Occasion(String reason, Instant startedAt, long position, Message.@Nullable Run run) {

  /** One that applies the deltas up to a position. */
  public static Occasion through(Position position, String reason, Instant startedAt) {
    return new Occasion(reason, startedAt, position.order(), null);
  }

  static Occasion of(Message.Run run) {
    return new Occasion(run.reason(), Instant.ofEpochMilli(run.startedAt()), Long.MIN_VALUE, run);
  }

  /** One that applies the result of an earlier refresh again. */
  static Occasion replay(String reason) {
    return new Occasion(reason, Instant.now(), Long.MIN_VALUE, null);
  }

  Occasion with(Message.Run found) {
    return new Occasion(reason, startedAt, position, found);
  }

  boolean truncates() {
    return run != null && run.truncate();
  }

  /** What the schedule counts from. A result is no fresher for being written late, or again. */
  Instant refreshedAt() {
    return run == null
        ? Instant.now()
        : Instant.ofEpochMilli(
            run.startedAt() + run.queryMillis().values().stream().mapToLong(Long::longValue).sum());
  }

  /** How long the source took for a generation in this refresh, if it was asked. */
  Optional<Duration> queryTime(long generation) {
    return Optional.ofNullable(run)
        .filter(asked -> asked.startedAt() == startedAt.toEpochMilli())
        .map(asked -> asked.queryMillis().get(generation))
        .map(Duration::ofMillis);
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
