package io.freshet.chaos;

import io.freshet.pipeline.peers.Role;
import io.freshet.pipeline.stage.Outcomes;
import io.freshet.testing.KafkaCluster;
import io.freshet.testing.Link;
import io.freshet.testing.PostgresServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Inflicts faults and heals them. They overlap, but one thing suffers one at a time. */
final class Nemesis {
  /** Amid other faults, there may be nobody to take a role over. */
  private static final Duration LONGEST_FREEZE = Duration.ofSeconds(13);

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  private final Stand stand;
  private final KafkaCluster kafka;
  private final Referee referee;
  private final Map<String, Object> locks = new ConcurrentHashMap<>();
  private final Map<Fault.Kind, Integer> counts = new ConcurrentSkipListMap<>();
  private final AtomicInteger takeovers = new AtomicInteger();

  Nemesis(Stand stand, KafkaCluster kafka) {
    this.stand = stand;
    this.kafka = kafka;
    this.referee = stand.referee;
  }

  /** Freezes the process that has a role until the views advance without it, and wakes it. */
  void depose(Role role) {
    Node node = stand.holder(role);
    counts.merge(Fault.Kind.DEPOSE, 1, Integer::sum);
    referee.note("DEPOSE " + node + " as " + role);
    node.freeze();
    referee.await("another " + role, () -> isReplaced(node, role));
    stand.awaitProgress();
    node.wake();
    referee.note("woke " + node);
    stand.awaitProgress();
  }

  /** Returns once all are healed, and the views have advanced since. */
  void inflict(List<Fault> faults) {
    Map<Role, Node> holders =
        Map.of(Role.CAPTURE, stand.holder(Role.CAPTURE), Role.SINK, stand.holder(Role.SINK));
    List<Node> computing =
        stand.nodes().stream().filter(node -> node.roles().contains(Role.COMPUTE)).toList();
    List<Thread> threads = new ArrayList<>();
    try {
      for (Fault fault : faults) {
        referee.pause(fault.delay());
        Node node =
            holders.getOrDefault(fault.role(), computing.get(fault.choice() % computing.size()));
        Thread thread = new Thread(() -> inflict(fault, node), "fault");
        thread.setUncaughtExceptionHandler((unused, failure) -> referee.fail(failure));
        thread.start();
        threads.add(thread);
      }
    } finally {
      while (threads.stream().anyMatch(Thread::isAlive)) {
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
    stand.awaitProgress();
    referee.note("the views advance");
  }

  String summary() {
    return "%d faults %s, %d takeovers from a frozen process"
        .formatted(
            counts.values().stream().mapToInt(Integer::intValue).sum(),
            counts.toString().toLowerCase(Locale.ROOT),
            takeovers.get());
  }

  private void inflict(Fault fault, Node node) {
    int broker = fault.choice() % KafkaCluster.BROKERS;
    List<Link> all = IntStream.range(0, KafkaCluster.BROKERS).mapToObj(kafka::link).toList();
    switch (fault.kind()) {
      case KILL -> hold(fault, node.toString(), node::kill, node::start);
      case RESTART -> hold(fault, node.toString(), node::terminate, node::start);
      case FREEZE -> hold(fault, node.toString(), node::freeze, node::wake);
      case DEPOSE ->
          hold(
              fault,
              node.toString(),
              () -> {
                node.freeze();
                Future<Boolean> replaced =
                    Outcomes.inBackground(
                        "watch",
                        () ->
                            referee.awaitAtMost(
                                LONGEST_FREEZE, () -> isReplaced(node, fault.role())));
                referee.awaitAtMost(LONGEST_FREEZE, replaced::isDone);
              },
              node::wake);
      case KILL_BROKER ->
          hold(fault, "broker " + broker, () -> kafka.kill(broker), () -> kafka.restart(broker));
      case FREEZE_BROKER ->
          hold(fault, "broker " + broker, () -> kafka.freeze(broker), () -> kafka.wake(broker));
      case RESTART_SOURCE -> restart(fault, "source", stand.source.server());
      case RESTART_TARGET -> restart(fault, "target", stand.target.server());
      case CUT_SOURCE -> sever(fault, "source link", Link::cut, List.of(stand.source.link()));
      case CUT_TARGET -> sever(fault, "target link", Link::cut, List.of(stand.target.link()));
      case CUT_BROKER -> sever(fault, "Kafka links", Link::cut, List.of(all.get(broker)));
      case CUT_KAFKA -> sever(fault, "Kafka links", Link::cut, all);
      case SILENCE_SOURCE ->
          sever(fault, "source link", Link::silence, List.of(stand.source.link()));
      case SILENCE_TARGET ->
          sever(fault, "target link", Link::silence, List.of(stand.target.link()));
      case SILENCE_BROKER -> sever(fault, "Kafka links", Link::silence, List.of(all.get(broker)));
      case SILENCE_KAFKA -> sever(fault, "Kafka links", Link::silence, all);
    }
  }

  private void restart(Fault fault, String name, PostgresServer server) {
    PostgresServer.Stop how =
        fault.choice() % 2 == 0 ? PostgresServer.Stop.FAST : PostgresServer.Stop.IMMEDIATE;
    hold(fault, name, () -> server.stop(how), server::startAgain);
  }

  private void sever(Fault fault, String name, Consumer<Link> how, List<Link> links) {
    hold(fault, name, () -> links.forEach(how), () -> links.forEach(Link::mend));
  }

  private void hold(Fault fault, String victim, Runnable strike, Runnable heal) {
    synchronized (locks.computeIfAbsent(victim, unused -> new Object())) {
      referee.check();
      counts.merge(fault.kind(), 1, Integer::sum);
      referee.note(victim + ": " + fault);
      try {
        strike.run();
        referee.pause(fault.length());
      } finally {
        heal.run();
      }
      referee.note(victim + ": healed");
    }
  }

  private boolean isReplaced(Node frozen, Role role) {
    referee.pause(BETWEEN_LOOKS);
    boolean replaced =
        stand.nodes().stream()
            .filter(node -> !node.equals(frozen) && node.roles().contains(role))
            .anyMatch(node -> node.equals(stand.holders(node).get(role)));
    if (replaced) {
      takeovers.incrementAndGet();
    }
    return replaced;
  }
}
