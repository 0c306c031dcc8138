package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.core.error.ErrorCode;
import io.freshet.pipeline.DataDirectory;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each refusal of {@code run} is short, names its fix, shows no password and leaves nothing. */
class BadInputTest {
  private static final String PASSWORD = "s3cret-Heron";
  private static final String VIEW =
      "CREATE MATERIALIZED VIEW fleet AS\n  SELECT COUNT(*) AS n FROM boats;";

  @TempDir Path folder;
  private final TestDatabase database = PostgresServer.shared().createDatabase();
  private final String user = "user_" + database.name();
  private final Map<String, String> environment = new HashMap<>();

  @BeforeEach
  void prepare() {
    database.execute("CREATE ROLE %s LOGIN SUPERUSER PASSWORD '%s'".formatted(user, PASSWORD));
    database.execute(
        "CREATE TABLE boats (id int PRIMARY KEY, seats int); CREATE TABLE logs (line text)");
    environment.put("FRESHET_SOURCE", database.url(user, PASSWORD));
    environment.put("FRESHET_DATA_DIR", folder.resolve("data").toString());
    environment.put("FRESHET_HTTP", "127.0.0.1:0");
  }

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void aSyntaxErrorIsNamedWithItsPlace() throws IOException {
    run(VIEW.replace("FROM boats", "FROM boats WHERE AND"))
        .failed(ErrorCode.BAD_QUERY, "views.sql:2:41", "syntax error");
    run(VIEW.replace("MATERIALIZED", "MATERIALISED"))
        .failed(ErrorCode.BAD_VIEWS_FILE, "views.sql:1:8");
  }

  @Test
  void aCharacterThatCannotBeSeenIsSpeltOut() throws IOException {
    run(VIEW.replace("SELECT ", "SELECT\u00a0")).failed(ErrorCode.BAD_QUERY, "SELECT<U+00A0>COUNT");
  }

  @Test
  void anUnknownTableIsNamedWithItsPlace() throws IOException {
    run(VIEW.replace("boats", "ships")).failed(ErrorCode.BAD_QUERY, "views.sql:2:29", "\"ships\"");
  }

  @Test
  void anUnknownColumnIsNamedWithItsPlaceAndTheNearestOne() throws IOException {
    run(VIEW.replace("*", "seets"))
        .failed(ErrorCode.BAD_QUERY, "views.sql:2:16", "\"seets\"", "boats.seats");
  }

  @Test
  void aViewThatMustBeFastAndIsNotIsRefusedWithExplainsReasons() throws IOException {
    Outcome refused =
        run(
            VIEW.replace("fleet AS", "fleet REFRESH FAST AS")
                .replace("boats", "boats WHERE random() < 0.5"));
    JsonNode reasons =
        Outcome.of(
                environment, List.of("explain", folder.resolve("views.sql").toString(), "--json"))
            .succeeded()
            .json()
            .at("/views/0/reasons");
    refused.failed(ErrorCode.NOT_FAST, "fleet", "random", reasons.get(0).asText());
  }

  @ParameterizedTest
  @ValueSource(strings = {"source", "target"})
  void aWrongPasswordIsRefused(String role) throws IOException {
    run(VIEW, "--" + role, database.url(user, PASSWORD + "x"))
        .failed(ErrorCode.LOGIN_REFUSED, "the " + role, "PGPASSWORD");
  }

  @ParameterizedTest
  @ValueSource(strings = {"source", "target"})
  void aServerThatIsDownIsNamed(String role) throws IOException {
    try (Socket deaf = deafSocket()) {
      String address = "127.0.0.1:" + deaf.getLocalPort();
      run(VIEW, "--" + role, "postgresql://me:" + PASSWORD + "@" + address + "/shop")
          .failed(ErrorCode.DATABASE_UNREACHABLE, "the " + role, "listens at " + address);
    }
  }

  @Test
  void aKafkaThatIsDownIsNamed() throws IOException {
    try (Socket deaf = deafSocket()) {
      String address = "127.0.0.1:" + deaf.getLocalPort();
      run(VIEW, "--kafka", address).failed(ErrorCode.KAFKA_UNREACHABLE, address, "--kafka");
    }
  }

  @Test
  void aWrongKafkaPropertyIsNamed() throws IOException {
    try (Socket deaf = deafSocket()) {
      Path config =
          Files.writeString(
              folder.resolve("freshet.yaml"),
              "kafka:\n  ssl.key.password: "
                  + PASSWORD
                  + "\n  security.protocol: CARRIER_PIGEON\n");
      run(VIEW, "--kafka", "127.0.0.1:" + deaf.getLocalPort(), "--config", config.toString())
          .failed(ErrorCode.BAD_SETTING, "security.protocol");
    }
  }

  @Test
  void aUrlOfAnotherDatabaseIsRefused() throws IOException {
    run(VIEW, "--source", "oracle://me:" + PASSWORD + "@nowhere.invalid/shop")
        .failed(ErrorCode.BAD_SETTING, "postgresql://");
  }

