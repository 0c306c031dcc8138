package io.freshet.log.broker;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Consumer;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A real KRaft broker and its controller, on free ports of the loopback interface. */
public final class EmbeddedBroker implements AutoCloseable {
  private static final int NODE = 1;

  private final KafkaRaftServer server;
  private final String address;

  private EmbeddedBroker(KafkaRaftServer server, String address) {
    this.server = server;
    this.address = address;
  }

  /** Starts a broker on a directory, which it formats if that is new. */
  public static EmbeddedBroker start(Path directory) {
    return start(directory, settings -> {});
  }

  /** The same, with a chance to change its settings. */
  public static EmbeddedBroker start(Path directory, Consumer<Properties> change) {
    return start(directory, null, change);
  }

  /** Starts one where an earlier one listened. */
  static EmbeddedBroker startAt(Path directory, String address) {
    return start(directory, address, settings -> {});
  }

  private static EmbeddedBroker start(
      Path directory, @Nullable String wanted, Consumer<Properties> change) {
    String logs = directory.toAbsolutePath().toString();
    checkPath(directory);
    KafkaRaftServer server = null;
    try {
      List<String> free = new ArrayList<>(Nodes.freeAddresses(2));
      String address = Objects.requireNonNullElse(wanted, free.get(0));
      free.remove(address);
      Properties settings = settings(directory, address, free.get(0));
      change.accept(settings);
      server = Nodes.create(settings, Uuid.randomUuid().toString());
      Registration.withdraw(server, NODE);
      server.startup();
      return new EmbeddedBroker(server, address);
    } catch (Exception e) {
      if (server != null) {
        // Its controller may be running, and would keep the directory locked.
        server.shutdown();
      }
      throw new FreshetException(
          ErrorCode.KAFKA_FAILED,
          "the embedded broker did not start in " + logs + ": " + e.getMessage(),
          "Check that the directory is writable and that its disk is not full.",
          e);
    }
  }

  /** Refuses a directory that a broker cannot be started on, by its path alone. */
  public static void checkPath(Path directory) {
    String logs = directory.toAbsolutePath().toString();
    if (logs.contains(",")) {
      throw new FreshetException(
          ErrorCode.DATA_DIRECTORY_UNUSABLE,
          "the embedded broker cannot use " + logs + ", because the path holds a comma",
          "Give --data-dir a path without one.");
    }
  }

  public static boolean isFormatted(Path directory) {
    return Nodes.isFormatted(directory);
  }

  public String address() {
    return address;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static Properties settings(Path directory, String broker, String controller) {
    Properties settings = Nodes.settings(NODE, directory, NODE + "@" + controller, 1);
    settings.put("process.roles", "broker,controller");
    settings.put(
        "listeners", "PLAINTEXT://" + broker + "," + Nodes.CONTROLLER + "://" + controller);
    // No replica holds what this broker has not yet written to disk.
    settings.put("log.flush.interval.messages", "1");
    // After a crash it reads its logs again from the last checkpoint, which a short life needs too.
    settings.put("log.initial.task.delay.ms", "2000");
    settings.put("log.flush.offset.checkpoint.interval.ms", "5000");
    // Nobody follows this controller, so it need not show that it lives.
    settings.put("metadata.max.idle.interval.ms", "0");
    // No pause may cost the broker its partitions, which nobody could take over: see Registration.
    settings.put("broker.session.timeout.ms", String.valueOf(Integer.MAX_VALUE));
    settings.put("unclean.leader.election.enable", "true");
    return settings;
  }
}
