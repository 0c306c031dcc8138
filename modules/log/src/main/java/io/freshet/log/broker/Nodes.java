package io.freshet.log.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;

/** What all KRaft nodes that we run have in common: they are small, and listen on loopback. */
public final class Nodes {
  public static final String CONTROLLER = "CONTROLLER";

  private Nodes() {}

  /**
   * The settings of a node, but for its roles and listeners.
   *
   * @param voter the one controller, as ID@HOST:PORT
   */
  public static Properties settings(int node, Path directory, String voter, int replicas) {
    Properties settings = new Properties();
    settings.put("node.id", String.valueOf(node));
    settings.put("log.dirs", directory.toAbsolutePath().toString());
    settings.put("controller.listener.names", CONTROLLER);
    settings.put("controller.quorum.voters", voter);
    settings.put("auto.create.topics.enable", "false");
    String inSync = String.valueOf(replicas / 2 + 1);
    settings.put("default.replication.factor", String.valueOf(replicas));
    settings.put("min.insync.replicas", inSync);
    settings.put("transaction.state.log.min.isr", inSync);
    for (String topic : List.of("offsets.topic", "transaction.state.log")) {
      settings.put(topic + ".replication.factor", String.valueOf(replicas));
      settings.put(topic + ".num.partitions", String.valueOf(replicas));
      // These are read whole at each start, but for what has been compacted.
      settings.put(topic + ".segment.bytes", String.valueOf(4 << 20));
    }
    settings.put("offsets.retention.minutes", String.valueOf(Integer.MAX_VALUE));

    // Few will join, so a start need not wait for anybody.
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("broker.heartbeat.interval.ms", "500");
    settings.put("controller.quorum.append.linger.ms", "0");
    settings.put("group.coordinator.append.linger.ms", "0");
    settings.put("add.partitions.to.txn.retry.backoff.ms", "5");
    settings.put("add.partitions.to.txn.retry.backoff.max.ms", "5000");
    settings.put("controlled.shutdown.enable", "false");
    settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");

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

  /** A node that is ready to start. Its directory is formatted for this cluster if it is new. */
  public static KafkaRaftServer create(Properties settings, String clusterId) throws Exception {
    KafkaConfig parsed = KafkaConfig.fromProps(settings, false);
    String logs = parsed.metadataLogDir();
    if (!isFormatted(Path.of(logs))) {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
          .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
          .setNodeId(parsed.nodeId())
          .setClusterId(clusterId)
          .setControllerListenerName(CONTROLLER)
          .setMetadataLogDirectory(logs)
          .addDirectory(logs)
          .run();
    }
    return new KafkaRaftServer(parsed, Time.SYSTEM);
  }

  /** Hosts and ports that are free now, all different. */
  public static List<String> freeAddresses(int count) throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    List<ServerSocket> held = new ArrayList<>();
    try {
      while (held.size() < count) {
        held.add(new ServerSocket(0, 1, loopback));
      }
      return held.stream()
          .map(one -> loopback.getHostAddress() + ":" + one.getLocalPort())
          .toList();
    } finally {
      for (ServerSocket socket : held) {
        socket.close();
      }
    }
  }

  static boolean isFormatted(Path directory) {
    return Files.exists(directory.resolve("meta.properties"));
  }
}
