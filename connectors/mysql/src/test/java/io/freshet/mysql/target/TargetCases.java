package io.freshet.mysql.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.contract.target.Counter;
import io.freshet.contract.target.TargetContract;
import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetTransaction;
import io.freshet.core.target.Written;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import io.freshet.testing.Link;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract, and what is peculiar to these servers. */
abstract class TargetCases extends TargetContract {
  private final MysqlDatabase database;

  TargetCases(MysqlServer.Flavor flavor) {
    database = MysqlServer.shared(flavor).createDatabase();
  }

  @Override
  protected String url() { // TLS is slow in the tests' JVM, and has tests of its own.
    return database.url() + "?ssl-mode=disabled";
  }

  @Override
  protected Connection connect() {
    return database.connect();
  }

  @Override
  protected void discard() {
    database.close();
  }

  @Override
  protected String own(String table) {
    return "_freshet_" + table;
  }

  @Override
  protected String textType() {
    return "varchar(10)";
  }

  @Override
  protected Set<String> unheld() {
    return Set.of(
        "huge numeric",
        "numeric nan",
        "decimal nan",
        "float nan",
        "far date",
        "far timestamp",
        "last timestamp",
        "shifted array");
  }

  private List<String> leftovers() {
    return lines("SHOW TABLES").stream()
        .filter(name -> name.matches("_freshet_(new|old).*"))
        .toList();
  }

  @Test
  void keepsMysqlsOwnTypesAndCollations() {
    Collation latin = new Collation("latin1_swedish_ci", Collation.Provider.BINARY, "", false);
    List<String> types =
        List.of(
            "varchar(20)",
            "mediumint unsigned",
            "decimal(10,2)",
            "datetime(3)",
            "enum('a','b')",
            "mediumtext",
            "bit(3)",
            "varbinary(4)");
    publish(
        view(
            "v",
            List.of(0),
            IntStream.range(0, types.size())
                .mapToObj(
                    i ->
                        new Column(
                            "c" + i,
                            io.freshet.mysql.catalog.Types.parse(types.get(i), latin),
                            i > 0))
                .toArray(Column[]::new)));
    String columns =
        " FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'v'";
    assertThat(
            lines(
                "SELECT REPLACE(column_type, 'int(8)', 'int')"
                    + columns
                    + " ORDER BY ordinal_position"))
        .isEqualTo(types);
    assertThat(
            lines(
                "SELECT column_name"
                    + columns
                    + " AND collation_name = 'latin1_swedish_ci' ORDER BY 1"))
        .containsExactly("c4", "c5");
    assertThat(lines("SELECT column_name" + columns + " AND column_key = 'PRI'"))
        .containsExactly("c0");
  }

  @Test
  void neverShowsANewTableEmptyToAnOlderSnapshot() throws SQLException {
    try (Connection reader = connect();
        Statement statement = reader.createStatement()) {
      statement.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
      publish(named("v"), row(1, 1L, "a"));
      assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM v").close())
          .hasMessageContaining("Table definition has changed");
    }
  }

  @Test
  void finishesARenamingThatFailedAfterItsCommit() throws SQLException {
    Counter.step(target());
    Checkpoint at = target().checkpoints().get(0);
    try (Connection reader = connect();
        TargetTransaction transaction = target().begin(at, after(at))) {
      fill(transaction, view("b", List.of(0), ID), row(1, 7L));
      fill(transaction, view("c", List.of(0), ID), row(1, 8L));
      MysqlDatabase.execute(reader, "BEGIN; SELECT * FROM b");
      assertRetriable(transaction::commit);
      assertAbsent("c");
    }
    assertThat(open(url(), "shop").checkpoints()).containsExactly(after(at));
    assertThat(lines("SELECT * FROM b, c")).containsExactly("7|8");
    assertThat(leftovers()).isEmpty();
  }

  @Test
  void leavesAnotherGroupsUnfinishedRenamingInTheJournal() throws SQLException {
    publish(named("v"), row(1, 1L, "old"));
    Generation reshaped = view("v", List.of(0), ID);
    Target other = open(url(), "shop");
    Checkpoint start = Checkpoint.startingAt("one", 1, 0);
    other.reset(start);
    try (TargetTransaction later = other.begin(start, after(start))) {
      fill(later, named("w"), row(1, 8L, "b"));
      try (Connection reader = connect();
          TargetTransaction failing = begin()) {
        fill(failing, reshaped, row(1, 7L));
        MysqlDatabase.execute(reader, "BEGIN; SELECT * FROM v");
        assertRetriable(failing::commit);
      }
      later.commit();
    }
    assertThat(read(reshaped)).containsExactly(row(1, 7L));
    assertThat(lines("SELECT * FROM v, w")).containsExactly("7|8|b");
    assertThat(leftovers()).isEmpty();
  }

  @Test
  void retriesACutOrSilentLinkAndDropsWhatWasBuilt() {
    Generation view = named("v");
    Checkpoint at = checkpoint();
    try (Link link = Link.to(database.server().address())) {
      Target remote = open(link.through(url()) + "&socketTimeout=2000", "shop");
      for (Runnable fault : List.<Runnable>of(link::cut, link::silence)) {
        try (TargetTransaction transaction = remote.begin(at, after(at))) {
          fill(transaction, view, row(1, 1L, "a"));
          fault.run();
          assertRetriable(() -> transaction.apply(view, List.of(row(1, 2L, "b")), NOW));
        }
        link.mend();
        assertThat(leftovers()).hasSize(1);
      }
    }
    publish(view, row(1, 3L, "c"));
    assertThat(lines("SELECT * FROM v")).containsExactly("3|c");
    assertThat(leftovers()).isEmpty();
  }

