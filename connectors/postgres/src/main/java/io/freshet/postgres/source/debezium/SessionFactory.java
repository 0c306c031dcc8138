package io.freshet.postgres.source.debezium;

import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.jdbc.Side;
import io.freshet.postgres.Connections;
import java.sql.Connection;
import java.util.Map;
import org.postgresql.core.BaseConnection;

/**
 * Opens Debezium's connections as all our others are opened, so that the log spells values as COPY
 * does. The whole URL travels as the password, which Debezium masks wherever it prints settings.
 */
public final class SessionFactory implements JdbcConnection.ConnectionFactory {
  @Override
  public Connection connect(JdbcConfiguration settings) {
    // Debezium names the pipeline nowhere else in these settings, so it travels as the user.
    Connections connections =
        new Connections(new DatabaseUrl(settings.getPassword()), Side.SOURCE, settings.getUser());
    return settings.hasKey("replication")
        ? RelationTap.install((BaseConnection) connections.openForStreaming())
        : connections.open(Map.of("socketTimeout", "120"));
  }
}