  @Test
  void aWalLevelThatIsNotLogicalGetsItsStatement() throws IOException {
    try (PostgresServer server = PostgresServer.start(Map.of("wal_level", "replica"));
        TestDatabase plain = server.createDatabase()) {
      plain.execute("CREATE TABLE boats (id int PRIMARY KEY)");
      run(VIEW, "--source", plain.url())
          .failed(
              ErrorCode.SOURCE_MISCONFIGURED, "ALTER SYSTEM SET wal_level = logical;", "restart");
      assertNothingLeft(plain);
    }
  }

  @Test
  void missingPrivilegesOnTheSourceGetTheirStatements() throws IOException {
    database.execute("ALTER ROLE %1$s NOSUPERUSER; GRANT SELECT ON boats TO %1$s".formatted(user));
    run(VIEW)
        .failed(
            ErrorCode.PRIVILEGE_MISSING,
            "ALTER ROLE " + user + " REPLICATION;",
            "CREATE PUBLICATION");
  }

  @Test
  void aTableThatMayNotBeReadGetsItsGrant() throws IOException {
    database.execute("ALTER TABLE boats ADD name text; ALTER ROLE " + user + " NOSUPERUSER");
    run(VIEW.replace("COUNT(*)", "name")).failed(ErrorCode.PRIVILEGE_MISSING, "GRANT SELECT ON");
  }

  @Test
  void missingPrivilegesOnTheTargetGetTheirStatements() throws IOException {
    database.execute("ALTER ROLE " + user + " NOSUPERUSER");
    run(VIEW, "--source", database.url(), "--target", database.url(user, PASSWORD))
        .failed(ErrorCode.PRIVILEGE_MISSING, "GRANT ");
  }

  @Test
  void aTableWithoutAKeyGetsItsStatementAndIsNotAltered() throws IOException {
    run(VIEW.replace("boats", "logs"))
        .failed(ErrorCode.REPLICA_IDENTITY_NEEDED, "--prepare-source", "REPLICA IDENTITY FULL;");
    assertThat(database.value("SELECT relreplident FROM pg_class WHERE relname = 'logs'"))
        .isEqualTo("d");
  }

  @Test
  void aForeignTableOfTheViewsNameIsLeftAlone() throws IOException {
    database.execute("CREATE TABLE fleet AS SELECT 7::bigint AS n");
    run(VIEW).failed(ErrorCode.TABLE_NOT_OURS, "fleet");
    assertThat(database.value("SELECT n FROM fleet")).isEqualTo("7");
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + taken.getLocalPort();
      run(VIEW, "--http", address).failed(ErrorCode.PORT_IN_USE, address, "--http");
    }
  }

  @Test
  void aDataDirectoryInUseIsNamed() throws IOException {
    try (DataDirectory unused = DataDirectory.open(folder.resolve("data"))) {
      run(VIEW)
          .failed(ErrorCode.DATA_DIRECTORY_IN_USE, folder.resolve("data").toString(), "--data-dir");
    }
  }

  @Test
  void aFileInPlaceOfTheDataDirectoryIsNamed() throws IOException {
    run(VIEW, "--data-dir", folder.resolve("views.sql").toString())
        .failed(ErrorCode.DATA_DIRECTORY_UNUSABLE, "--data-dir");
  }

  @Test
  void statusAndWaitSayWhenNoPipelineAnswers() throws IOException {
    try (Socket deaf = deafSocket()) {
      String address = "127.0.0.1:" + deaf.getLocalPort();
      Outcome.of("status", "--http", address)
          .failed(ErrorCode.PIPELINE_UNREACHABLE, address, "freshet run");
      Outcome.of("wait", "--timeout", "0", "--http", address)
          .failed(ErrorCode.PIPELINE_UNREACHABLE);
    }
  }

  @Test
  void verboseAddsTheStackTraceAndStillNoPassword() throws IOException {
    assertThat(run(VIEW, "--verbose", "--source", database.url(user, PASSWORD + "x")).err())
        .contains("LOGIN_REFUSED", "\tat ");
  }

  private Outcome run(String views, String... flags) throws IOException {
    Path file = Files.writeString(folder.resolve("views.sql"), views);
    List<String> arguments = new ArrayList<>(List.of("run", file.toString(), "--once"));
    arguments.addAll(List.of(flags));
    Outcome outcome = Outcome.of(environment, arguments);
    Path log = folder.resolve("data/freshet.log");
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err() + (Files.exists(log) ? Files.readString(log) : ""))
        .doesNotContain(PASSWORD);
    assertNothingLeft(database);
    return outcome;
  }

  private static void assertNothingLeft(TestDatabase source) {
    assertThat(source.rows(Site.LEFT_BEHIND)).isEmpty();
  }

  /** Holds a port on which nothing listens. */
  private static Socket deafSocket() throws IOException {
    Socket socket = new Socket();
    socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    return socket;
  }
}
