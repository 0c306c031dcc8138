package io.freshet.contract.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.TargetState;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.core.value.Type;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tables are created, changed, adopted and dropped, and only ours. */
public abstract class TablesContract extends RowsContract {
  /** A type that an index takes, and in which a prebuilt table can hold {@link #NAME}. */
  protected String textType() {
    return "text";
  }

  @Test
  void showsTheTablesOfAFirstLoadTogetherAndOnlyOnceTheyAreCommitted() {
    try (TargetTransaction abandoned = begin()) {
      fill(abandoned, named("a"), row(1, 9L, "never"));
    }
    commit(
        transaction -> {
          fill(transaction, named("a"), row(1, 1L, "x"));
          fill(transaction, named("b"), row(1, 1L, "y"));
          assertAbsent("a");
        });
    assertThat(lines("SELECT a.name, b.name FROM a, b")).containsExactly("x|y");
    assertThatThrownBy(() -> execute("INSERT INTO a (id) VALUES (1)"))
        .hasCauseInstanceOf(SQLException.class);
  }

  @Test
  void publishesOnlyTheDifferenceAndMendsWhatOthersDid() {
    WeightedRow[] rows = {row(1, 1L, "a"), row(1, 2L, "b"), row(1, 3L, "c")};
    publish(named("v"), rows);
    execute(
        "DELETE FROM v WHERE id = 1",
        "UPDATE v SET name = 'B' WHERE id = 2",
        "INSERT INTO v (id) VALUES (4)");
    Generation again = named("v");
    assertThat(publish(again, rows)).isEqualTo(new Written(2, 2));
    assertThat(read(again)).containsExactlyInAnyOrder(rows);

    Generation keyless = view("w", List.of(), ID, NAME);
    publish(keyless, row(2, 1L, "a"), row(1, 2L, "b"));
    execute("UPDATE w SET name = 'B' WHERE id = 2", "INSERT INTO w (id, name) VALUES (1, 'a')");
    publish(keyless, row(2, 1L, "a"), row(1, 2L, "b"));
    apply(keyless, row(-2, 1L, "a"));
    assertThat(lines("SELECT id, name FROM w")).containsExactly("2|b");
  }

  @Test
  void failsAViewWhoseTableWasTamperedWith() {
    Generation view = named("v");
    publish(view, row(1, 1L, "a"));
    execute("DELETE FROM v");
    assertRefused(
        view, "changed by someone else", () -> apply(view, row(-1, 1L, "a"), row(1, 1L, "b")));
    execute("ALTER TABLE v ADD COLUMN extra integer");
    assertRefused(view, "altered", () -> apply(view, row(1, 2L, "b")));
    assertRefused(view, "altered", () -> read(view));
    execute("DROP TABLE v");
    assertRefused(view, "dropped", () -> apply(view, row(1, 2L, "b")));
    publish(view, row(1, 2L, "b"));
    assertThat(lines("SELECT * FROM v")).containsExactly("2|b");
  }

  @Test
  void neverTakesOverATableThatIsNotItsOwn() {
    Generation view = named("v");
    publish(view, row(1, 1L, "a"));
    assertFails(
        ErrorCode.TABLE_NOT_OURS,
        "pipeline shop",
        () -> open(url(), "other").check(List.of(view.table())));
    execute(
        "DROP TABLE v",
        "CREATE TABLE v (id integer PRIMARY KEY, name text)",
        "INSERT INTO v VALUES (7, 'mine')");
    assertFails(
        ErrorCode.TABLE_NOT_OURS,
        "not created by Freshet",
        () -> target().check(List.of(view.table())));
    assertRefused(view, "replaced", () -> apply(view, row(1, 2L, "b")));
    assertRefused(view, "not created by Freshet", () -> publish(view));
    target().drop(List.of(view.table().name()), false);
    assertThat(lines("SELECT * FROM v")).containsExactly("7|mine");
  }

  @Test
  void reshapesATableAndKeepsTheUsersIndex() {
    Column rank = new Column("place", Type.INTEGER, true);
    publish(view("v", List.of(0), ID, NAME, rank), row(1, 1L, "a", 5L));
    execute("CREATE UNIQUE INDEX mine ON v (place)");
    Generation wider = view("v", List.of(0), ID, rank, new Column("total", Type.BIGINT, true));
    commit(
        transaction -> {
          assertThat(fill(transaction, wider, row(1, 1L, 5L, 8L), row(1, 2L, 6L, 9L)))
              .isEqualTo(new Written(2, 1));
          transaction.apply(
              wider,
              List.of(
                  row(-1, 1L, 5L, 8L), row(-1, 2L, 6L, 9L), row(1, 1L, 6L, 8L), row(1, 2L, 5L, 9L)),
              NOW);
        });
    assertThat(lines("SELECT * FROM v ORDER BY id")).containsExactly("1|6|8", "2|5|9");
    assertRefused(wider, "cannot take its rows", () -> apply(wider, row(1, 3L, 5L, 0L)));
  }

