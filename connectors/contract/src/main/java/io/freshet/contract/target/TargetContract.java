package io.freshet.contract.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.PastRefresh;
import io.freshet.core.refresh.RefreshRecord;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetSnapshot;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewState;
import io.freshet.core.target.Written;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What every {@link Target} must do. A connector's test extends this, and says where its database
 * is.
 */
public abstract class TargetContract extends TablesContract {
  @Test
  void changesNothingByBeingAsked() {
    target().check(List.of(named("v").table()));
    assertThat(target().checkpoints()).isEmpty();
    assertThat(target().views()).isEmpty();
    assertThat(target().state(0)).isEmpty();
    target().destroy();
    assertThat(target().identity()).isEqualTo(open(url(), "other").identity());
    assertThatThrownBy(() -> lines("SELECT * FROM " + own("views")))
        .hasCauseInstanceOf(SQLException.class);
  }

  @Test
  void movesACheckpointOnlyFromWhereItIs() {
    Checkpoint stale = checkpoint();
    begin().close();
    commit(transaction -> {});
    Target second = open(url(), "shop");
    assertFails(ErrorCode.FENCED, "shop", () -> second.begin(stale, after(stale)).close());
    assertThat(second.checkpoints()).containsExactly(checkpoint());
    assertThat(open(url(), "other").checkpoints()).isEmpty();
  }

  @Test
  void remembersGenerationsRecordsAndABoundedHistory() {
    Generation shown = named("shown");
    Generation filling = named("filling");
    ViewName name = shown.table().name();
    target().register(Map.of(name, Group.DEFAULT));
    commit(
        transaction -> {
          fill(transaction, shown, row(1, 1L, "a"));
          transaction.track(filling);
          transaction.stage(filling, List.of(row(1, 1L, "a")));
          transaction.record(List.of(live(shown)));
          transaction.log(
              LongStream.rangeClosed(1, 102)
                  .mapToObj(
                      i ->
                          new RefreshRecord(
                              name,
                              Group.DEFAULT,
                              "asked",
                              NOW,
                              NOW,
                              new Written(i, 0),
                              Duration.ZERO,
                              Duration.ZERO,
                              Duration.ZERO,
                              null))
                  .toList());
        });
    assertThat(target().state(0))
        .contains(
            new TargetState(
                checkpoint(),
                List.of(shown, filling),
                Set.of(filling.id()),
                Set.of(shown.id()),
                List.of(live(shown))));
    assertThat(lines("SELECT name, state, group_name, method, timing FROM " + own("views")))
        .containsExactly("shown|live|default|fast|ON COMMIT");
    assertThat(lines("SELECT count(*), min(rows_inserted) FROM " + own("refresh_history")))
        .containsExactly("100|3");
    assertThat(target().history(name, 2))
        .containsExactly(
            new PastRefresh("asked", NOW, NOW, new Written(102, 0), null),
            new PastRefresh("asked", NOW, NOW, new Written(101, 0), null));

    target().reset(checkpoint());
    assertThat(target().state(0).orElseThrow().generations()).isEmpty();
    assertThat(target().views().get(0).generation()).isZero();
    target().destroy();
    assertThat(target().checkpoints()).isEmpty();
    assertThat(target().views().get(0).state()).isEqualTo(ViewState.ORPHANED);
    target().register(Map.of(name, Group.DEFAULT));
    assertThat(target().views().get(0).state()).isEqualTo(ViewState.LOADING);

    execute("UPDATE " + own("format") + " SET version = 99");
    assertFails(ErrorCode.FORMAT_UNKNOWN, "99", () -> open(url(), "shop").checkpoints());
  }

