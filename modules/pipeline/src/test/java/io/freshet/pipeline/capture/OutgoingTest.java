package io.freshet.pipeline.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.value.Type;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.WatchedTable;
import io.freshet.log.frame.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutgoingTest {
  private static final MirroredTable OLD = mirrored(1, "old");
  private static final MirroredTable NEW = mirrored(2, "new");
  private static final Message.Bookmark START =
      new Message.Bookmark(at(100), List.of(), 0, Map.of(), Map.of());
  private static final String LARGE = "x".repeat(3 << 20);

  @Test
  void transactionsThatCommitMeanwhileShareAnEpochAndAnOpenOneWaits() throws InterruptedException {
    Outgoing outgoing = new Outgoing(List.of(OLD), List.of(), START);
    send(outgoing, 1, OLD, "a");
    outgoing.commit(at(110), Instant.EPOCH);
    send(outgoing, 2, OLD, "b");
    outgoing.commit(at(120), Instant.EPOCH);
    send(outgoing, 3, OLD, "c");
    assertThat(take(outgoing))
        .containsExactly(
            changes(OLD, "a", "b"),
            commit(120),
            new Message.Bookmark(at(120), List.of(), 0, Map.of(), Map.of()));
    assertThat(take(outgoing)).isEmpty();
  }

  @Test
  void aLargeFrameKeepsCommitsBetweenItsTransactions() throws InterruptedException {
    Outgoing outgoing = new Outgoing(List.of(OLD), List.of(), START);
    String ample = "x".repeat(200 << 10);
    send(outgoing, 1, OLD, ample, "a");
    outgoing.commit(at(110), Instant.EPOCH);
    send(outgoing, 2, OLD, "b");
    outgoing.commit(at(120), Instant.EPOCH);
    send(outgoing, 3, OLD, "c");
    outgoing.commit(at(130), Instant.EPOCH);
    send(outgoing, 4, OLD, "d");

    assertThat(take(outgoing))
        .containsExactly(
            changes(OLD, ample, "a"),
            commit(110),
            changes(OLD, "b", "c"),
            commit(130),
            new Message.Bookmark(at(130), List.of(), 0, Map.of(), Map.of()));
    assertThat(take(outgoing)).isEmpty();
  }

  @Test
  void aTransactionThatWasPartlySentGoesOnWhereItStopped() throws InterruptedException {
    Outgoing first = new Outgoing(List.of(OLD), List.of(), START);
    send(first, 7, OLD, LARGE, LARGE);
    List<Message> part = take(first);
    Message.Bookmark bookmark = (Message.Bookmark) part.get(1);
    assertThat(bookmark)
        .isEqualTo(new Message.Bookmark(at(100), List.of(), 7, Map.of(OLD.id(), 2L), Map.of()));

    Outgoing second = new Outgoing(List.of(OLD), List.of(), bookmark);
    second.mark(() -> at(101), false);
    second.begin(6);
    second.commit(at(105), Instant.EPOCH);
    assertThat(take(second)).as("an epoch in the middle of the transaction").isEmpty();
    send(second, 7, OLD, LARGE, LARGE, "rest");
    second.commit(at(110), Instant.EPOCH);
    send(second, 8, OLD, "next");
    second.commit(at(120), Instant.EPOCH);
    assertThat(take(second)).startsWith(changes(OLD, "rest", "next"), commit(120));
  }

  @Test
  void aTransactionWithoutChangesEndsAnEpochOnlyForAMark() throws InterruptedException {
    Outgoing outgoing = new Outgoing(List.of(OLD), List.of(), START);
    outgoing.begin(1);
    outgoing.commit(at(110), Instant.EPOCH);
    assertThat(take(outgoing)).isEmpty();
    outgoing.mark(() -> at(108), false);
    assertThat(take(outgoing)).startsWith(commit(110));
  }

  @Test
  void aLoadLeavesOutTheChangesThatItShowsAndEndsOnceTheStreamHasReachedIt()
      throws InterruptedException {
    Outgoing outgoing =
        new Outgoing(List.of(OLD, NEW), List.of(), START.withLoading(List.of(NEW.id())));
    send(outgoing, 0, NEW, "before the cut is known");
    outgoing.commit(at(105), Instant.EPOCH);
    outgoing.startLoad(new CutAfter(1, at(115)));
    outgoing.finishLoad(NEW.id());
    send(outgoing, 1, NEW, "in the load");
    outgoing.change(OLD.table().name(), Change.insert(Row.of("kept")));
    outgoing.misfit(NEW.table().name(), Set.of());
    outgoing.commit(at(110), Instant.EPOCH);
    assertThat(take(outgoing))
        .containsExactly(
            changes(OLD, "kept"),
            commit(110),
            new Message.Bookmark(at(110), List.of(NEW.id()), 0, Map.of(), Map.of()));

    send(outgoing, 2, NEW, "after the load");
    outgoing.commit(at(120), Instant.EPOCH);
    assertThat(take(outgoing))
        .containsExactly(
            changes(NEW, "after the load"),
            commit(120),
            new Message.Loaded(NEW.id()),
            new Message.Bookmark(at(120), List.of(), 0, Map.of(), Map.of()));
  }

  @Test
  void nothingIsWrittenAfterAMisfit() throws InterruptedException {
    Outgoing outgoing = new Outgoing(List.of(OLD), List.of(), START);
    send(outgoing, 1, OLD, "a");
    outgoing.misfit(OLD.table().name(), Set.of());
    outgoing.commit(at(110), Instant.EPOCH);
    assertThat(take(outgoing)).isEmpty();
    assertThat(outgoing.misfits().tables()).containsExactly(OLD.id());
  }

  @Test
  void aProbeEndsAnEpochJustAtItsCut() throws Exception {
    Outgoing outgoing = new Outgoing(List.of(OLD), List.of(), START);
    outgoing.endEpochAt(new CutAfter(1, at(115)));
    send(outgoing, 1, OLD, "before");
    outgoing.commit(at(110), Instant.EPOCH);
    Thread stream =
        new Thread(
            () -> {
              send(outgoing, 2, OLD, "after");
              outgoing.commit(at(120), Instant.EPOCH);
            });
    stream.start();
    await().until(() -> stream.getState() == Thread.State.WAITING);

    assertThat(take(outgoing))
        .startsWith(changes(OLD, "before"), new Message.Commit(115, Instant.EPOCH, true));
    stream.join();
    assertThat(take(outgoing)).startsWith(changes(OLD, "after"), commit(120));
  }

  @Test
  void aWatchedTableLeavesOnlyThePositionOfItsLastChange() throws InterruptedException {
    Outgoing outgoing = new Outgoing(List.of(), List.of(new WatchedTable(9, OLD.table())), START);
    send(outgoing, 1, OLD, "a");
    outgoing.commit(at(110), Instant.EPOCH);
    send(outgoing, 2, OLD, "b");
    outgoing.commit(at(120), Instant.EPOCH);

    assertThat(take(outgoing))
        .containsExactly(
            commit(120), new Message.Bookmark(at(120), List.of(), 0, Map.of(), Map.of(9L, 120L)));
    assertThat(outgoing.shownThrough(List.of(9L), new CutAfter(2, at(0)), 120)).isEqualTo(120);
    assertThat(outgoing.shownThrough(List.of(9L), new CutAfter(1, at(0)), 120))
        .as("a commit that is in the log, but not yet visible")
        .isEqualTo(119);
  }

  @Test
  void theGateTakesAnotherCutIfTheStreamHasOvertakenTheFirst() throws InterruptedException {
    Gate gate = new Gate(new Outgoing(List.of(OLD), List.of(), START));
    gate.begin(5);
    Iterator<Cut> cuts =
        List.<Cut>of(new CutAfter(4, at(110)), new CutAfter(5, at(120))).iterator();
    List<Cut> heard = new ArrayList<>();

    assertThat(gate.align(cuts::next, heard::add).position()).isEqualTo(at(120));
    assertThat(heard).containsExactly(new CutAfter(5, at(120)));
  }

  /** A cut that shows the transactions up to one. */
  private record CutAfter(long last, Position position) implements Cut {
    @Override
    public boolean includes(long transaction) {
      return transaction <= last;
    }

    @Override
    public Instant time() {
      return Instant.EPOCH;
    }

    @Override
    public void query(String sql, List<Column> columns, Duration timeout, Consumer<Row> rows) {}

    @Override
    public long estimateRows(Table table) {
      return 0;
    }

    @Override
    public void read(Table table, Consumer<Row> rows) {}

    @Override
    public void close() {}
  }

  private static void send(
      Outgoing outgoing, long transaction, MirroredTable table, String... values) {
    outgoing.begin(transaction);
    changes(table, values)
        .changes()
        .forEach(change -> outgoing.change(table.table().name(), change));
  }

  private static List<Message> take(Outgoing outgoing) throws InterruptedException {
    Outgoing.Frame frame = outgoing.take(Duration.ofMillis(1));
    return frame == null ? List.of() : frame.messages();
  }

  private static Message.Changes changes(MirroredTable table, String... values) {
    return new Message.Changes(
        table.id(), Stream.of(values).map(value -> Change.insert(Row.of(value))).toList());
  }

  private static Message commit(long position) {
    return new Message.Commit(position, Instant.EPOCH, false);
  }

  private static Position at(long order) {
    return new Position(order, "");
  }

  private static MirroredTable mirrored(long id, String name) {
    List<Column> columns = List.of(new Column("value", Type.TEXT, true));
    return new MirroredTable(
        id, new Table(new TableName("public", name), columns, List.of(), List.of(), ""));
  }
}
