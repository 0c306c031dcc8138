package io.freshet.topology.differential;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.row.Row;
import io.freshet.core.row.WeightedRow;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Dialect;
import io.freshet.jdbc.SharedConnection;
import io.freshet.jdbc.Side;
import io.freshet.mysql.Connections;
import io.freshet.mysql.catalog.MysqlCatalog;
import io.freshet.mysql.value.Results;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.answer.Comparison;
import io.freshet.sql.answer.Difference;
import io.freshet.sql.answer.Latitude;
import io.freshet.sql.file.ViewsFile;
import io.freshet.testing.MysqlDatabase;
import io.freshet.topology.LocalPipeline;
import io.freshet.topology.differential.MysqlTrial.Outcome.Kind;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * Keeps views fresh over a MySQL database, and holds them against the server's answer, as {@code
 * verify} would. Values are read in the types that the server describes, so those count too.
 */
final class MysqlTrial implements AutoCloseable {
  /** Both sides' NOW(), 2024-03-01 12:00 UTC at first. Each step is 17 hours later. */
  private long now = 1_709_294_400;

  private final MysqlDatabase database;
  private final MysqlCatalog catalog;
  private final Connection reader;
  private final Path scratch;

  /** What became of one view. */
  record Outcome(Kind kind, String detail) {
    enum Kind {
      RIGHT,
      /** Right at every step but those where it failed for a zero date, as it may. */
      ZERO_DATE,
      /** It differs where SQL leaves the answer open. */
      OPEN,
      NOT_FAST,
      /** The server rejects it. */
      UNANSWERED,
      WRONG
    }
  }

  MysqlTrial(MysqlDatabase database, Path scratch) {
    this.database = database;
    this.scratch = scratch;
    Connections connections =
        new Connections(new DatabaseUrl(database.url()), Side.SOURCE, "differential");
    this.catalog = new MysqlCatalog(connections);
    this.reader = connections.open(MysqlCatalog.PREPARING);
  }

  List<PlannedView> plan(String file) {
    return new Planner(catalog)
        .planDespiteErrors(ViewsFile.parse("views.sql", file, Dialect.MYSQL));
  }

  /** An outcome for each view of the file, after the first load and each step. */
  List<Outcome> run(String file, List<String> steps, long seed) {
    List<PlannedView> views = plan(file);
    Random random = new Random(seed);
    LocalPipeline pipeline =
        new LocalPipeline(
            this::read,
            () -> Instant.ofEpochSecond(now),
            random.nextBoolean() ? 1 : 3,
            100L << random.nextInt(10),
            seed);
    List<Outcome> outcomes = new ArrayList<>();
    for (PlannedView view : views) {
      outcomes.add(add(view, pipeline));
    }
    for (int step = 0; step <= steps.size(); step++) {
      if (step > 0) {
        database.execute(steps.get(step - 1));
        now += 17 * 3600;
      }
      query("SET time_zone = '+00:00', timestamp = " + now, List.of());
      pipeline.catchUp();
      query("SET time_zone = @@global.time_zone", List.of());
      for (int i = 0; i < views.size(); i++) {
        Kind before = outcomes.get(i).kind();
        if (before.compareTo(Kind.NOT_FAST) < 0) {
          Outcome outcome = compare(views.get(i), pipeline);
          if (outcome.kind().compareTo(before) > 0) {
            outcomes.set(i, new Outcome(outcome.kind(), "step " + step + ": " + outcome.detail()));
          }
        }
      }
    }
    return outcomes;
  }

  private static Outcome add(PlannedView view, LocalPipeline pipeline) {
    if (view.error() != null) {
      return new Outcome(Kind.UNANSWERED, view.error().replaceFirst("^\\S+ ", ""));
    } else if (view.program() == null) {
      String reason = view.reasons().get(0).text();
      return new Outcome(reason.contains("has a fault") ? Kind.WRONG : Kind.NOT_FAST, reason);
    }
    pipeline.add(view.table().name().name(), view.program(), view.tables());
    return new Outcome(Kind.RIGHT, "");
  }

  private Outcome compare(PlannedView view, LocalPipeline pipeline) {
    ViewTable table = view.table();
    String error = pipeline.error(table.name().name()).orElse(null);
    List<Row> expected;
    try {
      expected = query(view.query(), table.columns());
    } catch (IllegalStateException refused) {
      boolean overflow = refused.getMessage().contains("out of range");
      return new Outcome(
          !overflow ? Kind.UNANSWERED : error == null ? Kind.WRONG : Kind.RIGHT,
          "the server says: " + refused.getMessage());
    }
    if (error != null) {
      return new Outcome(error.contains("zero or invalid") ? Kind.ZERO_DATE : Kind.WRONG, error);
    }
    List<Row> actual = pipeline.values(table.name().name());
    if (!table.key().isEmpty()
        && actual.stream().map(row -> row.select(table.key())).distinct().count() < actual.size()) {
      return new Outcome(Kind.WRONG, "two rows share the key " + table.key());
    }
    for (int i = 0; i < table.columns().size(); i++) {
      int place = i;
      if (!table.columns().get(i).nullable()
          && actual.stream().anyMatch(row -> row.get(place) == null)) {
        return new Outcome(Kind.WRONG, "NULL in " + table.columns().get(i));
      }
    }
    try (Comparison comparison =
        new Comparison(table.columns(), Latitude.of(view.program()), scratch)) {
      expected.forEach(row -> comparison.expected(new WeightedRow(row, 1)));
      actual.forEach(row -> comparison.actual(new WeightedRow(row, 1)));
      Difference difference = comparison.finish();
      return new Outcome(
          difference.isNone()
              ? Kind.RIGHT
              : difference.undecided() != null ? Kind.OPEN : Kind.WRONG,
          difference.samples().stream()
              .limit(4)
              .map(sample -> (sample.weight() < 0 ? "missing " : "extra ") + sample.values())
              .collect(Collectors.joining(", ")));
    }
  }

  private List<Row> read(Table table) {
    return query(
        table.columns().stream()
            .map(column -> Dialect.MYSQL.quote(column.name()))
            .collect(
                Collectors.joining(
                    ", ", "SELECT ", " FROM " + Connections.quoteIdentifier(table.name()))),
        table.columns());
  }

  private List<Row> query(String sql, List<Column> columns) {
    try (PreparedStatement statement = reader.prepareStatement(sql)) {
      List<Row> rows = new ArrayList<>();
      if (statement.execute()) {
        for (ResultSet result = statement.getResultSet(); result.next(); ) {
          rows.add(Results.row(result, columns));
        }
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    SharedConnection.discard(reader);
    catalog.close();
  }
}
