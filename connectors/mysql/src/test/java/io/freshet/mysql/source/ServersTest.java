package io.freshet.mysql.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.freshet.contract.Transcript;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.jdbc.Side;
import io.freshet.mysql.Connections;
import io.freshet.mysql.binlog.Dump;
import io.freshet.mysql.binlog.Place;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What takes a server with settings of its own. */
class ServersTest {
  private static final Map<Flavor, MysqlServer> SERVERS = new EnumMap<>(Flavor.class);

  private static Path own;
  private static Path strange;

  @BeforeAll
  static void makeCertificates(@TempDir Path folder) throws Exception {
    own = certificate(folder, "own");
    strange = certificate(folder, "strange");
  }

  @AfterAll
  static void stopServers() {
    SERVERS.values().forEach(MysqlServer::close);
    SERVERS.clear();
  }

  /** One server of a flavour has all the unusual settings, since it is slow to start. */
  private static MysqlServer unusual(Flavor flavor) {
    return SERVERS.computeIfAbsent(
        flavor,
        unused ->
            MysqlServer.start(
                flavor,
                Map.of(
                    "binlog_ignore_db",
                    "ignored",
                    "binlog_checksum",
                    "NONE",
                    "loose_innodb_native_foreign_keys",
                    "ON",
                    "lower_case_table_names",
                    flavor == Flavor.MARIADB ? "1" : "0",
                    "ssl_cert",
                    own.toString(),
                    "ssl_key",
                    own + ".key")));
  }

  private static Source open(String url) {
    return new MysqlSource(new DatabaseUrl(url), "test");
  }

  private static Table table(Source source) {
    return (Table) source.catalog().relation(null, "t").orElseThrow();
  }

  @Test
  void aServerWithoutALogIsNamed() {
    try (MysqlServer server = MysqlServer.start(Flavor.MARIADB, Map.of("skip_log_bin", ""));
        Source source = open(server.createDatabase().url())) {
      assertThatThrownBy(() -> source.check(List.of(), false))
          .hasMessageContaining("log_bin is OFF");
      assertThat(source.retention().warnings()).noneMatch(warning -> warning.contains("filters"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRestartLosesNothingWhereNamesFoldAndCascadesAreUnlogged(Flavor flavor) {
    MysqlServer server = unusual(flavor);
    try (MysqlDatabase database = server.createDatabase();
        Source source = open(database.url())) {
      database.execute(
          "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE c (t int, FOREIGN KEY (t) REFERENCES t (id) ON DELETE SET NULL)");
      assertThat(source.catalog().relation(null, "c"))
          .containsInstanceOf(Relation.Uncapturable.class);
      List<Table> tables = List.of(table(source));
      Position start = source.begin("id").position();
      Transcript first = new Transcript();
      source.stream(start, tables, first);
      first.through(source.mark());
      server.restart();
      assertThat(first.awaitFault()).isInstanceOf(RetriableException.class);
      database.reconnect();
      database.execute(
          "DROP TABLE c; TRUNCATE "
              + (flavor == Flavor.MARIADB ? "T" : "t")
              + "; INSERT INTO t VALUES (1)");
      // Each of the source's sessions notices once that it was cut.
      await()
          .ignoreExceptionsInstanceOf(RetriableException.class)
          .until(() -> source.canResume("id", start) && tables.contains(table(source)));
      Transcript second = new Transcript();
      source.stream(start, tables, second);
      assertThat(second.entriesThrough(source.mark()))
          .extracting(Transcript.Entry::change)
          .containsExactly(Change.truncate(), Change.insert(Row.of(1L)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFilterOfTheLogIsAFaultForATableOrItsParentAndElseAWarning(Flavor flavor) {
    try (MysqlDatabase database = unusual(flavor).createDatabase();
        Source source = open(database.url())) {
      database.execute(
          """
          CREATE DATABASE ignored; CREATE TABLE ignored.p (id int PRIMARY KEY);
          CREATE TABLE t (p int, FOREIGN KEY (p) REFERENCES ignored.p (id) ON UPDATE CASCADE)""");
      for (Table table :
          List.of((Table) source.catalog().relation("ignored", "p").orElseThrow(), table(source))) {
        assertThatThrownBy(() -> source.check(List.of(table), false))
            .hasMessageContaining("leaves out the database ignored");
      }
      assertThat(source.retention().warnings())
          .anyMatch(warning -> warning.contains("binlog_ignore_db"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void bothKindsOfConnectionUseTlsAndCheckTheCertificate(Flavor flavor) {
    try (MysqlDatabase database = unusual(flavor).createDatabase()) {
      database.execute(
          "CREATE USER safe IDENTIFIED BY 'safe' REQUIRE SSL; GRANT ALL ON *.* TO safe");
      String url = database.url("safe", "safe");
      for (String parameters : List.of("", "?ssl-mode=verify_ca&ssl-ca=" + own)) {
        try (Source source = open(url + parameters)) {
          assertThat(source.diagnose(List.of(), false)).isEmpty();
        }
      }
      // The certificate is for another host.
      for (String parameters :
          List.of(
              "?ssl-mode=disabled",
              "?ssl-ca=" + strange,
              "?ssl-mode=verify_ca",
              "?ssl-mode=verify_identity&ssl-ca=" + own)) {
        assertThatThrownBy(() -> open(url + parameters), parameters)
            .isExactlyInstanceOf(FreshetException.class);
        Dump dump =
            new Dump(
                new Connections(new DatabaseUrl(url + parameters), Side.SOURCE, "test"),
                Dump.PASSING);
        assertThatThrownBy(
                () -> dump.read(new Place("binlog.000001", Place.FIRST), event -> false),
                parameters)
            .isExactlyInstanceOf(FreshetException.class);
      }
    }
  }

  /** Writes a certificate that signs itself, and its key beside it. */
  private static Path certificate(Path folder, String name) throws Exception {
    Path file = folder.resolve(name);
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + name,
                "-keystore",
                file + ".p12",
                "-storepass",
                "changeit")
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyStore store = KeyStore.getInstance(new File(file + ".p12"), "changeit".toCharArray());
    Files.writeString(
        Path.of(file + ".key"),
        pem("PRIVATE KEY", store.getKey("mykey", "changeit".toCharArray()).getEncoded()));
    return Files.writeString(file, pem("CERTIFICATE", store.getCertificate("mykey").getEncoded()));
  }

  private static String pem(String kind, byte[] bytes) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(kind, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes));
  }
}
