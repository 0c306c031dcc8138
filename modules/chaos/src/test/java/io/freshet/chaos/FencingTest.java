package io.freshet.chaos;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.pipeline.peers.Role;
import io.freshet.testing.LongTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Shows that the chaos run's readers can fail, and that it is the fencing which keeps them from it.
 */
@LongTest
class FencingTest {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void aSinkThatWakesWithAnOldWriteIsCaughtJustWhenTheFencingIsBroken() throws IOException {
    try (EmbeddedBroker kafka = EmbeddedBroker.start(folder.resolve("kafka"));
        Stand stand = new Stand(folder, 1, List.of(Books.LIVE))) {
      stand.start(
          List.of(List.of(Role.CAPTURE, Role.COMPUTE), List.of(Role.SINK), List.of(Role.SINK)),
          "--target",
          Trap.PREFIX + stand.target.url(),
          "--kafka",
          kafka.address());

      wakeWithAnOldWrite(stand);
      stand.checkpoint();

      for (Node node : stand.nodes()) {
        Files.createFile(node.folder().resolve(Trap.UNFENCED));
      }
      assertThatThrownBy(
              () -> {
                wakeWithAnOldWrite(stand);
                stand.referee.await("a reader's alarm", () -> false);
              })
          .isInstanceOf(Auditor.Violation.class);
    }
  }

  /** The sink freezes just before a write, which its successor then does too. */
  private static void wakeWithAnOldWrite(Stand stand) throws IOException {
    Node sink = stand.holder(Role.SINK);
    Path hold = Files.createFile(sink.folder().resolve(Trap.HOLD));
    stand.referee.await("a write to be held", sink.folder().resolve(Trap.HELD).toFile()::delete);
    sink.freeze();
    stand.awaitProgress();
    Files.delete(hold);
    sink.wake();
    stand.referee.await("the old write to end", sink.folder().resolve(Trap.ENDED).toFile()::delete);
  }
}
