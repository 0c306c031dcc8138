package io.freshet.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.jdbc.Side;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;

class KeepAliveSocketsTest {
  @ParameterizedTest
  @EnumSource(Side.class)
  void bothEndsOfAConnectionProbeTheOther(Side role) throws Exception {
    try (TestDatabase database = PostgresServer.shared().createDatabase()) {
      Connections connections = new Connections(new DatabaseUrl(database.url()), role, "test");
      try (Connection usual = connections.open();
          Connection zoneless = connections.openInServersZone()) {
        assertThat(Session.query(usual, "SHOW tcp_keepalives_idle", row -> row.getString(1)))
            .containsExactly("20");
        assertProbes(socket(usual));
        assertProbes(socket(zoneless));
      }
    }
  }

  private static void assertProbes(Socket socket) throws IOException {
    assumeTrue(socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE));
    assertThat(socket.getKeepAlive()).isTrue();
    assertThat(
            socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE)
                + socket.getOption(ExtendedSocketOptions.TCP_KEEPINTERVAL)
                    * socket.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT))
        .isLessThan(60);
  }

  private static Socket socket(Connection connection)
      throws ReflectiveOperationException, SQLException {
    Field stream = QueryExecutorBase.class.getDeclaredField("pgStream");
    stream.setAccessible(true);
    return ((PGStream) stream.get(connection.unwrap(BaseConnection.class).getQueryExecutor()))
        .getSocket();
  }
}
