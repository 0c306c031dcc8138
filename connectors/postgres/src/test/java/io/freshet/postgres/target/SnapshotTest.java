package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTest extends TargetFixture {
  private static List<WeightedRow> read(TargetSnapshot snapshot, Generation generation) {
    List<WeightedRow> rows = new ArrayList<>();
    snapshot.read(generation, rows::add);
    return rows;
  }

  @Test
  void showsOneMomentAndBlocksNoWriter() {
    database.execute(
        "SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES");
    Generation generation = view(List.of(), ID, NAME);
    publish(generation, row(2, 1L, "a"));
    commit(transaction -> transaction.stage(generation, List.of(row(-1, 1L, "a"))));
    Checkpoint then = checkpoint;
    try (Target reader = open("shop");
        TargetSnapshot snapshot = reader.snapshot(0)) {
      applyStaged(generation, row(1, 2L, "b"));
      assertThat(target.state(0).orElseThrow().staged()).isEmpty();
      assertThat(read(snapshot, generation))
          .containsExactly(row(1, 1L, "a"), row(1, 1L, "a"), row(-1, 1L, "a"));
      assertThat(snapshot.state().orElseThrow().checkpoint()).isEqualTo(then);
      applyStaged(generation, row(1, 3L, "c"));
    }
    assertThat(lines("SELECT id FROM v ORDER BY 1")).containsExactly("1", "2", "3");
    commit(transaction -> transaction.forget(generation));
    assertThat(lines("SELECT FROM pg_tables WHERE tablename ~ '^staging'")).isEmpty();
  }

  @Test
  void valuesComeBackAsTheViewHasThem() {
    Type pair = new Type(Type.Kind.OPAQUE, "public.pair", List.of(), null, List.of(), null, false);
    Generation generation =
        view(
            List.of(),
            new Column("absent", PublishTest.MOOD, true),
            new Column("absents", Type.arrayOf(PublishTest.MOOD), true),
            new Column("pair", pair, true),
            new Column("truth", Type.BOOLEAN, true),
            new Column("padded", Type.CHAR.withModifiers(List.of(3)), true),
            new Column("address", Type.of(Type.Kind.OPAQUE, "inet"), true),
            new Column("at", Type.TIMESTAMPTZ, true),
            new Column("zero", Type.DOUBLE, true),
            AMOUNT,
            NAME);
    database.execute("CREATE TYPE pair AS (a int, b int)");
    WeightedRow full =
        row(
            1,
            "sad",
            ArrayValue.of(Arrays.asList("glad", null)),
            "(,)",
            true,
            "a  ",
            "10.0.0.1",
            1L,
            -0.0,
            new BigDecimal("1.50"),
            "\\N\t😀".repeat(30_000));
    WeightedRow empty = new WeightedRow(Row.of(new Object[10]), 1);
    publish(generation, full, empty);
    commit(transaction -> transaction.stage(generation, List.of(full, empty)));
    try (TargetSnapshot snapshot = target.snapshot(0)) {
      assertThat(read(snapshot, generation)).containsExactlyInAnyOrder(full, full, empty, empty);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"DROP TABLE v", "ALTER TABLE v DROP name", "ALTER TABLE v ALTER id TYPE text"})
  void aTableThatIsGoneOrAlteredIsRefusedAlone(String sql) {
    Generation broken = named(null, "v");
    Generation sound = named(null, "w");
    publish(broken);
    publish(sound);
    database.execute(sql);
    try (TargetSnapshot snapshot = target.snapshot(0)) {
      assertRefused(broken, "view v was", () -> read(snapshot, broken));
      assertThat(read(snapshot, sound)).isEmpty();
    }
  }

  @Test
  void aTableThatWasTruncatedSinceIsNotShownAsEmpty() {
    Generation generation = named(null, "v");
    publish(generation, row(1, 1L, "a"));
    try (Target reader = open("shop");
        TargetSnapshot snapshot = reader.snapshot(0)) {
      write(transaction -> fill(transaction, generation, true, row(1, 1L, "a")));
      assertThatThrownBy(() -> read(snapshot, generation)).isInstanceOf(RetriableException.class);
    }
  }

  @Test
  void theTargetIsUsableAfterAReaderGivesUp() {
    Generation generation = named(null, "v");
    publish(generation, row(1, 1L, "a"), row(1, 2L, "b"));
    try (TargetSnapshot snapshot = target.snapshot(0)) {
      assertThatThrownBy(
              () ->
                  snapshot.read(
                      generation,
                      row -> {
                        throw new IllegalStateException("enough");
                      }))
          .hasMessage("enough");
    }
    assertThat(target.checkpoints()).containsExactly(checkpoint);
  }
}
