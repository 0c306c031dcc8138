package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.value.Type;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EncodingTest extends TargetFixture {
  @Override
  TestDatabase createDatabase() {
    TestDatabase latin = PostgresServer.shared().createDatabase();
    // It holds nothing but ASCII yet, which is LATIN1 as well.
    latin.execute(
        "UPDATE pg_database SET encoding = pg_char_to_encoding('LATIN1') WHERE datname = current_database()");
    return latin;
  }

  @Test
  void aCharacterThatTheTargetLacksRefusesOneViewUntilItGoes() {
    Generation generation = named(null, "v");
    publish(generation, row(1, 1L, "é"));
    String words = "😀 of column name as text, in the row (id = 2)";
    assertRefused(generation, words, () -> apply(generation, row(1, 2L, "😀")));
    assertRefused(generation, words, () -> applyStaged(generation, row(1, 2L, "😀")));
    commit(
        transaction -> {
          transaction.record(
              List.of(
                  new ViewRecord(
                      generation.table().name(), ViewState.FAILED, 1, 1, null, null, "bad €")));
          transaction.log(List.of(refresh("v", 0, "bad €")));
        });
    assertThat(target.views()).extracting(ViewRecord::error).containsExactly("bad \\u20ac");

    applyStaged(generation, row(-1, 2L, "😀"), row(1, 2L, "ü"));
    assertThat(lines("SELECT octet_length(name) FROM v")).containsExactly("1", "1");
    try (TargetSnapshot snapshot = target.snapshot(0)) {
      List<WeightedRow> rows = new ArrayList<>();
      snapshot.read(generation, rows::add);
      assertThat(rows).containsExactly(row(1, 1L, "é"), row(1, 2L, "ü"));
    }
  }

  @Test
  void aNameThatTheTargetLacksIsRefused() {
    assertFails(
        ErrorCode.BAD_VIEWS_FILE,
        "encoding",
        () -> target.check(List.of(named(null, "€").table())));
    Generation generation = view(List.of(), new Column("€", Type.TEXT, true));
    commit(transaction -> transaction.track(generation));
    assertThat(target.state(0).orElseThrow().generations()).containsExactly(generation);
    assertRefused(generation, "LATIN1", () -> publish(generation));
  }
}
