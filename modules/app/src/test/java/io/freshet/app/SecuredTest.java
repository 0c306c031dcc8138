package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.core.error.ErrorCode;
import io.freshet.testing.LongTest;
import io.freshet.testing.SecuredKafka;
import io.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Freshet as users who have only what {@code doctor --needs} asked an administrator for. */
@LongTest
class SecuredTest extends OnSite {
  private static final String DATABASE_PASSWORD = "database-s3cret";
  private static final String WRONG_PASSWORD = "wrong-s3cret";
  private static final String VIEWS =
      Site.PER_SHOP
          + """
          CREATE MATERIALIZED VIEW later REFRESH FAST ON DEMAND AS SELECT shop, COUNT(*) AS n FROM visits GROUP BY shop;
          CREATE MATERIALIZED VIEW whole REFRESH COMPLETE ON CHANGE AS SELECT MAX(amount) AS most FROM sales;
          """;

  private final List<Outcome> printed = new ArrayList<>();
  private SecuredKafka kafka;
  private KafkaAdministrator administrator;
  private String file;

  @Test
  void whatDoctorAsksForIsEnough() throws Exception {
    source.execute(Site.SHOP);
    for (TestDatabase database : List.of(source, target)) {
      database.execute(
          "CREATE ROLE %s LOGIN PASSWORD '%s'".formatted(role(database), DATABASE_PASSWORD));
    }
    file = site.write(VIEWS);
    try (SecuredKafka secured = SecuredKafka.start(folder.resolve("cluster"))) {
      kafka = secured;
      administrator = new KafkaAdministrator(kafka);
      provide();
      work();
      growAndDestroy();
    }
    assertThat(printed).noneMatch(outcome -> (outcome.out() + outcome.err()).contains("s3cret"));
  }

  /** At each step, doctor and run name what is still missing. */
  private void provide() throws Exception {
    configure(SecuredKafka.PASSWORD);
    Outcome first = call("doctor", file, "--needs", "--json").failed(ErrorCode.CHECK_FAILED);
    assertThat(first.entries("/checks", "check", "outcome"))
        .contains("source fault", "target fault", "kafka fault");
    assertThat(first.out())
        .contains("lacks ACLs for the topics", "for the groups", "for the transactional ids");
    call("run", file).failed(ErrorCode.PRIVILEGE_MISSING);

    needs(first, "source").forEach(source::execute);
    needs(first, "target").forEach(target::execute);
    call("run", file)
        .failed(ErrorCode.PRIVILEGE_MISSING, source.name() + "-definitions", "doctor --needs");
    configure(WRONG_PASSWORD);
    call("run", file).failed(ErrorCode.LOGIN_REFUSED, "Kafka", "password");
    assertThat(call("doctor", file).failed(ErrorCode.CHECK_FAILED, "1 fault").out())
        .contains("LOGIN_REFUSED");
    configure(SecuredKafka.PASSWORD);

    for (String command : needs(first, "kafka")) {
      if (command.startsWith("kafka-acls.sh")) {
        administrator.run(command);
      }
    }
    call("run", file).failed(ErrorCode.PRIVILEGE_MISSING, "kafka-topics.sh", "--operation Create");
    for (String command : needs(first, "kafka")) {
      if (!command.startsWith("kafka-acls.sh")) {
        administrator.run(command);
      }
    }
    assertThat(source.rows("SELECT FROM pg_replication_slots WHERE database = current_database()"))
        .isEmpty();
  }

  private void work() throws Exception {
    call("doctor", file).succeeded();
    for (int start = 0; start < 2; start++) {
      FreshetProcess run = site.run();
      change(run);
      Outcome status = keep(run.call("status", "--json").succeeded());
      assertThat(status.views("state").values()).containsExactly("live", "live", "live");
      assertThat(status.json().path("retries")).isEmpty();
      assertThat(status.entries("/logs", "bytes")).doesNotContain("null");
      assertThat(
              keep(run.call("purge", "--json").succeeded()).entries("/logs", "log", "start_offset"))
          .anyMatch(log -> log.matches("default [1-9]\\d*"));
      keep(run.call("verify").succeeded());
      keep(run.terminate().succeeded());
    }
    assertThat(Files.readString(site.dataDirectory().resolve("freshet.log")))
        .contains("Keeping the views fresh")
        .doesNotContain("s3cret", "uthoriz");
  }

  /**
   * Other partitions need other topics, which the command in doctor's warning lets Freshet create.
   */
  private void growAndDestroy() throws Exception {
    JsonNode warnings = check(call("doctor", file, "--json").succeeded(), "kafka").path("warnings");
    assertThat(warnings).hasSize(1);
    administrator.run(warnings.get(0).asText().replaceFirst(".*: kafka-acls", "kafka-acls"));
    assertThat(check(call("doctor", file, "--json").succeeded(), "kafka").path("warnings"))
        .isEmpty();
    source.execute("UPDATE sales SET amount = amount + 5 WHERE id % 4 = 0");
    call("run", file, "--once", "--partitions", "3").succeeded();
    site.assertRight();

    call("destroy", "--yes").succeeded();
    assertThat(kafka.admin().listTopics().names().get()).isEmpty();
    assertThat(kafka.admin().listGroups().all().get()).isEmpty();
    assertThat(source.rows(Site.LEFT_BEHIND)).as("the administrator's publication").hasSize(1);
    site.assertRight();
  }

  private void change(FreshetProcess run) throws IOException {
    source.execute(
        "UPDATE sales SET amount = amount + 7 WHERE id % 5 = 0; DELETE FROM visits WHERE id = (SELECT MIN(id) FROM visits)");
    keep(run.call("refresh", "later", "whole").succeeded());
    run.catchUp();
    site.assertRight();
  }

  private void configure(String password) throws IOException {
    StringBuilder text =
        new StringBuilder(
            "source: %s\ntarget: %s\nname: %s\npartitions: 2\nkafka:\n  bootstrap.servers: %s\n"
                .formatted(
                    source.url(role(source), DATABASE_PASSWORD),
                    target.url(role(target), DATABASE_PASSWORD),
                    source.name(),
                    kafka.address()));
    kafka
        .properties(password)
        .forEach((key, value) -> text.append("  %s: '%s'\n".formatted(key, value)));
    Files.writeString(folder.resolve("freshet.yaml"), text);
  }

  private Outcome call(String... arguments) {
    return keep(site.call(arguments));
  }

  private Outcome keep(Outcome outcome) {
    printed.add(outcome);
    return outcome;
  }

  private static String role(TestDatabase database) {
    return "guest_of_" + database.name();
  }

  private static List<String> needs(Outcome report, String subject) {
    List<String> needs = new ArrayList<>();
    check(report, subject).path("needs").forEach(need -> needs.add(need.asText()));
    assertThat(needs).as(report.out()).isNotEmpty();
    return needs;
  }

  private static JsonNode check(Outcome report, String subject) {
    return report.json().findParents("check").stream()
        .filter(check -> check.path("check").asText().equals(subject))
        .findAny()
        .orElseThrow();
  }
}
