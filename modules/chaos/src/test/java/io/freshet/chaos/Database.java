package io.freshet.chaos;

import io.freshet.testing.Link;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.List;
import java.util.Map;

/**
 * A database on a server of its own. Freshet reaches it through the link, and the checks directly.
 */
record Database(PostgresServer server, TestDatabase data, Link link) implements AutoCloseable {
  static Database start() {
    PostgresServer server = PostgresServer.start(Map.of());
    return new Database(server, server.createDatabase(), Link.to(server.address()));
  }

  String url() {
    return link.through(data.url());
  }

  List<String> sortedLines(String query) {
    return data.rows(query).stream().map(row -> row.get(0)).sorted().toList();
  }

  @Override
  public void close() {
    link.close();
    server.close();
  }
}
