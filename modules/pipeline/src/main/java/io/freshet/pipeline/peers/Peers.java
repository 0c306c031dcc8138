package io.freshet.pipeline.peers;

import static java.util.Objects.requireNonNull;

import io.freshet.core.call.Replies;
import io.freshet.core.call.Service;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.json.Json;
import io.freshet.log.call.Switchboard;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.pipeline.stage.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reaches each role wherever it is played: in this process, or through Kafka in another. With the
 * embedded broker there is no other, and nothing is sent.
 */
public final class Peers implements AutoCloseable {
  private static final String COMMANDS = "commands";
  private static final Duration BEAT = Duration.ofSeconds(1);

  /** A process that has not been heard from for this long counts as gone. */
  private static final Duration SILENCE = Duration.ofSeconds(5);

  /** This process. */
  public interface Self {
    Member member();

    Optional<CaptureDesk> capture();

    Optional<SinkDesk> sink();
  }

  private record Notice(
      Member member, CaptureDesk.@Nullable Report capture, @Nullable List<TargetReport> sink) {}

  private final Self self;
  private final @Nullable Switchboard board;
  private final Stage stage = new Stage("link to the other processes");
  private final Map<String, Notice> parsed = Collections.synchronizedMap(new WeakHashMap<>());
  private volatile @Nullable Service commands;
  private @Nullable Notice announced;
  private long announcedNanos;

  /** For a pipeline that can have no other process. */
  public Peers(Self self) {
    this.self = self;
    this.board = null;
  }

  public Peers(Self self, Kafka kafka, String instance) {
    this.self = self;
    this.board = new Switchboard(kafka.cluster(), kafka.shared(), instance, this::service);
  }

  public void start(Consumer<Throwable> onFailure) {
    if (board != null) {
      stage.start(
          () -> {
            board.listen();
            announce(false);
            stage.succeeded();
          },
          onFailure);
    }
  }

  public CaptureDesk capture() {
    return Remote.either(CaptureDesk.class, self::capture, request -> carry(Role.CAPTURE, request));
  }

  public SinkDesk sink() {
    return Remote.either(SinkDesk.class, self::sink, request -> carry(Role.SINK, request));
  }

  /** The last that is known, without asking. Empty while nobody captures for this pipeline id. */
  public Optional<CaptureDesk.Report> captureReport(String pipelineId) {
    return self.capture()
        .map(CaptureDesk::report)
        .or(() -> notices().map(Notice::capture).filter(Objects::nonNull).findFirst())
        .filter(report -> report.pipelineId().equals(pipelineId));
  }

  /** The last that is known, without asking. Empty while nobody has the sink role. */
  public List<TargetReport> targets() {
    return self.sink()
        .map(SinkDesk::report)
        .or(() -> notices().map(Notice::sink).filter(Objects::nonNull).findFirst())
        .orElse(List.of());
  }

  /** This process, and then the others. */
  public List<Member> members() {
    return Stream.concat(Stream.of(self.member()), notices().map(Notice::member)).toList();
  }

  /** Has a service answer the commands that other processes pass on, while this one captures. */
  public void serveCommands(Service service) {
    commands = service;
  }

  /** Passes a command on to another process that captures. Returns false if there is none. */
  public boolean relay(String command, Replies replies) throws InterruptedException {
    if (board == null || !isPlayedElsewhere(Role.CAPTURE)) {
      return false;
    }
    board.call(COMMANDS, command, replies::isOpen, replies::send);
    return true;
  }

  @Override
  public void close() {
    stage.close();
    if (board != null) {
      board.close();
    }
  }

  private Stream<Notice> notices() {
    return board == null
        ? Stream.empty()
        : board.notices(SILENCE).stream()
            .map(text -> parsed.computeIfAbsent(text, unused -> Json.read(text, Notice.class)));
  }

  private boolean isPlayedElsewhere(Role role) {
    return notices().anyMatch(notice -> notice.member().active().contains(role));
  }

  private String carry(Role role, String request) throws InterruptedException {
    if (board == null || !isPlayedElsewhere(role)) {
      throw new RetriableException(
          ErrorCode.PIPELINE_UNREACHABLE,
          "no process has the role " + role.label(),
          "Start one with --role " + role.label() + ".",
          null);
    }
    List<String> lines = new ArrayList<>();
    board.call(role.label(), request, () -> lines.isEmpty() && !stage.isStopping(), lines::add);
    return lines.stream().findFirst().orElseThrow(Outcomes::stopped);
  }

  private @Nullable Service service(String name) {
    if (name.equals(COMMANDS)) {
      return self.capture().isPresent() ? commands : null;
    }
    return name.equals(Role.CAPTURE.label())
        ? service(CaptureDesk.class, self.capture())
        : service(SinkDesk.class, self.sink());
  }

  private <T> @Nullable Service service(Class<T> desk, Optional<T> local) {
    return local.isEmpty()
        ? null
        : (request, replies) -> {
          String response = Remote.serve(desk, local.get(), request);
          try {
            // The caller reads the report next, and must find what the call has done.
            announce(true);
            replies.send(response);
          } catch (RetriableException kafkaIsAway) {
            // The caller hears nothing, and says so.
          }
        };
  }

  private synchronized void announce(boolean anyway) {
    Notice notice =
        new Notice(
            self.member(),
            self.capture().map(CaptureDesk::report).orElse(null),
            self.sink().map(SinkDesk::report).orElse(null));
    long quiet = System.nanoTime() - announcedNanos;
    if (anyway
        || announced == null
        || quiet > BEAT.toNanos()
        || (!notice.equals(announced) && quiet > BEAT.toNanos() / 5)) {
      requireNonNull(board).announce(Json.write(notice));
      announced = notice;
      announcedNanos = System.nanoTime();
    }
  }
}
