package io.freshet.pipeline.status;

import io.freshet.log.definition.Definition;
import io.freshet.pipeline.capture.Capture;
import io.freshet.pipeline.peers.Peers;
import io.freshet.pipeline.peers.SinkDesk;
import io.freshet.pipeline.peers.TargetReport;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Outcomes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** The targets, as the commands see them: through the reports of whichever process writes them. */
public final class Sinks implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);

  /** A definition, and the reports that showed its writers running. */
  public record Settled(Definition definition, List<TargetReport> targets) {}

  private final Peers peers;
  private final Capture capture;
  private final List<Destination> destinations;
  private volatile List<TargetReport> last = List.of();
  private final CountDownLatch closed = new CountDownLatch(1);

  public Sinks(Peers peers, Capture capture, List<Destination> destinations) {
    this.peers = peers;
    this.capture = capture;
    this.destinations = destinations;
  }

  /** Those of this process's settings, for reading and checking. */
  public List<Destination> destinations() {
    return destinations;
  }

  /** Empty while no process has the sink role. */
  public List<TargetReport> reports() {
    List<TargetReport> now = peers.targets();
    last = now.isEmpty() ? last : now;
    return now;
  }

  /** As {@link #reports}, or the last that there were. */
  public List<TargetReport> lastReports() {
    List<TargetReport> now = reports();
    return now.isEmpty() ? last : now;
  }

  /** Whether a definition's writers run in each target that is not away. */
  public boolean hasSettledOn(Definition definition) {
    return hasSettled(reports(), definition);
  }

  /** The position of each group that follows every commit, in each target. */
  public LongStream followers(Definition definition) {
    return followers(definition, reports());
  }

  /** The same, as some reports have it. */
  public static LongStream followers(Definition definition, List<TargetReport> targets) {
    return targets.stream()
        .flatMap(
            target ->
                definition.groups().stream()
                    .filter(group -> !group.isDeferred())
                    .flatMap(group -> target.group(definition, group.id()).stream()))
        .mapToLong(group -> group.checkpoint().position());
  }

  public SinkDesk desk() {
    return peers.sink();
  }

  /** Waits a moment, in a loop that must not outlast the capture role. */
  public void pause(Duration time) throws InterruptedException {
    if (closed.await(time.toMillis(), TimeUnit.MILLISECONDS)) {
      throw Outcomes.stopped();
    }
  }

  /** Returns the current definition, once its writers run in each target that is not away. */
  public Settled awaitSettled() throws InterruptedException {
    while (true) {
      Definition definition = capture.definition();
      List<TargetReport> targets = reports();
      if (hasSettled(targets, definition)) {
        return new Settled(definition, targets);
      }
      pause(POLL);
    }
  }

  /** Whether some target has done its part, and those that are late are away. */
  static boolean isEnough(List<TargetReport> targets, List<TargetReport> late) {
    return late.size() < targets.size() && late.stream().allMatch(TargetReport::away);
  }

  @Override
  public void close() {
    closed.countDown();
  }

  private static boolean hasSettled(List<TargetReport> targets, Definition definition) {
    int wanted = TargetReport.fingerprint(definition);
    return isEnough(
        targets, targets.stream().filter(target -> target.settled() != wanted).toList());
  }
}
