package io.freshet.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.freshet.pipeline.Parts;
import io.freshet.pipeline.peers.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/** A bank under traffic, the processes that keep its views, and the readers that check them. */
final class Stand implements AutoCloseable {
  private static final Duration BETWEEN_TRANSFERS = Duration.ofMillis(40);
  private static final String GENERATIONS =
      "SELECT concat_ws(' ', name, state, pipeline_id, generation) FROM _freshet.views";

  final Referee referee;
  final Operator operator;
  final Database source;
  final Database target;

  private final Path folder;
  private final long seed;
  private final List<Books> groups;
  private final Teller teller;
  private final Parts parts = new Parts();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Auditor> auditors = new ArrayList<>();
  private List<String> generations = List.of();

  Stand(Path folder, long seed, List<Books> groups) {
    this.folder = folder;
    this.seed = seed;
    this.groups = groups;
    referee = new Referee(folder.resolve("journal.log"));
    operator = new Operator(referee);
    teller = new Teller(seed);
    source = parts.add(Database.start());
    target = parts.add(Database.start());
    source.data().execute(Transfer.TABLES);
    parts.add(new Client(source.data(), BETWEEN_TRANSFERS, teller, referee::fail));
  }

  /** Starts a process for each list of roles, and the readers once the views are there. */
  void start(List<List<Role>> roles, String... settings) throws IOException {
    Path views =
        Files.writeString(
            folder.resolve("views.sql"),
            groups.stream().map(Books::statements).collect(Collectors.joining()));
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "run",
                views.toString(),
                "--source",
                source.url(),
                "--replicate",
                "public." + Books.COPY,
                "--memory",
                "128MiB",
                // A reload would mend what had been lost, and so hide it.
                "--on-gap",
                "stop"));
    arguments.addAll(List.of(settings));
    for (List<Role> own : roles) {
      // Each takeover of capture then also changes its path.
      List<String> its = new ArrayList<>(arguments);
      its.addAll(List.of("--capture", nodes.isEmpty() ? "debezium" : "direct"));
      nodes.add(parts.add(new Node(folder.resolve("node-" + nodes.size()), own, its, referee)));
    }
    awaitStarted();
    awaitCommits(nodes.get(0));
    generations = target.sortedLines(GENERATIONS);
    assertThat(generations).isNotEmpty().allMatch(view -> view.contains(" live "));
    for (Books books : groups) {
      Auditor auditor = new Auditor(books, seed, teller::committed, teller::begun);
      auditors.add(auditor);
      parts.add(new Client(target.data(), books.betweenReads(), auditor, referee::fail));
    }
    referee.note("started");
  }

  List<Node> nodes() {
    return nodes;
  }

  /** Who has the roles capture and sink, as far as a node knows. */
  Map<Role, Node> holders(Node asked) {
    Map<Role, Node> holders = new EnumMap<>(Role.class);
    for (JsonNode process :
        operator
            .status(asked)
            .map(status -> status.path("processes"))
            .orElse(MissingNode.getInstance())) {
      for (JsonNode role : process.path("active")) {
        nodes.stream()
            .filter(node -> node.isCalled(process.path("process").asText()))
            .forEach(
                node -> holders.put(Role.valueOf(role.asText().toUpperCase(Locale.ROOT)), node));
      }
    }
    holders.remove(Role.COMPUTE);
    return holders;
  }

  Node holder(Role role) {
    AtomicReference<Node> holder = new AtomicReference<>();
    referee.await(
        "a process with the role " + role,
        () -> {
          nodes.stream()
              .map(node -> holders(node).get(role))
              .filter(Objects::nonNull)
              .findFirst()
              .ifPresent(holder::set);
          return holder.get() != null;
        });
    return holder.get();
  }

  /** Waits until the live views show a transfer that has not yet begun. */
  void awaitProgress() {
    long next = teller.begun() + 1;
    referee.await("transfer " + next + " in the live views", () -> auditors.get(0).shown() >= next);
  }

  /**
   * With all faults healed: the commands work on a process that does not capture, every view comes
   * to equal the source's own answer, and none has been filled again.
   */
  void checkpoint() {
    referee.note("checkpoint");
    awaitStarted();
    Node capturing = holder(Role.CAPTURE);
    Node other = nodes.stream().filter(node -> !node.equals(capturing)).findFirst().orElseThrow();
    assertThat(operator.firstDelta(other, Books.LIVE.clock()).path("row").has("n")).isTrue();
    assertThat(operator.insist(other, "verify").path("views").findValuesAsText("outcome"))
        .hasSameSizeAs(generations)
        .containsOnly("equal");
    teller.setPaused(true);
    long last = Long.parseLong(source.data().value("SELECT n FROM clock"));
    awaitCommits(other);
    assertEqual(Books.LIVE);
    for (Auditor auditor : auditors) {
      referee.await("transfer " + last + " in " + auditor.books(), () -> auditor.shown() == last);
      assertEqual(auditor.books());
    }
    teller.setPaused(false);
    assertThat(operator.insist(other, "status").path("views").findValuesAsText("state"))
        .hasSameSizeAs(generations)
        .containsOnly("live");
    assertThat(target.sortedLines(GENERATIONS))
        .as("the views' generations, which a reload changes")
        .isEqualTo(generations);
    referee.note("equal at transfer " + last);
  }

  String summary() {
    return "%d transfers, %d reads, %d distinct states, longest stall %.1f s, %d refused starts, %d repeated commands"
        .formatted(
            teller.committed(),
            auditors.stream().mapToLong(Auditor::reads).sum(),
            auditors.stream().mapToLong(Auditor::states).sum(),
            auditors.stream().limit(1).mapToLong(live -> live.longestStall().toMillis()).sum()
                / 1000.0,
            nodes.stream().mapToInt(Node::refusedStarts).sum(),
            operator.repeated());
  }

  /** Adds to the logs how each process stands. */
  void describe() {
    for (Node node : nodes) {
      node.wake();
      node.printThreads();
      referee.note(node + ": " + operator.status(node).map(JsonNode::toString).orElse("no status"));
    }
  }

  @Override
  public void close() {
    parts.close();
  }

  private void awaitStarted() {
    nodes.forEach(node -> referee.await(node + " to start", () -> node.address().isPresent()));
  }

  private void awaitCommits(Node node) {
    operator.insist(node, "wait", "--timeout", Referee.PATIENCE.toSeconds() + "s");
  }

  private void assertEqual(Books books) {
    assertThat(target.sortedLines(books.targetQuery()))
        .isEqualTo(source.sortedLines(books.sourceQuery()));
  }
}
