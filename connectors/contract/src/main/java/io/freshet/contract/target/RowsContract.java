package io.freshet.contract.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.ViewRefusedException;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Rows arrive exactly, whatever their types and keys. */
public abstract class RowsContract extends TargetRig {
  /** The names of the {@link Samples} that this target cannot hold, and so must refuse. */
  protected abstract Set<String> unheld();

  @Test
  void keepsTheEdgeValuesOfEveryType() {
    List<Samples.Sample> held =
        Samples.all().stream().filter(sample -> !unheld().contains(sample.name())).toList();
    Column[] columns =
        held.stream()
            .map(sample -> new Column(sample.name(), sample.type(), true))
            .toArray(Column[]::new);
    List<WeightedRow> rows =
        IntStream.range(0, 9)
            .mapToObj(
                i ->
                    row(
                        1,
                        held.stream()
                            .map(
                                sample ->
                                    i < sample.values().size() ? sample.values().get(i) : null)
                            .toArray()))
            .toList();
    Generation view = view("v", List.of(), columns);
    publish(view, rows.toArray(WeightedRow[]::new));

    List<WeightedRow> found = read(view);
    for (int i = 0; i < columns.length; i++) {
      List<Integer> column = List.of(i);
      assertThat(found.stream().map(row -> row.row().select(column)))
          .as(columns[i].name())
          .containsExactlyInAnyOrderElementsOf(
              rows.stream().map(row -> row.row().select(column)).toList());
    }
    assertThat(publish(with(view, false, 0), rows.toArray(WeightedRow[]::new)))
        .isEqualTo(Written.NOTHING);
  }

  @Test
  void findsRowsByAKeyOfEachType() {
    Map<Generation, List<Object>> keys = new LinkedHashMap<>();
    for (Samples.Sample sample : Samples.all()) {
      if (!unheld().contains(sample.name())
          && sample
              .name()
              .matches(
                  "boolean|bigint|wide decimal|text|varchar|bytes|(far )?date|time|timestamptz|uuid|mysql (bits|year|enum|char|nul|binary|time|timestamp|zero date|big unsigned)")) {
        keys.put(
            view(sample.name(), List.of(0), new Column("k", sample.type(), false), ID),
            sample.values());
      }
    }
    commit(
        transaction ->
            keys.forEach(
                (view, values) ->
                    fill(
                        transaction,
                        view,
                        values.stream().map(key -> row(1, key, 1L)).toArray(WeightedRow[]::new))));
    commit(
        transaction ->
            keys.forEach(
                (view, values) -> {
                  transaction.apply(
                      view,
                      values.stream()
                          .flatMap(key -> Stream.of(row(-1, key, 1L), row(1, key, 2L)))
                          .toList(),
                      NOW);
                  transaction.apply(
                      view, values.stream().skip(1).map(key -> row(-1, key, 2L)).toList(), NOW);
                }));
    try (TargetSnapshot snapshot = target().snapshot(0)) {
      keys.forEach(
          (view, values) ->
              assertThat(read(snapshot, view))
                  .as(view.table().name().name())
                  .containsExactly(row(1, values.get(0), 2L)));
    }
  }

  @Test
  void refusesAValueThatItCannotHoldAndHealsWhenThatGoes() {
    assertThat(Samples.all().stream().map(Samples.Sample::name)).containsAll(unheld());
    for (Samples.Sample sample :
        Samples.all().stream().filter(sample -> unheld().contains(sample.name())).toList()) {
      Generation view = view(sample.name(), List.of(0), ID, new Column("odd", sample.type(), true));
      Object value = sample.values().get(0);
      commit(
          transaction -> {
            transaction.track(view);
            transaction.stage(view, List.of(row(1, 4711L, value)));
          });
      assertThatThrownBy(
              () -> commit(transaction -> transaction.publish(view, NOW, false)), sample.name())
          .isInstanceOf(ViewRefusedException.class)
          .hasMessageContaining("odd")
          .hasMessageContaining("4711");
      commit(
          transaction -> {
            transaction.stage(view, List.of(row(-1, 4711L, value), row(1, 4711L, null)));
            assertThat(transaction.publish(view, NOW, false)).isEqualTo(new Written(1, 0));
          });
    }
  }

