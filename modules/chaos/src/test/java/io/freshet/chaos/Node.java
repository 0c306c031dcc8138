package io.freshet.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.app.Main;
import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.testing.JavaProcess;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One Freshet process and its data directory, through all its lives. A start may be refused while a
 * server is away, and is then tried again, as a supervisor would. Any other exit that nobody asked
 * for fails the run.
 */
final class Node implements AutoCloseable {
  private static final Pattern API = Pattern.compile("The API is at (\\S+:\\d+)\\.");
  private static final Pattern OUTAGE =
      Pattern.compile("code: (DATABASE|SOURCE|TARGET|KAFKA)_(UNREACHABLE|FAILED)");
  private static final int HEAP_MEBIBYTES = 384;

  private record Life(JavaProcess process, Path output, AtomicBoolean doomed) {}

  private final Path folder;
  private final List<Role> roles;
  private final List<String> arguments;
  private final Referee referee;
  private final AtomicInteger refusedStarts = new AtomicInteger();
  private volatile Life life;
  private int lives;
  private boolean closed;

  Node(Path folder, List<Role> roles, List<String> shared, Referee referee) {
    this.folder = folder;
    this.roles = roles;
    this.referee = referee;
    this.arguments =
        Stream.concat(
                shared.stream(),
                Stream.of(
                    "--role",
                    roles.stream().map(Role::label).collect(Collectors.joining(",")),
                    "--data-dir",
                    folder.resolve("data").toString(),
                    "--http",
                    "127.0.0.1:0"))
            .toList();
    start();
  }

  /** The child's. */
  public static void main(String[] arguments) {
    Future<?> unused =
        Outcomes.inBackground(
            "parent",
            () -> {
              JavaProcess.haltWithParent();
              return true;
            });
    Main.main(arguments);
  }

  Path folder() {
    return folder;
  }

  List<Role> roles() {
    return roles;
  }

  int refusedStarts() {
    return refusedStarts.get();
  }

  /** Whether {@code status} means this process by a name. */
  boolean isCalled(String name) {
    return name.startsWith(life.process().id() + "@");
  }

  /** That of its API, from when it has started until it is told to end. */
  Optional<String> address() {
    Life now = life;
    return now.doomed().get()
        ? Optional.empty()
        : API.matcher(printed(now)).results().findFirst().map(found -> found.group(1));
  }

  synchronized void start() {
    if (closed) {
      return;
    }
    Path output = folder.resolve("life-" + ++lives + ".log");
    Path temp = emptied(folder.resolve("temp"));
    JavaProcess process =
        JavaProcess.start(
            Node.class,
            HEAP_MEBIBYTES,
            List.of("-Djava.io.tmpdir=" + temp, "-D" + Trap.FOLDER + "=" + folder),
            output,
            arguments.toArray(String[]::new));
    Life started = new Life(process, output, new AtomicBoolean());
    life = started;
    Future<?> unused = process.exit().thenAcceptAsync(status -> ended(started, status));
  }

  synchronized void kill() {
    life.doomed().set(true);
    life.process().close();
  }

  /** Asks it to stop, and waits. One that had started must stop in good order. */
  void terminate() {
    Life ending;
    boolean started;
    synchronized (this) {
      ending = life;
      started = address().isPresent();
      ending.doomed().set(true);
      signal(JavaProcess::terminate);
    }
    referee.await(this + " to stop", () -> !ending.process().isAlive());
    if (started) {
      assertThat(ending.process().exit().join())
          .as("the status after SIGTERM: see %s", ending.output())
          .isZero();
    }
  }

  void freeze() {
    signal(JavaProcess::freeze);
  }

  void wake() {
    signal(JavaProcess::wake);
  }

  void printThreads() {
    signal(JavaProcess::printThreads);
  }

  @Override
  public synchronized void close() {
    closed = true;
    kill();
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }

  private synchronized void signal(Consumer<JavaProcess> signal) {
    try {
      signal.accept(life.process());
    } catch (IllegalStateException gone) {
      // Its exit is judged when it is heard of.
    }
  }

  private synchronized void ended(Life ended, int status) {
    if (ended.doomed().get()) {
      return;
    }
    String printed = printed(ended);
    if (!API.matcher(printed).find() && OUTAGE.matcher(printed).find()) {
      refusedStarts.incrementAndGet();
      referee.note(this + " could not start");
      start();
    } else {
      referee.fail(
          new AssertionError(
              "%s exited with %d: see %s\n%s"
                  .formatted(
                      this,
                      status,
                      ended.output(),
                      printed.substring(Math.max(0, printed.length() - 1000)))));
    }
  }

  private static String printed(Life life) {
    try {
      return new String(Files.readAllBytes(life.output()), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A process that is killed leaves its native libraries there. */
  private static Path emptied(Path temp) {
    try (Stream<Path> files = Files.list(Files.createDirectories(temp))) {
      files.map(Path::toFile).forEach(File::delete);
      return temp;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
