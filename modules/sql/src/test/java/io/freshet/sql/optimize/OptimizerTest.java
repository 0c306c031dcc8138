package io.freshet.sql.optimize;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.explain.PlanText;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Plan;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The shapes of plans, read as users read them. That their rows are right is tested in topology.
 */
class OptimizerTest {
  private static TestDatabase database;
  private static Source source;

  @BeforeAll
  static void open() {
    database = PostgresServer.shared().createDatabase();
    database.execute(
        """
        CREATE TABLE shops (id int PRIMARY KEY, city text NOT NULL, size int);
        CREATE TABLE items (id int PRIMARY KEY, kind text, code text);
        CREATE TABLE sales (id int PRIMARY KEY, shop int, item int, qty int NOT NULL,
          price numeric, at timestamptz);
        CREATE TABLE notes (shop int, body text, items int[])
        """);
    DatabaseUrl url = new DatabaseUrl(database.url());
    source = Connector.serving(url).openSource(url, "shapes");
  }

  @AfterAll
  static void close() {
    source.close();
    database.close();
  }

  private static PlannedView view(String query) {
    PlannedView view = new Planner(source.catalog()).plan(ViewsFile.ofQuery(query)).get(0);
    assertThat(view.reasons()).isEmpty();
    return view;
  }

  private static Plan plan(String query) {
    return requireNonNull(view(query).program()).plan();
  }

  private static void assertPlan(String query, String expected) {
    assertThat(String.join("\n", PlanText.plan(plan(query))) + "\n").isEqualTo(expected);
  }

  @Test
  void commaJoinsGetKeysAndReadOnlyWhatIsNeeded() {
    assertPlan(
        """
        SELECT city, kind, qty FROM shops, items, sales
        WHERE shops.id = shop AND items.id = item AND kind = 'tea' AND qty > 1
        """,
        """
        Project shops.city, items.kind, sales.qty
          Inner join on shops.id = sales.shop
            Scan public.shops (id, city)
            Project items.kind, sales.shop, sales.qty
              Inner join on items.id = sales.item
                Filter items.kind = 'tea'
                  Scan public.items (id, kind)
                Filter sales.qty > 1
                  Scan public.sales (shop, item, qty)
        """);
  }

  @Test
  void whatAllBranchesOfAnOrShareBecomesAKey() {
    assertPlan(
        """
        SELECT price FROM sales, items
        WHERE (items.id = item AND kind = 'tea' AND qty > 1)
          OR (kind = 'jam' AND items.id = item AND qty > 5)
        """,
        """
        Project sales.price
          Inner join on sales.item = items.id where ((items.kind = 'tea') AND (sales.qty > 1)) OR ((items.kind = 'jam') AND (sales.qty > 5))
            Filter (sales.qty > 1) OR (sales.qty > 5)
              Scan public.sales (item, qty, price)
            Filter (items.kind = 'tea') OR (items.kind = 'jam')
              Scan public.items (id, kind)
        """);
  }

  @Test
  void aFilterThatRejectsNullsNarrowsAnOuterJoin() {
    assertPlan(
        """
        SELECT city, qty FROM shops FULL JOIN sales ON shops.id = shop WHERE qty > 1
        """,
        """
        Project shops.city, sales.qty
          Left join on sales.shop = shops.id
            Filter sales.qty > 1
              Scan public.sales (shop, qty)
            Scan public.shops (id, city)
        """);
  }

  @Test
  void aFilterThatAcceptsNullsStaysAboveAnOuterJoin() {
    assertPlan(
        """
        SELECT city FROM shops LEFT JOIN sales ON shops.id = shop AND qty > 1 AND size > 2
        WHERE price IS NULL AND city = 'Oslo'
        """,
        """
        Project shops.city
          Filter sales.price IS NULL
            Left join on shops.id = sales.shop where shops.size > 2
              Filter shops.city = 'Oslo'
                Scan public.shops (id, city, size)
              Project sales.shop, sales.price
                Filter sales.qty > 1
                  Scan public.sales (shop, qty, price)
        """);
  }

  @Test
  void testedSubqueriesBecomeSemiAndAntiJoins() {
    assertPlan(
        """
        SELECT city FROM shops WHERE id IN (SELECT shop FROM sales WHERE qty > 1)
          AND NOT EXISTS (SELECT FROM notes WHERE shop = shops.id)
        """,
        """
        Project shops.city
          Anti join on shops.id = notes.shop
            Semi join on shops.id = sales.shop
              Scan public.shops (id, city)
              Project sales.shop
                Filter sales.qty > 1
                  Scan public.sales (shop, qty)
            Scan public.notes (shop)
        """);
  }

