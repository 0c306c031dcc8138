package io.freshet.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A server's program on this machine, with the line that it prints for {@code --version}. */
record MysqlBinary(MysqlServer.Flavor flavor, Path program, String version) {
  /** Lets the administrator in over TCP, with a password, as the containers do. */
  private static final String ACCOUNTS =
      """
      FLUSH PRIVILEGES;
      DROP USER IF EXISTS root@'127.0.0.1', root@'::1';
      CREATE USER root@'%' IDENTIFIED BY 'root';
      GRANT ALL ON *.* TO root@'%' WITH GRANT OPTION;
      """;

  static Optional<MysqlBinary> find(MysqlServer.Flavor flavor) {
    String home = System.getenv().getOrDefault("MYSQL_HOME", "/usr");
    String path = System.getenv().getOrDefault("PATH", "");
    return Stream.of(home + "/bin", home, path, "/usr/sbin")
        .flatMap(list -> Pattern.compile(File.pathSeparator).splitAsStream(list))
        .map(folder -> Path.of(folder, flavor == MysqlServer.Flavor.MYSQL ? "mysqld" : "mariadbd"))
        .filter(Files::isExecutable)
        .map(program -> new MysqlBinary(flavor, program, run(program.toString(), "--version")))
        // MariaDB installs itself as mysqld too.
        .filter(found -> found.version.contains("MariaDB") != found.isMysql())
        .findFirst();
  }

  /** The server refuses to run as root unless it is told to. */
  static String userOption() {
    return "--user=" + System.getProperty("user.name");
  }

  /** A data directory to copy. Making one takes many seconds, so it is kept between runs. */
  Path template() throws IOException {
    int key = Objects.hash(version, ACCOUNTS, userOption());
    Path template =
        Path.of(System.getProperty("java.io.tmpdir"), "freshet-mysql-%08x".formatted(key));
    if (!Files.exists(template)) {
      Path draft = Files.createTempDirectory("freshet-mysql-draft");
      try {
        initialize(draft.resolve("data"), Files.writeString(draft.resolve("init.sql"), ACCOUNTS));
        Files.move(draft.resolve("data"), template, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        // Another JVM may have been quicker.
        if (!Files.exists(template)) {
          throw e;
        }
      } finally {
        run("rm", "-rf", draft.toString());
      }
    }
    return template;
  }

  String redoOption() {
    return isMysql() ? "--loose_innodb_redo_log_capacity=32M" : "--innodb_log_file_size=32M";
  }

  /** Runs a command to its end, and returns what it printed. */
  static String run(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isMysql() {
    return flavor == MysqlServer.Flavor.MYSQL;
  }

  private void initialize(Path data, Path accounts) throws IOException {
    if (isMysql()) {
      run(
          program.toString(),
          "--no-defaults",
          "--initialize-insecure",
          userOption(),
          "--datadir=" + data,
          "--init-file=" + accounts,
          redoOption(),
          "--innodb_doublewrite=OFF",
          "--innodb_flush_method=nosync");
      // Each copy makes up a UUID of its own.
      Files.delete(data.resolve("auto.cnf"));
    } else {
      run(
          program.resolveSibling("../bin/mariadb-install-db").toString(),
          "--no-defaults",
          userOption(),
          "--datadir=" + data,
          "--auth-root-authentication-method=normal",
          "--skip-test-db",
          "--skip-name-resolve",
          "--extra-file=" + accounts,
          redoOption());
    }
  }
}
