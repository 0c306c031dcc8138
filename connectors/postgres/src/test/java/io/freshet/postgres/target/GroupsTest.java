package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.refresh.Group;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GroupsTest extends TargetFixture {
  private static final Checkpoint START = Checkpoint.startingAt("one", 1, 0);
  private static final Checkpoint MOVED = START.movedTo(1, 1, 1);

  /** One thread drives both, so any wait of one for the other would fail or never end. */
  @Test
  @Timeout(120)
  void nothingOfOneGroupWaitsForAnothersOpenTransaction() {
    Generation first = with(named("fresh", "v"), false, 1000);
    Generation second = with(named("fresh", "w"), false, 1000);
    ViewName name = first.table().name();
    target.register(Map.of(name, Group.DEFAULT));
    try (Target other = open("shop")) {
      commit(
          open -> {
            fill(open, first, false, row(1, 1L, "a"));
            open.record(List.of(live(first)));
            open.log(List.of(refresh("v", 1, null)));

            other.register(Map.of(name, Group.DEFAULT, second.table().name(), Group.DEFAULT));
            other.reset(START);
            try (TargetTransaction transaction = other.begin(START, MOVED)) {
              fill(transaction, second, false, row(1, 2L, "b"));
              transaction.record(List.of(live(second)));
              transaction.log(List.of(refresh("w", 1, null)));
              transaction.commit();
            }
            assertThat(other.state(1).orElseThrow().generations()).containsExactly(second);
            other.drop(List.of(second.table().name()), true);
            other.retire(1);
          });
    }
    assertThat(lines("TABLE fresh.v UNION ALL TABLE fresh.w")).containsExactly("1|a", "2|b");
  }

  @Test
  void groupsMayStartTogetherInAnEmptyDatabase() {
    database.execute("DROP SCHEMA _freshet CASCADE");
    List<CompletableFuture<Void>> groups = new ArrayList<>();
    for (int group = 0; group < 4; group++) {
      Checkpoint start = Checkpoint.startingAt("one", group, 0);
      List<Generation> views =
          List.of(named("s" + group % 2, "v" + group), named("s" + (group + 1) % 2, "v" + group));
      groups.add(
          CompletableFuture.runAsync(
              () -> {
                try (Target own = open("shop")) {
                  own.reset(start);
                  try (TargetTransaction transaction = own.begin(start, start.movedTo(1, 1, 1))) {
                    views.forEach(view -> fill(transaction, view, false, row(1, 1L, "a")));
                    transaction.commit();
                  }
                }
              },
              task -> new Thread(task).start()));
    }
    groups.forEach(CompletableFuture::join);
    assertThat(database.value("SELECT count(*) FROM pg_tables WHERE schemaname IN ('s0', 's1')"))
        .isEqualTo("8");
  }

  @Test
  void resetAndRetireTouchOneGroupOnly() {
    Generation generation = named(null, "v");
    publish(generation);
    commit(
        transaction -> {
          transaction.stage(generation, List.of(row(1, 1L, "a")));
          transaction.record(List.of(live(generation)));
        });
    Optional<TargetState> before = target.state(0);
    target.reset(START);
    assertThat(target.checkpoints()).containsExactly(checkpoint, START);
    target.retire(1);
    assertThat(target.state(0)).isEqualTo(before);

    target.retire(0);
    assertThat(target.checkpoints()).isEmpty();
    assertThat(target.views()).containsExactly(live(generation));
    assertThat(lines("SELECT FROM pg_tables WHERE tablename ~ '^staging'")).isEmpty();
    assertFails(ErrorCode.FENCED, "shop", () -> target.begin(checkpoint, next()));

    target.reset(Checkpoint.startingAt("two", 5, 0));
    assertThat(target.views()).extracting(ViewRecord::generation).containsExactly(0L);
  }
}
