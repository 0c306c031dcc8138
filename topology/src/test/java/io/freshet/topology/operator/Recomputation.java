package io.freshet.topology.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Plan;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds an operator against PostgreSQL: random changes go through the operator in random batches,
 * and after each epoch the server computes the whole answer anew. {@code -Doperators.seeds=20}
 * makes a longer run.
 */
final class Recomputation implements AutoCloseable {
  private static final int SEEDS = Integer.getInteger("operators.seeds", 1);
  private static final int EPOCHS = 16;
  private static final List<Integer> FUELS = List.of(0, 1, 3, 10, 50, Bench.AMPLE_FUEL);

  private final TestDatabase database = PostgresServer.shared().createDatabase();

  /** A column of an input, and the values that it draws from as SQL spells them. */
  record Pool(String name, Type type, List<String> values) {
    static Pool of(String name, Type type, String... values) {
      return new Pool(name, type, Arrays.asList(values));
    }
  }

  /** An input, which the query knows by its name. */
  record Input(String name, int mostRows, List<Pool> columns) {
    Plan plan() {
      return new Plan.Values(columns.stream().map(Pool::type).toList(), List.of());
    }

    int column(String name) {
      return columns.stream().map(Pool::name).toList().indexOf(name);
    }

    Row draw(Random random) {
      return Row.of(columns.stream().map(pool -> value(pool, random)).toArray());
    }

    private static Object value(Pool pool, Random random) {
      String text = pool.values().get(random.nextInt(pool.values().size()));
      return text == null ? null : ValueText.parse(text, pool.type());
    }
  }

  void check(Plan node, String query, Input... inputs) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(31L * query.hashCode() + seed);
      Bench bench = new Bench(node);
      List<List<Row>> tables = Stream.of(inputs).<List<Row>>map(i -> new ArrayList<>()).toList();
      for (int epoch = 0; epoch <= EPOCHS; epoch++) {
        for (int batches = random.nextInt(epoch == 0 ? 12 : 4); batches > 0; batches--) {
          int input = random.nextInt(inputs.length);
          bench.fuel(FUELS.get(random.nextInt(FUELS.size())));
          bench.apply(input, changes(inputs[input], tables.get(input), random));
        }
        for (int input = 0; epoch == EPOCHS && input < inputs.length; input++) {
          bench.apply(input, tables.get(input).stream().map(r -> new WeightedRow(r, -1)).toList());
          tables.get(input).clear();
        }
        bench.fuel(FUELS.get(random.nextInt(FUELS.size()))).endEpoch();
        compare(bench, node.types(), with(inputs, tables) + query);
      }
      assertThat(bench.storedEntries())
          .as("entries left when all rows are gone: %s", query)
          .isEqualTo(new Bench(node).endEpoch().storedEntries() + (hasBound(node) ? 1 : 0));
    }
  }

  @Override
  public void close() {
    database.close();
  }

  private static boolean hasBound(Plan node) {
    return node instanceof Plan.Threshold;
  }

  private static List<WeightedRow> changes(Input input, List<Row> table, Random random) {
    List<WeightedRow> changes = new ArrayList<>();
    for (int left = 1 + random.nextInt(random.nextBoolean() ? 2 : 10); left > 0; left--) {
      if (!table.isEmpty() && random.nextInt(5) < 2) {
        changes.add(new WeightedRow(table.remove(random.nextInt(table.size())), -1));
      } else {
        boolean copy = !table.isEmpty() && random.nextInt(6) == 0;
        Row row = copy ? table.get(random.nextInt(table.size())) : input.draw(random);
        int weight = random.nextInt(8) == 0 ? 3 : 1;
        table.addAll(Collections.nCopies(weight, row));
        changes.add(new WeightedRow(row, weight));
      }
    }
    while (table.size() > input.mostRows()) {
      changes.add(new WeightedRow(table.remove(0), -1));
    }
    Collections.shuffle(changes, random);
    return changes;
  }

  private void compare(Bench bench, List<Type> types, String query) {
    List<String> expected = new ArrayList<>();
    try {
      database.rows(query).forEach(row -> expected.add(line(row, types)));
    } catch (IllegalStateException e) {
      assertThat(bench.errors()).as(e.getMessage()).anyMatch(e.getMessage()::contains);
      return;
    }
    List<String> actual = new ArrayList<>();
    bench
        .output()
        .forEach(
            (row, weight) ->
                actual.addAll(
                    Collections.nCopies(weight.intValue(), line(texts(row, types), types))));
    assertThat(bench.errors()).as(query).isEmpty();
    assertThat(actual).as(query).containsExactlyInAnyOrderElementsOf(expected);
  }

  /** The server rounds a float at every step, so its last digits depend on the rows' order. */
  private static String line(List<String> row, List<Type> types) {
    StringJoiner line = new StringJoiner(" | ");
    for (int i = 0; i < row.size(); i++) {
      String text = row.get(i);
      boolean rounded =
          types.get(i).kind() == Type.Kind.DOUBLE && text != null && text.contains(".");
      line.add(
          rounded
              ? new BigDecimal(text, new MathContext(10)).stripTrailingZeros().toPlainString()
              : text);
    }
    return line.toString();
  }

  private static List<String> texts(Row row, List<Type> types) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> row.get(i) == null ? null : ValueText.format(row.get(i), types.get(i)))
        .toList();
  }

  private static String with(Input[] inputs, List<List<Row>> tables) {
    StringJoiner with = new StringJoiner(", ", "WITH ", " ");
    for (int i = 0; i < inputs.length; i++) {
      List<Type> types = inputs[i].plan().types();
      List<Row> rows = new ArrayList<>(tables.get(i));
      rows.add(Row.of(new Object[types.size()]));
      with.add(
          "%s(%s) AS MATERIALIZED (VALUES %s LIMIT %d)"
              .formatted(
                  inputs[i].name(),
                  inputs[i].columns().stream().map(Pool::name).collect(Collectors.joining(", ")),
                  rows.stream().map(row -> tuple(row, types)).collect(Collectors.joining(", ")),
                  rows.size() - 1));
    }
    return with.toString();
  }

  private static String tuple(Row row, List<Type> types) {
    StringJoiner tuple = new StringJoiner(", ", "(", ")");
    List<String> texts = texts(row, types);
    for (int i = 0; i < row.size(); i++) {
      Type type = types.get(i);
      String literal = texts.get(i) == null ? "NULL" : "'" + texts.get(i) + "'";
      tuple.add(
          literal + "::" + type.sql() + (type.kind() == Type.Kind.TEXT ? " COLLATE \"C\"" : ""));
    }
    return tuple.toString();
  }
}
