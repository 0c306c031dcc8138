package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.freshet.core.catalog.Table;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.row.Row;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a database, and a source on it under a name of its own. */
abstract class SourceFixture {
  static final String PIPELINE = "pipeline 'one'";

  final TestDatabase database = PostgresServer.shared().createDatabase();
  final String name = "slot_" + database.name();
  final Source source = open(database.url());
  final Recorder recorder = new Recorder();

  @AfterEach
  void dropDatabase() {
    source.close();
    database.close();
  }

  final Source open(String url) {
    DatabaseUrl address = new DatabaseUrl(url);
    return Connector.serving(address).openSource(address, name, capturePath());
  }

  final Table table(String table) {
    return (Table) source.catalog().relation(null, table).orElseThrow();
  }

  final List<Table> tables(String... tables) {
    return Stream.of(tables).map(this::table).toList();
  }

  /** Publishes the tables, and returns the position at which their log starts. */
  final Position begin(String... tables) {
    source.check(tables(tables), true);
    assertThat(source.publish(tables(tables), true)).isEmpty();
    try (Cut cut = source.begin(PIPELINE)) {
      return cut.position();
    }
  }

  final ChangeStream capture(String... tables) {
    return source.stream(begin(tables), tables(tables), recorder);
  }

  /** Runs statements, and returns the changes that were heard since the last call. */
  final List<@Nullable Change> changes(String statements) {
    database.execute(statements);
    return recorder.changesThrough(source.mark());
  }

  final List<List<@Nullable String>> slots() {
    return database.rows(
        "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
  }

  /** Runs the statements that follow a fix's first line. */
  final void mend(FreshetException fault) {
    database.execute(fault.fix().substring(fault.fix().indexOf('\n')));
  }

  static FreshetException refusal(ErrorCode code, Runnable call) {
    FreshetException fault = catchThrowableOfType(FreshetException.class, call::run);
    assertThat(fault).extracting(FreshetException::code).isEqualTo(code);
    return fault;
  }

  static List<Row> rows(Cut cut, Table table) {
    List<Row> rows = new ArrayList<>();
    cut.read(table, rows::add);
    return rows;
  }

  protected CapturePath capturePath() {
    return CapturePath.DEBEZIUM;
  }
}
