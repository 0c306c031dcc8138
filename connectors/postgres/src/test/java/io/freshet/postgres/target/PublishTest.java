package io.freshet.postgres.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.Generation;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.target.Written;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublishTest extends TargetFixture {
  static final Type MOOD =
      new Type(Type.Kind.ENUM, "public.mood", List.of(), null, List.of("sad", "glad"), null, false);

  @Test
  void aSafeKeyNeedsNoFurtherColumn() {
    Type code = Type.VARCHAR.withModifiers(List.of(8)).withCollation(Collation.C);
    Type price = Type.NUMERIC.withModifiers(List.of(6, 2));
    Generation generation =
        view(List.of(0, 1), new Column("code", code, false), new Column("price", price, false));
    publish(generation, row(1, "a", new BigDecimal("1.50")));
    apply(generation, row(-1, "a", new BigDecimal("1.50")), row(1, "b", new BigDecimal("2.00")));
    assertThat(columns()).containsExactly("code character varying(8)", "price numeric(6,2)");
    assertThat(lines("SELECT *, pg_collation_for(code) FROM v")).containsExactly("b|2.00|\"C\"");
  }

  @Test
  void anUnsafeKeyIsHashed() {
    for (Column key :
        List.of(
            new Column("k", Type.INTEGER, true),
            new Column("k", Type.TEXT, false),
            new Column("k", Type.VARCHAR.withModifiers(List.of(5000)), false),
            new Column("k", Type.NUMERIC, false),
            new Column("k", Type.DOUBLE, false),
            new Column("k", Type.INTERVAL, false))) {
      publish(view(List.of(0), key));
      assertThat(columns()).containsExactly("k " + key.type().sql(), "_freshet_hash uuid");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          text | SELECT 1
          text | CREATE TYPE mood AS ENUM ('sad')
          mood | CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad')
          """)
  void aTypeOrCollationThatTheTargetLacksIsLeftOut(String type, String sql) {
    database.execute(sql);
    Collation missing = new Collation("elvish", Collation.Provider.ICU, "qya", true);
    Generation generation =
        view(
            List.of(0),
            new Column("m", MOOD, false),
            new Column("ms", Type.arrayOf(MOOD), true),
            new Column("t", Type.TEXT.withCollation(missing), true));
    publish(generation, row(1, "sad", null, "a"));
    apply(
        generation, row(-1, "sad", null, "a"), row(1, "glad", ArrayValue.of(List.of("sad")), "a"));
    assertThat(columns()).containsExactly("m " + type, "ms " + type + "[]", "t text");
    assertThat(lines("TABLE v")).containsExactly("glad|{sad}|a");
  }

  @Test
  void writesOnlyTheDifferenceAndMendsOthersChanges() {
    for (List<Integer> key : List.of(List.of(0), List.of(1), List.<Integer>of())) {
      WeightedRow[] rows = {row(1, 1L, "a"), row(1, 2L, "b"), row(1, 3L, "c")};
      publish(view(key, ID, NAME), rows);
      String untouched = database.value("SELECT xmin FROM v WHERE id = 1");
      database.execute("UPDATE v SET name = 'x' WHERE id = 2; DELETE FROM v WHERE id = 3");
      publish(view(key, ID, NAME), rows);
      assertThat(lines("SELECT id, name FROM v ORDER BY 1")).containsExactly("1|a", "2|b", "3|c");
      assertThat(database.value("SELECT xmin FROM v WHERE id = 1")).isEqualTo(untouched);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO v SELECT 7, 'x', NULL",
        "INSERT INTO v SELECT 1, 'a', NULL",
        "INSERT INTO v SELECT 1, 'a', gen_random_uuid()",
        "INSERT INTO v SELECT 7, 'x', _freshet_hash FROM v",
        "INSERT INTO v SELECT 7, name, _freshet_hash FROM v",
        "INSERT INTO v TABLE v",
        "UPDATE v SET id = 3 - id",
        "UPDATE v SET _freshet_hash = NULL",
        "ALTER TABLE v DROP _freshet_hash",
        "ALTER TABLE v ADD mine int",
        "TRUNCATE v"
      })
  void mendsRowsWhateverTheirHash(String tampering) {
    for (List<Integer> key : List.of(List.of(1), List.<Integer>of())) {
      Generation generation = view(key, ID, NAME);
      WeightedRow[] rows = {row(1, 1L, "a"), row(1, 2L, "b")};
      publish(generation, rows);
      if (!key.isEmpty()) {
        database.execute(
            "ALTER TABLE v DROP CONSTRAINT "
                + indexes().get(0)
                + ", ALTER _freshet_hash DROP NOT NULL");
      }
      database.execute(tampering);
      publish(generation, rows);
      assertThat(lines("SELECT id, name FROM v ORDER BY 1")).containsExactly("1|a", "2|b");
      assertThat(indexes()).hasSize(1);
      apply(generation, row(-1, 1L, "a"), row(-1, 2L, "b"));
      assertThat(lines("TABLE v")).isEmpty();
    }
  }

  @Test
  void aRefreshOfAnUnchangedViewTakesOnlyAWritersLock() {
    Generation generation =
        with(
            view(
                List.of(),
                ID,
                new Column(
                    "a",
                    Type.arrayOf(Type.VARCHAR.withModifiers(List.of(3)).withCollation(Collation.C)),
                    true),
                new Column("b", Type.TIMESTAMPTZ.withModifiers(List.of(3)), true),
                new Column("c", Type.CHAR.withModifiers(List.of(2)), true),
                new Column("d", Type.CHAR, true),
                new Column("e", Type.of(Type.Kind.TEXT, "name").withCollation(Collation.C), true),
                new Column("f", Type.INTERVAL.withModifiers(List.of(2)), true),
                new Column("g", Type.of(Type.Kind.OPAQUE, "bit").withModifiers(List.of(3)), true),
                new Column("h", Type.of(Type.Kind.OPAQUE, "\"bit\""), true),
                new Column("i", Type.NUMERIC.withModifiers(List.of(5)), true)),
            false,
            1);
    publish(generation);
    database.execute("BEGIN; LOCK v, delta_v IN SHARE UPDATE EXCLUSIVE MODE");
    assertThat(publish(generation, new WeightedRow(Row.of(new Object[10]), 1)))
        .isEqualTo(new Written(1, 0));
    database.execute("COMMIT");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "USING btree (lower(name))",
        "USING btree (id) WHERE (name ~~ '%?'::text)",
        "USING btree (id) INCLUDE (name)",
        "USING gin (to_tsvector('simple'::regconfig, name))",
        "USING brin (id) WITH (pages_per_range='4')",
        "USING hash (name)"
      })
  void anIndexOfAnyKindPassesThrough(String definition) {
    Generation generation = named(null, "v", new ViewTable.Index("mine", false, definition));
    publish(generation, row(1, 1L, "a"));
    apply(generation, row(-1, 1L, "a"), row(1, 1L, "b"));
    assertThat(database.value("SELECT pg_get_indexdef('mine'::regclass)"))
        .isEqualTo("CREATE INDEX mine ON public.v " + definition);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      (nope)              | column "nope" does not exist
      USING gin (id)      | data type integer has no default operator class
      (name)              | could not create unique index "mine" (Key (name)=(a) is duplicated.)
      ((random() * id))   | functions in index expression must be marked IMMUTABLE
      (id) nonsense       | syntax error
      """)
  void aBadIndexRefusesItsViewAndLeavesTheOldRows(String definition, String words) {
    publish(named(null, "v"), row(1, 1L, "old"));
    Generation bad =
        named(null, "v", new ViewTable.Index("mine", definition.equals("(name)"), definition));
    assertRefused(
        bad,
        "cannot get the index mine " + definition + ": " + words,
        () -> publish(bad, row(1, 1L, "a"), row(1, 2L, "a")));
    assertThat(lines("TABLE v")).containsExactly("1|old");
  }

  @Test
  void readersSeeTheOldRowsUntilTheCommit() {
    publish(view(List.of(0), ID), row(1, 1L));
    Generation second = view(List.of(0), ID);
    database.execute("SET lock_timeout = '5s'");
    commit(
        transaction -> {
          transaction.stage(second, List.of(row(1, 2L)));
          transaction.publish(second, Instant.EPOCH, false);
          assertThat(lines("TABLE v")).containsExactly("1");
        });
    assertThat(lines("TABLE v")).containsExactly("2");
  }

  @Test
  void aNewShapeGivesWayToALongReader() {
    publish(view(List.of(0), ID), row(1, 1L));
    Generation second = view(List.of(0), ID, NAME);
    database.execute("BEGIN; TABLE v");
    assertRefused(second, "is locked", () -> publish(second, row(1, 1L, "a")));
    database.execute("COMMIT");
    publish(second, row(1, 1L, "a"));
    assertThat(lines("TABLE v")).containsExactly("1|a");
  }

  @Test
  void aShapeThatKeepsTheOrderIsAlteredInPlace() {
    publish(view(List.of(0), ID, AMOUNT, NAME), row(1, 1L, null, "a"));
    database.execute("CREATE VIEW names AS SELECT name FROM v; CREATE INDEX mine ON v (name)");
    Generation second =
        view(
            List.of(),
            new Column("id", Type.BIGINT, true),
            NAME,
            new Column("fresh", Type.BOOLEAN, true));
    publish(second, row(2, null, "b", true));
    apply(second, row(-1, null, "b", true));

    assertThat(columns())
        .containsExactly("id bigint", "name text", "fresh boolean", "_freshet_hash uuid");
    assertThat(lines("TABLE names")).containsExactly("b");
    assertThat(database.value("SELECT to_regclass('mine')")).isNotNull();
  }

  @Test
  void aNewOrderCreatesTheTableAgainWithItsGrants() {
    publish(view(List.of(0), ID, NAME), row(1, 1L, "a"));
    database.execute(
        """
        GRANT SELECT ON v TO pg_monitor WITH GRANT OPTION;
        GRANT SELECT (name) ON v TO PUBLIC;
        ALTER DEFAULT PRIVILEGES GRANT DELETE ON TABLES TO PUBLIC;
        CREATE VIEW names AS SELECT name FROM v
        """);
    String grants =
        """
        SELECT relacl, attacl FROM pg_class JOIN pg_attribute ON attrelid = oid
        WHERE oid = 'v'::regclass AND attname = 'name'
        """;
    List<String> before = lines(grants);
    Generation second = view(List.of(1), NAME, ID);
    assertRefused(second, "view names depends", () -> publish(second, row(1, "b", 2L)));
    database.execute("DROP VIEW names; ALTER TABLE v ENABLE ROW LEVEL SECURITY");
    assertRefused(second, "row security", () -> publish(second, row(1, "b", 2L)));
    assertThat(lines("TABLE v")).containsExactly("1|a");

    database.execute("ALTER TABLE v DISABLE ROW LEVEL SECURITY");
    publish(second, row(1, "b", 2L));
    assertThat(lines("TABLE v")).containsExactly("b|2");
    assertThat(lines(grants)).isEqualTo(before);
  }

  @Test
  void createsTheSchemaAndKeepsTheViewsIndexesInLine() {
    ViewName name = new ViewName("My Reports", "v");
    List<Column> columns = List.of(ID, new Column("tags", Type.JSONB, true));
    ViewTable.Index unnamed = new ViewTable.Index(null, false, "USING gin (tags) WHERE tags ? 'a'");
    String definitions =
        """
        SELECT substring(indexdef FROM 'USING.*') FROM pg_indexes
        WHERE schemaname = 'My Reports' AND indexname !~ '_key$' ORDER BY 1
        """;
    for (String order : List.of("id DESC", "id NULLS FIRST")) {
      List<ViewTable.Index> indexes =
          List.of(unnamed, new ViewTable.Index("by id", true, "(" + order + ")"));
      ViewTable table = new ViewTable(name, columns, List.of(0), indexes, false, 0);
      target.check(List.of(table));
      publish(generation(table), row(1, 1L, "{}"));
      assertThat(lines(definitions))
          .containsExactly(
              "USING btree (" + order + ")", "USING gin (tags) WHERE (tags ? 'a'::text)");
    }
    publish(generation(new ViewTable(name, columns, List.of(0), List.of(), false, 0)));
    assertThat(lines(definitions)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"DROP TABLE v", "ALTER TABLE v RENAME TO w"})
  void aTableThatIsGoneIsCreatedAgain(String sql) {
    publish(view(List.of(0), ID), row(1, 1L));
    database.execute(sql);
    publish(view(List.of(0), ID), row(1, 2L), row(1, 3L), row(-1, 2L));
    assertThat(lines("TABLE v")).containsExactly("3");
  }

  @Test
  void rowsThatDoNotAddUpAreARefusal() {
    Generation generation = view(List.of(0), ID, NAME);
    assertRefused(generation, "more often", () -> publish(generation, row(-1, 1L, "a")));
    publish(generation, row(1, 1L, "a"));
    assertRefused(
        generation, "share a key", () -> publish(generation, row(1, 1L, "a"), row(1, 1L, "b")));
  }
}
