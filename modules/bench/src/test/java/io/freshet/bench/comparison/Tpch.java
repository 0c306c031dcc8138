package io.freshet.bench.comparison;

import io.freshet.testing.TestDatabase;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * TPC-H's Q3 and Q5. Flink joins in the order of the text, so the narrow tables come first. It
 * cannot sort without a limit, so Q5 has no order, and Q3's has the key to settle ties.
 */
record Tpch(double scale) implements Work {
  private static final long MARK_PRICE = 1_000_000_000;
  private static final String KEYS =
      """
      ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
      ALTER TABLE nation ADD PRIMARY KEY (n_nationkey);
      ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey);
      ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
      ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
      ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber);
      INSERT INTO nation VALUES (-1, 'MARK', 2, '');
      INSERT INTO supplier VALUES (-1, '', '', -1, '', 0, '')""";

  @Override
  public void create(TestDatabase source) {
    tables().forEach(table -> load(source, TpchTable.getTable(table)));
    source.execute(KEYS);
  }

  @Override
  public List<String> tables() {
    return List.of("region", "nation", "supplier", "customer", "orders", "lineitem");
  }

  @Override
  public List<View> views() {
    return List.of(
        new View(
            "q3",
            "l_orderkey, o_orderdate, o_shippriority",
            """
            SELECT l_orderkey, SUM(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
            FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
            WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
            GROUP BY l_orderkey, o_orderdate, o_shippriority
            ORDER BY revenue DESC, o_orderdate, l_orderkey LIMIT 10"""),
        new View(
            "q5",
            "n_name",
            """
            SELECT n_name, SUM(l_extendedprice * (1 - l_discount)) AS revenue
            FROM region JOIN nation ON n_regionkey = r_regionkey JOIN customer ON c_nationkey = n_nationkey
              JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
              JOIN supplier ON l_suppkey = s_suppkey AND c_nationkey = s_nationkey
            WHERE r_name = 'ASIA' AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1995-01-01'
            GROUP BY n_name"""));
  }

  /**
   * As in TPC-H's refreshes, new orders come with their lines and the oldest go. Others are
   * updated. Of each 32 keys, the generator uses the first eight.
   */
  @Override
  public List<String> transaction() {
    long blocks = Math.round(scale * 1_500_000) / 8 + 1;
    long customers = Math.round(scale * 150_000);
    String oldest = " BETWEEN t * 32 AND t * 32 + 7";
    String middle = " BETWEEN (t + %1$d) * 32 AND (t + %1$d) * 32 + 3".formatted(blocks / 2);
    return List.of(
        """
        INSERT INTO orders SELECT o_orderkey + %d, mod(o_custkey * 7, %d) + 1, o_orderstatus,
          o_totalprice, o_orderdate, o_orderpriority, o_clerk, o_shippriority, o_comment
        FROM orders WHERE o_orderkey %s"""
            .formatted(blocks * 32, customers, oldest),
        """
        INSERT INTO lineitem SELECT l_orderkey + %d, l_partkey, l_suppkey, l_linenumber, l_quantity,
          l_extendedprice + 1, l_discount, l_tax, l_returnflag, l_linestatus, l_shipdate,
          l_commitdate, l_receiptdate, l_shipinstruct, l_shipmode, l_comment
        FROM lineitem WHERE l_orderkey %s"""
            .formatted(blocks * 32, oldest),
        "DELETE FROM lineitem WHERE l_orderkey" + oldest,
        "DELETE FROM orders WHERE o_orderkey" + oldest,
        "UPDATE lineitem SET l_discount = mod(l_discount + 0.01, 0.11) WHERE l_orderkey" + middle,
        "UPDATE orders SET o_orderdate = o_orderdate - 10 WHERE o_orderkey" + middle,
        """
        UPDATE customer SET c_nationkey = mod(c_nationkey + 1, 25),
          c_mktsegment = CASE mod(t, 5) WHEN 0 THEN 'BUILDING' ELSE 'MACHINERY' END
        WHERE c_custkey = mod(t * 13, %d) + 1"""
            .formatted(customers));
  }

  /** An order that leads Q3, from a nation of its own in Q5. */
  @Override
  public String mark(int number) {
    return """
        INSERT INTO customer VALUES (-%1$d, '', '', -1, '', 0, 'BUILDING', '');
        INSERT INTO orders VALUES (-%1$d, -%1$d, 'O', 0, '1994-06-01', '', '', 0, '');
        INSERT INTO lineitem VALUES (-%1$d, 1, -1, 1, 1, %2$d, 0, 0, 'N', 'O',
          '1995-06-01', '1995-06-01', '1995-06-01', '', '', '')"""
        .formatted(number, MARK_PRICE + number);
  }

  @Override
  public String lastMark() {
    return "SELECT LEAST((SELECT COALESCE(-MIN(l_orderkey), 0) FROM q3), div(revenue, %d)) FROM q5 WHERE n_name = 'MARK'"
        .formatted(MARK_PRICE);
  }

  private <E extends TpchEntity> void load(TestDatabase source, TpchTable<E> table) {
    source.execute(
        table.getColumns().stream()
            .map(column -> column.getColumnName() + " " + type(column) + " NOT NULL")
            .collect(Collectors.joining(", ", "CREATE TABLE " + table.getTableName() + " (", ")")));
    try (Connection connection = source.connect();
        Writer copy =
            new OutputStreamWriter(
                new PGCopyOutputStream(
                    connection.unwrap(PGConnection.class),
                    "COPY " + table.getTableName() + " FROM STDIN (DELIMITER '|')"),
                StandardCharsets.UTF_8)) {
      for (E row : table.createGenerator(scale, 1, 1)) {
        // A line ends in a separator.
        String line = row.toLine();
        copy.append(line, 0, line.length() - 1).append('\n');
      }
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
