package io.freshet.log.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;

/** A real KRaft broker and its controller, on free ports of the loopback interface. */
public final class EmbeddedBroker implements AutoCloseable {
  private static final int NODE = 1;
  private static final String CONTROLLER = "CONTROLLER";

  private final KafkaRaftServer server;
  private final String address;

  private EmbeddedBroker(KafkaRaftServer server, String address) {
    this.server = server;
    this.address = address;
  }

  /** Starts a broker on a directory, which it formats if that is new. */
  public static EmbeddedBroker start(Path directory) {
    String logs = directory.toAbsolutePath().toString();
    checkPath(directory);
    try {
      if (!isFormatted(directory)) {
        format(logs);
      }
      List<String> addresses = freeAddresses();
      KafkaRaftServer server =
          new KafkaRaftServer(
              KafkaConfig.fromProps(settings(logs, addresses.get(0), addresses.get(1)), false),
              Time.SYSTEM);
      Registration.withdraw(server, NODE);
      server.startup();
      return new EmbeddedBroker(server, addresses.get(0));
    } catch (Exception e) {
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
    return Files.exists(directory.resolve("meta.properties"));
  }

  public String address() {
    return address;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static void format(String logs) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .setNodeId(NODE)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName(CONTROLLER)
        .setMetadataLogDirectory(logs)
        .addDirectory(logs)
        .run();
  }

  private static List<String> freeAddresses() throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    try (ServerSocket first = new ServerSocket(0, 1, loopback);
        ServerSocket second = new ServerSocket(0, 1, loopback)) {
      String host = loopback.getHostAddress() + ":";
      return List.of(host + first.getLocalPort(), host + second.getLocalPort());
    }
  }

  private static Properties settings(String logs, String broker, String controller) {
    Properties settings = new Properties();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", String.valueOf(NODE));
    settings.put("log.dirs", logs);
    settings.put("listeners", "PLAINTEXT://" + broker + "," + CONTROLLER + "://" + controller);
    settings.put("controller.listener.names", CONTROLLER);
    settings.put("controller.quorum.voters", NODE + "@" + controller);
    settings.put("auto.create.topics.enable", "false");

    // No replica holds what this broker has not yet written to disk.
    settings.put("log.flush.interval.messages", "1");
    for (String topic : List.of("offsets.topic", "transaction.state.log")) {
      settings.put(topic + ".replication.factor", "1");
      settings.put(topic + ".num.partitions", "1");
      // These are read whole at each start, but for what has been compacted.
      settings.put(topic + ".segment.bytes", String.valueOf(4 << 20));
    }
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("offsets.retention.minutes", String.valueOf(Integer.MAX_VALUE));

    // No pause may cost the broker its partitions, which nobody could take over: see Registration.
    settings.put("broker.session.timeout.ms", String.valueOf(Integer.MAX_VALUE));
    settings.put("unclean.leader.election.enable", "true");

    // Nobody else will join, so a start need not wait for anybody.
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("broker.heartbeat.interval.ms", "500");
    settings.put("controller.quorum.append.linger.ms", "0");
    settings.put("group.coordinator.append.linger.ms", "0");
    settings.put("add.partitions.to.txn.retry.backoff.ms", "1");
    settings.put("add.partitions.to.txn.retry.backoff.max.ms", "5000");
    settings.put("controlled.shutdown.enable", "false");

    // The heap and the cores are shared with the pipeline.
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(32 << 20));
    settings.put("num.network.threads", "1");
    settings.put("num.io.threads", "2");
    settings.put("background.threads", "2");
    settings.put("group.coordinator.threads", "1");
    settings.put("socket.send.buffer.bytes", "-1");
    settings.put("socket.receive.buffer.bytes", "-1");
    settings.put("log.retention.check.interval.ms", "30000");
    return settings;
  }
}
