package io.freshet.testing;

import io.freshet.log.broker.Nodes;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;

/**
 * Three real brokers, numbered from 0, each in a child process. Topics get three replicas, of which
 * two must be in sync. Clients reach each broker through a {@link Link}, and the brokers each other
 * directly. The controller runs in this process and never fails, so any brokers may.
 */
public final class KafkaCluster implements AutoCloseable {
  public static final int BROKERS = 3;

  private static final int CONTROLLER_ID = 100;
  private static final int HEAP_MEBIBYTES = 256;
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Path directory;
  private final String id = Uuid.randomUuid().toString();
  private final KafkaRaftServer controller;
  private final List<Link> links = new ArrayList<>();
  private final List<JavaProcess> brokers = new ArrayList<>();

  /** Of the brokers' own listeners, which no link is in front of. */
  private final List<String> direct;

  private KafkaCluster(Path directory) throws Exception {
    this.directory = Files.createDirectories(directory);
    List<String> addresses = lastingAddresses(2 * BROKERS + 1);
    direct = addresses.subList(BROKERS, 2 * BROKERS);
    String voter = addresses.get(2 * BROKERS);
    for (int broker = 0; broker < BROKERS; broker++) {
      links.add(Link.to(addresses.get(broker)));
      Properties settings = settings(broker, "broker", voter);
      String internal = ",INTERNAL://" + direct.get(broker);
      settings.put("listeners", "CLIENTS://" + addresses.get(broker) + internal);
      settings.put("advertised.listeners", "CLIENTS://" + link(broker).address() + internal);
      settings.put("inter.broker.listener.name", "INTERNAL");
      try (Writer file = Files.newBufferedWriter(fileOf(broker, ".properties"))) {
        settings.store(file, null);
      }
    }
    Properties settings = settings(CONTROLLER_ID, "controller", voter);
    settings.put("listeners", Nodes.CONTROLLER + "://" + voter);
    controller = Nodes.create(settings, id);
  }

  /** Starts one in a directory that has none, and returns once all its brokers serve. */
  public static KafkaCluster start(Path directory) {
    KafkaCluster cluster;
    try {
      cluster = new KafkaCluster(directory);
    } catch (Exception e) {
      throw new IllegalStateException("cannot set up Kafka in " + directory, e);
    }
    try {
      for (int broker = 0; broker < BROKERS; broker++) {
        cluster.brokers.add(cluster.launch(broker));
      }
      cluster.controller.startup();
      cluster.awaitWhole();
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** All brokers' hosts and ports, through their links. */
  public String address() {
    return links.stream().map(Link::address).collect(Collectors.joining(","));
  }

  /** What lies between a broker and all its clients. */
  public Link link(int broker) {
    return links.get(broker);
  }

  /** With SIGKILL. The controller moves its partitions about 4 s later. */
  public void kill(int broker) {
    brokers.get(broker).close();
  }

  /** With SIGSTOP. */
  public void freeze(int broker) {
    brokers.get(broker).freeze();
  }

  public void wake(int broker) {
    brokers.get(broker).wake();
  }

  /** Kills a broker if it runs, and starts it again on its files. It returns before that serves. */
  public void restart(int broker) {
    kill(broker);
    brokers.set(broker, launch(broker));
  }

  /** Waits until all brokers answer, and every replica is in sync. */
  public void awaitWhole() {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Map<String, Object> settings =
        Map.of(
            AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, String.join(",", direct),
            AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 5_000,
            AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 5_000);
    try (Admin admin = Admin.create(settings)) {
      while (!isWhole(admin)) {
        if (System.nanoTime() - deadline > 0 || !brokers.stream().allMatch(JavaProcess::isAlive)) {
          throw new IllegalStateException("a broker is not well: see the logs in " + directory);
        }
        Thread.sleep(200);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    brokers.forEach(JavaProcess::close);
    links.forEach(Link::close);
    controller.shutdown();
    controller.awaitShutdown();
  }

  /** A broker's process. It takes its settings' file and the cluster's id. */
  public static void main(String[] arguments) throws Exception {
    Properties settings = new Properties();
    try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
      settings.load(file);
    }
    try {
      Nodes.create(settings, arguments[1]).startup();
    } catch (Exception e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    JavaProcess.haltWithParent();
  }

  private static boolean isWhole(Admin admin) throws InterruptedException {
    try {
      List<Integer> ids = admin.describeCluster().nodes().get().stream().map(Node::id).toList();
      admin.describeLogDirs(ids).allDescriptions().get();
      Set<String> topics =
          admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get();
      return ids.size() == BROKERS
          && admin.describeTopics(topics).allTopicNames().get().values().stream()
              .flatMap(topic -> topic.partitions().stream())
              .allMatch(partition -> partition.isr().size() == partition.replicas().size());
    } catch (ExecutionException notYet) {
      return false;
    }
  }

  /** Below the ports that the system hands out, so that none is taken while its broker is down. */
  private static List<String> lastingAddresses(int count) throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    Set<String> found = new LinkedHashSet<>();
    while (found.size() < count) {
      int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
      try (ServerSocket unused = new ServerSocket(port, 1, loopback)) {
        found.add(loopback.getHostAddress() + ":" + port);
      } catch (BindException taken) {
        // Another is drawn.
      }
    }
    return List.copyOf(found);
  }

  private Properties settings(int node, String role, String voter) {
    Properties settings =
        Nodes.settings(node, fileOf(node, ""), CONTROLLER_ID + "@" + voter, BROKERS);
    settings.put("process.roles", role);
    settings.put(
        "listener.security.protocol.map",
        "CLIENTS:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT");
    settings.put("broker.session.timeout.ms", "4000");
    settings.put("replica.lag.time.max.ms", "5000");
    settings.put("replica.fetch.backoff.ms", "100");
    settings.put("replica.socket.timeout.ms", "5000");
    settings.put("request.timeout.ms", "5000");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
    return settings;
  }

  private JavaProcess launch(int broker) {
    return JavaProcess.start(
        KafkaCluster.class,
        HEAP_MEBIBYTES,
        fileOf(broker, ".log"),
        fileOf(broker, ".properties").toString(),
        id);
  }

  private Path fileOf(int node, String suffix) {
    return directory.resolve("kafka-" + node + suffix);
  }
}
