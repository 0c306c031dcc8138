package io.freshet.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.RetriableException;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.Cut;
import io.freshet.core.source.Position;
import io.freshet.core.source.Source;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TakeOverTest extends SourceFixture {
  @BeforeEach
  void createTable() {
    database.execute("CREATE TABLE t (n int PRIMARY KEY)");
  }

  @Test
  void onlyAnotherProcessOfTheSamePipelineLosesItsSlotAndItsCuts() {
    Position start = begin("t");
    source.stream(start, tables("t"), recorder);
    recorder.through(source.mark());
    try (Source second = open(database.url());
        Cut cut = source.cut()) {
      second.takeOver("another");
      source.takeOver(PIPELINE);
      assertThat(changes("INSERT INTO t VALUES (1)")).hasSize(1);
      assertThat(rows(cut, table("t"))).isEmpty();

      second.takeOver(PIPELINE);
      assertThat(recorder.awaitFault()).isInstanceOf(RetriableException.class);
      assertThatThrownBy(() -> rows(cut, table("t"))).isInstanceOf(RetriableException.class);
      assertThat(second.canResume(PIPELINE, start)).isTrue();
      Recorder successor = new Recorder();
      second.stream(start, tables("t"), successor);
      assertThat(successor.changesThrough(second.mark()))
          .containsExactly(Change.insert(Row.of(1L)));
    }
  }

  @Test
  void aRunningPipelineKeepsItsSlotWhileItDoesNotRead() {
    Position start = begin("t");
    source.stream(start, tables("t"), recorder).close();
    source.guard();
    try (Source second = open(database.url())) {
      refusal(ErrorCode.SLOT_IN_USE, () -> second.publish(List.of(), false));
      refusal(ErrorCode.SLOT_IN_USE, () -> second.begin("another"));
      refusal(ErrorCode.SLOT_IN_USE, second::destroy);

      assertThat(second.canResume(PIPELINE, start)).isTrue();
      assertThat(second.publish(tables("t"), false)).isEmpty();
    }
    source.begin("its own successor").close();
  }

  @Test
  void theGuardsOfSeveralProcessesDoNotDisturbPublishing() {
    Position start = begin("t");
    try (Source second = open(database.url());
        Source third = open(database.url())) {
      database.execute("ALTER TABLE t REPLICA IDENTITY NOTHING");
      List<Table> known = tables("t");
      Stream.of(second, third)
          .map(other -> CompletableFuture.runAsync(other::guard))
          .toList()
          .forEach(CompletableFuture::join);

      assertThat(source.interrupted(known)).hasSize(1);
      assertThat(source.publish(known, true)).isEmpty();
      assertThat(source.canResume(PIPELINE, start)).isTrue();
      source.stream(start, tables("t"), recorder);
      assertThat(changes("INSERT INTO t VALUES (1); DELETE FROM t")).hasSize(2);
      assertThat(
              database.rows(
                  "SELECT DISTINCT application_name FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type IN ('client backend', 'walsender') AND state IS NOT NULL AND state <> 'starting'"))
          .containsExactly(List.of("freshet " + name + " source"));
    }
  }
}
