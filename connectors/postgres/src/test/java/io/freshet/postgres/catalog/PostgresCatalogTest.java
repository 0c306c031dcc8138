package io.freshet.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.jdbc.Side;
import io.freshet.postgres.Connections;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresCatalogTest {
  private static TestDatabase database;
  private static PostgresCatalog catalog;

  @BeforeAll
  static void open() {
    database = PostgresServer.shared().createDatabase();
    database.execute(
        """
        CREATE TYPE mood AS ENUM ('sad', 'glad');
        ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
        CREATE DOMAIN code AS varchar(4) COLLATE "POSIX";
        CREATE DOMAIN subcode AS code;
        CREATE DOMAIN numbers AS int[];
        CREATE TYPE "Pair" AS (a int, b text);
        CREATE TABLE notes (id int PRIMARY KEY, body varchar(9) COLLATE "C", doc jsonb, c subcode)
        """);
    catalog = catalogAt(database.url());
  }

  @AfterAll
  static void close() {
    catalog.close();
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int8 | BIGINT | bigint
          decimal(8, 2) | NUMERIC | numeric(8,2)
          numeric(5, -2) | NUMERIC | numeric(5,-2)
          char | CHAR | bpchar(1)
          varchar(3)[] | ARRAY | character varying(3)[]
          timestamp(0) with time zone | TIMESTAMPTZ | timestamptz(0)
          interval(2) | INTERVAL | interval(2)
          interval year to month | INTERVAL | interval year to month
          interval day to second(3) | INTERVAL | interval day to second(3)
          subcode | VARCHAR | character varying(4)
          code[] | ARRAY | character varying(4)[]
          numbers | ARRAY | integer[]
          numbers[] | OPAQUE | public.numbers[]
          mood | ENUM | public.mood
          public.mood[] | ARRAY | public.mood[]
          "Pair" | OPAQUE | public."Pair"
          timetz(3) | OPAQUE | time(3) with time zone
          bit(3)[] | ARRAY | bit(3)[]
          box[] | OPAQUE | box[]
          int2vector | OPAQUE | int2vector
          """)
  void typesAreResolvedAndSpelledAsValidSql(String written, Type.Kind kind, String sql) {
    Type type = catalog.type(written).orElseThrow();
    assertThat(type.kind()).isEqualTo(kind);
    assertThat(type.sql()).isEqualTo(sql);
    database.execute("CREATE TEMP TABLE spelled (c " + type.sql() + ") ON COMMIT DROP");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "nowhere.mood", "int), (1", "varchar(0)", "int; SELECT 1"})
  void whatIsNoTypeIsNotFound(String written) {
    assertThat(catalog.type(written)).isEmpty();
  }

  @Test
  void anEnumHasItsLabelsInOrderAndIsNotBuiltIn() {
    Type mood = catalog.type("mood").orElseThrow();
    assertThat(mood.labels()).containsExactly("sad", "calm", "glad");
    assertThat(mood.builtIn()).isFalse();
  }

  @Test
  void textCarriesItsCollation() {
    assertThat(catalog.type("text").orElseThrow().collation())
        .isEqualTo(new Collation("default", Collation.Provider.BINARY, "C", true));
    assertThat(table("notes").columns().get(1).type().collation()).isEqualTo(Collation.C);
    assertThat(table("notes").columns().get(3).type().collation())
        .isEqualTo(catalog.collation(null, "POSIX").orElseThrow());
    assertThat(catalog.collation("nowhere", "C")).isEmpty();
  }

  @Test
  void collationsNameTheirProviderAndSort() {
    database.execute(
        """
        CREATE SCHEMA hidden;
        CREATE COLLATION hidden.loose (provider = icu, locale = 'de', deterministic = false)
        """);
    Collation loose = catalog.collation("hidden", "loose").orElseThrow();
    assertThat(loose).isEqualTo(new Collation("loose", Collation.Provider.ICU, "de", false));
    assertThat(catalog.sort(List.of("z", "B", "ä"), loose)).containsExactly("ä", "B", "z");
    assertThat(catalog.sort(List.of("z", "B", "ä"), Collation.C)).containsExactly("B", "z", "ä");
  }

  @Test
  void describeGivesNamesModifiersAndCollationsWithoutRunningTheQuery() {
    List<Column> columns =
        catalog.describe(
            "SELECT body, doc ? 'a', 1 / 0 AS \"A b\", upper(c), 'x', ARRAY[body] FROM notes -- end");
    assertThat(columns)
        .extracting(column -> column.name() + " " + column.type().sql())
        .containsExactly(
            "body character varying(9)",
            "?column? boolean",
            "A b integer",
            "upper text",
            "?column? text",
            "array character varying(9)[]");
    assertThat(columns.get(0).type().collation()).isEqualTo(Collation.C);
    assertThat(columns.get(3).type().collation())
        .isEqualTo(catalog.collation(null, "POSIX").orElseThrow());
    assertThat(columns.get(4).type()).isEqualTo(catalog.type("text").orElseThrow());
  }

  @Test
  void aRejectedQueryHasTheOffsetOfItsFault() {
    String query = "SELECT '😀', bodyy FROM notes";
    assertThatThrownBy(() -> catalog.describe(query))
        .isInstanceOfSatisfying(
            QueryRejectedException.class,
            fault -> {
              assertThat(fault.offset()).isEqualTo(query.indexOf("bodyy"));
              assertThat(fault.fix()).contains("notes.body");
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "SELECT $1", "SELECT 1; SELECT 2", "DELETE FROM notes", "SELECT 'a"})
  void whatIsNotOneQueryIsRejectedAndTheCatalogGoesOn(String query) {
    assertThatThrownBy(() -> catalog.describe(query)).isInstanceOf(QueryRejectedException.class);
    assertThat(catalog.describe("SELECT 1")).hasSize(1);
  }

  @Test
  void theTimeZoneIsTheServersAndNotTheDrivers() {
    try (PostgresServer server = PostgresServer.start(Map.of("timezone", "Pacific/Chatham"));
        TestDatabase own = server.createDatabase()) {
      own.execute("CREATE ROLE plain LOGIN PASSWORD 'plain'");
      try (PostgresCatalog plain = catalogAt(own.url("plain", "plain"))) {
        assertThat(plain.timeZone()).isEqualTo("Pacific/Chatham");
      }
    }
  }

  @Test
  void datesAreReadInTheDatabasesOrder() {
    try (TestDatabase own = PostgresServer.shared().createDatabase()) {
      own.execute("ALTER DATABASE " + own.name() + " SET datestyle = 'SQL, DMY'");
      try (PostgresCatalog european = catalogAt(own.url())) {
        assertThat(european.constant("01/02/2003", Type.DATE)).isEqualTo("2003-02-01");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ALTER TABLE t ALTER a TYPE bigint | a
          ALTER TABLE t ALTER a TYPE int USING a + 1 | a
          ALTER TABLE t ALTER a TYPE int USING a + 1; ALTER TABLE t ALTER a SET DEFAULT 1 | a
          ALTER TABLE t ALTER a TYPE text; ALTER TABLE t ALTER a TYPE int USING length(a) | a
          ALTER TABLE t DROP a, ADD a int | a
          ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b | b a
          ALTER TABLE t ALTER g SET EXPRESSION AS (id + 1) | g
          ALTER TYPE size RENAME VALUE 's' TO 'x'; ALTER TYPE size RENAME VALUE 'x' TO 's' | e boxes
          ALTER TYPE parcel ADD ATTRIBUTE weight int | boxes
          VACUUM FULL t | ``
          TRUNCATE t | ``
          ALTER TABLE t ALTER a SET DEFAULT 1, ALTER b SET NOT NULL, ALTER e SET STATISTICS 5 | ``
          COMMENT ON COLUMN t.a IS 'x'; GRANT SELECT (a), UPDATE ON t TO PUBLIC | ``
          ALTER TABLE t ADD c float8 DEFAULT random() | ``
          ALTER TABLE t REPLICA IDENTITY FULL; CREATE INDEX ON t (b) | ``
          """)
  void justTheColumnsWhoseValuesMayHaveChangedDoNotContinue(String migration, String columns) {
    database.execute(
        """
        DROP TABLE IF EXISTS t CASCADE; DROP TYPE IF EXISTS size, parcel;
        CREATE TYPE size AS ENUM ('s', 'l'); CREATE TYPE parcel AS (size size);
        CREATE TABLE t (id int PRIMARY KEY, e size, boxes parcel[],
          g int GENERATED ALWAYS AS (id) STORED, b int, a int)
        """);
    Table before = table("t");
    database.execute(migration);
    Table after = table("t");

    assertThat(after.continues(before)).isTrue();
    assertThat(
            before.columns().stream()
                .filter(column -> !after.continues(before, column))
                .map(Column::name)
                .collect(Collectors.joining(" ")))
        .isEqualTo(columns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CREATE TABLE grandchild () INHERITS (child) | false
          ALTER TABLE child NO INHERIT t | false
          ALTER TABLE t ALTER v SET EXPRESSION AS (id + 1) | false
          CREATE TEMP TABLE unseen () INHERITS (t) | true
          ALTER TABLE t DROP a, ADD w int GENERATED ALWAYS AS (id) VIRTUAL | true
          """)
  void aPlanIsOutdatedByOtherDescendantsOrExpressions(String migration, boolean same) {
    database.execute(
        """
        DROP TABLE IF EXISTS t, child CASCADE;
        CREATE TABLE t (id int PRIMARY KEY, a int, v int GENERATED ALWAYS AS (id) VIRTUAL);
        CREATE TABLE child () INHERITS (t)
        """);
    Table before = table("t");
    database.execute(migration);

    assertThat(table("t").expandsAs(before)).isEqualTo(same);
    assertThat(table("t").continues(before)).isTrue();
  }

  @Test
  void theUsersTablesAreListedWithoutPartitionsViewsOrOurOwn() {
    try (TestDatabase own = PostgresServer.shared().createDatabase()) {
      own.execute(
          """
          CREATE SCHEMA shop; ALTER DATABASE %s SET search_path = nowhere, shop;
          CREATE TABLE shop.b (n int) PARTITION BY LIST (n); CREATE TABLE p PARTITION OF shop.b DEFAULT;
          CREATE TABLE a (); CREATE VIEW v AS SELECT; CREATE TEMP TABLE brief (); CREATE TABLE kept ();
          CREATE SCHEMA _freshet; CREATE TABLE _freshet.tables AS SELECT 'kept'::regclass AS relation
          """
              .formatted(own.name()));
      try (PostgresCatalog listing = catalogAt(own.url())) {
        assertThat(listing.tables()).hasToString("[public.a, shop.b]");
        assertThat(listing.defaultSchema()).isEqualTo("shop");
      }
    }
  }

  @Test
  void constantsAreReadInTheDatabasesZone() {
    try (TestDatabase own = PostgresServer.shared().createDatabase();
        PostgresCatalog zoned = catalogAt(own.url())) {
      own.execute("ALTER DATABASE " + own.name() + " SET timezone = 'Asia/Kolkata'");
      assertThat(zoned.timeZone()).isEqualTo("Asia/Kolkata");
      assertThat(zoned.constant("2024-03-01 12:00", Type.TIMESTAMPTZ))
          .isEqualTo("2024-03-01 06:30:00+00");
      assertThatThrownBy(() -> zoned.constant("it's \\", Type.DATE))
          .isInstanceOf(QueryRejectedException.class);
      assertThat(zoned.constant("yes", Type.BOOLEAN)).isEqualTo("t");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (a int, b int, c int, PRIMARY KEY (b, a) INCLUDE (c)) | [1, 0]
          (a int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY FULL | [0]
          (a int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY NOTHING | []
          (a int PRIMARY KEY DEFERRABLE) | []
          (a int NOT NULL UNIQUE) | []
          (a int PRIMARY KEY, b int NOT NULL UNIQUE); ALTER TABLE t REPLICA IDENTITY USING INDEX t_b_key | [1]
          (a int PRIMARY KEY) PARTITION BY RANGE (a) | [0]
          """)
  void theKeyIsThatOfTheReplicaIdentity(String definition, String key) {
    database.execute("DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t " + definition);
    assertThat(table("t").key()).hasToString(key);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CREATE UNLOGGED TABLE t (a int) | is an unlogged table
          CREATE TABLE t (a int) PARTITION BY LIST (a); CREATE UNLOGGED TABLE p PARTITION OF t DEFAULT | public.p
          CREATE TABLE t (a int, b int GENERATED ALWAYS AS (a) VIRTUAL) | virtual generated column
          """)
  void whatTheLogDoesNotCarryIsUncapturable(String statements, String reason) {
    database.execute("DROP TABLE IF EXISTS t CASCADE; " + statements);
    assertThat(catalog.relation(null, "t").orElseThrow())
        .isInstanceOfSatisfying(
            Relation.Uncapturable.class, found -> assertThat(found.reason()).contains(reason));
  }

  @Test
  void namesResolveAsInAQuery() {
    database.execute(
        "CREATE SCHEMA aside; CREATE VIEW aside.\"Short\" AS SELECT id FROM notes WHERE id < 3");
    assertThat(catalog.relation(null, "Short")).isEmpty();
    assertThat(catalog.relation("aside", "Short").orElseThrow())
        .isInstanceOfSatisfying(
            Relation.PlainView.class,
            view -> assertThat(catalog.describe(view.query())).isEqualTo(view.columns()));
    assertThat(catalog.relation(null, "pg_tables"))
        .contains(
            new Relation.Uncapturable(
                new TableName("pg_catalog", "pg_tables"), "is a system catalog"));
  }

  @ParameterizedTest
  @CsvSource({
    "TRUNCATE t, true",
    "VACUUM FULL t, true",
    "ALTER TABLE t REPLICA IDENTITY FULL, true",
    "CREATE INDEX ON t (b), true",
    "'DROP TABLE t; CREATE TABLE t (a int, b int)', false"
  })
  void theVersionChangesWithWhatTheLogDoesNotTell(String statement, boolean same) {
    database.execute("DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t (a int, b int)");
    String before = table("t").version();
    database.execute(statement);
    assertThat(table("t").version().equals(before)).isEqualTo(same);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE one",
        "DROP TABLE one",
        "ALTER TABLE t DETACH PARTITION one",
        "ALTER TABLE t DETACH PARTITION one; ALTER TABLE t ATTACH PARTITION one FOR VALUES IN (1)",
        "CREATE TABLE two AS SELECT 2 a; ALTER TABLE t ATTACH PARTITION two FOR VALUES IN (2)"
      })
  void theVersionChangesWithThePartitions(String statements) {
    database.execute(
        """
        DROP TABLE IF EXISTS t, one CASCADE;
        CREATE TABLE t (a int) PARTITION BY LIST (a);
        CREATE TABLE one PARTITION OF t FOR VALUES IN (1)
        """);
    String before = table("t").version();
    database.execute(statements);
    assertThat(table("t").version()).isNotEqualTo(before);
  }

  @Test
  void onlyRoutinesOfUsersOnTheSearchPathCount() {
    database.execute(
        """
        CREATE FUNCTION lower(int) RETURNS int RETURN 1;
        CREATE OPERATOR ### (rightarg = int, function = lower);
        CREATE SCHEMA away;
        CREATE FUNCTION away.upper(int) RETURNS int RETURN 1
        """);
    assertThat(
            Stream.of("lower", "###", "upper", "+")
                .filter(name -> catalog.hasUserRoutine(name, List.of(Type.INTEGER))))
        .containsExactly("lower", "###");
    assertThat(
            Stream.of(Type.SMALLINT, Type.UNKNOWN, Type.TEXT, Type.BIGINT)
                .filter(type -> catalog.hasUserRoutine("lower", List.of(type))))
        .containsExactly(Type.SMALLINT, Type.UNKNOWN);
    assertThat(catalog.hasUserRoutine("lower", List.of(Type.INTEGER, Type.INTEGER))).isFalse();
  }

  @Test
  void materializedViewsFollowThoseThatTheyRead() {
    database.execute(
        """
        CREATE MATERIALIZED VIEW z AS SELECT id FROM notes;
        CREATE VIEW between_them AS SELECT id FROM z;
        CREATE MATERIALIZED VIEW a AS SELECT id FROM between_them;
        CREATE INDEX by_id ON a (id)
        """);
    List<Catalog.MaterializedView> views = catalog.materializedViews();
    assertThat(views).extracting(view -> view.name().name()).containsExactly("z", "a");
    assertThat(views.get(1).indexes())
        .containsExactly("CREATE INDEX by_id ON public.a USING btree (id)");
  }

  private static Table table(String name) {
    return (Table) catalog.relation(null, name).orElseThrow();
  }

  static PostgresCatalog catalogAt(String url) {
    return new PostgresCatalog(new Connections(new DatabaseUrl(url), Side.SOURCE, "test"));
  }
}
