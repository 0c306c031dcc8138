package io.freshet.mysql.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.freshet.contract.Transcript;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import io.freshet.mysql.binlog.Place;
import io.freshet.testing.Link;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Flavor.class)
class TransactionsTest extends MysqlFixture {
  TransactionsTest(Flavor flavor) {
    super(MysqlServer.shared(flavor));
  }

  private static String prepare(String xid, String sql) {
    return "XA START %1$s; %2$s; XA END %1$s; XA PREPARE %1$s".formatted(xid, sql);
  }

  @Test
  void anXaTransactionShowsWhenItCommitsAndNeverIfItRollsBack() throws SQLException {
    execute("CREATE TABLE t (id int PRIMARY KEY)");
    Transcript transcript = follow("t");
    Connection other = closing(connect());
    MysqlDatabase.execute(other, prepare("'a', 'b', 7", "INSERT INTO t VALUES (1)"));
    execute(prepare("'c'", "INSERT INTO t VALUES (2)") + "; XA ROLLBACK 'c'");
    execute("XA START 'c'; INSERT INTO t VALUES (3); XA END 'c'; XA COMMIT 'c' ONE PHASE");
    List<Transcript.Entry> before = heard(transcript);
    MysqlDatabase.execute(other, "XA COMMIT 'a', 'b', 7");
    assertThat(before).containsExactly(inserted("t", 3L));
    assertThat(heard(transcript)).containsExactly(inserted("t", 1L));
  }

  @Test
  void anXaTransactionIsReadAgainIfItIsLargeOrWasPreparedBeforeTheStream() {
    execute("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE big (body longtext)");
    Transcript first = follow("t");
    execute(
        prepare("'x'", "INSERT INTO big VALUES (REPEAT('x', 9000000)); INSERT INTO t VALUES (1)"));
    elsewhere("FLUSH BINARY LOGS");
    List<Transcript.Transaction> sent = first.through(source().mark());
    execute("XA COMMIT 'x'");
    assertThat(heard(first)).containsExactly(inserted("t", 1L));
    assertThat(heard(stream(sent.get(sent.size() - 1).position(), table("t"))))
        .containsExactly(inserted("t", 1L));
  }

  @Test
  void aCutWaitsForACommitThatIsLoggedButDoesNotYetShow() {
    assumeFalse(mariaDb);
    String mode = database.value("SELECT @@gtid_mode");
    setGlobal("sync_binlog", "1");
    setGlobal("binlog_group_commit_sync_delay", "20000");
    if (mode.equals("ON")) {
      closing(() -> execute("SET GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = ON"));
    }
    assertCutsMatchTheLog(1);
    if (mode.equals("ON")) {
      execute(
          "DROP TABLE counts; SET GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = OFF_PERMISSIVE");
      assertCutsMatchTheLog(1);
    }
  }

  @Test
  void aQueryWaitsForTheLogThatIsWrittenButNotYetSynced() {
    assumeFalse(mariaDb);
    execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    Snapshot snapshot = closing(source().snapshot());
    setGlobal("sync_binlog", "1");
    setGlobal("binlog_group_commit_sync_delay", "500000");
    List<List<String>> end = database.rows("SHOW BINARY LOG STATUS");
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(() -> elsewhere("INSERT INTO t VALUES (2)"));
    closing(writer::join);
    await().until(() -> !database.rows("SHOW BINARY LOG STATUS").equals(end));
    assertThat(rows(snapshot, "SELECT id FROM t")).containsExactly(Row.of(1L));
  }

  @Test
  void aCutOrSilentLinkIsRetriable() {
    execute("CREATE TABLE t (id int PRIMARY KEY)");
    Position start = begin("t").position();
    Link link = closing(Link.to(database.server().address()));
    Source linked = open(link.through(database.url()) + "?socketTimeout=2000");
    for (Runnable fault : List.<Runnable>of(link::silence, link::cut)) {
      Transcript transcript = new Transcript();
      closing(linked.stream(start, List.of(table("t")), transcript));
      transcript.through(linked.mark());
      fault.run();
      assertThat(transcript.awaitFault()).isInstanceOf(RetriableException.class);
      link.mend();
    }
  }

  @Test
  void pipelinesReadSideBySideAndTakeOverOnlyTheirOwn() {
    execute("CREATE TABLE t (id int PRIMARY KEY)");
    Transcript ours = follow("t");
    Source other = open(url());
    Transcript theirs = new Transcript();
    closing(other.stream(other.begin("another").position(), List.of(table("t")), theirs));
    heard(ours);
    theirs.through(other.mark());
    open(url()).takeOver(PIPELINE);
    assertThat(ours.awaitFault()).isInstanceOf(RetriableException.class);
    execute("INSERT INTO t VALUES (1)");
    assertThat(theirs.entriesThrough(other.mark())).containsExactly(inserted("t", 1L));
  }

  @Test
  void aLogThatWasResetIsAGapEvenOnceItHasGrownAgainAndOrderGoesOn() {
    String reset = mariaDb ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS";
    String now = "SELECT UNIX_TIMESTAMP()";
    execute("CREATE TABLE t (body text); " + reset);
    Position old = begin("t").position();
    String then = database.value(now);
    await().until(() -> !database.value(now).equals(then));
    execute(reset + "; INSERT INTO t VALUES (REPEAT('x', 1000))");
    assertThat(stream(old, table("t")).awaitFault()).isInstanceOf(RetriableException.class);
    Source next = open(url());
    assertThat(next.canResume(PIPELINE, old)).isFalse();
    Token here = Token.of(next.begin(PIPELINE).position()).orElseThrow();
    Position future = new Token(new Place(here.place().file(), 1 << 30), here.stamp()).at(1L << 55);
    assertThat(next.canResume(PIPELINE, future)).isFalse();
    assertThat(next.begin(PIPELINE).position().order()).isGreaterThan(future.order());
  }
}
