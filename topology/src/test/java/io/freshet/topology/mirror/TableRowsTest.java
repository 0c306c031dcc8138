package io.freshet.topology.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.store.MemoryStore;
import io.freshet.core.value.Type;
import io.freshet.log.definition.MirroredTable;
import io.freshet.topology.task.Fuel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TableRowsTest {
  private static final MirroredTable TABLE =
      new MirroredTable(
          1,
          new Table(
              new TableName("public", "notes"),
              List.of(new Column("id", Type.BIGINT, false), new Column("note", Type.TEXT, true)),
              List.of(0),
              List.of(),
              ""));

  private final MemoryStore store = new MemoryStore();

  @Test
  void rowsOfAnyLengthAndKeyComeBackInOrderHoweverTheReadsAreCut() {
    Random chance = new Random(5);
    Map<Long, Row> expected = new TreeMap<>();
    for (int round = 0; round < 200; round++) {
      List<Change> changes = new ArrayList<>();
      for (int left = chance.nextInt(30); left > 0; left--) {
        // The sums wrap around, so keys lie at both ends of the range and on both sides of zero.
        long key = (chance.nextBoolean() ? Long.MAX_VALUE : 0) + chance.nextInt(-40, 40);
        Row row =
            Row.of(
                key,
                "x".repeat(chance.nextBoolean() ? chance.nextInt(3) : chance.nextInt(230, 270)));
        if (expected.put(key, row) == null) {
          changes.add(Change.insert(row));
        } else if (chance.nextBoolean()) {
          changes.add(Change.update(null, row));
        } else {
          changes.add(Change.delete(expected.remove(key)));
        }
      }
      assertThat(rows(new Fuel(1)).apply(changes, new ArrayList<>())).isTrue();
      assertThat(walk(chance, false)).containsExactlyElementsOf(expected.values());
    }
    assertThat(walk(chance, true)).containsExactlyElementsOf(expected.values());
    assertThat(store.size()).isZero();
  }

  @Test
  void neighboursShareAnEntry() {
    rows(new Fuel(1))
        .apply(
            LongStream.range(0, 160).mapToObj(key -> Change.insert(Row.of(key, "short"))).toList(),
            new ArrayList<>());
    assertThat(store.size()).isEqualTo(10);
  }

  private List<Row> walk(Random chance, boolean truncating) {
    List<Row> found = new ArrayList<>();
    for (byte[] from = TableRows.START; from != null; ) {
      Fuel fuel = new Fuel(1 + chance.nextInt(20));
      List<Delta> piece = new ArrayList<>();
      from =
          truncating ? rows(fuel).truncate(from, fuel, piece) : rows(fuel).read(from, fuel, piece);
      piece.forEach(delta -> found.add(delta.row()));
    }
    return found;
  }

  private TableRows rows(Fuel fuel) {
    return new TableRows(TABLE, store, fuel);
  }
}