  @Test
  void whatCanFailStaysAboveTheJoinAndItsGuards() {
    assertPlan(
        """
        SELECT city FROM shops JOIN sales ON shops.id = shop
        WHERE 100 / qty > 1 AND qty < size
        """,
        """
        Project shops.city
          Inner join on shops.id = sales.shop where ((sales.qty < shops.size) IS TRUE) AND ((100 / sales.qty) > 1)
            Scan public.shops (id, city, size)
            Scan public.sales (shop, qty)
        """);
  }

  @Test
  void aKeyThatCanFailIsComputedAfterItsSidesFilters() {
    assertPlan(
        """
        SELECT qty FROM items JOIN sales ON code::int = item WHERE 10 / items.id > 1 AND kind = 'n'
        """,
        """
        Project sales.qty
          Inner join on items.code::integer = sales.item
            Project items.code::integer
              Filter (10 / items.id) > 1
                Filter items.kind = 'n'
                  Scan public.items (id, kind, code)
            Scan public.sales (item, qty)
        """);
  }

  @Test
  void aFilterPassesAGroupOnlyIfItCannotSplitIt() {
    assertPlan(
        """
        SELECT * FROM (SELECT price, count(*) n, max(qty) FROM sales GROUP BY price) g
        WHERE price > 1 AND price::text = '2.0' AND n > 1
        """,
        """
        Filter (price::text = '2.0') AND (count(*) > 1)
          Aggregate by price: count(*), max(qty)
            Filter price > 1
              Scan public.sales (qty, price)
        """);
  }

  @Test
  void aBoundedRankNumbersOnlyTheTopRows() {
    assertPlan(
        """
        SELECT id FROM (SELECT *, rank() OVER (PARTITION BY shop ORDER BY qty DESC) r FROM sales) s
        WHERE r < 4 AND shop > 1 AND item > 2
        """,
        """
        Project id
          Filter (rank() < 4) AND (item > 2)
            Window per shop by qty DESC: rank()
              Top 3 with ties per shop by qty DESC
                Filter shop > 1
                  Scan public.sales (id, shop, item, qty)
        """);
  }

  @Test
  void aWindowThatSeesLaterRowsKeepsThemAll() {
    assertPlan(
        """
        SELECT n FROM (SELECT row_number() OVER w r, lead(qty) OVER w n FROM sales
          WINDOW w AS (ORDER BY id)) s WHERE r <= 3
        """,
        """
        Project lead(qty)
          Filter row_number() <= 3
            Window by id: row_number(), lead(qty)
              Scan public.sales (id, qty)
        """);
  }

  @Test
  void copiesOfARankingStayOneSoThatTheyBreakTiesAlike() {
    assertPlan(
        """
        WITH best AS (SELECT DISTINCT ON (shop) * FROM sales ORDER BY shop, qty)
        SELECT id FROM best WHERE shop = 1 UNION ALL SELECT item FROM best
        """,
        """
        Union all
          Project id
            Filter shop = 1
              [1] Top 1 per shop by qty
                Scan public.sales (id, shop, item, qty)
          Project item
            Same as [1]
        """);
  }

  @Test
  void whatNobodyReadsIsNotComputed() {
    assertPlan(
        """
        SELECT qty FROM (SELECT qty, city, rank() OVER (ORDER BY price),
            EXISTS (SELECT FROM notes WHERE notes.shop = sales.shop)
          FROM sales LEFT JOIN shops ON shops.id = shop) s
        """,
        """
        Scan public.sales (qty)
        """);
  }

  @Test
  void aFilterPassesTheClock() {
    assertPlan(
        """
        SELECT count(*) FROM (SELECT * FROM sales WHERE at > now()) s WHERE qty > 1
        """,
        """
        Aggregate: count(*)
          Project nothing
            Filter compare(at, now()) > 0
              Threshold compare(at, now())
                Project at
                  Filter qty > 1
                    Scan public.sales (qty, at)
                Clock
        """);
  }

  @Test
  void tablesLinkedOnlyThroughTheOuterRowAreJoinedOnAKey() {
    assertPlan(
        """
        SELECT (SELECT count(*) FROM sales, notes WHERE sales.shop = s.id AND notes.shop = s.id)
        FROM shops s
        """,
        """
        Project coalesce(count(*), 0)
          Left join on shops.id = sales.shop AND shops.id = notes.shop
            Scan public.shops (id)
            Aggregate by sales.shop, notes.shop: count(*)
              Inner join on sales.shop = notes.shop
                Scan public.sales (shop)
                Scan public.notes (shop)
        """);
  }

  @Test
  void theSidesOfASelfJoinHaveDifferentNames() {
    assertPlan(
        """
        SELECT a.id, b.id AS other FROM shops a JOIN shops b ON a.city = b.city AND a.size < b.size
        """,
        """
        Project id, id#2
          Inner join on city = city#2 where size < size#2
            Scan public.shops (id, city, size)
            Scan public.shops (id, city, size)
        """);
  }

