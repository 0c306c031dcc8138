package io.freshet.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.catalog.TableName;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadsTest {
  private static final TestDatabase DATABASE = PostgresServer.shared().createDatabase();
  private static final PostgresCatalog CATALOG = PostgresCatalogTest.catalogAt(DATABASE.url());

  @BeforeAll
  static void createObjects() {
    DATABASE.execute(
        """
        CREATE TABLE plain (id serial PRIMARY KEY, doc jsonb);
        CREATE TABLE whole (id int) PARTITION BY LIST (id);
        CREATE TABLE part PARTITION OF whole DEFAULT;
        CREATE TABLE parent (id int);
        CREATE TABLE child () INHERITS (parent);
        CREATE VIEW inner_view AS SELECT id FROM plain;
        CREATE VIEW outer_view AS TABLE inner_view;
        CREATE MATERIALIZED VIEW stored AS TABLE plain;
        CREATE FUNCTION fails() RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RAISE ''ran''; END';
        CREATE FUNCTION reads() RETURNS bigint STABLE RETURN (SELECT count(*) FROM parent)
        """);
  }

  @AfterAll
  static void close() {
    CATALOG.close();
    DATABASE.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT 1 FROM plain WHERE doc ? 'a' AND false -- none | [public.plain]
          SELECT (TABLE outer_view) FROM whole                  | [public.plain, public.whole]
          TABLE part                                            | [public.whole]
          TABLE parent                                          | [public.child, public.parent]
          TABLE stored                                          | [public.stored]
          SELECT fails(), 1 / 0, reads()                        | []
          SELECT FROM pg_class, plain_id_seq, information_schema.sql_parts | []
          """)
  void theRelationsThatHoldAQuerysRowsAreFoundWithoutRunningIt(String query, String tables) {
    assertThat(CATALOG.relationsRead(query)).hasToString(tables);
    assertThat(
            DATABASE.rows(
                "SELECT pid FROM pg_locks WHERE relation = 'plain'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"))
        .isEmpty();
  }

  @Test
  void aWrongQueryIsRejectedAndLeavesNothingBehind() {
    assertThatThrownBy(() -> CATALOG.relationsRead("SELECT nope FROM plain"))
        .isInstanceOf(QueryRejectedException.class);
    assertThat(CATALOG.relationsRead("TABLE child"))
        .containsExactly(new TableName("public", "child"));
  }

  @Test
  void onlyAUsersFunctionThatIsNotImmutableMayReadTables() {
    assertThat(CATALOG.functionsThatMayRead(List.of("now", "fails", "reads", "a,\"b")))
        .containsExactly("reads");
    assertThat(CATALOG.functionsThatMayRead(List.of())).isEmpty();
  }
}
