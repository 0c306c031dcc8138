package io.freshet.topology;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.source.Source;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.answer.Comparison;
import io.freshet.sql.answer.Difference;
import io.freshet.sql.answer.Latitude;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Program;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares the topology's answers with PostgreSQL's where SQL lets them differ, and they do: that
 * is no alarm, and a changed, a missing and an extra row still are.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LatitudeTest {
  private static final String TABLES =
      """
      CREATE TABLE shops (id int PRIMARY KEY, name text NOT NULL, rate numeric);
      CREATE TABLE sales (
        id int PRIMARY KEY, shop int NOT NULL, score int, price numeric(8,2), day date, item text,
        f float8, r real, balance float8, n numeric, zero float8, span interval, doc jsonb, pad bpchar);
      INSERT INTO shops SELECT i, 'shop ' || i, i / 2.0 FROM generate_series(0, 4) i;
      INSERT INTO sales
      SELECT i, i % 5, i % 7, i * 1.37, date '2024-01-01' + i * 9, 'item, ' || i,
        0.1 * i + 1.0 / i, 0.1 * i + 1.0 / i,
        CASE WHEN i % 5 > 0 THEN 0.1 * i WHEN i > 100 THEN 0.1 * i ELSE -0.1 * (i + 100) END,
        round(i % 3, 1 + i % 4), CASE WHEN i % 2 = 0 THEN float8 '-0' ELSE 0 END,
        CASE WHEN i % 2 = 0 THEN interval '24 hours' ELSE '1 day' END * (1 + i % 3),
        jsonb_build_object('n', round(i % 3, 1 + i % 4)), rpad((i % 3)::text, 1 + i % 4)
      FROM generate_series(1, 200) i ORDER BY i % 4 DESC, i % 2, md5(i::text);
      UPDATE sales SET id = id WHERE id % 2 = 1;
      ANALYZE
      """;

  private final TestDatabase database = PostgresServer.shared().createDatabase();
  private final Source source;

  @TempDir Path scratch;

  LatitudeTest() {
    database.execute(TABLES);
    DatabaseUrl url = new DatabaseUrl(database.url());
    source = Connector.serving(url).openSource(url, "latitude");
  }

  @AfterAll
  void close() {
    source.close();
    database.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT shop, count(*), sum(score), sum(price), avg(price), max(price) FROM sales GROUP BY 1",
        "SELECT shop, sum(n), avg(n), stddev(n), count(DISTINCT n), sum(span) FROM sales GROUP BY 1",
        "SELECT name, rate, f, doc FROM sales JOIN shops ON shops.id = shop WHERE f > 3",
        "SELECT s.id, s.rate, sum(price) FROM shops s JOIN sales ON s.id = shop GROUP BY s.id",
        "SELECT extract(year FROM day), round(n), sum(price * score) FROM sales GROUP BY 1, 2",
        "SELECT max(total) FROM (SELECT sum(price * score) AS total FROM sales GROUP BY shop) s",
        "SELECT item, f FROM sales ORDER BY score, id LIMIT 9",
        "SELECT score FROM sales ORDER BY score LIMIT 40",
        "SELECT item FROM sales ORDER BY score FETCH FIRST 3 ROWS WITH TIES",
        "SELECT shop, sum(price) FROM sales GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3",
        "SELECT DISTINCT ON (shop) shop, item FROM sales ORDER BY shop, score, id",
        "SELECT DISTINCT ON (shop) name FROM sales JOIN shops ON shops.id = shop ORDER BY shop",
        "SELECT count(*) FROM (SELECT item FROM sales ORDER BY score LIMIT 9) s",
        "SELECT shop, string_agg(item, ';' ORDER BY id), array_agg(DISTINCT score),"
            + " array_agg(score ORDER BY score), jsonb_object_agg(id, item) FROM sales GROUP BY 1",
        "SELECT mode() WITHIN GROUP (ORDER BY shop), mode() WITHIN GROUP (ORDER BY shop DESC) FROM sales",
        "SELECT id, rank() OVER w, sum(price) OVER w FROM sales WINDOW w AS (ORDER BY score)",
        "SELECT id, row_number() OVER w, lag(f) OVER w FROM sales WINDOW w AS (ORDER BY score, id)",
        "SELECT score, row_number() OVER w, lag(score) OVER w FROM sales WINDOW w AS (ORDER BY score)"
      })
  void aQueryWithOneAnswerIsExact(String query) {
    View view = new View(query);

    assertThat(view.latitude.isExact()).isTrue();
    assertThat(view.compare(view.rows).isNone()).isTrue();
  }

  /** The second field is a wrong value for the last column. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT shop, sum(f) FROM sales GROUP BY 1 | 420.5
          SELECT avg(f), variance(f), stddev_pop(f) FROM sales GROUP BY shop | 5
          SELECT shop, sum(r) FROM sales GROUP BY 1 | 9000
          SELECT shop, avg(r), var_pop(r) FROM sales GROUP BY 1 | 30
          SELECT shop, sum(balance) FROM sales GROUP BY 1 | 0.01
          SELECT shop, sum(f), count(*) FROM sales GROUP BY 1 | 41
          SELECT shop, coalesce(100 * sum(f) / count(*), 0) FROM sales GROUP BY 1 | 1000
          SELECT shop, sum(f), round(avg(f)::numeric, 2) FROM sales GROUP BY 1 | 3.50
          SELECT id, sum(f) OVER (PARTITION BY shop ORDER BY id) FROM sales | 0.5
          SELECT name, t FROM shops JOIN (SELECT shop, sum(f) t FROM sales GROUP BY 1) s ON id = shop | 1
          SELECT shop, sum(f) FROM sales GROUP BY 1 ORDER BY 2 LIMIT 4 | 1
          SELECT shop, array_agg(id) FROM sales GROUP BY 1 | {1,2}
          SELECT shop, array_agg(ARRAY[id, score] ORDER BY score) FROM sales GROUP BY 1 | {{1,2}}
          SELECT shop, string_agg(item, ', ') FROM sales GROUP BY 1 | item, 1
          SELECT shop, string_agg(item, '') FROM sales GROUP BY 1 | item, 1
          SELECT shop, string_agg(convert_to(item, 'UTF8'), ',') FROM sales GROUP BY 1 | item, 1
          SELECT shop, array_to_string(array_agg(item), ';') FROM sales GROUP BY 1 | item, 1
          SELECT shop, coalesce(json_agg(item), '[]') FROM sales GROUP BY 1 | []
          SELECT shop, json_object_agg(id, item) FROM sales GROUP BY 1 | {}
          SELECT shop, jsonb_build_object('all', jsonb_agg(doc)) FROM sales GROUP BY 1 | {"all": []}
          SELECT json_agg(s), count(*) FROM (SELECT item, id FROM sales) s | 3
          SELECT array_agg(id), cardinality(array_agg(id)) FROM sales GROUP BY shop | 39
          SELECT count(*), n FROM sales GROUP BY n | 1.01
          SELECT count(*), n * 2 FROM sales WHERE n > 0 GROUP BY n HAVING n < 9 | 7
          SELECT DISTINCT shop, zero FROM sales WHERE shop > 0 OR id = 10 | 1e-300
          SELECT DISTINCT shop, span FROM sales | 25:00:00
          SELECT DISTINCT doc FROM sales | {"n": 7}
          SELECT DISTINCT pad FROM sales | 7
          SELECT shop, min(n), max(n) FROM sales GROUP BY 1 | 2.001
          SELECT shop, array_agg(DISTINCT n) FROM sales GROUP BY 1 | {0,2,1}
          """)
  void answersThatDifferOnlyWithinTheLatitudeAreTheSame(String query, String wrong) {
    View view = new View(query);

    assertThat(view.compare(Latitude.NONE, view.rows).isNone()).as("the data differs").isFalse();
    assertThat(view.compare(view.rows))
        .isEqualTo(new Difference(view.rows.size(), 0, 0, List.of(), null));
    view.assertFaultsAreCaught(0, wrong);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT item, score FROM sales ORDER BY score LIMIT 40 | 6
          SELECT item, score FROM sales ORDER BY score DESC OFFSET 10 LIMIT 60 | 0
          SELECT DISTINCT ON (shop) item, shop, score FROM sales ORDER BY shop, score | 1
          SELECT id, row_number() OVER (ORDER BY score) FROM sales | 201
          SELECT row_number() OVER (ORDER BY score), item FROM sales | other
          SELECT sum(price) OVER (ORDER BY score ROWS 2 PRECEDING), id FROM sales | 0
          SELECT lag(item) OVER (ORDER BY score), id FROM sales | 0
          SELECT * FROM (SELECT item, shop, row_number() OVER (PARTITION BY shop ORDER BY score) n FROM sales) s WHERE n <= 3 | 4
          SELECT jsonb_object_agg(score, item), shop FROM sales GROUP BY shop | 9
          SELECT n::text, count(*) FROM sales GROUP BY n | 1
          SELECT sum(f)::text, shop FROM sales GROUP BY shop | 9
          """)
  void whatIsOpenIsUndecidedAndTheRestIsStillDecided(String query, String wrong) {
    View view = new View(query);

    Difference difference = view.compare(view.rows);
    assertThat(difference.isNone()).as("the data differs").isFalse();
    assertThat(difference.undecided()).contains("may be right");
    view.assertFaultsAreCaught(0, wrong);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT shop FROM sales GROUP BY 1 HAVING sum(balance) <> 0",
        "SELECT shop, count(*) FROM (SELECT * FROM sales ORDER BY score LIMIT 9) s GROUP BY 1",
        "SELECT name FROM shops WHERE id IN (SELECT shop FROM sales ORDER BY score LIMIT 2)",
        "SELECT DISTINCT s FROM (SELECT sum(f) s FROM sales GROUP BY shop) sums"
      })
  void latitudeThatDecidesWhichRowsThereAreLeavesAllUndecided(String query) {
    View view = new View(query);

    Difference difference = view.compare(List.of());
    assertThat(difference.missing()).isPositive();
    assertThat(difference.undecided()).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT score, item FROM sales WHERE score > 0 OR id = 7 ORDER BY score LIMIT 9",
        "SELECT score, item FROM sales WHERE id < 8 ORDER BY score DESC LIMIT 9",
        "SELECT score, shop, item FROM (SELECT *, row_number() OVER (PARTITION BY shop ORDER BY"
            + " score) place FROM sales WHERE score > 0 OR id = 7) s WHERE place <= 3"
      })
  void aRowThatIsNotTiedAtTheCutIsCertain(String query) {
    View view = new View(query);
    Row best = view.rows.stream().filter(row -> row.get(0).equals(0L)).findFirst().orElseThrow();

    view.assertFaultsAreCaught(view.rows.indexOf(best), "other");
  }

  @Test
  void roundingCanTurnTheLeastErrorIntoAStep() {
    View view = new View("SELECT round(sum(f)::numeric, 1) FROM (VALUES (0.25::float8)) v (f)");

    assertThat(view.compare(List.of(view.parse(List.of("0.2")))).undecided()).isNotNull();
    view.assertFaultsAreCaught(0, "0.1");
  }

  @Test
  void oneElementInPlaceOfAnotherIsCaught() {
    View view = new View("SELECT string_agg(id::text, ',') FROM sales WHERE id IN (1, 2, 34)");

    assertThat(view.compare(List.of(Row.of("34,2,1"))).isNone()).isTrue();
    view.assertFaultsAreCaught(0, "3,2,14");
    view.assertFaultsAreCaught(0, "1,2,34,1");
  }

  /** A query, with the topology's answer and the source's. */
  private final class View {
    final Latitude latitude;
    final List<Row> rows;
    private final List<Type> types;
    private final List<Row> answer;

    View(String query) {
      // Numbering the columns spares the queries from naming them apart.
      int width = database.rows(query).get(0).size();
      String names = String.join(", ", "abcdefgh".substring(0, width).split(""));
      PlannedView planned =
          new Planner(source.catalog())
              .plan(
                  ViewsFile.parse(
                      "views.sql", "CREATE MATERIALIZED VIEW v (" + names + ") AS " + query))
              .get(0);
      Program program = requireNonNull(planned.program(), planned.reasons().toString());
      LocalPipeline pipeline = new LocalPipeline(database, 1, 200_000, 1);
      pipeline.add("v", program, planned.tables());
      pipeline.catchUp();
      assertThat(pipeline.error("v")).isEmpty();
      latitude = Latitude.of(program);
      types = program.plan().types();
      rows = pipeline.rows("v").stream().map(this::parse).toList();
      answer = database.rows(query).stream().map(this::parse).toList();
    }

    Row parse(List<@Nullable String> texts) {
      Object[] values = new Object[texts.size()];
      Arrays.setAll(
          values, i -> texts.get(i) == null ? null : ValueText.parse(texts.get(i), types.get(i)));
      return Row.of(values);
    }

    /** Changes the last column of a row, drops the row, and doubles it. */
    void assertFaultsAreCaught(int index, String wrong) {
      Row row = rows.get(index);
      int last = row.size() - 1;
      Object[] values = new Object[row.size()];
      Arrays.setAll(values, i -> i < last ? row.get(i) : ValueText.parse(wrong, types.get(last)));
      assertWrong(index, List.of(Row.of(values)), 1, 1);
      assertWrong(index, List.of(), 1, 0);
      assertWrong(index, List.of(row, row), 0, 1);
    }

    private void assertWrong(int index, List<Row> replacement, long missing, long extra) {
      List<Row> table = new ArrayList<>(rows);
      table.remove(index);
      table.addAll(replacement);
      assertThat(compare(table))
          .as("with %s for %s", replacement, rows.get(index))
          .extracting(Difference::missing, Difference::extra, Difference::undecided)
          .containsExactly(missing, extra, null);
    }

    Difference compare(List<Row> table) {
      return compare(latitude, table);
    }

    Difference compare(Latitude allowed, List<Row> table) {
      List<Column> columns = types.stream().map(type -> new Column("c", type, true)).toList();
      try (Comparison comparison = new Comparison(columns, allowed, scratch)) {
        answer.forEach(row -> comparison.expected(new WeightedRow(row, 1)));
        table.forEach(row -> comparison.actual(new WeightedRow(row, 1)));
        return comparison.finish();
      }
    }
  }
}
