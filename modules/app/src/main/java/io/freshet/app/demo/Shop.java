package io.freshet.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.DataDirectory;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.views.ViewsText;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A scratch server with a source database and a target database. Closing it deletes all. */
public final class Shop implements AutoCloseable {
  static final String SOURCE = "shop";
  static final String TARGET = "reports";

  private static final String VIEW = "CREATE MATERIALIZED VIEW ";

  private final Path folder;
  private final EmbeddedPostgres server;
  private final String viewsText = resource("views.sql");

  private Shop(Path folder, EmbeddedPostgres server) {
    this.folder = folder;
    this.server = server;
  }

  public static Shop open() {
    Shop shop;
    try {
      Path folder = Files.createTempDirectory("freshet-demo");
      shop = new Shop(folder, startServer(folder));
    } catch (IOException | IllegalStateException e) {
      throw new FreshetException(
          ErrorCode.DATABASE_UNREACHABLE,
          "the demo's PostgreSQL did not start: " + e.getMessage(),
          "Run the demo as an ordinary user on Linux or macOS, with a writable temp folder.",
          e);
    }
    try {
      shop.execute("postgres", "CREATE DATABASE " + SOURCE);
      shop.execute("postgres", "CREATE DATABASE " + TARGET);
      shop.execute(SOURCE, resource("shop.sql"));
      // The same queries as plain views, which PostgreSQL answers anew each time.
      shop.execute(
          SOURCE,
          "CREATE SCHEMA expected;" + shop.viewsText.replace(VIEW, "CREATE VIEW expected."));
      return shop;
    } catch (RuntimeException e) {
      shop.close();
      throw e;
    }
  }

  public PipelineSettings pipeline(int partitions, PipelineSettings.Bounds bounds) {
    return PipelineSettings.simple(
        "demo",
        new DatabaseUrl(url(SOURCE)),
        new DatabaseUrl(url(TARGET)),
        folder.resolve("freshet-data"),
        partitions,
        bounds);
  }

  public ViewsText views() {
    return new ViewsText("views.sql", viewsText);
  }

  /**
   * Holds each view's table against the source's own answer, and returns how many views there are.
   */
  public int check() {
    Map<String, List<List<String>>> expected = read(SOURCE, "expected");
    read(TARGET, "public")
        .forEach(
            (view, rows) -> {
              if (!rows.equals(expected.get(view))) {
                throw new FreshetException(
                    ErrorCode.VIEW_FAILED,
                    "the view "
                        + view
                        + " holds "
                        + rows
                        + ", but the source says "
                        + expected.get(view),
                    "Report this as a bug.");
              }
            });
    return expected.size();
  }

  @Override
  public void close() {
    try {
      server.close();
      DataDirectory.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String viewsText() {
    return viewsText;
  }

  String url(String database) {
    return "postgresql://postgres@127.0.0.1:" + server.getPort() + "/" + database;
  }

  Connection connect(String database) throws SQLException {
    return server.getDatabase("postgres", database).getConnection();
  }

  /** Every view's headings and sorted rows, all at one moment. */
  Map<String, List<List<String>>> read(String database, String schema) {
    Map<String, List<List<String>>> views = new LinkedHashMap<>();
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      for (Matcher view = Pattern.compile(VIEW + "(\\w+)").matcher(viewsText); view.find(); ) {
        try (ResultSet result =
            statement.executeQuery(
                "SELECT * FROM " + schema + "." + view.group(1) + " ORDER BY 1")) {
          views.put(view.group(1), rows(result));
        }
      }
      return views;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<List<String>> rows(ResultSet result) throws SQLException {
    List<String> headings = new ArrayList<>();
    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
      headings.add(result.getMetaData().getColumnName(i));
    }
    headings.removeIf(name -> name.startsWith("_freshet"));
    List<List<String>> rows = new ArrayList<>(List.of(headings));
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (String column : headings) {
        row.add(Objects.requireNonNullElse(result.getString(column), ""));
      }
      rows.add(row);
    }
    return rows;
  }

  private void execute(String database, String sql) {
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static EmbeddedPostgres startServer(Path folder) throws IOException {
    // The shared default would stay behind, and belong to whichever user ran a demo first.
    System.setProperty("ot.epg.working-dir", folder.resolve("programs").toString());
    try {
      return EmbeddedPostgres.builder()
          .setDataDirectory(folder.resolve("postgres"))
          .setRegisterShutdownHook(false)
          .setPGStartupWait(Duration.ofMinutes(1))
          .setLocaleConfig("locale", "C")
          .setServerConfig("wal_level", "logical")
          .setServerConfig("max_slot_wal_keep_size", "1GB")
          .setServerConfig("synchronous_commit", "on")
          .setServerConfig("unix_socket_directories", "")
          .start();
    } catch (IOException | RuntimeException e) {
      DataDirectory.delete(folder);
      throw e;
    }
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(Shop.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
