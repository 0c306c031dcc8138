package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.error.ErrorCode;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.TopicSpec;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.DataDirectory;
import io.freshet.testing.KafkaServer;
import io.freshet.testing.LongTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Doctor and destroy, which need no pipeline. */
class UpkeepTest extends OnSite {
  @BeforeEach
  void prepare() throws IOException {
    site.configure("");
    source.execute(Site.SHOP);
  }

  @Test
  void doctorFindsNothingWrongAndChangesNothing() throws IOException {
    String file =
        site.write(
            Site.PER_SHOP
                + "CREATE MATERIALIZED VIEW lucky AS SELECT id FROM sales WHERE random() < 0.5;");
    Outcome report =
        site.call("doctor", file, "--kafka", KafkaServer.shared().address(), "--json").succeeded();
    assertThat(report.entries("/checks", "outcome")).hasSize(7).containsOnly("ok");
    assertThat(report.json().at("/checks/1/warnings/0").asText()).contains("lucky", "random");
    assertThat(report.out()).doesNotContain("postgres:postgres@");
    assertThat(site.dataDirectory()).doesNotExist();
    assertThat(source.rows(Site.LEFT_BEHIND)).isEmpty();
    assertThat(target.rows("SELECT FROM pg_namespace WHERE nspname = '_freshet'")).isEmpty();
    assertThat(topics(KafkaServer.shared().address(), source.name())).isEmpty();
  }

  @Test
  void doctorGoesOnAfterEachFault() throws IOException {
    source.execute("ALTER TABLE visits DROP CONSTRAINT visits_pkey");
    target.execute("CREATE TABLE per_shop (mine int)");
    String file =
        site.write(
            Site.PER_SHOP
                + Site.VISITED
                + "CREATE MATERIALIZED VIEW v AS SELECT price FROM sales;");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Outcome report =
          site.call(
                  "doctor",
                  file,
                  "--json",
                  "--max-refreshes",
                  "many",
                  "--data-dir",
                  file,
                  "--http",
                  "127.0.0.1:" + taken.getLocalPort(),
                  "--kafka",
                  "portless")
              .failed(ErrorCode.CHECK_FAILED, "7 faults");
      assertThat(report.json().findValuesAsText("code"))
          .containsExactly(
              "BAD_SETTING",
              "BAD_QUERY",
              "DATA_DIRECTORY_UNUSABLE",
              "PORT_IN_USE",
              "REPLICA_IDENTITY_NEEDED",
              "TABLE_NOT_OURS",
              "BAD_SETTING");
    }
    assertThat(site.call("doctor", file).failed(ErrorCode.CHECK_FAILED).out())
        .containsPattern("(?m)^fault +source ")
        .contains("views.sql:3:", "REPLICA IDENTITY FULL;");
  }

  @Test
  void doctorDoesNotPassQueriesThatNoSourceHasJudged() throws IOException {
    Outcome report =
        site.call(
            "doctor", site.write(Site.PER_SHOP), "--json", "--source", source.url() + "_gone");
    assertThat(
            report.failed(ErrorCode.CHECK_FAILED, "1 fault").entries("/checks", "check", "outcome"))
        .contains("views file skipped", "source fault", "target ok");
  }

  @LongTest
  @Test
  void withKafkaAwayStatusAnswersAndDestroyDoesTheRestAndLaterThat() throws Exception {
    site.write(Site.PER_SHOP);
    Path cluster = folder.resolve("cluster");
    FreshetProcess run;
    try (EmbeddedBroker broker = EmbeddedBroker.start(cluster)) {
      site.configure("kafka: " + broker.address());
      run = site.run();
    }
    assertThat(run.call("status").succeeded().out()).contains("per_shop", "Kafka did not answer");
    run.kill();

    Outcome partly =
        site.call("destroy", "--yes", "--json").failed(ErrorCode.KAFKA_UNREACHABLE, "again");
    assertThat(partly.json().at("/removed/0").asText()).contains("replication slot");
    assertThat(source.rows(Site.LEFT_BEHIND)).isEmpty();
    assertThat(target.value("SELECT state FROM _freshet.views")).isEqualTo("orphaned");
    assertThat(site.dataDirectory()).doesNotExist();

    try (EmbeddedBroker broker = EmbeddedBroker.start(cluster)) {
      site.configure("kafka: " + broker.address());
      assertThat(site.call("destroy", "--yes").succeeded().out())
          .contains("Removed the topics", "Removed the consumer group");
      assertThat(topics(broker.address(), source.name())).isEmpty();
      assertThat(site.call("destroy", "--yes").succeeded().out())
          .contains("Nothing of the pipeline");
    }
    site.assertRight();
  }

  @Test
  void destroyLeavesOtherNamesAndTheUsersFiles() throws IOException {
    Path root = site.dataDirectory();
    DataDirectory.open(root).close();
    try (EmbeddedBroker broker = EmbeddedBroker.start(root.resolve("kafka"))) {
      for (String name : List.of(source.name(), "other")) {
        Files.createDirectories(root.resolve("state").resolve(name).resolve("id"));
        try (TopicAdmin admin = admin(broker.address())) {
          admin.provision().create(TopicSpec.holding(new Topics(name, 1), List.of()));
        }
      }
    }
    Files.writeString(root.resolve("notes.txt"), "mine");
    Files.writeString(root.resolve("kafka/notes.txt"), "mine");

    assertThat(site.call("destroy", "--yes").succeeded().out())
        .contains(source.name() + "-changes")
        .doesNotContain("other-");
    assertThat(root.resolve("state").toFile().list()).containsExactly("other");
    assertThat(root.resolve("kafka/other-changes-0")).isDirectory();

    site.call("destroy", "--yes", "--name", "other").succeeded();
    assertThat(root.resolve("kafka").toFile().list()).containsExactly("notes.txt");
    assertThat(root.resolve("notes.txt")).hasContent("mine");
    assertThat(root.resolve("state")).doesNotExist();
  }

  @Test
  void destroyTouchesNoDirectoryThatFreshetNeverOpened() throws IOException {
    Path state =
        Files.createDirectories(site.dataDirectory().resolve("state").resolve(source.name()));
    assertThat(site.call("destroy", "--yes").succeeded().out()).contains("Nothing of the pipeline");
    assertThat(state).isDirectory();
  }

  private static Set<String> topics(String kafka, String name) {
    try (TopicAdmin admin = admin(kafka)) {
      return admin.existing(new Topics(name, 1));
    }
  }

  private static TopicAdmin admin(String kafka) {
    return new TopicAdmin(new Cluster(kafka, Map.of()));
  }
}
