package io.freshet.mysql.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.value.Type;
import io.freshet.jdbc.Side;
import io.freshet.jdbc.engine.Schema;
import io.freshet.mysql.Connections;
import io.freshet.mysql.Samples;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Flavor.class)
class MysqlCatalogTest {
  private final MysqlDatabase database;
  private final MysqlCatalog catalog;

  MysqlCatalogTest(Flavor flavor) {
    database = MysqlServer.shared(flavor).createDatabase();
    catalog =
        new MysqlCatalog(new Connections(new DatabaseUrl(database.url()), Side.SOURCE, "test"));
  }

  @AfterEach
  void close() {
    catalog.close();
    database.close();
  }

  private Relation relation(String name) {
    return catalog.relation(null, name).orElseThrow();
  }

  private TableName name(String table) {
    return new TableName(database.name(), table);
  }

  private static List<Type> types(List<Column> columns) {
    return columns.stream().map(Column::type).toList();
  }

  @Test
  void aQueryDescribesEachColumnAsItsTableDoes() {
    Samples.create(database);
    Table table = (Table) relation("samples");
    assertThat(table.computed()).isEmpty();
    List<Column> described = catalog.describe("SELECT * FROM samples");
    assertThat(described).hasSameSizeAs(table.columns());
    assertThat(described)
        .filteredOn(
            column ->
                !column.type().equals(table.columns().get(table.indexOf(column.name())).type()))
        .isEmpty();
  }

  @Test
  void expressionsAreDescribedWithoutBeingRun() {
    database.execute(
        "CREATE TABLE t (n decimal(8,2), s varchar(5) COLLATE utf8mb4_bin, e enum('x','yy'), u bigint unsigned)");
    List<Type> types =
        types(
            catalog.describe(
                "SELECT SUM(n), CONCAT(s, s), f, MAX(u), SLEEP(1000) FROM (SELECT n, s, e AS f, u FROM t LIMIT 5) AS d GROUP BY s, f"));
    assertThat(types.subList(0, 4))
        .extracting(Type::sql)
        .containsExactly("decimal(30,2)", "varchar(10)", "enum", "bigint unsigned");
    assertThat(types.get(1).collation().name()).isEqualTo("utf8mb4_bin");
    assertThat(types.get(2).labels()).containsExactly("x", "yy");
  }

  @Test
  void aWrongQueryIsRejectedInTheServersWords() {
    assertThatThrownBy(() -> catalog.describe("SELECT 1 +, 2"))
        .isInstanceOfSatisfying(
            QueryRejectedException.class, fault -> assertThat(fault.offset()).isBetween(10, 11));
    assertThatThrownBy(() -> catalog.describe("SELECT * FROM absent"))
        .isInstanceOf(QueryRejectedException.class)
        .hasMessageContaining("absent");
    for (String query :
        List.of("SELECT ?", "DROP TABLE t", "SELECT 1; SELECT 2", "SELECT 1 INTO @x")) {
      assertThatThrownBy(() -> catalog.describe(query), query)
          .isInstanceOf(QueryRejectedException.class);
    }
  }

  @Test
  void relationsAreToldApartAndFoundBehindViews() {
    database.execute(
        """
        CREATE TABLE `é t` (a int, b int, PRIMARY KEY (b, a)); CREATE TABLE old (a int) ENGINE = MyISAM;
        CREATE TABLE a (a int); CREATE VIEW v AS SELECT a FROM `é t`""");
    assertThat(((Table) relation("é t")).key()).containsExactly(1, 0);
    assertThat(((Relation.Uncapturable) relation("old")).reason()).contains("MyISAM");
    assertThat(relation("v")).isInstanceOf(Relation.PlainView.class);
    assertThat(catalog.relation(null, "absent")).isEmpty();
    assertThat(catalog.relation("absent", "a")).isEmpty();
    assertThat(
            catalog.relationsRead(
                "SELECT 1, a FROM (SELECT 1) x, (v JOIN old USING (a)) ORDER BY 1, a"))
        .containsExactly(name("old"), name("é t"));
    assertThat(catalog.tables())
        .containsSubsequence(name("a"), name("old"), name("é t"))
        .doesNotContain(name("v"));
  }

  @Test
  void theTablesThatFreshetWritesAreNotTheUsers() {
    database.execute(
        "CREATE TABLE own (a int); CREATE TABLE _freshet_x (a int); CREATE TABLE kept (a int) COMMENT '"
            + Schema.MARK
            + "1'");
    assertThat(catalog.tables())
        .filteredOn(table -> table.schema().equals(database.name()))
        .containsExactly(name("own"));
    assertThat(List.of(name("own"), name("kept")))
        .filteredOn(catalog::isViewTable)
        .containsExactly(name("kept"));
  }

  @Test
  void theServerReadsConstantsAndSortsText() {
    Type dateTime = catalog.type("DATETIME(3)").orElseThrow();
    assertThat(catalog.constant("24-1-2 3:04:00", dateTime)).isEqualTo("2024-01-02 03:04:00");
    assertThatThrownBy(() -> catalog.constant("soon", dateTime))
        .isInstanceOf(QueryRejectedException.class);
    assertThat(catalog.type("nonsense")).isEmpty();
    assertThat(catalog.evaluate("1e0 / 4")).isEqualTo("0.25");
    assertThat(catalog.timeZone()).isEqualTo("UTC");
    assertThat(
            catalog.sort(
                List.of("B", "c", "á", "\\"), catalog.collation(null, "default").orElseThrow()))
        .containsSubsequence("á", "B", "c")
        .hasSize(4);
  }
}
