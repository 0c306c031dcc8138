package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.target.Generation;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaTableTest extends TargetFixture {
  private static final long DAY = 86_400_000;
  private static final String ENTRIES =
      "SELECT _freshet_epoch, _freshet_multiplicity, id, name FROM delta_v ORDER BY 1, 2, 3";

  private final Generation generation = with(view(List.of(), ID, NAME), false, DAY);

  @Test
  void everyRouteWritesItsDeltas() {
    publish(generation, row(2, 1L, "a"));
    apply(generation, row(-1, 1L, "a"), row(3, 2L, null));
    applyStaged(generation, row(1, 3L, "c"), row(-2, 2L, null), row(-1, 3L, "c"));
    publish(generation, row(1, 1L, "a"), row(1, 4L, "d"));
    assertThat(lines(ENTRIES))
        .containsExactly(
            "1|2|1|a", "2|-1|1|a", "2|3|2|null", "4|-2|2|null", "5|-1|2|null", "5|1|4|d");
    assertThat(columns("delta_v"))
        .containsExactly(
            "id integer",
            "name text",
            "_freshet_multiplicity bigint",
            "_freshet_epoch bigint",
            "_freshet_committed_at timestamp with time zone");
    assertThat(lines("SELECT DISTINCT _freshet_committed_at FROM delta_v"))
        .containsExactly("1970-01-01 00:00:00+00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE FROM v", "INSERT INTO v VALUES (9, 'x')", "DROP TABLE v"})
  void mendingTheViewsTableIsNoDelta(String tampering) {
    publish(generation, row(1, 1L, "a"));
    database.execute(tampering);
    publish(generation, row(1, 1L, "a"));
    assertThat(lines(ENTRIES)).containsExactly("1|1|1|a");
  }

  @Test
  void oldEntriesExpireWhenTheViewIsRecorded() {
    database.execute(
        "SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES");
    publish(generation, row(1, 1L, "a"));
    commit(transaction -> transaction.apply(generation, List.of(row(1, 2L, "b")), Instant.now()));
    commit(transaction -> transaction.record(List.of(live(generation))));
    assertThat(lines(ENTRIES)).containsExactly("2|1|2|b");

    publish(generation, row(1, 1L, "a"), row(1, 3L, "c"));
    assertThat(lines(ENTRIES)).containsExactly("2|1|2|b", "4|-1|2|b", "4|1|3|c");
  }

  @Test
  void staysUntouchedWithoutTheClauseAndCatchesUpWithIt() {
    publish(generation, row(1, 1L, "a"));
    Generation without = with(generation, false, 0);
    publish(without, row(1, 2L, "b"));
    apply(without, row(1, 3L, "c"));
    commit(transaction -> transaction.record(List.of(live(without))));
    assertThat(lines(ENTRIES)).containsExactly("1|1|1|a");

    publish(with(generation, false, DAY), row(1, 2L, "b"));
    assertThat(lines(ENTRIES)).containsExactly("1|1|1|a", "5|-1|1|a", "5|1|2|b");
  }

  @Test
  void startsOverAfterAGapThatItCannotFill() {
    publish(generation, row(1, 1L, "a"));
    commit(transaction -> transaction.record(List.of(live(generation))));
    apply(generation, row(1, 2L, "b"));
    publish(with(generation, false, 0), row(1, 3L, "c"));
    publish(generation, row(1, 3L, "c"));
    assertThat(lines(ENTRIES)).containsExactly("5|1|3|c");
  }

  @Test
  void startsOverWithTheViewsNewColumns() {
    publish(generation, row(1, 1L, "a"));
    database.execute("GRANT SELECT ON delta_v TO PUBLIC");
    publish(with(view(List.of(), ID, NAME, AMOUNT), false, DAY), row(1, 1L, "a", null));
    assertThat(lines(ENTRIES)).containsExactly("2|1|1|a");
    Generation reordered = with(view(List.of(), NAME, ID), false, DAY);
    publish(reordered, row(1, "b", 2L));
    apply(reordered, row(1, "c", 3L));
    assertThat(lines(ENTRIES)).containsExactly("3|1|2|b", "4|1|3|c");
    assertThat(database.value("SELECT has_table_privilege('public', 'delta_v', 'SELECT')"))
        .isEqualTo("t");
  }

  @Test
  void isOwnedAndGuardedLikeAViewsTable() {
    publish(generation, row(1, 1L, "a"));
    assertFails(
        ErrorCode.TABLE_NOT_OURS,
        "another view's deltas",
        () -> target.check(List.of(named(null, "delta_v").table())));
    database.execute("ALTER TABLE delta_v RENAME TO old; CREATE TABLE delta_v AS TABLE old");
    assertRefused(generation, "table of deltas", () -> apply(generation, row(1, 2L, "b")));
    assertRefused(generation, "table of deltas", () -> applyStaged(generation, row(1, 2L, "b")));
    assertRefused(generation, "delta_v was not created", () -> publish(generation));
    commit(transaction -> transaction.record(List.of(live(generation))));
    assertThat(lines(ENTRIES)).containsExactly("1|1|1|a");

    database.execute("DROP TABLE delta_v");
    publish(generation, row(1, 1L, "a"));
    assertThat(lines(ENTRIES)).containsExactly("4|1|1|a");
  }
}
