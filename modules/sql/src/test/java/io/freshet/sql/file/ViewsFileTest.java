package io.freshet.sql.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.token.Limits;
import io.freshet.sql.token.Token;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  @ParameterizedTest
  @ValueSource(strings = {"REFRESH FAST", "REFRESH FORCE ON COMMIT", "refresh on commit"})
  void fastRefreshOnCommitIsAccepted(String clause) {
    assertThat(parse("CREATE MATERIALIZED VIEW v " + clause + " AS SELECT 1").views()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          w REFRESH FAST ON DEMAND AS SELECT 1        | 2:41: ON DEMAND is not available
          w REFRESH EVERY '1 day' AS SELECT 1         | 2:36: EVERY is not available
          w REFRESH ON CHANGE OF t AS SELECT 1        | 2:36: ON CHANGE is not available
          w REFRESH ON COMMIT IN GROUP g AS SELECT 1  | 2:46: IN GROUP is not available
          w ON PREBUILT TABLE AS SELECT 1             | 2:28: ON PREBUILT TABLE is not available
          w KEEP DELTAS FOR '1 day' AS SELECT 1       | 2:28: KEEP DELTAS is not available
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
    ViewDefinition view = ViewsFile.read(file).views().get(0);
    assertThat(view.name().name()).isEqualTo("é");
    assertThat(view.place()).hasToString(file + ":3:26");
  }

  @Test
  void whatIsNoViewsFileIsRefusedByName() throws IOException {
    Path latin = Files.writeString(folder.resolve("a"), "\n-- é ", StandardCharsets.ISO_8859_1);
    Path huge = Files.writeString(folder.resolve("b"), " ".repeat(Limits.FILE_BYTES + 1));
    assertThatThrownBy(() -> ViewsFile.read(latin))
        .hasMessageContaining("a:2:4: the text holds bytes");
    assertThatThrownBy(() -> ViewsFile.read(huge)).hasMessageContaining("larger than 8 MiB");
    assertThatThrownBy(() -> ViewsFile.read(folder)).hasMessageContaining("is a directory");
    assertThatThrownBy(() -> ViewsFile.read(folder.resolve("c")))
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