  @Test
  void anExpansionMovesIntoTheSideOfACrossProductThatItReads() {
    assertPlan(
        """
        SELECT body, kind FROM notes, items, unnest(notes.items) item WHERE item = items.id
        """,
        """
        Project notes.body, items.kind
          Inner join on items.id = unnest
            Scan public.items (id, kind)
            Project notes.body, unnest
              Expand unnest(notes.items)
                Scan public.notes (body, items)
        """);
  }

  @Test
  void aSubqueryThatLinksTwoTablesIsJoinedBetweenThem() {
    assertPlan(
        """
        SELECT city, kind FROM shops, items
        WHERE EXISTS (SELECT FROM sales WHERE shop = shops.id AND item = items.id)
        """,
        """
        Project shops.city, items.kind
          Inner join on sales.item = items.id
            Project shops.city, sales.item
              Inner join on shops.id = sales.shop
                Scan public.shops (id, city)
                Distinct sales.shop, sales.item
                  Scan public.sales (shop, item)
            Scan public.items (id, kind)
        """);
  }

  @Test
  void aJoinOnAnArraysMembersHasKeys() {
    assertPlan(
        """
        SELECT body, kind FROM notes LEFT JOIN items ON items.id = ANY (notes.items)
        """,
        """
        Project notes.body, items.kind
          Left join on notes.items = notes.items#2
            Scan public.notes (body, items)
            Project items.kind, notes.items
              Inner join on items.id = unnest
                Scan public.items (id, kind)
                Distinct notes.items, unnest
                  Project notes.items, unnest
                    Expand unnest(notes.items)
                      Distinct notes.items
                        Scan public.notes (items)
        """);
  }

  @Test
  void stateNamesWhatEachNodeStores() {
    assertThat(
            PlanText.state(
                plan(
                    """
                    SELECT city, sum(qty), max(price) FROM sales JOIN shops ON shops.id = shop
                    WHERE EXISTS (SELECT FROM notes WHERE notes.shop = shops.id)
                    GROUP BY city ORDER BY 2 DESC NULLS LAST LIMIT 5
                    """)))
        .containsExactlyElementsOf(
            """
        Inner join on sales.shop = shops.id: every left row (sales.shop, sales.qty, sales.price), and every right row (shops.id, shops.city)
        Semi join on shops.id = notes.shop: every left row (sales.qty, sales.price, shops.id, shops.city), and a count of right rows for each key
        Aggregate by shops.city: one entry for each group, and every input value of max(sales.price)
        Top 5 by sum(sales.qty) DESC NULLS LAST: every row (shops.city, sum(sales.qty), max(sales.price)), in order
        """
                .lines()
                .toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id         | id city | SELECT id, city, size FROM shops
                     | city    | SELECT city FROM shops
                     | shop    | SELECT * FROM notes WHERE shop > 0
          shop       | n       | SELECT shop, count(*) n, sum(qty) FROM sales GROUP BY shop
                     | n       | SELECT shop, count(*) n FROM sales GROUP BY shop, item
                     | n       | SELECT count(*) n FROM sales
          id         | id city | SELECT id, city FROM shops GROUP BY city, id
          id         | id city | SELECT s.id, city FROM sales s JOIN shops ON shops.id = shop
          id         | id      | SELECT s.id, city FROM sales s LEFT JOIN shops ON shops.id = shop
                     | id      | SELECT s.id FROM shops s JOIN sales ON s.id = shop
          a b        | a       | SELECT s.id a, x.id b FROM shops s LEFT JOIN sales x ON s.id = shop
                     |         | SELECT s.id a, x.id b FROM shops s FULL JOIN sales x ON s.id = shop
          shop       | qty     | SELECT DISTINCT ON (shop) shop, qty FROM sales ORDER BY shop, qty
          item place | place   | SELECT item, row_number() OVER (PARTITION BY item) place FROM sales
                     | place   | SELECT item, rank() OVER (PARTITION BY item) place FROM sales
                     | id      | SELECT id FROM shops UNION ALL SELECT id FROM items
                     | id      | SELECT id / 2 AS id FROM shops
          """)
  void aViewKnowsItsKeyAndWhatIsNeverNull(String key, String neverNull, String query) {
    ViewTable table = view(query).table();
    assertThat(names(table.key().stream().map(table.columns()::get))).isEqualTo(key);
    assertThat(names(table.columns().stream().filter(column -> !column.nullable())))
        .isEqualTo(neverNull);
  }

  private static @Nullable String names(Stream<Column> columns) {
    return columns.map(Column::name).reduce((left, right) -> left + " " + right).orElse(null);
  }
}
