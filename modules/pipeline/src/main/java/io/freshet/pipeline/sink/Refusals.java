package io.freshet.pipeline.sink;

import static java.util.Objects.requireNonNull;

import io.freshet.core.target.ViewRefusedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The generations whose tables have refused their rows, and when each is tried again. */
final class Refusals {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  /**
   * The group's other views wait for each attempt, so a slow one is followed by so many times as
   * long a rest.
   */
  private static final int REST = 10;

  /** An attempt that took less is not worth a rest. */
  private static final Duration SLOW = Duration.ofSeconds(1);

  private record Refusal(String reason, Duration pause, Instant retryAt, Instant restUntil) {}

  private final Map<Long, Refusal> refusals = new ConcurrentHashMap<>();

  /**
   * Notes a refusal.
   *
   * @param heldUp for how long the attempt kept other views waiting
   */
  void add(ViewRefusedException refused, Duration heldUp) {
    Refusal earlier = refusals.get(refused.generation());
    Duration pause =
        earlier == null
            ? FIRST_PAUSE
            : Collections.min(List.of(earlier.pause().multipliedBy(2), LONGEST_PAUSE));
    String reason = refused.getMessage() + ". " + refused.fix();
    Instant now = Instant.now();
    Instant restUntil =
        earlier == null || heldUp.compareTo(SLOW) < 0 ? now : now.plus(heldUp.multipliedBy(REST));
    refusals.put(refused.generation(), new Refusal(reason, pause, now.plus(pause), restUntil));
  }

  /** The reasons of those that are not to be tried now. */
  Map<Long, String> standing() {
    Map<Long, String> reasons = new HashMap<>();
    Instant now = Instant.now();
    refusals.forEach(
        (generation, refusal) -> {
          if (now.isBefore(refusal.retryAt()) || now.isBefore(refusal.restUntil())) {
            reasons.put(generation, refusal.reason());
          }
        });
    return reasons;
  }

  String reason(long generation) {
    return requireNonNull(refusals.get(generation)).reason();
  }

  /** Forgets all but these, since a write has gone through with the others. */
  void retain(Set<Long> generations) {
    refusals.keySet().retainAll(generations);
  }

  /** Has the next write try all that have had their rest. */
  void expire() {
    refusals.replaceAll(
        (generation, old) -> new Refusal(old.reason(), old.pause(), Instant.MIN, old.restUntil()));
  }
}