  @Test
  void retriesADeadlock() throws SQLException {
    Generation view = named("v");
    publish(view, row(1, 1L, "a"), row(1, 2L, "b"));
    execute("CREATE TABLE ballast (n int)");
    try (Connection user = connect();
        TargetTransaction transaction = begin()) {
      // The server rolls back the transaction that has written less.
      MysqlDatabase.execute(
          user,
          "BEGIN; INSERT INTO ballast VALUES "
              + "(0),".repeat(500)
              + "(0); SELECT * FROM v WHERE id = 2 FOR UPDATE");
      transaction.apply(view, List.of(row(-1, 1L, "a")), NOW);
      CompletableFuture<Void> closing =
          CompletableFuture.runAsync(
              () ->
                  assertThatCode(
                          () ->
                              MysqlDatabase.execute(
                                  user, "SELECT * FROM v WHERE id = 1 FOR UPDATE"))
                      .doesNotThrowAnyException());
      assertRetriable(() -> transaction.apply(view, List.of(row(-1, 2L, "b")), NOW));
      closing.join();
    }
  }

  @Test
  void takesOverFromAFrozenWriter(@TempDir Path temp) throws Exception {
    try (Counter counter = Counter.start(List.of(), url(), temp)) {
      counter.await("epoch 1");
      open(url(), "other").takeOver();
      target().takeOver();
      assertThat(counter.await("retry")).contains("cannot keep the views' tables");
    }
  }

  @Test
  void printsTheGrantThatSuffices() {
    String user = "u_" + database.name();
    execute(
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT SELECT, INSERT ON " + database.name() + ".* TO " + user);
    List<FreshetException> faults =
        open(database.url(user, "secret"), "shop").diagnose(List.of(named("v").table()));
    assertThat(faults)
        .extracting(FreshetException::code)
        .containsExactly(ErrorCode.PRIVILEGE_MISSING);
    execute(faults.get(0).fix());
    Target granted = open(database.url(user, "secret"), "shop");
    assertThat(granted.grants(List.of())).containsExactly(faults.get(0).fix());
    granted.check(List.of());
    Counter.step(granted);
    assertThat(Counter.step(granted)).isEqualTo(2);
    execute("SET GLOBAL read_only = ON");
    try {
      assertFails(ErrorCode.TARGET_FAILED, "is read-only", () -> granted.check(List.of()));
      assertRetriable(() -> Counter.step(granted));
    } finally {
      execute("SET GLOBAL read_only = OFF", "DROP USER " + user);
    }
  }

  @Test
  void refusesANameThatIsTooLong() {
    target().check(List.of(named("n".repeat(64)).table()));
    assertFails(
        ErrorCode.BAD_VIEWS_FILE,
        "64 characters",
        () -> target().check(List.of(named("n".repeat(65)).table())));
  }

  @Test
  void keepsAKeyThatTheServerWouldSetToTheTimeOfAnUpdate() {
    execute(
        "CREATE TABLE v (day datetime(6) ON UPDATE CURRENT_TIMESTAMP(6) PRIMARY KEY, name longtext)");
    Generation view =
        with(view("v", List.of(0), new Column("day", Type.TIMESTAMP, false), NAME), true, 0);
    publish(view, row(1, 0L, "a"));
    apply(view, row(-1, 0L, "a"), row(1, 0L, "b"));
    assertThat(read(view)).containsExactly(row(1, 0L, "b"));
  }

  @Test
  void refusesANullThatTheServerWouldReplace() {
    execute("CREATE TABLE v (n int AUTO_INCREMENT, KEY (n))");
    Generation view = with(view("v", List.of(), new Column("n", Type.INTEGER, true)), true, 0);
    publish(view, row(1, 0L));
    assertRefused(view, "NULL in the column n", () -> apply(view, row(1, (Object) null)));
  }

  @Test
  void adoptsNoEnumWhoseLabelsHaveAnotherCase() {
    execute("CREATE TABLE v (mood enum('OK'))");
    Type mood =
        new Type(Type.Kind.ENUM, "enum", List.of(), null, List.of("ok"), null, true, Dialect.MYSQL);
    Generation view = with(view("v", List.of(), new Column("mood", mood, true)), true, 0);
    assertRefused(view, "does not fit", () -> publish(view, row(1, "ok")));
  }

  @Test
  void refusesANameThatTheDriverWouldMisread() {
    Generation harmless = view("v", List.of(0), ID, new Column("a\\b", Type.TEXT, true));
    assertThat(publish(harmless, row(1, 1L, "x"))).isEqualTo(new Written(1, 0));
    for (String name : List.of("a\\", "a\\\"b")) {
      Generation view = view("v", List.of(0), ID, new Column(name, Type.TEXT, true));
      assertRefused(view, "backslash", () -> publish(view, row(1, 1L, "x")));
    }
  }
}
