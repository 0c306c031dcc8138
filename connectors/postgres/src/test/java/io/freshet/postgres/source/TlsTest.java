package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Table;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.row.Row;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.Change;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.postgres.target.PostgresTarget;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server that admits our role only with a certificate, of which the client checks its own. */
class TlsTest {
  private static final String STORE_PASSWORD = "for-tests";

  @Test
  void everyConnectionIsVerifiedBothWays(@TempDir Path folder) throws Exception {
    Path certificate = folder.resolve("client.crt");
    Path key = folder.resolve("client.key");
    createCertificate(folder.resolve("store.p12"), certificate, key);
    Path rules =
        Files.writeString(
            folder.resolve("rules"),
            "host all postgres samehost trust\nhostssl all guest samehost cert\n");
    Map<String, String> settings =
        Map.of(
            "ssl",
            "on",
            "ssl_cert_file",
            certificate.toString(),
            "ssl_key_file",
            key.toString(),
            "ssl_ca_file",
            certificate.toString(),
            "hba_file",
            rules.toString());

    try (PostgresServer server = PostgresServer.start(settings)) {
      TestDatabase database = server.createDatabase();
      database.execute("CREATE ROLE guest LOGIN SUPERUSER; CREATE TABLE t (n int PRIMARY KEY)");
      String verified =
          database.url("guest", "") + "?sslmode=verify-full&sslrootcert=" + certificate;
      String url = verified + "&sslcert=" + certificate + "&sslkey=" + key;

      try (Source source = open(url);
          Target target = new PostgresTarget(new DatabaseUrl(url), "tls")) {
        List<Table> tables = List.of((Table) source.catalog().relation(null, "t").orElseThrow());
        Recorder recorder = new Recorder();
        source.publish(tables, false);
        try (Cut cut = source.begin("one")) {
          source.stream(cut.position(), tables, recorder);
        }
        database.execute("INSERT INTO t VALUES (1)");

        assertThat(recorder.changesThrough(source.mark()))
            .containsExactly(Change.insert(Row.of(1L)));
        assertThat(source.catalog().timeZone()).isEqualTo("UTC");
        assertThat(target.identity()).isEqualTo(source.identity());
      }

      String otherHost = url.replace("127.0.0.1", "localhost");
      String noAuthority = url.replace("sslrootcert=", "sslrootcert=" + folder + "/missing");
      for (String wrong : List.of(verified, otherHost, noAuthority)) {
        SourceFixture.refusal(ErrorCode.LOGIN_REFUSED, () -> open(wrong));
      }
    }
  }

  /** One that is its own authority, and names both the server's address and the role. */
  private static void createCertificate(Path store, Path certificate, Path key) throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-alias",
                "guest",
                "-dname",
                "CN=guest",
                "-ext",
                "san=ip:127.0.0.1",
                "-ext",
                "bc=ca:true",
                "-keystore",
                store.toString(),
                "-storepass",
                STORE_PASSWORD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
    writePem(certificate, "CERTIFICATE", keys.getCertificate("guest").getEncoded());
    writePem(key, "PRIVATE KEY", keys.getKey("guest", STORE_PASSWORD.toCharArray()).getEncoded());
  }

  private static void writePem(Path file, String kind, byte[] bytes) throws IOException {
    String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
    Files.writeString(
        file, "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(kind, text));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }

  private static Source open(String url) {
    return new PostgresSource(new DatabaseUrl(url), "tls", CapturePath.DEBEZIUM);
  }
}
