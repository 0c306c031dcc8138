package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.core.value.Type;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrebuiltTest extends TargetFixture {
  private static final List<ViewName> V = List.of(new ViewName(null, "v"));

  @ParameterizedTest
  @ValueSource(ints = {0, 1, -1})
  void adoptsATableAndGivesItBack(int key) {
    database.execute(
        """
        CREATE TABLE v (id int CONSTRAINT pk PRIMARY KEY, name text COLLATE "POSIX" CHECK (name <> ''));
        CREATE INDEX mine ON v (name);
        INSERT INTO v VALUES (1, 'a'), (2, 'wrong'), (9, 'extra');
        CREATE TABLE child (id int REFERENCES v ON DELETE CASCADE);
        INSERT INTO child VALUES (1);
        GRANT SELECT ON v TO PUBLIC
        """);
    Generation generation = with(view(key < 0 ? List.of() : List.of(key), ID, NAME), true, 1000);
    target.check(List.of(generation.table()));
    assertThat(publish(generation, row(1, 1L, "a"), row(1, 2L, "b"), row(1, 3L, "c")))
        .isEqualTo(new Written(2, 2));
    target.check(List.of(generation.table()));
    apply(generation, row(-1, 2L, "b"), row(-1, 3L, "c"), row(1, 2L, "c"), row(1, 3L, "b"));
    assertThat(indexes()).hasSize(key == 0 ? 2 : 3);

    target.drop(V, false);
    assertThat(lines("TABLE v ORDER BY 1")).containsExactly("1|a", "2|c", "3|b");
    assertThat(indexes()).containsExactly("mine", "pk");
    assertThat(
            lines(
                "SELECT id, has_table_privilege('public', 'v', 'SELECT'), to_regclass('delta_v') FROM child"))
        .containsExactly("1|t|null");
  }

  @Test
  void keepsItsRowsWhenTheKeyChanges() {
    database.execute(
        "CREATE TABLE v (id int, name text); INSERT INTO v VALUES (1, 'a'), (1, 'a'), (NULL, NULL)");
    Written expected = new Written(0, 2);
    for (List<Integer> key : List.of(List.<Integer>of(), List.of(1), List.of(0), List.of(0, 1))) {
      Generation generation = with(view(key, ID, NAME), true, 0);
      assertThat(publish(generation, row(1, 1L, "a"))).isEqualTo(expected);
      apply(generation, row(-1, 1L, "a"));
      apply(generation, row(1, 1L, "a"));
      assertThat(indexes()).hasSize(1);
      expected = Written.NOTHING;
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      it does not exist          | SELECT 1
      target's view              | CREATE VIEW v AS SELECT 1 AS id, 'a' AS name
      lacks the column "name"    | CREATE TABLE v (id int)
      has no column "more"       | CREATE TABLE v (id int, name varchar(5), more int)
      another order: name, id    | CREATE TABLE v (name varchar(5), id int)
      "id" is bigint, but        | CREATE TABLE v (id bigint, name varchar(5))
      is character varying(6)    | CREATE TABLE v (id int, name varchar(6))
      id is GENERATED ALWAYS     | CREATE TABLE v (id int GENERATED ALWAYS AS IDENTITY, name varchar(5))
      partitioned                | CREATE TABLE v (id int, name varchar(5)) PARTITION BY HASH (id)
      """)
  void aMisfitIsToldWhatWouldFit(String words, String sql) {
    database.execute(sql);
    Generation generation =
        with(
            view(List.of(0), ID, new Column("name", Type.VARCHAR.withModifiers(List.of(5)), true)),
            true,
            0);
    List<ViewTable> views = List.of(generation.table());
    assertFails(ErrorCode.PREBUILT_MISFIT, words, () -> target.check(views));
    assertRefused(generation, words, () -> publish(generation));

    String fix = target.diagnose(views).get(0).fix();
    database.execute(
        "DROP SCHEMA public CASCADE; CREATE SCHEMA public; "
            + fix.substring(fix.indexOf("CREATE TABLE")));
    target.check(views);
    assertThat(publish(generation, row(1, 1L, "a"))).isEqualTo(new Written(1, 0));
  }

  @Test
  void isNotTakenFromAnotherPipelineUntilThatIsDestroyed() {
    publish(named(null, "v"));
    List<ViewTable> views = List.of(with(named(null, "v"), true, 0).table());
    try (Target other = open("other")) {
      assertFails(ErrorCode.TABLE_NOT_OURS, "pipeline shop", () -> other.check(views));
      target.destroy();
      assertThat(other.diagnose(views)).isEmpty();
    }
  }

  @Test
  void staysTheUsersWhenTheClauseOrAnIndexLeavesTheFile() {
    database.execute(
        "CREATE TABLE v (id int PRIMARY KEY, name text); CREATE INDEX mine ON v (name)");
    publish(
        with(
            named(
                null,
                "v",
                new ViewTable.Index("mine", false, "(name)"),
                new ViewTable.Index("ours", false, "(name, id)")),
            true,
            0));
    assertThat(indexes()).containsExactly("mine", "ours", "v_pkey");
    publish(with(named(null, "v"), true, 0));
    assertThat(indexes()).containsExactly("mine", "v_pkey");
    Generation plain = view(List.of(), NAME);
    assertFails(ErrorCode.TABLE_NOT_OURS, "adopted", () -> target.check(List.of(plain.table())));
    assertRefused(plain, "adopted", () -> publish(plain));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aPreservedTableCanBeAdoptedAgain(int key) {
    Generation generation = view(List.of(key), ID, NAME);
    publish(generation, row(1, 1L, "a"), row(1, 2L, "b"));
    target.drop(V, true);
    assertThat(columns()).containsExactly("id integer", "name text");
    assertThat(indexes()).isEmpty();
    assertFails(
        ErrorCode.TABLE_NOT_OURS,
        "ON PREBUILT TABLE",
        () -> target.check(List.of(generation.table())));

    Generation adopted = with(generation, true, 0);
    target.check(List.of(adopted.table()));
    assertThat(publish(adopted, row(1, 1L, "a"), row(1, 3L, "c"))).isEqualTo(new Written(1, 1));
    apply(adopted, row(-1, 1L, "a"));
    assertThat(lines("SELECT id, name FROM v")).containsExactly("3|c");
  }
}
