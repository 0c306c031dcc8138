package io.freshet.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Dialect;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.parse.ParsedQuery;
import io.freshet.sql.parse.Refusal;
import io.freshet.sql.token.Token;
import java.util.List;

/** The views file, the lexers and the spellers. */
class ViewsFuzzTest {
  @FuzzTest
  void postgresFile(byte[] bytes) {
    readFile(bytes, Dialect.POSTGRESQL);
  }

  @FuzzTest
  void mysqlFile(byte[] bytes) {
    readFile(bytes, Dialect.MYSQL);
  }

  @FuzzTest
  void postgresQuery(byte[] bytes) {
    parseQuery(bytes, Dialect.POSTGRESQL);
  }

  @FuzzTest
  void mysqlQuery(byte[] bytes) {
    parseQuery(bytes, Dialect.MYSQL);
  }

  /** The text that is sent to the source must hold just the tokens that were checked. */
  private static void readFile(byte[] bytes, Dialect dialect) {
    List<ViewDefinition> views;
    try {
      views = ViewsFile.parse("views.sql", new String(bytes, UTF_8), dialect).views();
    } catch (FreshetException refusal) {
      assertPlaced(refusal, "views.sql");
      return;
    }
    for (ViewDefinition view : views) {
      List<Token> query = view.query();
      String text = query.get(0).through(query.get(query.size() - 1));
      assertThat(
              ViewsFile.ofQuery(text + " WITH DATA", dialect).views().get(0).query().stream()
                  .map(Token::text))
          .containsExactlyElementsOf(query.stream().map(Token::text).toList());
    }
  }

  private static void parseQuery(byte[] bytes, Dialect dialect) {
    try {
      List<Token> query =
          ViewsFile.ofQuery(new String(bytes, UTF_8), dialect).views().get(0).query();
      ParsedQuery parsed =
          dialect == Dialect.MYSQL
              ? ParsedQuery.ofMysql(query, true)
              : ParsedQuery.ofPostgres(query);
      assertThat(parsed.place(parsed.root()).line()).isPositive();
    } catch (FreshetException refusal) {
      assertPlaced(refusal, "query");
    } catch (Refusal refusal) {
      assertThat(refusal.place().column()).isPositive();
    }
  }

  private static void assertPlaced(FreshetException refusal, String file) {
    assertThat(refusal.code().exitStatus()).isEqualTo(2);
    assertThat(refusal.getMessage()).matches("(?s)" + file + ":\\d+:\\d+: .+");
  }
}
