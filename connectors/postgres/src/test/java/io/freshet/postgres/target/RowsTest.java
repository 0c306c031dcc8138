package io.freshet.postgres.target;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.row.RowSum;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.Written;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Bytes;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowsTest extends TargetFixture {
  private static final BigDecimal ONE = new BigDecimal("1.0");
  private static final BigDecimal ONE_AGAIN = new BigDecimal("1.00");

  private Generation shaped(String lookup) {
    return switch (lookup) {
      case "own key" -> view(List.of(0), ID, NAME, AMOUNT);
      case "hashed key" -> view(List.of(0, 1), ID, NAME, AMOUNT);
      default -> view(List.of(), ID, NAME, AMOUNT);
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"own key", "hashed key", "no key"})
  void theTableFollowsRandomChangesByEveryRoute(String lookup) {
    database.execute(
        "SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES");
    Random random = new Random(lookup.hashCode());
    Generation generation = with(shaped(lookup), false, 60_000);
    publish(generation);
    List<WeightedRow> shown = List.of();
    for (int round = 0; round < 45; round++) {
      List<WeightedRow> passing = randomRows(random, lookup);
      List<WeightedRow> rows = randomRows(random, lookup);
      List<WeightedRow> before = shown;
      int route = random.nextInt(3);
      if (route == 0) {
        commit(
            transaction -> transaction.apply(generation, difference(before, rows), Instant.EPOCH));
      } else {
        List<WeightedRow> start = route == 1 ? before : List.of();
        commit(transaction -> transaction.stage(generation, difference(start, passing)));
        commit(
            transaction -> {
              transaction.stage(generation, difference(passing, rows));
              if (route == 1) {
                transaction.applyStaged(generation, Instant.EPOCH);
              } else {
                transaction.publish(generation, Instant.EPOCH, random.nextBoolean());
              }
            });
      }
      shown = rows;
      List<String> expected = new ArrayList<>();
      for (WeightedRow each : rows) {
        Row row = each.row();
        String line = row.get(0) + "|" + row.get(1) + "|" + row.get(2);
        expected.addAll(Collections.nCopies((int) each.weight(), line));
      }
      assertThat(lines("SELECT id, name, amount FROM v"))
          .as("round %d", round)
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(
              lines(
                  """
          SELECT id, name, amount FROM (
            SELECT id, name, amount::text, sum(_freshet_multiplicity) FROM delta_v GROUP BY 1, 2, 3
          ) AS sums, generate_series(1, abs(sum))
          """))
          .as("deltas of round %d", round)
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(target.state(0).orElseThrow().staged()).isEmpty();
    }
  }

  private static List<WeightedRow> randomRows(Random random, String lookup) {
    List<@Nullable String> names = Arrays.asList(null, "", "NULL", "a\t\\\n\r\"{,}'😀");
    List<@Nullable BigDecimal> amounts = Arrays.asList(null, ONE, ONE_AGAIN);
    List<WeightedRow> rows = new ArrayList<>();
    for (long id = 0; id < 12; id++) {
      if (random.nextInt(4) > 0) {
        rows.add(
            row(
                lookup.equals("no key") ? 1 + random.nextInt(3) : 1,
                id,
                names.get(random.nextInt(names.size())),
                amounts.get(random.nextInt(amounts.size()))));
      }
    }
    return rows;
  }

  private static List<WeightedRow> difference(List<WeightedRow> from, List<WeightedRow> to) {
    RowSum sum = new RowSum();
    sum.addAll(to);
    from.forEach(row -> sum.add(row.row(), -row.weight()));
    return sum.toList();
  }

  @Test
  void valuesWithoutEqualityOrOfMegabytesAreFoundAgain() {
    Generation generation =
        view(
            List.of(),
            new Column("j", Type.JSON, true),
            new Column("x", Type.of(Type.Kind.OPAQUE, "xml"), true),
            new Column("y", Type.BYTES, true),
            new Column("Odd \"?\" %s {a}", Type.arrayOf(Type.TEXT), true));
    byte[] noise = new byte[5 << 20];
    new Random(1).nextBytes(noise);
    Object[] values = {
      "{\"b\":  1}", "<a/>", new Bytes(noise), ArrayValue.of(Arrays.asList("a,b", null, "NULL"))
    };
    publish(generation, row(2, values));
    apply(generation, row(1, values), row(1, null, null, null, null));
    publish(generation, row(4, values));
    apply(generation, row(-3, values));
    assertThat(lines("SELECT j, x, length(y), \"Odd \"\"?\"\" %s {a}\" FROM v"))
        .containsExactly("{\"b\":  1}|<a/>|5242880|{\"a,b\",NULL,\"NULL\"}");
  }

  @Test
  void aViewMayHaveNoColumns() {
    Generation generation = with(view(List.of()), false, 1);
    publish(generation, row(3));
    apply(generation, row(-1));
    assertThat(database.value("SELECT count(*) FROM v")).isEqualTo("2");
  }

  @Test
  void aBatchMaySpanRoundTrips() {
    Generation generation = view(List.of(0), ID, NAME);
    String wide = "x".repeat(4000);
    publish(
        generation,
        LongStream.range(0, 5000).mapToObj(id -> row(1, id, wide)).toArray(WeightedRow[]::new));
    List<WeightedRow> deltas = new ArrayList<>();
    for (long id = 0; id < 5000; id++) {
      deltas.add(row(1, id + 2500, wide + "y"));
      deltas.add(row(-1, id, wide));
    }
    commit(transaction -> transaction.apply(generation, deltas, Instant.EPOCH));
    assertThat(lines("SELECT min(id), max(id), count(*), min(length(name)) FROM v"))
        .containsExactly("2500|7499|5000|4001");
  }

  @ParameterizedTest
  @ValueSource(strings = {"own key", "hashed key", "no key"})
  void aSmallBatchReadsFewRowsWhateverTheStatisticsSay(String lookup) {
    Generation generation = shaped(lookup);
    publish(generation, row(1, -1L, "a", ONE));
    database.execute(
        """
        ALTER TABLE v SET (autovacuum_enabled = off);
        ANALYZE v;
        CREATE TABLE reads (total bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO reads
          SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname ~ '^v(_|$)';
          RETURN NULL;
        END $$;
        CREATE TRIGGER note AFTER UPDATE OR DELETE ON v EXECUTE FUNCTION note()
        """);
    Runnable change =
        () -> {
          apply(generation, row(-1, -1L, "a", ONE), row(1, -1L, "a", null));
          apply(generation, row(-1, -1L, "a", null));
          apply(generation, row(1, -1L, "a", ONE));
        };
    for (int i = 0; i < 8; i++) {
      change.run();
    }
    apply(
        generation,
        lookup.equals("no key")
            ? new WeightedRow[] {row(20_000, -1L, "a", ONE)}
            : LongStream.range(0, 20_000)
                .mapToObj(id -> row(1, id, "a", ONE))
                .toArray(WeightedRow[]::new));
    change.run();
    assertThat(Long.parseLong(requireNonNull(database.value("SELECT max(total) FROM reads"))))
        .isBetween(1L, 1000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"own key", "hashed key"})
  void aRowThatKeepsItsKeyIsUpdated(String lookup) {
    Generation generation = shaped(lookup);
    publish(generation, row(1, 1L, "a", ONE));
    database.execute(
        """
        CREATE UNIQUE INDEX ON v (name, id);
        CREATE TABLE child (id int, name text, FOREIGN KEY (name, id) REFERENCES v (name, id));
        INSERT INTO child VALUES (1, 'a')
        """);
    apply(generation, row(1, 1L, "a", null), row(-1, 1L, "a", ONE));
    commit(
        transaction -> {
          transaction.stage(generation, List.of(row(-1, 1L, "a", null), row(1, 1L, "a", ONE)));
          transaction.applyStaged(generation, Instant.EPOCH);
        });
    publish(generation, row(1, 1L, "a", ONE_AGAIN));
    assertThat(lines("SELECT amount FROM v")).containsExactly("1.00");
  }

  @Test
  void rowsMaySwapValuesUnderAUniqueIndex() {
    Generation generation = view(List.of(0), ID, NAME);
    publish(generation, row(1, 1L, "a"), row(1, 2L, "b"));
    database.execute("CREATE UNIQUE INDEX ON v (name)");
    apply(generation, row(-1, 1L, "a"), row(-1, 2L, "b"), row(1, 1L, "b"), row(1, 2L, "a"));
    assertThat(lines("TABLE v ORDER BY 1")).containsExactly("1|b", "2|a");
    publish(generation, row(1, 1L, "a"), row(1, 2L, "b"));
    assertThat(lines("TABLE v ORDER BY 1")).containsExactly("1|a", "2|b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"own key", "hashed key", "no key"})
  void aMissingRowIsARefusal(String lookup) {
    Generation generation = shaped(lookup);
    publish(generation, row(1, 1L, "a", ONE));
    database.execute("DELETE FROM v");
    WeightedRow delete = row(-1, 1L, "a", ONE);
    assertRefused(generation, "someone else", () -> apply(generation, delete));
    assertRefused(
        generation, "someone else", () -> apply(generation, delete, row(1, 1L, "a", null)));
    commit(transaction -> transaction.stage(generation, List.of(delete)));
    assertRefused(
        generation,
        "someone else",
        () -> commit(transaction -> transaction.applyStaged(generation, Instant.EPOCH)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dropped      | DROP TABLE v
          renamed      | ALTER TABLE v RENAME TO w
          altered      | ALTER TABLE v DROP name
          altered      | ALTER TABLE v ALTER amount TYPE numeric(5)
          small        | ALTER TABLE v ADD CONSTRAINT small CHECK (id < 2)
          one_name     | ALTER TABLE v ADD CONSTRAINT one_name UNIQUE (name) INITIALLY DEFERRED
          """)
  void whatTheUserDidToTheTableIsARefusal(String words, String sql) {
    Generation generation = shaped("own key");
    publish(generation);
    apply(generation, row(1, 1L, "a", ONE));
    database.execute(sql);
    assertRefused(generation, words, () -> apply(generation, row(1, 2L, "a", ONE)));
    assertThat(target.state(0).orElseThrow().checkpoint()).isEqualTo(checkpoint);
  }

  @ParameterizedTest
  @ValueSource(strings = {"own key", "hashed key", "no key"})
  void everyRouteCountsItsRows(String lookup) {
    Generation generation = shaped(lookup);
    assertThat(publish(generation, row(1, 1L, "a", ONE), row(1, 2L, "b", ONE)))
        .isEqualTo(new Written(2, 0));
    assertThat(
            apply(generation, row(-1, 1L, "a", ONE), row(1, 1L, "a", null), row(1, 3L, "c", ONE)))
        .isEqualTo(new Written(2, 1));
    assertThat(
            applyStaged(
                generation, row(-1, 1L, "a", null), row(1, 1L, "a", ONE), row(-1, 3L, "c", ONE)))
        .isEqualTo(new Written(1, 2));
    WeightedRow[] rows = {row(1, 1L, "a", ONE), row(1, 2L, "b", null), row(1, 4L, "d", null)};
    assertThat(publish(generation, rows)).isEqualTo(new Written(2, 1));
    assertThat(publish(generation, rows)).isEqualTo(Written.NOTHING);
    assertThat(write(transaction -> fill(transaction, generation, true, rows[0])))
        .isEqualTo(new Written(1, 3));
    assertThat(publish(view(List.of(), ID), row(2, 1L))).isEqualTo(new Written(2, 1));
  }

  @Test
  void aLockedTableRefusesItsViewAlone() {
    Generation locked = named(null, "v");
    Generation free = named(null, "w");
    publish(locked);
    publish(free);
    database.execute("BEGIN; CREATE INDEX ON v (name)");
    assertRefused(locked, "is locked", () -> apply(locked, row(1, 1L, "a")));
    commit(
        transaction -> {
          transaction.stage(locked, List.of(row(1, 1L, "a")));
          transaction.apply(free, List.of(row(1, 2L, "b")), Instant.EPOCH);
        });
    database.execute("COMMIT");
    applyStaged(locked);
    assertThat(lines("TABLE v UNION ALL TABLE w")).containsExactly("1|a", "2|b");
  }

  @Test
  void aTransactionCannotCommitAfterARefusal() {
    Generation generation = view(List.of(0), ID);
    publish(generation);
    try (TargetTransaction transaction = target.begin(checkpoint, next())) {
      assertRefused(
          generation,
          "1 of 1 rows",
          () -> transaction.apply(generation, List.of(row(-1, 1L), row(1, 2L)), Instant.EPOCH));
      assertThatThrownBy(transaction::commit).isInstanceOf(IllegalStateException.class);
    }
    assertThat(lines("TABLE v")).isEmpty();
  }
}
