package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Table;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.Change;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Source;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksTest extends SourceFixture {
  private static final String PASSWORD = "open-sesame";

  @Test
  void aWrongOrMissingPasswordIsRefusedAndNeverShown() {
    database.execute("CREATE ROLE " + name + " LOGIN PASSWORD 'other'");
    FreshetException fault =
        refusal(ErrorCode.LOGIN_REFUSED, () -> open(database.url(name, PASSWORD)));
    StringWriter trace = new StringWriter();
    fault.printStackTrace(new PrintWriter(trace));
    assertThat(trace + fault.fix()).contains(name).doesNotContain(PASSWORD);
    refusal(ErrorCode.LOGIN_REFUSED, () -> open(database.url(name, "")));
  }

  @Test
  void anUnknownDatabaseIsNotTriedAgain() {
    assertThat(refusal(ErrorCode.DATABASE_UNREACHABLE, () -> open(database.url() + "_typo")))
        .isNotInstanceOf(RetriableException.class)
        .hasMessageContaining("_typo");
  }

  @Test
  void aServersSettingsAreReportedTogetherAndAStoppedOneMayComeBack() {
    String url;
    try (PostgresServer server =
            PostgresServer.start(
                Map.of(
                    "wal_level", "minimal", "max_wal_senders", "0", "max_replication_slots", "1"));
        TestDatabase own = server.createDatabase();
        Source misconfigured = open(own.url())) {
      url = own.url();
      assertThat(
              refusal(ErrorCode.SOURCE_MISCONFIGURED, () -> misconfigured.check(List.of(), true))
                  .fix())
          .contains(
              "ALTER SYSTEM SET wal_level = logical;",
              "ALTER SYSTEM SET max_replication_slots = 10;",
              "ALTER SYSTEM SET max_wal_senders = 10;");
    }
    assertThat(refusal(ErrorCode.DATABASE_UNREACHABLE, () -> open(url)))
        .isInstanceOf(RetriableException.class);
  }

  @Test
  void theStatementsForMissingPrivilegesAreEnoughToCapture() {
    database.execute(
        """
        CREATE ROLE %s LOGIN PASSWORD '%s';
        CREATE SCHEMA "Shop";
        CREATE TABLE "Shop".t (id int PRIMARY KEY);
        INSERT INTO "Shop".t VALUES (1);
        ALTER TABLE "Shop".t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY
        """
            .formatted(name, PASSWORD));
    try (Source guest = open(database.url(name, PASSWORD))) {
      Table table = (Table) guest.catalog().relation("Shop", "t").orElseThrow();
      FreshetException fault =
          refusal(ErrorCode.PRIVILEGE_MISSING, () -> guest.check(List.of(table), false));
      assertThat(fault.fix())
          .contains("REPLICATION", "CREATE PUBLICATION", "USAGE", "SELECT", "BYPASSRLS");
      mend(fault);
      guest.check(List.of(table), false);
      guest.publish(List.of(table), false);
      try (Cut cut = guest.begin(PIPELINE)) {
        assertThat(rows(cut, table)).containsExactly(Row.of(1L));
        guest.stream(cut.position(), List.of(table), recorder);
      }
      database.execute("DELETE FROM \"Shop\".t");
      assertThat(recorder.changesThrough(guest.mark())).containsExactly(Change.delete(Row.of(1L)));

      database.execute("ALTER ROLE " + name + " NOBYPASSRLS");
      try (Cut cut = guest.cut()) {
        assertThat(refusal(ErrorCode.PRIVILEGE_MISSING, () -> rows(cut, table)))
            .hasMessageContaining("row-level security");
      }
    }
  }

  @Test
  void aDiagnosisGivesAnOrdinaryUserEveryFaultWithItsStatement() {
    database.execute(
        """
        CREATE ROLE %1$s LOGIN PASSWORD '%2$s';
        CREATE TABLE t (n int);
        CREATE PUBLICATION %1$s; ALTER TABLE t ENABLE ROW LEVEL SECURITY
        """
            .formatted(name, PASSWORD));
    try (Source guest = open(database.url(name, PASSWORD))) {
      List<FreshetException> faults = guest.diagnose(tables("t"), false);
      assertThat(faults.stream().map(fault -> fault.code() + " " + fault.fix().split("\n", 2)[1]))
          .containsExactly(
              "SOURCE_MISCONFIGURED ALTER TABLE public.t REPLICA IDENTITY FULL;\nALTER PUBLICATION \""
                  + name
                  + "\" ADD TABLE ONLY public.t;",
              "PRIVILEGE_MISSING ALTER ROLE " + name + " REPLICATION;",
              "PRIVILEGE_MISSING GRANT SELECT ON public.t TO " + name + ";",
              "PRIVILEGE_MISSING ALTER ROLE " + name + " BYPASSRLS;");
      assertThat(faults.get(3))
          .hasMessageContaining("row-level security would hide rows of public.t");

      faults.forEach(this::mend);
      assertThat(guest.diagnose(tables("t"), false)).isEmpty();
      guest.check(tables("t"), false);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (n int) | t
          (n int PRIMARY KEY DEFERRABLE) | t
          (n int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY NOTHING | t
          (n int) PARTITION BY LIST (n); CREATE TABLE p PARTITION OF t (PRIMARY KEY (n)) DEFAULT | p
          """)
  void aTableWithoutAnIdentityIsNotPublishedUntilItHasOne(String definition, String part) {
    database.execute("CREATE TABLE t " + definition + "; INSERT INTO t VALUES (1)");
    String statement = "ALTER TABLE public." + part + " REPLICA IDENTITY FULL;";
    FreshetException fault =
        refusal(ErrorCode.REPLICA_IDENTITY_NEEDED, () -> source.check(tables("t"), false));
    assertThat(fault.fix()).endsWith(":\n" + statement);
    assertThat(source.publish(tables("t"), false)).isEqualTo(Map.of(table("t").name(), statement));
    database.execute("UPDATE t SET n = 2");
    mend(fault);
    source.check(tables("t"), false);
    assertThat(source.publish(tables("t"), false)).isEmpty();
    database.execute("UPDATE t SET n = 3");
  }

  @Test
  void aPartitionIsNotCapturedBesideItsRoot() {
    database.execute(
        "CREATE TABLE t (n int PRIMARY KEY) PARTITION BY LIST (n); CREATE TABLE p PARTITION OF t DEFAULT");
    assertThat(refusal(ErrorCode.NOT_FAST, () -> source.check(tables("p", "t"), true)))
        .hasMessageContaining("public.p is a partition of public.t");
    assertThat(source.publish(tables("p", "t"), true)).containsOnlyKeys(table("p").name());
    capture("p");
    assertThat(changes("INSERT INTO t VALUES (1)")).containsExactly(Change.insert(Row.of(1L)));
  }

  @Test
  void aSlotThatAnotherInstanceReadsIsInUse() {
    capture();
    recorder.through(source.mark());
    source.check(List.of(), false);
    try (Source second = open(database.url())) {
      assertThat(refusal(ErrorCode.SLOT_IN_USE, () -> second.check(List.of(), false)).fix())
          .contains("pg_terminate_backend");
      assertThat(second.diagnose(List.of(), false)).isEmpty();
    }
  }

  @Test
  void aSlotOfAnotherDatabaseIsLeftAlone() {
    try (TestDatabase other = PostgresServer.shared().createDatabase()) {
      other.execute("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
      assertThat(refusal(ErrorCode.SLOT_IN_USE, () -> source.check(List.of(), false)))
          .hasMessageContaining(other.name());
      refusal(ErrorCode.SLOT_IN_USE, () -> source.publish(List.of(), false));
      refusal(ErrorCode.SLOT_IN_USE, () -> source.begin(PIPELINE));
      refusal(ErrorCode.SLOT_IN_USE, source::destroy);
      source.abandon();
      assertThat(
              other.value(
                  "SELECT database FROM pg_replication_slots WHERE slot_name = '" + name + "'"))
          .isEqualTo(other.name());
    }
  }

  @Test
  void aPublicationOfAnotherReleaseIsLeftAlone() {
    database.execute(
        "CREATE PUBLICATION %1$s; COMMENT ON PUBLICATION %1$s IS 'freshet-9 tables='"
            .formatted(name));
    refusal(ErrorCode.SOURCE_MISCONFIGURED, () -> source.publish(List.of(), false));
    mend(refusal(ErrorCode.SOURCE_MISCONFIGURED, () -> source.check(List.of(), false)));
    source.check(List.of(), false);
  }

  @Test
  void aNameThatNoSlotCanHaveIsRefused() {
    refusal(
        ErrorCode.BAD_SETTING,
        () -> new PostgresSource(new DatabaseUrl(database.url()), "a'b", CapturePath.DEBEZIUM));
    refusal(
        ErrorCode.BAD_SETTING,
        () ->
            new PostgresSource(
                new DatabaseUrl(database.url()), "a".repeat(41), CapturePath.DEBEZIUM));
  }
}
