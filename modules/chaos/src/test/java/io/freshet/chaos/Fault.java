package io.freshet.chaos;

import io.freshet.pipeline.peers.Role;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * One fault of a run, as the seed decides it. Which process has a role is known only when it
 * strikes.
 *
 * @param role whose process it hits, if it hits one
 * @param choice among the brokers, the processes that compute, or the ways to stop a database
 * @param delay after the start of the fault before it
 */
record Fault(Kind kind, Role role, int choice, Duration delay, Duration length) {
  enum Kind {
    KILL(5),
    RESTART(2),
    FREEZE(4),
    /** A freeze that lasts until another process has taken the role. */
    DEPOSE(3),
    KILL_BROKER(1),
    FREEZE_BROKER(2),
    RESTART_SOURCE(2),
    RESTART_TARGET(2),
    CUT_SOURCE(1),
    CUT_TARGET(1),
    CUT_BROKER(1),
    CUT_KAFKA(1),
    SILENCE_SOURCE(1),
    SILENCE_TARGET(1),
    SILENCE_BROKER(1),
    SILENCE_KAFKA(1);

    private final int weight;

    Kind(int weight) {
      this.weight = weight;
    }
  }

  /** Kinds are dealt from a deck, so even a short run has many of them. */
  static List<Fault> draw(long seed, int count) {
    Random random = new Random(seed);
    List<Kind> deck = new ArrayList<>();
    List<Fault> faults = new ArrayList<>();
    while (faults.size() < count) {
      if (deck.isEmpty()) {
        Stream.of(Kind.values())
            .forEach(kind -> deck.addAll(Collections.nCopies(kind.weight, kind)));
        Collections.shuffle(deck, random);
      }
      Kind kind = deck.remove(0);
      List<Role> roles =
          kind == Kind.DEPOSE ? List.of(Role.CAPTURE, Role.SINK) : List.of(Role.values());
      faults.add(
          new Fault(
              kind,
              roles.get(random.nextInt(roles.size())),
              random.nextInt(6),
              Duration.ofMillis(random.nextInt(2_500)),
              Duration.ofMillis(random.nextInt(200, random.nextInt(4) == 0 ? 7_000 : 3_000))));
    }
    return faults;
  }
}
