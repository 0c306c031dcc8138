package io.freshet.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.explain.PlanText;
import io.freshet.sql.file.ViewsFile;
import io.freshet.testing.LongTest;
import io.freshet.testing.Oracle;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** The 22 queries of TPC-H at scale 0.01, held against PostgreSQL's answers as the data changes. */
class TpchTest {
  private static final double SCALE = 0.01;
  private static final int QUERIES = 22;
  private static final int ROUNDS = 3;

  private static final String KEYS =
      """
      ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
      ALTER TABLE nation ADD PRIMARY KEY (n_nationkey);
      ALTER TABLE part ADD PRIMARY KEY (p_partkey);
      ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey);
      ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey);
      ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
      ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
      ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber);
      CREATE INDEX ON lineitem (l_partkey, l_suppkey);
      CREATE INDEX ON orders (o_custkey);
      ANALYZE;
      SET jit = off
      """;

  /**
   * One round. {@code picked(key, n)} is true for about one key in n, and for other keys in each
   * round. The rows that some queries look for are too rare to be hit by chance, so some are made.
   */
  private static final String CHANGES =
      """
      CREATE OR REPLACE FUNCTION picked(key bigint, n int) RETURNS boolean LANGUAGE sql
        RETURN mod(hashint8extended(key, %1$d * 1000 + n), n) = 0;

      INSERT INTO orders
      SELECT o_orderkey + %1$d * 10000000, o_custkey + 1, o_orderstatus, o_totalprice + %1$d,
        o_orderdate + 30, o_orderpriority, o_clerk, o_shippriority, o_comment
      FROM orders WHERE picked(o_orderkey, 50) AND o_orderkey < 10000000;
      INSERT INTO lineitem
      SELECT l_orderkey + %1$d * 10000000, l_partkey, l_suppkey, l_linenumber, l_quantity + 20,
        l_extendedprice + %1$d, l_discount, l_tax, l_returnflag, l_linestatus, l_shipdate + 30,
        l_commitdate + 30, l_receiptdate + 35, l_shipinstruct, l_shipmode, l_comment
      FROM lineitem WHERE picked(l_orderkey, 50) AND l_orderkey < 10000000;

      UPDATE lineitem SET l_discount = 0.06, l_quantity = 1 + mod(l_partkey, 9), l_shipmode = 'AIR',
        l_shipinstruct = 'DELIVER IN PERSON', l_commitdate = l_commitdate + 20
      WHERE picked(l_orderkey * 8 + l_linenumber, 51);
      UPDATE orders SET o_orderdate = o_orderdate - 200, o_orderstatus = 'F',
        o_orderpriority = '1-URGENT', o_comment = 'special requests'
      WHERE picked(o_orderkey, 52);
      UPDATE customer SET c_nationkey = mod(c_nationkey + 7, 25), c_acctbal = c_acctbal + 3000,
        c_mktsegment = 'BUILDING'
      WHERE picked(c_custkey, 20);
      UPDATE part SET p_brand = 'Brand#23', p_container = 'MED BOX', p_name = 'forest green'
      WHERE picked(p_partkey, 100);
      UPDATE part SET p_brand = 'Brand#12', p_container = 'SM BOX', p_size = 3
      WHERE picked(p_partkey, 101);
      UPDATE part SET p_size = 15, p_type = 'PROMO BRASS' WHERE picked(p_partkey, 102);
      UPDATE part SET p_type = 'ECONOMY ANODIZED STEEL' WHERE picked(p_partkey, 22);
      UPDATE partsupp SET ps_supplycost = ps_supplycost / 2, ps_availqty = ps_availqty / 100
      WHERE picked(ps_partkey * 100 + ps_suppkey, 21);
      UPDATE supplier SET s_nationkey = (ARRAY[2, 3, 6, 7, 20])[1 + mod(s_suppkey, 5)],
        s_comment = 'Customer Complaints'
      WHERE picked(s_suppkey, 15);
      UPDATE nation SET n_regionkey = mod(n_regionkey + 1, 5) WHERE picked(n_nationkey, 8);

      DELETE FROM lineitem
      WHERE picked(l_orderkey, 53) OR picked(l_orderkey * 8 + l_linenumber, 103);
      DELETE FROM orders WHERE picked(o_orderkey, 53) OR picked(o_custkey, 104);
      DELETE FROM customer WHERE picked(c_custkey, 105);
      DELETE FROM partsupp WHERE picked(ps_partkey * 100 + ps_suppkey, 54);
      DELETE FROM part WHERE picked(p_partkey, 106);
      DELETE FROM supplier WHERE picked(s_suppkey, 55)
      """;

