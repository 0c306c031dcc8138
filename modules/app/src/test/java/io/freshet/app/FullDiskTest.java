package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.LongTest;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The data directory's disk fills, under traffic, and one process lives through it all. */
@LongTest
class FullDiskTest extends OnSite {
  private SmallDisk disk;
  private FreshetProcess run;

  @AfterEach
  void stop() {
    if (run != null) {
      run.kill();
    }
  }

  @Test
  void theEmbeddedBrokerWaitsForRoomAndLosesNothing() throws Exception {
    start("");

    disk.fill(24 << 20);
    awaitRetry("is nearly full");
    run.call("purge").succeeded();
    change();
    run.call("wait", "--timeout", "1s").failed(ErrorCode.TIMED_OUT);
    recover();

    change();
    disk.fill(0);
    awaitRetry("is full");
    change();
    recover();

    disk.takeAllInodes();
    awaitRetry("the embedded broker");
    change();
    recover();

    run.call("verify").succeeded();
    assertThat(Files.readString(disk.resolve("freshet.log")))
        .endsWith("\n")
        .contains("The embedded broker works again");
    run.terminate().succeeded();
  }

  @Test
  void rocksDbWaitsForRoomAndLosesNothing() throws Exception {
    start("kafka: " + KafkaServer.shared().address());

    disk.fill(0);
    // RocksDB has set some space aside for its log, which this outgrows.
    source.execute(
        "INSERT INTO sales SELECT n, repeat(md5(n::text), 500), 1 FROM generate_series(1000, 1999) n");
    awaitRetry("No space left");
    change();
    recover();

    run.call("verify").succeeded();
  }

  private void start(String settings) throws IOException {
    site.configure(settings + "\nmemory: 128MiB");
    source.execute(Site.SHOP);
    site.write(Site.PER_SHOP + Site.VISITED);
    disk = new SmallDisk(folder, site.dataDirectory(), "run");
    run = disk.process();
    run.catchUp();
  }

  private void change() {
    for (int rest = 0; rest < 20; rest++) {
      source.execute("UPDATE sales SET amount = amount + 1 WHERE id <= 300 AND id % 20 = " + rest);
    }
    source.execute("INSERT INTO visits SELECT MAX(id) + 1, 's1' FROM visits");
  }

  private void awaitRetry(String words) {
    run.awaitWhileRunning(() -> retries().contains(words));
  }

  private void recover() throws IOException {
    disk.clear();
    run.catchUp();
    site.assertRight();
    run.awaitWhileRunning(() -> retries().equals("[]"));
  }

  private String retries() throws IOException {
    return run.call("status", "--json").succeeded().json().path("retries").toString();
  }
}
