package io.freshet.topology.dataflow;

import io.freshet.core.error.FreshetException;
import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.store.StoreException;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.frame.Message;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import io.freshet.topology.operator.Routing;
import io.freshet.topology.task.Exchange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries rows through one generation's {@link Graph}, from one operator to the next. It holds no
 * state of the view's.
 */
public final class Dataflow {
  private static final Logger LOG = LoggerFactory.getLogger(Dataflow.class);

  /** The node that gathers a generation's output in the first partition. */
  static final int OUTPUT = -1;

  static final int ROWS = 0;
  static final int ERRORS = 1;

  private final long generation;
  private final int partitions;
  private final Exchange exchange;
  private final Graph graph;
  private final @Nullable String fault;

  public Dataflow(PlannedGeneration planned, int partitions, Exchange exchange) {
    this.generation = planned.id();
    this.partitions = partitions;
    this.exchange = exchange;
    Graph compiled;
    String problem = null;
    try {
      compiled = new Graph(Json.read(planned.program(), Program.class));
    } catch (RuntimeException e) {
      compiled = new Graph(Program.EMPTY);
      problem = describe(e);
    }
    this.graph = compiled;
    this.fault = problem;
  }

  /** Why the plan cannot run here, if it cannot. It then takes no rows and gives none. */
  public @Nullable String fault() {
    return fault;
  }

  /** Takes the changes of one of a plan's leaves. */
  public interface Entrance {
    void push(List<WeightedRow> rows, long epoch);
  }

  /** An entrance for each leaf, in the plan's order. */
  public Map<Plan.Leaf, Entrance> entrances() {
    Map<Plan.Leaf, Entrance> entrances = new LinkedHashMap<>();
    graph
        .leaves()
        .forEach(
            (leaf, node) ->
                entrances.put(leaf, (rows, epoch) -> emit(node, rows, new Errors(), epoch)));
    return entrances;
  }

  /** Sends the plan's constant rows on their way. It is done once, when the generation starts. */
  public void pushConstants(long epoch) {
    graph
        .leaves()
        .forEach(
            (leaf, node) -> {
              if (leaf instanceof Plan.Values values) {
                Errors errors = new Errors();
                emit(node, evaluate(values, errors), errors, epoch);
              }
            });
  }

  long generation() {
    return generation;
  }

  int depth() {
    return graph.root().level;
  }

  Node node(int id) {
    return graph.nodes().get(id);
  }

  List<Node> operators() {
    return graph.nodes().stream().filter(node -> node.operator != null).toList();
  }

  /** Carries a node's output, and its errors, to the next operators or to the view's output. */
  void emit(Node node, List<WeightedRow> rows, Errors errors, long epoch) {
    guard(epoch, () -> pass(node, rows, errors, epoch));
    send(0, OUTPUT, ERRORS, errors.toList(), epoch);
  }

  /**
   * Runs some of the generation's work. A fault of ours in it fails this view for good, but no
   * other: thrown on, it would come again at every start, ahead of any change to the views file.
   */
  void guard(long epoch, Runnable work) {
    try {
      work.run();
    } catch (StoreException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError e) {
      send(0, OUTPUT, ERRORS, List.of(new WeightedRow(Row.of(describe(e)), 1)), epoch);
    }
  }

  private String describe(Throwable fault) {
    if (fault instanceof FreshetException known) {
      return known.getMessage() + ". " + known.fix();
    }
    LOG.debug("Generation {} met a fault", generation, fault);
    return "Freshet met a fault of its own: "
        + fault
        + ". Report it as a bug. Changing the view's query starts it anew.";
  }

  private void pass(Node node, List<WeightedRow> rows, Errors errors, long epoch) {
    if (rows.isEmpty()) {
      return;
    }
    if (node == graph.root()) {
      // Rows that have been through an operator were summed on their way there.
      send(0, OUTPUT, ROWS, depth() == 0 ? summed(rows) : rows, epoch);
    }
    for (Node.Edge edge : node.consumers) {
      Node next = edge.target();
      if (next.operator == null) {
        pass(next, next.transform.apply(rows, errors), errors, epoch);
      } else {
        boolean raw = partitions == 1 && next.operator.sumsItsInput();
        route(next.operator.routing(edge.input()), edge, raw ? rows : summed(rows), epoch);
      }
    }
  }

  private void route(Routing routing, Node.Edge edge, List<WeightedRow> rows, long epoch) {
    if (partitions > 1 && routing instanceof Routing.ByKey byKey) {
      Map<Integer, List<WeightedRow>> shares = new TreeMap<>();
      for (WeightedRow row : rows) {
        int partition = partitionOf(byKey.key().apply(row.row()));
        shares.computeIfAbsent(partition, unused -> new ArrayList<>()).add(row);
      }
      shares.forEach((to, share) -> send(to, edge.target().id, edge.input(), share, epoch));
      return;
    }
    int receivers = routing instanceof Routing.Everywhere ? partitions : 1;
    for (int to = 0; to < receivers; to++) {
      send(to, edge.target().id, edge.input(), rows, epoch);
    }
  }

  /** Drops the updates that touch no column of interest, and merges equal rows. */
  private static List<WeightedRow> summed(List<WeightedRow> rows) {
    RowSum sum = new RowSum();
    sum.addAll(rows);
    return sum.toList();
  }

  /** State lies where this sends it, so the hash is part of the stored format. */
  private int partitionOf(byte[] key) {
    CRC32C hash = new CRC32C();
    hash.update(key);
    return (int) (hash.getValue() % partitions);
  }

  private void send(int partition, int node, int input, List<WeightedRow> rows, long epoch) {
    if (!rows.isEmpty()) {
      exchange.send(partition, new Message.Batch(epoch, generation, node, input, rows, null));
    }
  }

  private List<WeightedRow> evaluate(Plan.Values values, Errors errors) {
    List<WeightedRow> rows = new ArrayList<>();
    for (List<Expression> expressions : values.rows()) {
      try {
        List<Evaluator> columns = expressions.stream().map(graph.compiler()::compile).toList();
        rows.add(new WeightedRow(Transform.evaluate(columns, Row.EMPTY), 1));
      } catch (EvaluationException e) {
        errors.add(e.getMessage(), Row.EMPTY, List.of(), 1);
      }
    }
    return rows;
  }
}
