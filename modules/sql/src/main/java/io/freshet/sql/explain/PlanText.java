package io.freshet.sql.explain;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.TableName;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a plan does, and what it stores to do so. */
public final class PlanText {
  /** A computed column is called by its expression, unless that is longer than this. */
  private static final int LONGEST_NAME = 48;

  /**
   * A node in words.
   *
   * @param names of its columns
   * @param state what it stores; null if nothing
   */
  private record Step(String line, List<String> names, @Nullable String state) {}

  private final Map<Plan, Step> steps = new LinkedHashMap<>();
  private final Map<Plan, Integer> readers = new HashMap<>();
  private final Map<Plan, Integer> labels = new HashMap<>();
  private final boolean qualified;
  private int aliases;

  private PlanText(Plan plan) {
    qualified = tables(plan).distinct().count() > 1;
    step(plan);
  }

  /** A line for each node, above its inputs and indented less. Shared work is shown once. */
  public static List<String> plan(Plan plan) {
    List<String> lines = new ArrayList<>();
    new PlanText(plan).print(plan, "", lines);
    return lines;
  }

  /**
   * A line for each node that keeps state, inputs first. The tables' mirrors are not among them.
   */
  public static List<String> state(Plan plan) {
    return new PlanText(plan)
        .steps.values().stream().map(Step::state).filter(Objects::nonNull).toList();
  }

  private static Stream<TableName> tables(Plan node) {
    return node instanceof Plan.Scan scan
        ? Stream.of(scan.table())
        : node.inputs().stream().flatMap(PlanText::tables);
  }

  private void print(Plan node, String indent, List<String> lines) {
    if (labels.containsKey(node)) {
      lines.add(indent + "Same as [" + labels.get(node) + "]");
      return;
    }
    String label = "";
    if (readers.getOrDefault(node, 0) > 1 && !(node instanceof Plan.Leaf)) {
      labels.put(node, labels.size() + 1);
      label = "[" + labels.size() + "] ";
    }
    lines.add(indent + label + step(node).line());
    node.inputs().forEach(input -> print(input, indent + "  ", lines));
  }

  private Step step(Plan node) {
    Step step = steps.get(node);
    if (step == null) {
      List<List<String>> inputs = new ArrayList<>();
      for (Plan input : node.inputs()) {
        readers.merge(input, 1, Integer::sum);
        inputs.add(step(input).names());
      }
      step = node instanceof Plan.Leaf leaf ? leaf(leaf) : inner(node, inputs);
      steps.put(node, step);
    }
    return step;
  }

  private Step leaf(Plan.Leaf leaf) {
    if (leaf instanceof Plan.Scan scan) {
      List<String> names = scan.columns().stream().map(Column::name).toList();
      String prefix = qualified ? scan.table().name() + "." : "";
      return new Step(
          "Scan " + scan.table() + " " + tuple(names),
          names.stream().map(name -> prefix + name).toList(),
          null);
    } else if (leaf instanceof Plan.Values values) {
      int rows = values.rows().size();
      List<String> names = numbered("column", values.types().size());
      return new Step(
          "Values: " + rows + (rows == 1 ? " row " : " rows ") + tuple(names), names, null);
    }
    return new Step("Clock", List.of("now()"), null);
  }

  private Step inner(Plan node, List<List<String>> inputs) {
    List<String> input = inputs.get(0);
    ExpressionText text = new ExpressionText(input);
    List<String> names = new ArrayList<>(input);
    String rows = "every row " + tuple(input);
    if (node instanceof Plan.Filter filter) {
      return new Step("Filter " + text.of(filter.condition()), input, null);
    } else if (node instanceof Plan.Project project) {
      return project(project, text);
    } else if (node instanceof Plan.Aggregate aggregate) {
      return aggregate(aggregate, input);
    } else if (node instanceof Plan.Join join) {
      return join(join, input, inputs.get(1));
    } else if (node instanceof Plan.Threshold threshold) {
      String column = input.get(threshold.column());
      String line =
          "Threshold " + define("compare(" + column + ", " + inputs.get(1).get(0) + ")", names);
      return new Step(line, names, "Threshold: " + rows + ", in order of " + column);
    } else if (node instanceof Plan.Expand expand) {
      int width = expand.columns().size();
      names.addAll(width == 1 ? List.of(expand.function()) : numbered(expand.function(), width));
      names.add("ordinality");
      String call = expand.function() + "(" + text.list(expand.arguments()) + ")";
      return new Step((expand.outer() ? "Outer expand " : "Expand ") + call, names, null);
    } else if (node instanceof Plan.TopN top) {
      String head =
          "Top "
              + (top.limit() == Long.MAX_VALUE ? "all" : top.limit())
              + (top.withTies() ? " with ties" : "")
              + (top.offset() > 0 ? " after " + top.offset() : "")
              + over(text, top.partition(), top.order());
      return new Step(head, input, head + ": " + rows + ", in order");
    } else if (node instanceof Plan.Window window) {
      String head = "Window" + over(text, window.partition(), window.order());
      StringJoiner line = new StringJoiner(", ", head + ": ", "");
      window.calls().forEach(call -> line.add(define(text.of(call), names)));
      return new Step(line.toString(), names, head + ": " + rows + ", in order, with its results");
    }
    return new Step("Union all", input, null);
  }

