package io.freshet.mysql.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.freshet.contract.TableCopy;
import io.freshet.contract.Transcript;
import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Source;
import io.freshet.testing.MysqlServer;
import io.freshet.testing.MysqlServer.Flavor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Flavor.class)
class ChecksTest extends MysqlFixture {
  ChecksTest(Flavor flavor) {
    super(MysqlServer.shared(flavor));
  }

  @Test
  void eachWrongSettingIsNamedWithItsFix() {
    setGlobal("binlog_format", "MIXED");
    setGlobal("binlog_row_image", "MINIMAL");
    setGlobal("binlog_row_metadata", "MINIMAL");
    setGlobal("binlog_expire_logs_seconds", "3600");
    assertThat(source().diagnose(List.of(), false))
        .extracting(FreshetException::fix)
        .satisfiesExactly(
            fix -> assertThat(fix).contains("binlog_format = 'ROW';"),
            fix -> assertThat(fix).contains("binlog_row_image = 'FULL';"),
            fix -> assertThat(fix).contains("binlog_row_metadata = 'FULL';"));
    assertThatThrownBy(() -> source().publish(List.of(), false))
        .hasMessageContaining("binlog_format is MIXED");
    assertThat(source().retention().warnings()).anyMatch(warning -> warning.contains("3600 s"));
  }

  @Test
  void theGrantsThatAreNamedSuffice() {
    String user = database.name() + "_reader";
    execute(
        "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE USER %1$s IDENTIFIED BY 'p@ß:w/#'; GRANT SELECT ON t TO %1$s"
            .formatted(user));
    assertThatThrownBy(() -> open(database.url(user, "wrong-secret")))
        .isInstanceOfSatisfying(
            FreshetException.class,
            fault -> assertThat(fault.code()).isEqualTo(ErrorCode.LOGIN_REFUSED))
        .hasMessageNotContaining("wrong-secret");
    String url = database.url(user, "p@ß:w%2F#");
    List<Table> tables = List.of(table("t"));
    for (String grant : List.of("USAGE", "REPLICATION CLIENT")) {
      execute("GRANT " + grant + " ON *.* TO " + user);
      assertThat(open(url).diagnose(tables, false))
          .singleElement()
          .satisfies(fault -> assertThat(fault.fix()).contains("GRANT REPLICATION SLAVE"));
    }
    open(url).grants(tables).forEach(this::execute);
    Source reader = open(url);
    reader.check(tables, false);
    assertThat(reader.catalog().relation(null, "t")).contains(table("t"));
    Cut cut = reader.begin(PIPELINE);
    TableCopy copy = new TableCopy(table("t"), cut);
    Transcript transcript = new Transcript();
    closing(reader.stream(cut.position(), tables, transcript));
    execute("INSERT INTO t VALUES (2)");
    copy.apply(transcript.entriesThrough(reader.mark()));
    assertThat(copy.rows()).containsExactlyInAnyOrder(Row.of(1L), Row.of(2L));
  }

  @Test
  void aReplicaThatDoesNotLogIsFoundWithJustTheGrantsThatAreNamed() {
    assumeTrue(mariaDb, "MySQL logs what it replicates by default");
    String user = database.name() + "_reader";
    execute("CREATE USER %1$s IDENTIFIED BY 'x'; GRANT SELECT ON * TO %1$s".formatted(user));
    open(database.url(user, "x")).grants(List.of()).forEach(this::execute);
    closing(() -> execute("STOP SLAVE; RESET SLAVE ALL"));
    // The thread that would connect to the primary is not started.
    execute(
        "CHANGE MASTER TO master_host = '127.0.0.1', master_port = "
            + database.value("SELECT @@port")
            + ", master_use_gtid = no; START SLAVE SQL_THREAD");
    Source reader = open(database.url(user, "x"));
    assertThat(reader.diagnose(List.of(), false))
        .singleElement()
        .satisfies(fault -> assertThat(fault.fix()).contains("log_slave_updates"));
    assertThatThrownBy(() -> reader.publish(List.of(), false)).hasMessageContaining("is a replica");
  }
}
