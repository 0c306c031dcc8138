package io.freshet.topology.streams;

import io.freshet.core.json.Json;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.Topics;
import io.freshet.testing.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A {@link Compute} in a process of its own, which is started again after any failure. */
final class ChildCompute implements AutoCloseable {
  final JavaProcess process;
  private final Path status;

  ChildCompute(Rig rig, String instance) {
    Path state = rig.stateOf(instance);
    status = Path.of(state + ".json");
    process =
        JavaProcess.start(
            ChildCompute.class,
            256,
            Path.of(state + ".log"),
            rig.cluster.address(),
            rig.topics.pipeline(),
            String.valueOf(rig.topics.partitions()),
            state.toString());
  }

  ComputeStatus status() throws IOException {
    return Files.exists(status)
        ? Json.read(Files.readString(status), ComputeStatus.class)
        : ComputeStatus.WAITING;
  }

  @Override
  public void close() {
    process.close();
  }

  public static void main(String[] arguments) throws IOException {
    new Thread(() -> supervise(arguments)).start();
    JavaProcess.haltWithParent();
  }

  private static void supervise(String[] arguments) {
    Cluster cluster = new Cluster(arguments[0], Map.of());
    Topics topics = new Topics(arguments[1], Integer.parseInt(arguments[2]));
    Path state = Path.of(arguments[3]);
    while (true) {
      CountDownLatch failed = new CountDownLatch(1);
      try (Compute compute =
          Compute.start(cluster, topics, Rig.settings(state), fault -> failed.countDown())) {
        while (!failed.await(100, TimeUnit.MILLISECONDS)) {
          Path next = Files.writeString(Path.of(state + ".next"), Json.write(compute.status()));
          Files.move(next, Path.of(state + ".json"), StandardCopyOption.ATOMIC_MOVE);
        }
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
