package io.freshet.sql.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Dialect;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Token;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ViewsFileTest {
  private static final String VIEW = "CREATE MATERIALIZED VIEW v AS SELECT 1;\n";

  @TempDir Path folder;

  private static ViewsFile parse(String text) {
    return ViewsFile.parse("views.sql", text);
  }

  private static String query(ViewDefinition view) {
    return view.query().get(0).through(view.query().get(view.query().size() - 1));
  }

  @Test
  void whatPgDumpPrintsIsReadWithOneNotice() {
    ViewsFile file =
        parse(
            """
            \\restrict it's-a-key
            SET statement_timeout = 0;
            SELECT pg_catalog.set_config('search_path', '', false);
            CREATE MATERIALIZED VIEW IF NOT EXISTS public.totals (a, "B") USING heap
              WITH (fillfactor='70') TABLESPACE fast AS
             SELECT 1, 2
              WITH NO DATA;
            ALTER MATERIALIZED VIEW public.totals OWNER TO app;
            COMMENT ON MATERIALIZED VIEW public.totals IS 'a; CREATE INDEX';
            CREATE UNIQUE INDEX totals_a ON public.totals USING btree (a) WHERE (a > 0);
            create index on TOTALS ("B" DESC);
            GRANT SELECT ON TABLE public.totals TO reader;
            REFRESH MATERIALIZED VIEW public.totals;
            """);
    ViewDefinition view = file.views().get(0);
    assertThat(file.views()).hasSize(1);
    assertThat(view.name()).isEqualTo(new ViewName("public", "totals"));
    assertThat(view.columnNames()).extracting(Token::text).containsExactly("a", "B");
    assertThat(query(view)).isEqualTo("SELECT 1, 2");
    assertThat(view.indexes())
        .containsExactly(
            new ViewTable.Index("totals_a", true, "USING btree (a) WHERE (a > 0)"),
            new ViewTable.Index(null, false, "(\"B\" DESC)"));
    assertThat(file.notices()).singleElement().asString().startsWith("views.sql:1:1: skipped 7 ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT ';'",
        "SELECT E'\\';'",
        "SELECT '\\', 1",
        "SELECT $a$ ; $$ $a$",
        "SELECT 1 AS \";\"\"\"",
        "SELECT /* ; /* ; */ ; */ 1",
        "SELECT -- ;\r\n1",
        "SELECT 1 +/* ; */ 2"
      })
  void aSemicolonInQuotesOrCommentsEndsNothing(String query) {
    ViewsFile file = parse(VIEW + ";; create Materialized view w as " + query);
    assertThat(file.views()).extracting(ViewsFileTest::query).containsExactly("SELECT 1", query);
    assertThat(file.notices()).isEmpty();
  }

  @Test
  void whatPgDumpAddsUnderItsOptionsIsSkippedToo() {
    ViewsFile file =
        parse(
            """
            BEGIN;
            SET search_path = "$user", public, pg_catalog;
            DROP INDEX IF EXISTS s.i;
            DROP MATERIALIZED VIEW IF EXISTS s.v;
            DROP SCHEMA s;
            CREATE SCHEMA s;
            CREATE MATERIALIZED VIEW s.v AS SELECT 1 AS a;
            ALTER TABLE ONLY s.v ALTER COLUMN a SET (n_distinct=5);
            SECURITY LABEL FOR anon ON MATERIALIZED VIEW s.v IS 'x';
            SELECT * FROM pg_catalog.pg_restore_relation_stats('relname', 'v');
            ALTER DEFAULT PRIVILEGES IN SCHEMA s GRANT SELECT ON TABLES TO reader;
            COMMIT;
            """);
    assertThat(file.views()).extracting(ViewsFileTest::query).containsExactly("SELECT 1 AS a");
    assertThat(file.notices()).singleElement().asString().contains("skipped 11 ");
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void whatEditorsLeaveBetweenStatementsIsBlank(Dialect dialect) {
    String text =
        VIEW + "\uFEFF-- appended\r\r\n\u00A0\u200B" + VIEW.replace(" v ", " w ") + "\032";
    assertThat(ViewsFile.parse("views.sql", text, dialect).views())
        .extracting(view -> view.name().name())
        .containsExactly("v", "w");
  }

  @Test
  void aCommentOfMysqlsDoesNotSwallowTheLinesThatAnEditorShowsAfterIt() {
    String text = "CREATE MATERIALIZED VIEW v AS SELECT a FROM t -- why\rWHERE a > 0";
    assertThatThrownBy(() -> ViewsFile.parse("views.sql", text, Dialect.MYSQL))
        .hasMessageStartingWith("views.sql:2:1: this follows a comment");
  }

  @Test
  void allClausesAreReadInAnyOrder() {
    ViewDefinition view =
        parse(
                """
                CREATE MATERIALIZED VIEW v (a) KEEP DELTAS FOR INTERVAL '2' hour
                  refresh fast on change of t, s."U" max '1 min' min '0' in group "G"
                  ON PREBUILT TABLE AS SELECT 1;
                CREATE INDEX ON v (a)""")
            .views()
            .get(0);
    assertThat(view.prebuilt()).isTrue();
    assertThat(view.indexes()).hasSize(1);
    assertThat(view.keepDeltas().value()).isEqualTo(7_200_000);
    assertThat(view.refresh().demands(Method.FAST)).isTrue();
    assertThat(view.refresh().timing().value())
        .hasToString("ON CHANGE MIN '0 seconds' MAX '1 minute'");
    assertThat(view.refresh().watched()).map(Object::toString).containsExactly("t", "s.U");
    assertThat(view.refresh().group().value()).isEqualTo("G");
  }

  @Test
  void aFileWithoutAViewKeepsWhatThatStatedForItsGroup() {
    ViewsFile file =
        parse(
            """
            CREATE MATERIALIZED VIEW a REFRESH COMPLETE ON DEMAND IN GROUP g AS SELECT 1;
            CREATE MATERIALIZED VIEW b REFRESH IN GROUP g AS WITH a AS (SELECT 1) TABLE a;
            CREATE MATERIALIZED VIEW c AS TABLE public.b;
            CREATE MATERIALIZED VIEW d REFRESH ON CHANGE OF c AS SELECT 1;
            """);
    List<ViewDefinition> rest =
        file.without(Set.of(new ViewName("public", "a"), name("x"))).views();
    assertThat(rest).extracting(view -> view.name().name()).containsExactly("b", "c", "d");
    assertThat(rest.get(0).refresh().demands(Method.COMPLETE)).isTrue();
    assertThat(rest.get(0).refresh().timing().value()).isEqualTo(Timing.ON_DEMAND);
    assertThat(file.without(Set.of(name("a"), name("b"), name("c"), name("d"))).views()).isEmpty();
    assertThatThrownBy(() -> file.without(Set.of(name("b"))))
        .isInstanceOfSatisfying(
            FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.VIEW_IN_USE))
        .hasMessageContaining("c reads it");
    assertThatThrownBy(() -> file.without(Set.of(name("c")))).hasMessageContaining("d reads it");
  }

  private static ViewName name(String name) {
    return new ViewName(null, name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a REFRESH ON DEMAND IN GROUP g | b REFRESH EVERY '1h' IN GROUP g  | 2:36: the group g has two timings: EVERY '1 hour' here, and ON DEMAND on line 1
          a REFRESH FAST IN GROUP g      | b REFRESH COMPLETE IN GROUP g    | 2:36: the group g has two methods
          a REFRESH ON COMMIT IN GROUP g | b REFRESH COMPLETE IN GROUP g    | 1:36: a COMPLETE view cannot be refreshed ON COMMIT
          a REFRESH IN GROUP b           | public.b                         | 1:45: the group b has the name of the view on line 2
          a REFRESH IN GROUP "s.b"       | s.b                              | 1:45: the group s.b has the name of the view on line 2
          a KEEP DELTAS FOR '1d'         | delta_a                          | 1:28: KEEP DELTAS needs the name delta_a
          "s.b"                          | s.b                              | 2:26: view s.b is already defined on line 1
          """)
  void twoViewsThatClashAreReportedAtAPlace(String first, String second, String message) {
    String view = "CREATE MATERIALIZED VIEW %s AS SELECT 1;\n";
    assertThatThrownBy(() -> parse(view.formatted(first) + view.formatted(second)))
        .hasMessageStartingWith("views.sql:" + message);
  }

  @Test
  void theTableOfDeltasMustHaveANameThatFits() {
    String view = "CREATE MATERIALIZED VIEW %s KEEP DELTAS FOR '1d' AS SELECT 1";
    assertThat(parse(view.formatted("a".repeat(57))).views()).hasSize(1);
    assertThatThrownBy(() -> parse(view.formatted("é".repeat(29))))
        .hasMessageContaining("longer than PostgreSQL's 63 bytes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          w REFRESH COMPLETE ON COMMIT AS SELECT 1    | 2:45: a COMPLETE view cannot be refreshed ON COMMIT
          w REFRESH ON SUNDAY AS SELECT 1             | 2:39: syntax error: expected COMMIT, DEMAND or CHANGE
          w REFRESH FAST REFRESH FAST AS SELECT 1     | 2:41: REFRESH is given twice
          w REFRESH ON CHANGE MIN '2s' MAX '1s' AS    | 2:50: MIN is above MAX
          w REFRESH ON CHANGE MAX '0' AS SELECT 1     | 2:50: the interval after MAX is out of range
          w REFRESH EVERY '99 ms' AS SELECT 1         | 2:42: the interval after EVERY is out of range
          w REFRESH EVERY '367 days' AS SELECT 1      | 2:42: the interval after EVERY is out of range
          w REFRESH EVERY '1 month' AS SELECT 1       | 2:42: months and years have no exact length
          w REFRESH EVERY 'P1Y' AS SELECT 1           | 2:42: months and years have no exact length
          w REFRESH EVERY '-1 day' AS SELECT 1        | 2:42: "'-1 day'" is not a length of time
          w REFRESH EVERY '1 day ago' AS SELECT 1     | 2:42: "'1 day ago'" is not a length of time
          w REFRESH EVERY '1,5 h' AS SELECT 1         | 2:42: "'1,5 h'" is not a length of time
          w REFRESH EVERY '' AS SELECT 1              | 2:42: "''" is not a length of time
          w REFRESH EVERY 5 minutes AS SELECT 1       | 2:42: syntax error: expected an interval in single quotes
          w REFRESH ON DEMAND IN GROUP default AS TABLE t | 2:55: the group default is always FAST ON COMMIT
          w REFRESH COMPLETE KEEP DELTAS FOR '1d' AS TABLE t | 2:45: KEEP DELTAS needs a fast view
          w KEEP DELTAS AS SELECT 1                   | 2:40: syntax error: expected FOR
          "default" AS SELECT 1                       | 2:26: a view named default
          w AS WITH x AS (DELETE FROM t) SELECT 1     | 2:42: a view's query cannot change rows
          w AS WITH x AS (SELECT 1) UPDATE t SET a=1  | 2:52: a view's query cannot change rows
          w AS SELECT id FROM t FOR KEY SHARE         | 2:48: a view's query cannot lock rows
          public.V AS SELECT 1                        | 2:26: view public.v is already defined on line 1
          _freshet_x AS SELECT 1                      | 2:26: names that start with _freshet
          AS SELECT 1                                 | 2:26: syntax error: expected a name
          w SELECT 1                                  | 2:28: syntax error: expected AS, but found "SELECT"
          w AS                                        | 2:30: syntax error: expected a query
          w AS DELETE FROM t                          | 2:31: syntax error: expected a query
          w AS SELECT (1                              | 2:38: syntax error: "(" is never closed
          w AS SELECT 1) UNION (SELECT 2              | 2:39: syntax error: ")" closes nothing
          w AS SELECT '😀', 'a                        | 2:43: unterminated string
          w AS SELECT "a                              | 2:38: unterminated quoted name
          w AS SELECT $q$ $$                          | 2:38: unterminated dollar-quoted string
          w AS SELECT /* /* */ 1                      | 2:38: unterminated comment
          w AS SELECT 1 CREATE INDEX ON w (a)         | 2:40: the statement before this one has no end
          w AS SELECT 1; SET a = 1 CREATE INDEX ON w  | 2:51: the statement before this one has no end
          w AS SELECT 1; CREATE VIEW x AS SELECT 1    | 2:48: a views file holds only
          w AS SELECT 1; DROP MATERIALIZED VIEW w     | 2:64: a views file cannot drop the view w
          w AS SELECT 1; SET search_path TO public, s | 2:45: a views file cannot set the search path
          w AS SELECT 1; SELECT pg_catalog.set_config('search_path', 's', false) | 2:70: a views file cannot set the search path
          w AS SELECT 1; SET TIME ZONE 'Asia/Tokyo'   | 2:45: a views file cannot set the time zone
          w AS SELECT 1; SET standard_conforming_strings = off | 2:45: a views file cannot turn
          w AS SELECT 1; \\i more.sql                  | 2:41: only psql can follow
          w AS SELECT 1; BEGIN CREATE INDEX ON w (a)  | 2:47: the statement before this one has no end
          w AS SELECT 1; DROP TABLE t                 | 2:41: a views file holds only
          w AS SELECT 1; CREATE INDEX ON t (a)        | 2:57: the index is on t, which is no earlier view
          w AS SELECT 1; CREATE INDEX v ON w (a)      | 2:54: the name "v" is already taken
          """)
  void aMistakeIsReportedAtItsPlace(String rest, String message) {
    assertThatThrownBy(() -> parse(VIEW + "CREATE MATERIALIZED VIEW " + rest))
        .isInstanceOfSatisfying(
            FreshetException.class, e -> assertThat(e.code().exitStatus()).isEqualTo(2))
        .hasMessageStartingWith("views.sql:" + message);
  }

  @Test
  void namesAreFoldedAndCutAsTheSourceDoes() {
    String text =
        "CREATE MATERIALIZED VIEW ÄB AS SELECT 1; CREATE MATERIALIZED VIEW U&\"\\0041\" AS SELECT 1;"
            + "CREATE MATERIALIZED VIEW "
            + "é".repeat(40)
            + " AS SELECT 1";
    assertThat(parse(text).views())
        .extracting(view -> view.name().name())
        .containsExactly("Äb", "A", "é".repeat(31));
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,true",
    "UTF-16LE,true",
    "UTF-16BE,true",
    "UTF-16LE,false",
    "UTF-16BE,false",
  })
  void filesFromOtherEditorsAreRead(String charset, boolean marked) throws IOException {
    String text = (marked ? "\uFEFF" : "") + "-- é\r\n\rCREATE MATERIALIZED VIEW é AS SELECT 1\r\n";
    Path file = Files.writeString(folder.resolve("views.sql"), text, Charset.forName(charset));
    ViewDefinition view = ViewsFile.parse(file.toString(), ViewsFile.readText(file)).views().get(0);
    assertThat(ViewsFile.readText(file)).isEqualTo(text.replace("\uFEFF", ""));
    assertThat(view.name().name()).isEqualTo("é");
    assertThat(view.place()).hasToString(file + ":3:26");
  }

  @Test
  void whatIsNoViewsFileIsRefusedByName() throws IOException {
    Path latin = Files.writeString(folder.resolve("a"), "\n-- é ", StandardCharsets.ISO_8859_1);
    Path huge = Files.writeString(folder.resolve("b"), " ".repeat(Limits.FILE_BYTES + 1));
    assertThatThrownBy(() -> ViewsFile.readText(latin))
        .hasMessageContaining("a:2:4: the text holds bytes");
    assertThatThrownBy(() -> ViewsFile.readText(huge)).hasMessageContaining("larger than 8 MiB");
    assertThatThrownBy(() -> ViewsFile.readText(folder)).hasMessageContaining("is a directory");
    assertThatThrownBy(() -> ViewsFile.readText(folder.resolve("c")))
        .hasMessageContaining("no such file");
    assertThatThrownBy(() -> parse("-- nothing")).hasMessageContaining("defines no view");
    assertThatThrownBy(() -> parse("SET a = '\0'"))
        .hasMessageContaining("1:10: the text holds a NUL");
  }

  @Test
  void aLoneQueryIsOneStatement() {
    assertThat(query(ViewsFile.ofQuery(" SELECT 1; ").views().get(0))).isEqualTo("SELECT 1");
    assertThatThrownBy(() -> ViewsFile.ofQuery("SELECT 1; SELECT 2"))
        .hasMessageStartingWith("query:1:11: a second statement");
    assertThatThrownBy(() -> ViewsFile.ofQuery(";")).hasMessageContaining("the query is empty");
  }

  @Test
  void aFileCutOrDamagedAnywhereGivesViewsOrAnError() {
    String text =
        "CREATE MATERIALIZED VIEW s.\"v\" (a) WITH (x=1) REFRESH FAST AS SELECT E'\\x41\\', U&'\\+01F600'"
            + " UESCAPE '!', $a$b$a$, 1.5e3 /* c */ [1] WITH DATA; CREATE UNIQUE INDEX i ON s.v (a); \\q";
    int refused = 0;
    for (int i = 0; i < text.length(); i++) {
      for (String damaged :
          List.of(text.substring(0, i), text.substring(0, i) + text.substring(i + 1))) {
        try {
          assertThat(parse(damaged).views()).hasSize(1);
        } catch (FreshetException e) {
          assertThat(e.getMessage()).startsWith("views.sql:1:");
          refused++;
        }
      }
    }
    assertThat(refused).isPositive();
  }
}