  @Test
  void showsOneMomentInASnapshotWhileWritersGoOn() {
    Generation view = named("v");
    publish(view, row(1, 1L, "0"));
    commit(transaction -> transaction.stage(view, List.of(row(1, 2L, "staged"))));
    Checkpoint then = checkpoint();
    try (TargetSnapshot snapshot = open(url(), "shop").snapshot(0)) {
      commit(transaction -> transaction.applyStaged(view, NOW));
      for (int i = 0; i < 3; i++) {
        apply(view, row(-1, 1L, String.valueOf(i)), row(1, 1L, String.valueOf(i + 1)));
      }
      apply(view, row(-1, 1L, "3"));
      apply(view, row(1, 1L, "4"));
      assertThat(snapshot.state().orElseThrow().checkpoint()).isEqualTo(then);
      assertThat(read(snapshot, view))
          .containsExactlyInAnyOrder(row(1, 1L, "0"), row(1, 2L, "staged"));
    }
    assertThat(read(view)).containsExactlyInAnyOrder(row(1, 1L, "4"), row(1, 2L, "staged"));
  }

  @Test
  void letsSeveralGroupsStartAndWriteAtOnce() {
    List<CompletableFuture<Void>> groups = new ArrayList<>();
    for (long group = 1; group <= 3; group++) {
      Target own = open(url(), "shop");
      Generation view = named("v" + group);
      Checkpoint start = Checkpoint.startingAt("one", group, 0);
      groups.add(
          CompletableFuture.runAsync(
              () -> {
                own.reset(start);
                for (Checkpoint at = start; at.epoch() < 4; at = after(at)) {
                  try (TargetTransaction transaction = own.begin(at, after(at))) {
                    if (at.epoch() == 0) {
                      fill(transaction, view);
                    }
                    transaction.apply(view, List.of(row(1, at.epoch(), "x")), NOW);
                    transaction.record(List.of(live(view)));
                    transaction.commit();
                  }
                }
              },
              task -> new Thread(task).start()));
    }
    groups.forEach(CompletableFuture::join);
    assertThat(lines("SELECT count(*) FROM v1, v2, v3")).containsExactly("64");
  }

  @Test
  void publishesAsideJustIfItSaysThatItCan() {
    Generation view = named("v");
    commit(
        transaction -> {
          transaction.track(view);
          transaction.stage(view, List.of(row(1, 1L, "a")));
        });
    if (!target().writesAside()) {
      assertThatThrownBy(() -> target().beginAside(checkpoint()))
          .isInstanceOf(IllegalStateException.class);
      return;
    }
    try (TargetTransaction aside = open(url(), "shop").beginAside(checkpoint())) {
      commit(
          transaction -> transaction.stageApart(view, List.of(row(-1, 1L, "a"), row(1, 1L, "b"))));
      assertThat(aside.publish(view, NOW, false)).isEqualTo(new Written(1, 0));
      commit(transaction -> transaction.stageApart(view, List.of(row(1, 2L, "c"))));
      aside.join(checkpoint());
      aside.applyStaged(view, NOW);
      aside.commit();
    }
    assertThat(lines("SELECT * FROM v ORDER BY id")).containsExactly("1|b", "2|c");
    assertThat(target().state(0).orElseThrow().staged()).isEmpty();
  }

  @Test
  void breaksOffAWaitWhenItIsCancelled() {
    Target second = open(url(), "shop");
    Checkpoint at = checkpoint();
    TargetTransaction holder = begin();
    CompletableFuture<Void> waiting =
        CompletableFuture.runAsync(
            () -> assertRetriable(() -> second.begin(at, after(at)).close()),
            task -> new Thread(task).start());
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              second.cancel();
              return waiting.isDone();
            });
    holder.close();
    waiting.join();
    second.begin(at, after(at)).close();
  }

  @Test
  void isWholeAfterAKill(@TempDir Path temp) throws Exception {
    try (Counter counter = Counter.start(List.of(), url(), temp)) {
      counter.await("epoch 5");
      TimeUnit.MILLISECONDS.sleep(new Random(Long.getLong("seed", 1)).nextInt(100));
    }
    target().takeOver();
    long epoch = target().state(0).orElseThrow().checkpoint().epoch();
    assertThat(epoch).isGreaterThanOrEqualTo(5);
    assertThat(lines("SELECT a.n, b.n FROM a, b")).containsExactly(epoch + "|" + epoch);
    if (Files.exists(Path.of("/proc/self/maps"))) {
      assertThat(temp).isEmptyDirectory();
    }
    Counter.step(target());
    assertThat(lines("SELECT a.n, b.n FROM a, b")).containsExactly((epoch + 1) + "|" + (epoch + 1));
  }
}
