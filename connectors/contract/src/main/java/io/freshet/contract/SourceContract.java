package io.freshet.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.catalog.Table;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeStream;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Snapshot;
import io.freshet.core.source.Source;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/**
 * What every source must do. A subclass gives each test a new database, and says what is special.
 */
public abstract class SourceContract extends SourceFixture {
  private static final String ITEMS =
      "CREATE TABLE items (id int PRIMARY KEY, name varchar(20), price decimal(8,2));";

  /** What a source may lack. */
  public enum Feature {
    TRUNCATE,
    TABLES_WITHOUT_KEYS
  }

  /**
   * Creates the table {@code samples}, with an integer key {@code id} and every type that the
   * source has.
   */
  protected abstract void createSamples();

  /** Statements that insert into it the values that are easily got wrong. */
  protected abstract String insertSamples();

  /** A query that runs for minutes. */
  protected abstract String slowQuery();

  /** Makes the server forget the log that it holds for the pipeline named {@code contract}. */
  protected abstract void loseLog();

  protected Set<Feature> features() {
    return EnumSet.allOf(Feature.class);
  }

  @Test
  protected void transactionsComeWholeAndInOrderAndRolledBackOnesNever() {
    execute(ITEMS + "CREATE TABLE other (id int PRIMARY KEY)");
    Transcript transcript = follow("items");
    execute(
        "BEGIN; INSERT INTO items VALUES (1, 'a', 1); INSERT INTO other VALUES (1); INSERT INTO items VALUES (2, NULL, 2.5); COMMIT");
    execute("BEGIN; DELETE FROM items; ROLLBACK");
    execute(
        "BEGIN; INSERT INTO items VALUES (3, '', 0); SAVEPOINT s; DELETE FROM items; ROLLBACK TO SAVEPOINT s; COMMIT");
    List<Transcript.Transaction> transactions = transcript.through(source().mark());
    assertThat(transactions)
        .extracting(each -> each.position().order())
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(
            transactions.stream()
                .map(each -> each.entries().stream().map(Transcript.Entry::change).toList())
                .filter(changes -> !changes.isEmpty()))
        .containsExactly(
            List.of(
                Change.insert(Row.of(1L, "a", new BigDecimal("1.00"))),
                Change.insert(Row.of(2L, null, new BigDecimal("2.50")))),
            List.of(Change.insert(Row.of(3L, "", new BigDecimal("0.00")))));
  }

  @Test
  protected void updatesFindTheirRowsAlsoWhenKeysChange() {
    execute(
        "CREATE TABLE words (word varchar(9) PRIMARY KEY, n int); INSERT INTO words VALUES ('a', 1), ('b', 2), ('c', 3)");
    assertFollows(
        "words",
        "UPDATE words SET word = 'A' WHERE word = 'a'; UPDATE words SET n = NULL; DELETE FROM words WHERE word = 'b'");
  }

  @Test
  protected void aTableWithoutAKeyKeepsItsDuplicates() {
    assumeTrue(features().contains(Feature.TABLES_WITHOUT_KEYS));
    execute(
        "CREATE TABLE bag (a int, b text); INSERT INTO bag VALUES (1, NULL), (1, NULL), (2, 'x')");
    assertFollows(
        "bag",
        "INSERT INTO bag VALUES (2, 'x'), (3, 'y'); UPDATE bag SET b = 'z' WHERE a = 1; DELETE FROM bag WHERE a = 2");
  }

  @Test
  protected void truncateIsAChange() {
    assumeTrue(features().contains(Feature.TRUNCATE));
    execute(ITEMS + "INSERT INTO items VALUES (1, 'a', 1)");
    assertFollows("items", "TRUNCATE TABLE items; INSERT INTO items VALUES (2, 'b', 2)");
  }

  @Test
  protected void everyTypeIsTheSameInTheLogInALoadAndInAQuery() {
    createSamples();
    Cut empty = begin("samples");
    Table table = table("samples");
    TableCopy logged = new TableCopy(table, empty);
    Transcript transcript = stream(empty.position(), table);
    execute(insertSamples());
    logged.apply(heard(transcript));
    Cut cut = closing(source().cut());
    List<Row> loaded = new TableCopy(table, cut).rows();
    assertThat(loaded).isNotEmpty();
    for (List<Row> others : List.of(logged.rows(), rows(cut, "SELECT * FROM samples"))) {
      assertThat(others).hasSameSizeAs(loaded);
      for (int i = 0; i < table.columns().size(); i++) {
        List<Integer> places = List.of(0, i);
        assertThat(others.stream().map(row -> row.select(places)))
            .as("%s", table.columns().get(i).type().sql())
            .containsExactlyInAnyOrderElementsOf(
                loaded.stream().map(row -> row.select(places)).toList());
      }
    }
  }

