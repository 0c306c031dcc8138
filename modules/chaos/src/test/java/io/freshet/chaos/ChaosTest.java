package io.freshet.chaos;

import io.freshet.pipeline.peers.Role;
import io.freshet.testing.KafkaCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * The chaos run. {@code -Dchaos.faults} sets its length, and {@code -Dchaos.seed} its transfers and
 * faults.
 */
class ChaosTest {
  private static final int FAULTS = Integer.getInteger("chaos.faults", 5);
  private static final long SEED = Long.getLong("chaos.seed", 1);

  /** The views must advance after so many faults. */
  private static final int ROUND = 5;

  private static final int ROUNDS_TO_A_CHECKPOINT = 10;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void readersSeeOnlyTheSourcesStatesThroughAnyFaults() throws IOException {
    System.out.printf("chaos: seed %d, with its journal and logs in %s%n", SEED, folder);
    try (KafkaCluster kafka = KafkaCluster.start(folder.resolve("kafka"));
        Stand stand = new Stand(folder, SEED, List.of(Books.values()))) {
      Nemesis nemesis = new Nemesis(stand, kafka);
      try {
        stand.start(
            List.of(
                List.of(Role.CAPTURE, Role.COMPUTE),
                List.of(Role.COMPUTE, Role.SINK),
                List.of(Role.SINK, Role.CAPTURE)),
            "--target",
            stand.target.url(),
            "--kafka",
            kafka.address(),
            "--partitions",
            "2",
            "--standbys",
            "1");
        run(stand, nemesis);
      } catch (AssertionError failure) {
        stand.describe();
        throw failure;
      } finally {
        System.out.printf("chaos: seed %d, %s, %s%n", SEED, nemesis.summary(), stand.summary());
      }
    }
  }

  private static void run(Stand stand, Nemesis nemesis) {
    List<Role> deposed = List.of(Role.CAPTURE, Role.SINK);
    deposed.forEach(nemesis::depose);
    List<Fault> faults = Fault.draw(SEED, FAULTS - deposed.size());
    for (int done = 0; done < faults.size(); done += ROUND) {
      if (done > 0 && done % (ROUND * ROUNDS_TO_A_CHECKPOINT) == 0) {
        stand.checkpoint();
      }
      nemesis.inflict(faults.subList(done, Math.min(faults.size(), done + ROUND)));
    }
    stand.checkpoint();
  }
}