  private Step project(Plan.Project project, ExpressionText text) {
    List<String> names = new ArrayList<>();
    StringJoiner line = new StringJoiner(", ", "Project ", "").setEmptyValue("Project nothing");
    for (Expression expression : project.expressions()) {
      if (expression instanceof Field) {
        names.add(text.of(expression));
        line.add(text.of(expression));
      } else {
        line.add(define(text.operand(expression), names));
      }
    }
    return new Step(line.toString(), names, null);
  }

  private Step aggregate(Plan.Aggregate aggregate, List<String> input) {
    ExpressionText text = new ExpressionText(input);
    List<String> names = new ArrayList<>(aggregate.keys().stream().map(input::get).toList());
    String keys = text.columns(aggregate.keys());
    if (aggregate.calls().isEmpty()) {
      return new Step("Distinct " + keys, names, "Distinct " + keys + ": a count for each value");
    }
    String head = keys.isEmpty() ? "Aggregate" : "Aggregate by " + keys;
    StringJoiner line = new StringJoiner(", ", head + ": ", "");
    StringJoiner values =
        new StringJoiner(", ", ", and every input value of ", "").setEmptyValue("");
    for (AggregateCall call : aggregate.calls()) {
      line.add(define(text.of(call), names));
      if (keepsValues(call)) {
        values.add(text.of(call));
      }
    }
    String entries = keys.isEmpty() ? ": one entry" : ": one entry for each group";
    return new Step(line.toString(), names, head + entries + values);
  }

  private static boolean keepsValues(AggregateCall call) {
    return switch (call.kind()) {
      case MIN, MAX, SINGLE_VALUE -> true;
      default -> call.distinct() || call.kind().isOrdered();
    };
  }

  private Step join(Plan.Join join, List<String> left, List<String> rightInput) {
    // In a self-join, the second id is id#2.
    List<String> both = new ArrayList<>(left);
    for (String name : rightInput) {
      String free = name;
      for (int number = 2; both.contains(free); number++) {
        free = name + "#" + number;
      }
      both.add(free);
    }
    List<String> right = both.subList(left.size(), both.size());
    String kind = ExpressionText.word(join.kind());
    StringJoiner keys = new StringJoiner(" AND ", " on ", "").setEmptyValue(" without a key");
    for (Plan.Join.Key key : join.keys()) {
      String operator = key.nullSafe() ? " IS NOT DISTINCT FROM " : " = ";
      keys.add(left.get(key.left()) + operator + right.get(key.right()));
    }
    String head =
        kind.substring(0, 1).toUpperCase(Locale.ROOT) + kind.substring(1) + " join" + keys;
    Expression condition = join.condition();
    String line =
        head + (condition == null ? "" : " where " + new ExpressionText(both).of(condition));
    boolean pairs = join.types().size() == both.size() && join.kind() != Plan.Join.Kind.MARK;
    List<String> names = new ArrayList<>(pairs ? both : left);
    if (join.kind() == Plan.Join.Kind.MARK) {
      names.add("matched" + ++aliases);
      line += " as " + names.get(left.size());
    }
    String ofRight =
        pairs || condition != null
            ? "every right row " + tuple(right)
            : "a count of right rows for each key";
    return new Step(line, names, head + ": every left row " + tuple(left) + ", and " + ofRight);
  }

  /** Adds a computed column's name, and returns the words that introduce it. */
  private String define(String expression, List<String> names) {
    String name = expression.length() <= LONGEST_NAME ? expression : "value" + ++aliases;
    names.add(name);
    return name.equals(expression) ? expression : expression + " as " + name;
  }

  private static String over(ExpressionText text, List<Integer> partition, List<SortKey> order) {
    return (partition.isEmpty() ? "" : " per " + text.columns(partition))
        + (order.isEmpty() ? "" : " by " + text.order(order));
  }

  private static List<String> numbered(String stem, int count) {
    return IntStream.rangeClosed(1, count).mapToObj(number -> stem + number).toList();
  }

  private static String tuple(List<String> names) {
    return "(" + String.join(", ", names) + ")";
  }
}
