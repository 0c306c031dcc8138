package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.jdbc.Side;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.testing.Link;
import io.freshet.testing.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SilenceTest extends SourceFixture {
  private final Link link = Link.to(PostgresServer.shared().address());

  @AfterEach
  void closeLink() {
    link.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut", "silent"})
  void theStreamAndAStatementGiveUpAndANewStreamLosesNothing(String fault) {
    database.execute("CREATE TABLE t (n int PRIMARY KEY)");
    Position start = begin("t");
    String impatient = fault.equals("cut") ? "" : "?silenceTimeout=6&loginTimeout=4";
    try (Source far = open(link.through(database.url()) + impatient)) {
      far.stream(start, tables("t"), recorder);
      Position reached = recorder.through(far.mark()).get(0).position();
      if (fault.equals("cut")) {
        link.cut();
      } else {
        link.silence();
      }
      database.execute("INSERT INTO t VALUES (1)");

      assertThatThrownBy(far::mark).isInstanceOf(RetriableException.class);
      assertThat(recorder.awaitFault()).isInstanceOf(RetriableException.class);

      source.takeOver(PIPELINE);
      Recorder again = new Recorder();
      source.stream(reached, tables("t"), again);
      assertThat(again.changesThrough(source.mark())).containsExactly(Change.insert(Row.of(1L)));
    }
  }

  @Test
  void aLongStatementGoesOnAndOneOnAForgottenConnectionDoesNot() throws SQLException {
    Connections far =
        new Connections(
            new DatabaseUrl(link.through(database.url()) + "?silenceTimeout=2"), Side.TARGET, name);
    try (Connection reading = far.open();
        Connection writing = far.open()) {
      Session.execute(reading, "SELECT pg_sleep(2)");

      link.strand();
      assertThatThrownBy(() -> Session.execute(reading, "SELECT 1"))
          .hasRootCauseMessage("the server has stopped answering");
      assertThatThrownBy(() -> Session.execute(writing, "SELECT '" + "x".repeat(20 << 20) + "'"))
          .hasRootCauseMessage("the server has stopped answering");
    }
  }
}