  @Test
  void passesIndexesOnAndKeepsTheOldRowsIfOneIsRejected() {
    Generation plain = view("v", List.of(0), ID, new Column("place", Type.INTEGER, true));
    Generation unique =
        with(plain, false, 0, new ViewTable.Index(null, true, "USING btree (place)"));
    publish(unique, row(1, 1L, 5L));
    assertRefused(unique, "cannot take its rows", () -> apply(unique, row(1, 2L, 5L)));
    Generation wrong = with(plain, false, 0, new ViewTable.Index("broken", false, "(nothing)"));
    assertRefused(wrong, "broken", () -> publish(wrong, row(1, 9L, 9L)));
    assertThat(lines("SELECT * FROM v")).containsExactly("1|5");
    publish(plain, row(1, 1L, 5L), row(1, 2L, 5L));
    assertRefused(unique, "", () -> publish(unique, row(1, 1L, 5L), row(1, 2L, 5L)));
  }

  @Test
  void adoptsAPrebuiltTableAndNeverDropsIt() {
    Generation keyed = with(named("v"), true, 0);
    Generation keyless =
        with(view("w", List.of(), ID, NAME), true, 0, new ViewTable.Index("by_id", false, "(id)"));
    assertFails(
        ErrorCode.PREBUILT_MISFIT, "CREATE TABLE", () -> target().check(List.of(keyed.table())));
    execute(
        "CREATE TABLE v (id integer PRIMARY KEY, name " + textType() + ")",
        "INSERT INTO v VALUES (1, 'a'), (2, 'old')",
        "CREATE TABLE w (id integer, name " + textType() + ")",
        "INSERT INTO w VALUES (1, 'a'), (1, 'A')");
    target().check(List.of(keyed.table(), keyless.table()));
    assertFails(
        ErrorCode.PREBUILT_MISFIT,
        "amount",
        () -> target().check(List.of(with(view("v", List.of(0), ID, AMOUNT), true, 0).table())));
    assertThat(publish(keyed, row(1, 1L, "a"), row(1, 2L, "b"))).isEqualTo(new Written(1, 1));
    publish(keyless, row(2, 1L, "a"), row(1, 1L, "A"));
    apply(keyless, row(-1, 1L, "a"), row(-1, 1L, "A"));
    target().drop(List.of(keyed.table().name(), keyless.table().name()), false);
    assertThat(lines("SELECT * FROM v ORDER BY id")).containsExactly("1|a", "2|b");
    assertThat(lines("SELECT id, name FROM w")).containsExactly("1|a");
  }

  @Test
  void keepsDeltasUntilTheyExpire() {
    Generation view = with(named("v"), false, 3_600_000);
    commit(
        transaction -> {
          transaction.track(view);
          transaction.stage(view, List.of(row(1, 1L, "a")));
          transaction.publish(view, Instant.EPOCH, false);
        });
    apply(view, row(-1, 1L, "a"), row(1, 1L, "b"));
    String entries =
        "SELECT _freshet_epoch, _freshet_multiplicity, name FROM delta_v ORDER BY 1, 2";
    assertThat(lines(entries)).containsExactly("1|1|a", "2|-1|a", "2|1|b");
    commit(transaction -> transaction.record(List.of(live(view))));
    publish(with(view, false, 3_600_000), row(1, 1L, "b"), row(1, 2L, "c"));
    assertThat(lines(entries)).containsExactly("2|-1|a", "2|1|b", "4|1|c");
  }

  @Test
  void dropsAllOfTheViewsOrNone() {
    Generation kept = view("kept", List.of(), ID, NAME);
    commit(
        transaction ->
            Stream.of(with(named("a"), false, 1_000_000), named("b"), kept)
                .forEach(
                    view -> {
                      fill(transaction, view, row(1, 1L, "x"));
                      transaction.record(List.of(live(view)));
                    }));
    List<ViewName> both = List.of(new ViewName(null, "a"), new ViewName(null, "b"));
    execute("CREATE TABLE child (id integer, FOREIGN KEY (id) REFERENCES b (id))");
    assertFails(ErrorCode.TABLE_IN_USE, "child", () -> target().checkDrop(both, false));
    assertFails(ErrorCode.TABLE_IN_USE, "child", () -> target().drop(both, false));
    assertThat(lines("SELECT id FROM a")).hasSize(1);
    execute("DROP TABLE child");
    target().drop(both, false);
    target().drop(List.of(kept.table().name()), true);
    Stream.of("a", "delta_a", "b").forEach(this::assertAbsent);
    assertThat(lines("SELECT * FROM kept")).containsExactly("1|x");
    assertThat(target().state(0).orElseThrow())
        .isEqualTo(new TargetState(checkpoint(), List.of(), Set.of(), Set.of(), List.of()));
    assertFails(ErrorCode.TABLE_NOT_OURS, "kept", () -> target().check(List.of(kept.table())));
  }
}
