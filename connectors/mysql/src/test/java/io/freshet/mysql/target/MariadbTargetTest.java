package io.freshet.mysql.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.target.Checkpoint;
import io.freshet.core.target.Generation;
import io.freshet.core.target.Target;
import io.freshet.core.target.TargetTransaction;
import io.freshet.testing.MysqlDatabase;
import io.freshet.testing.MysqlServer;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MariadbTargetTest extends TargetCases {
  MariadbTargetTest() {
    super(MysqlServer.Flavor.MARIADB);
  }

  @Test
  void copesWithSmallPacketsAFullDiskAndARestart() {
    try (MysqlServer server =
        MysqlServer.start(
            MysqlServer.Flavor.MARIADB,
            Map.of(
                "max_allowed_packet",
                "1M",
                "innodb_file_per_table",
                "OFF",
                "innodb_data_file_path",
                "ibdata1:12M:autoextend:max:24M"))) {
      MysqlDatabase small = server.createDatabase();
      Target target = open(small.url(), "shop");
      Checkpoint at = Checkpoint.startingAt("one", 0, 0);
      Generation view = named("v");
      target.reset(at);
      try (TargetTransaction transaction = target.begin(at, at)) {
        fill(transaction, view, row(1, 1L, "'".repeat(900_000)));
        transaction.commit();
      }
      assertThat(small.value("SELECT length(name) FROM v")).isEqualTo("900000");
      try (TargetTransaction transaction = target.begin(at, at)) {
        transaction.stage(view, List.of(row(1, 2L, "x".repeat(2 << 20))));
        assertRefused(
            view,
            "name (longtext) of the row (id = 2): a row must fit in the server's max_allowed_packet",
            () -> transaction.applyStaged(view, NOW));
      }
      try (TargetTransaction transaction = target.begin(at, at)) {
        server.restart();
        assertRetriable(() -> transaction.apply(view, List.of(row(1, 2L, "b")), NOW));
      }
      assertThat(target.checkpoints()).containsExactly(at);
      // This comes last, since the server does not always survive it.
      try (TargetTransaction transaction = target.begin(at, at)) {
        assertRetriable(
            () ->
                transaction.apply(
                    view,
                    LongStream.range(2, 400)
                        .mapToObj(id -> row(1, id, "x".repeat(100_000)))
                        .toList(),
                    NOW));
      }
    }
  }
}
