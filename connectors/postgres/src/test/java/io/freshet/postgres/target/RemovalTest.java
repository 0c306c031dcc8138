package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.refresh.Group;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.Written;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemovalTest extends TargetFixture {
  private static final String TABLES =
      "SELECT tablename FROM pg_tables WHERE schemaname = 'public' OR tablename ~ '^staging' ORDER BY 1";

  private final Generation v = with(view(List.of(1), ID, NAME), false, 1000);
  private final Generation w = named(null, "w");
  private final List<ViewName> both = List.of(w.table().name(), v.table().name());

  @Test
  void dropLeavesNothingOfAView() {
    publish(v, row(1, 1L, "a"));
    publish(w);
    commit(
        transaction -> {
          transaction.stage(v, List.of(row(1, 2L, "b")));
          transaction.record(List.of(live(v), live(w)));
          transaction.log(List.of(refresh("v", 1, null), refresh("w", 1, null)));
        });
    target.drop(List.of(v.table().name()), false);
    commit(transaction -> transaction.forget(v));

    assertThat(target.state(0))
        .contains(
            new TargetState(checkpoint, List.of(w), Set.of(), Set.of(w.id()), List.of(live(w))));
    assertThat(lines(TABLES)).containsExactly("w");
    assertThat(
            lines(
                "SELECT name FROM _freshet.refresh_history UNION ALL SELECT name FROM _freshet.tables"))
        .containsExactly("w", "w");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      false | view mine      | CREATE VIEW mine AS SELECT id FROM v
      false | view mine      | CREATE VIEW mine AS SELECT 1 FROM delta_v
      false | on table mine  | CREATE TABLE mine (id int REFERENCES w)
      false | function mine  | CREATE FUNCTION mine(v) RETURNS int RETURN 1
      false | of table mine  | CREATE TABLE mine (many v[])
      true  | _freshet_hash  | CREATE VIEW mine AS TABLE v
      """)
  void aDependentStopsTheWholeDrop(boolean preserve, String words, String sql) {
    publish(v);
    publish(w);
    database.execute(sql);
    assertFails(ErrorCode.TABLE_IN_USE, words, () -> target.checkDrop(both, preserve));
    assertFails(ErrorCode.TABLE_IN_USE, words, () -> target.drop(both, preserve));
    assertThat(lines(TABLES)).contains("delta_v", "v", "w");
    assertThat(target.state(0).orElseThrow().generations()).containsExactly(v, w);
  }

  @Test
  void whatGoesWithTheTablesIsNoObstacleButALockIs() {
    publish(v);
    publish(w);
    database.execute(
        "ALTER TABLE v ADD CHECK (id > 0), ADD FOREIGN KEY (id) REFERENCES w; CREATE POLICY mine ON v USING (id > 1)");
    database.execute("BEGIN; LOCK v");
    target.checkDrop(both, false);
    assertFails(ErrorCode.TABLE_IN_USE, "another session", () -> target.drop(both, false));
    database.execute("COMMIT");
    target.drop(both, false);
    assertThat(lines(TABLES)).isEmpty();
  }

  @Test
  void preservedTablesKeepTheirRowsAndDependents() {
    publish(v, row(1, 1L, "a"));
    publish(w, row(1, 2L, "b"));
    database.execute(
        "CREATE VIEW mine AS SELECT id FROM v; CREATE TABLE child (id int REFERENCES w)");
    target.checkDrop(both, true);
    target.drop(both, true);
    assertThat(lines("TABLE v UNION ALL TABLE w UNION ALL SELECT id, name FROM delta_v"))
        .containsExactly("1|a", "2|b", "1|a");
    assertThat(lines("TABLE _freshet.tables")).isEmpty();
  }

  @Test
  void aTableThatIsNotTheViewsAnyMoreStays() {
    publish(w);
    publish(named(null, "v"));
    database.execute("DROP TABLE w; CREATE TABLE w ()");
    target.register(Map.of(new ViewName("public", "v"), Group.DEFAULT));
    target.drop(both, false);
    assertThat(lines(TABLES)).containsExactly("v", "w");
  }

  @Test
  void destroyLeavesTheTablesToALaterPipeline() {
    publish(w, row(1, 1L, "a"));
    commit(transaction -> transaction.record(List.of(live(w))));
    target.destroy();
    assertThat(target.checkpoints()).isEmpty();
    assertThat(target.views()).extracting(ViewRecord::state).containsExactly(ViewState.ORPHANED);

    checkpoint = Checkpoint.startingAt("two", 0, 0);
    target.reset(checkpoint);
    assertThat(publish(w, row(1, 1L, "a"))).isEqualTo(Written.NOTHING);
  }

  @Test
  void aTargetThatWasNeverUsedStaysSo() {
    database.execute("DROP SCHEMA _freshet CASCADE");
    target.checkDrop(both, false);
    target.drop(both, false);
    target.destroy();
    assertThat(database.value("SELECT to_regnamespace('_freshet')")).isNull();
  }
}