  @Test
  void holdsTheSumOfRandomDeltasUnderEveryKindOfKey() {
    long seed = Long.getLong("seed", 1);
    Random random = new Random(seed);
    Column code = new Column("code", Type.VARCHAR.withModifiers(List.of(5)), false);
    List<Generation> views =
        Stream.of(
                List.<Integer>of(),
                List.of(0),
                List.of(1),
                List.of(0, 1),
                List.of(2),
                List.of(0, 1, 2, 3))
            .map(
                key ->
                    with(
                        view(
                            "v" + key.toString().replaceAll("\\D", ""),
                            key,
                            ID,
                            code,
                            NAME,
                            AMOUNT),
                        false,
                        key.size() == 1 ? 0 : 86_400_000))
            .toList();
    Map<Generation, List<Row>> shown = new HashMap<>();
    for (int step = 0; step < 8; step++) {
      commit(
          transaction -> {
            for (Generation view : views) {
              List<Row> next = randomRows(random, view.table().key());
              RowSum deltas = new RowSum();
              next.forEach(row -> deltas.add(row, 1));
              int way = shown.containsKey(view) ? random.nextInt(5) : 0;
              if (way < 2) {
                transaction.track(view);
                transaction.stage(view, deltas.toList());
                transaction.publish(view, NOW, way == 1);
              } else if (way == 2) {
                transaction.stage(view, deltas.toList());
                transaction.stage(
                    view,
                    shown.getOrDefault(view, List.of()).stream()
                        .map(row -> new WeightedRow(row, -1))
                        .toList());
                transaction.applyStaged(view, NOW);
              } else {
                shown.getOrDefault(view, List.of()).forEach(row -> deltas.add(row, -1));
                transaction.apply(view, deltas.toList(), NOW);
              }
              shown.put(view, next);
            }
          });
      try (TargetSnapshot snapshot = target().snapshot(0)) {
        shown.forEach(
            (view, rows) -> {
              RowSum expected = new RowSum();
              rows.forEach(row -> expected.add(row, 1));
              assertThat(read(snapshot, view))
                  .as("%s with seed %d", view.table().name(), seed)
                  .containsExactlyInAnyOrderElementsOf(expected.toList());
            });
      }
    }
    assertThat(
            lines(
                "SELECT id, sum(_freshet_multiplicity) FROM delta_v GROUP BY id HAVING sum(_freshet_multiplicity) <> 0 ORDER BY id"))
        .isEqualTo(lines("SELECT id, count(*) FROM v GROUP BY id ORDER BY id"));
  }

  private static List<Row> randomRows(Random random, List<Integer> key) {
    List<@Nullable String> names =
        Arrays.asList(null, "", "a", "A", "á", "x".repeat(5_000), "x".repeat(5_000) + "y");
    Map<Object, Row> rows = new LinkedHashMap<>();
    for (int i = random.nextInt(30); i > 0; i--) {
      Row row =
          Row.of(
              (long) random.nextInt(3),
              List.of("a", "A", "a ").get(random.nextInt(3)),
              names.get(random.nextInt(names.size())),
              random.nextBoolean() ? null : BigDecimal.ONE.setScale(random.nextInt(2)));
      for (int copy = random.nextInt(3); copy >= 0; copy--) {
        rows.put(key.isEmpty() ? rows.size() : row.select(key), row);
      }
    }
    return List.copyOf(rows.values());
  }

  @Test
  void computesWithNumericsWhoseScaleGrows() {
    Generation view =
        with(
            view("v", List.of(0), ID, AMOUNT),
            false,
            86_400_000,
            new ViewTable.Index("by_amount", false, "(amount)"));
    publish(view, row(1, 1L, new BigDecimal("9")), row(1, 2L, new BigDecimal("100")));
    assertThat(apply(view, row(1, 3L, new BigDecimal("10.250")))).isEqualTo(new Written(1, 0));
    assertThat(lines("SELECT id FROM v WHERE amount > 9.5 ORDER BY amount"))
        .containsExactly("3", "2");
    assertThat(new BigDecimal(lines("SELECT sum(amount) FROM delta_v").get(0)))
        .isEqualByComparingTo("119.25");
    assertThat(read(view))
        .contains(row(1, 1L, new BigDecimal("9")), row(1, 3L, new BigDecimal("10.250")));
  }

  @Test
  void takesValuesOfManyMegabytes() {
    Generation view = view("v", List.of(0), ID, NAME, new Column("data", Type.BYTES, true));
    WeightedRow large = row(1, 1L, "é'".repeat(1 << 20), new Bytes(new byte[5 << 20]));
    publish(view, large, row(1, 2L, "small", null));
    assertThat(read(view).contains(large)).isTrue();
  }

  @Test
  void takesAnyNames() {
    Generation view =
        view(
            "Ünï \"q\" `b` 'x' ?#%s",
            List.of(0),
            new Column("Select", Type.INTEGER, false),
            new Column("a.b \"é\" ?#%s", Type.TEXT, true));
    target().check(List.of(view.table()));
    publish(view, row(1, 1L, "a"), row(1, 2L, "b"));
    apply(view, row(-1, 1L, "a"), row(1, 1L, "c"), row(-1, 2L, "b"));
    assertThat(read(view)).containsExactly(row(1, 1L, "c"));
    assertThat(publish(with(view, false, 0), row(1, 1L, "c"))).isEqualTo(Written.NOTHING);
  }

  @Test
  void keepsTheSignOfAZeroAmongManyOthers() {
    Generation view =
        view(
            "v",
            List.of(0),
            ID,
            new Column("single", Type.REAL, true),
            new Column("twice", Type.DOUBLE, true),
            new Column("many", Type.arrayOf(Type.DOUBLE), true));
    WeightedRow[] rows = new WeightedRow[100];
    for (int id = 0; id < rows.length; id++) {
      double zero = id == 50 ? -0.0 : 0.0;
      rows[id] = row(1, (long) id, (float) zero, zero, ArrayValue.of(List.of(0.0, zero)));
    }
    publish(view, rows);
    assertThat(read(view)).containsExactlyInAnyOrder(rows);
  }
}