  @Test
  protected void anotherProcessResumesWithTheSameTransactions() {
    execute(ITEMS);
    Position start = begin("items").position();
    List<Table> tables = List.of(table("items"));
    Transcript first = new Transcript();
    List<Transcript.Transaction> sent;
    try (ChangeStream stream = source().stream(start, tables, first)) {
      first.through(source().mark());
      for (int id = 1; id <= 3; id++) {
        execute("INSERT INTO items (id) VALUES (" + id + ")");
      }
      sent = withChanges(first.through(source().mark()));
    }
    source().close();
    Source next = open(url());
    assertThat(next.canResume(PIPELINE, sent.get(0).position())).isTrue();
    Transcript second = new Transcript();
    closing(next.stream(sent.get(0).position(), tables, second));
    assertThat(withChanges(second.through(next.mark()))).hasSize(2).isEqualTo(sent.subList(1, 3));
  }

  @Test
  protected void eachMarkBringsANewCommitWhileNothingChanges() {
    execute(ITEMS);
    Transcript transcript = follow("items");
    Cut cut = closing(source().cut());
    long last = cut.position().order();
    for (int i = 0; i < 3; i++) {
      List<Transcript.Transaction> transactions = transcript.through(source().mark());
      Transcript.Transaction marked = transactions.get(transactions.size() - 1);
      assertThat(marked.position().order()).isGreaterThan(last);
      assertThat(cut.includes(marked.id())).isFalse();
      assertThat(closing(source().cut()).includes(marked.id())).isTrue();
      last = marked.position().order();
    }
  }

  @Test
  protected void cutsMatchTheLogUnderTraffic() {
    assertCutsMatchTheLog(5);
  }

  @Test
  protected void columnsThatTheDescriptionLacksAreLeftOut() {
    execute(ITEMS + "INSERT INTO items VALUES (1, 'a', 1)");
    Cut cut = begin("items");
    Table table = table("items").keeping("price"::equals);
    TableCopy copy = new TableCopy(table, cut);
    cut.close();
    execute("INSERT INTO items VALUES (2, 'b', 2)");
    execute("ALTER TABLE items DROP COLUMN name, ADD COLUMN note text");
    execute("UPDATE items SET price = 7, note = 'n' WHERE id = 1");
    copy.apply(heard(stream(cut.position(), table)));
    assertThat(copy.rows())
        .containsExactlyInAnyOrderElementsOf(rows("SELECT id, price FROM items"));
  }

  @Test
  protected void aDroppedColumnIsAMisfit() {
    execute(ITEMS);
    Transcript transcript = follow("items");
    execute("ALTER TABLE items DROP COLUMN name");
    execute("INSERT INTO items VALUES (1, 1)");
    assertThat(heard(transcript))
        .isNotEmpty()
        .containsOnly(new Transcript.Entry(table("items").name(), null, Set.of("name")));
  }

  @Test
  protected void aWatchedTablesChangesHaveEmptyRows() {
    execute(ITEMS);
    Transcript transcript = stream(begin("items").position(), table("items").withoutColumns());
    execute("INSERT INTO items VALUES (1, 'a', 1)");
    assertThat(heard(transcript))
        .extracting(Transcript.Entry::change)
        .containsExactly(Change.insert(Row.EMPTY));
  }

  @Test
  protected void aSnapshotStaysAsItWasAndOutlivesARejectedQuery() {
    execute(ITEMS);
    Transcript transcript = follow("items");
    execute("INSERT INTO items (id) VALUES (1)");
    Snapshot snapshot = closing(source().snapshot());
    execute("INSERT INTO items (id) VALUES (2)");
    List<Column> slow = source().catalog().describe(slowQuery());
    assertThatThrownBy(() -> snapshot.query(slowQuery(), slow, Duration.ofMillis(50), row -> {}))
        .isInstanceOf(QueryRejectedException.class);
    assertThatThrownBy(
            () ->
                snapshot.query(
                    "SELECT id, name FROM items", slow, Duration.ofMinutes(1), row -> {}))
        .isInstanceOf(QueryRejectedException.class);
    assertThat(rows(snapshot, "SELECT id FROM items")).containsExactly(Row.of(1L));
    assertThat(withChanges(transcript.through(source().mark())))
        .extracting(each -> snapshot.includes(each.id()))
        .containsExactly(true, false);
  }

  @Test
  protected void closingASnapshotEndsItsQuery() {
    Snapshot snapshot = source().snapshot();
    CompletableFuture<List<Row>> query =
        CompletableFuture.supplyAsync(
            () -> rows(snapshot, slowQuery()), task -> new Thread(task).start());
    assertThatThrownBy(() -> query.get(300, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    snapshot.close();
    assertThatThrownBy(() -> query.get(1, TimeUnit.MINUTES))
        .hasCauseInstanceOf(RetriableException.class);
  }

  @Test
  protected void aLostLogCannotBeResumed() {
    execute(ITEMS);
    Cut cut = begin("items");
    cut.close();
    assertThat(source().canResume(PIPELINE, cut.position())).isTrue();
    loseLog();
    assertThat(source().canResume(PIPELINE, cut.position())).isFalse();
    assertThat(begin("items").position().order()).isGreaterThanOrEqualTo(cut.position().order());
  }

  private static List<Transcript.Transaction> withChanges(
      List<Transcript.Transaction> transactions) {
    return transactions.stream().filter(each -> !each.entries().isEmpty()).toList();
  }
}