  @Test
  @LongTest
  void everyQueryIsFastAndFollowsTheSource() throws IOException {
    try (TestDatabase database = PostgresServer.shared().createDatabase();
        Source source = open(database)) {
      TpchTable.getTables().forEach(table -> load(database, table));
      database.execute(KEYS);
      List<SqlCase.View> views = new ArrayList<>();
      for (int number = 1; number <= QUERIES; number++) {
        views.add(new SqlCase.View("q" + number, query(database, number)));
      }

      LocalPipeline pipeline = new LocalPipeline(database, 2, 200_000, 1);
      ViewsFile file = ViewsFile.parse("tpch.sql", SqlCase.viewsFile(views));
      for (PlannedView view : new Planner(source.catalog()).plan(file)) {
        String name = view.table().name().name();
        assertThat(view.reasons()).as(name).isEmpty();
        assertThat(PlanText.plan(view.program().plan()))
            .as(name)
            .noneMatch(line -> line.contains("Inner join without a key"));
        pipeline.add(name, view.program(), view.tables());
      }

      Map<String, Set<Map<List<@Nullable String>, Long>>> answers = new TreeMap<>();
      try (Oracle oracle = new Oracle(database, views)) {
        for (int round = 0; round <= ROUNDS; round++) {
          if (round > 0) {
            database.execute(CHANGES.formatted(round));
          }
          pipeline.catchUp();
          for (SqlCase.View view : views) {
            String label = view.name() + " in round " + round;
            List<List<@Nullable String>> rows = pipeline.rows(view.name());
            assertThat(pipeline.error(view.name())).as(label).isEmpty();
            assertThat(oracle.difference(view, rows)).as(label).isEmpty();
            answers
                .computeIfAbsent(view.name(), name -> new HashSet<>())
                .add(
                    rows.stream()
                        .collect(Collectors.groupingBy(row -> row, Collectors.counting())));
          }
        }
      }
      answers.forEach(
          (name, seen) -> assertThat(seen.size()).as("answers of %s", name).isGreaterThan(1));
    }
  }

  private static Source open(TestDatabase database) {
    DatabaseUrl url = new DatabaseUrl(database.url());
    return Connector.serving(url).openSource(url, "tpch");
  }

  /** The text is PostgreSQL's dialect as it stands. Query 15 first creates a plain view. */
  private static String query(TestDatabase database, int number) throws IOException {
    try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      String sql = new String(text.readAllBytes(), UTF_8).replaceAll("--.*", "");
      List<String> statements = List.of(sql.strip().split(";"));
      statements.subList(0, statements.size() - 1).forEach(database::execute);
      return statements.get(statements.size() - 1);
    }
  }

  private static <E extends TpchEntity> void load(TestDatabase database, TpchTable<E> table) {
    StringJoiner columns = new StringJoiner(", ");
    table.getColumns().forEach(c -> columns.add(c.getColumnName() + " " + type(c) + " NOT NULL"));
    database.execute("CREATE TABLE " + table.getTableName() + " (" + columns + ")");
    StringBuilder lines = new StringBuilder();
    for (E row : table.createGenerator(SCALE, 1, 1)) {
      // A line ends in a separator.
      String line = row.toLine();
      lines.append(line, 0, line.length() - 1).append('\n');
    }
    try (Connection connection = database.connect()) {
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn(
              "COPY " + table.getTableName() + " FROM STDIN (DELIMITER '|')",
              new StringReader(lines.toString()));
    } catch (SQLException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "bigint";
      case INTEGER -> "integer";
      case DATE -> "date";
      case DOUBLE -> "numeric(15, 2)";
      case VARCHAR -> "varchar(" + column.getType().getPrecision().orElseThrow() + ")";
    };
  }
}
