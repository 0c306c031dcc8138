package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.SecuredKafka;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * Carries out the calls of Kafka's tools that Freshet prints, and refuses any option that it does
 * not know.
 */
final class KafkaAdministrator {
  private static final Map<String, String> RESOURCES =
      Map.of("--topic", "Topic", "--group", "Group", "--transactional-id", "TransactionalId");

  private final SecuredKafka kafka;

  KafkaAdministrator(SecuredKafka kafka) {
    this.kafka = kafka;
  }

  void run(String command) throws ExecutionException, InterruptedException {
    List<String> words = List.of(command.strip().split(" +", -1));
    Map<String, List<String>> options = new HashMap<>();
    List<String> values = null;
    for (String word : words.subList(1, words.size())) {
      if (word.startsWith("--")) {
        values = options.computeIfAbsent(word, unused -> new ArrayList<>());
      } else {
        values.add(word);
      }
    }
    assertThat(options.remove("--bootstrap-server")).containsExactly(kafka.address());
    assertThat(options.remove("--command-config")).hasSize(1);
    switch (words.get(0)) {
      case "kafka-topics.sh" -> create(options);
      case "kafka-acls.sh" -> allow(options);
      default -> throw new AssertionError(command);
    }
    assertThat(options).as(command).isEmpty();
  }

  private void create(Map<String, List<String>> options)
      throws ExecutionException, InterruptedException {
    assertThat(options.remove("--create")).isEmpty();
    NewTopic topic =
        new NewTopic(
                options.remove("--topic").get(0),
                Integer.parseInt(options.remove("--partitions").get(0)),
                Short.parseShort(options.remove("--replication-factor").get(0)))
            .configs(
                options.remove("--config").stream()
                    .map(pair -> pair.split("=", 2))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    kafka.admin().createTopics(List.of(topic)).all().get();
  }

  private void allow(Map<String, List<String>> options) {
    assertThat(options.remove("--add")).isEmpty();
    assertThat(options.remove("--allow-principal")).containsExactly("User:" + SecuredKafka.USER);
    String[] operations = options.remove("--operation").toArray(String[]::new);
    if (options.remove("--cluster") != null) {
      kafka.allow("Cluster", "kafka-cluster", operations);
      return;
    }
    assertThat(options.remove("--resource-pattern-type")).containsExactly("prefixed");
    RESOURCES.forEach(
        (option, type) ->
            Optional.ofNullable(options.remove(option))
                .ifPresent(prefix -> kafka.allow(type, prefix.get(0), operations)));
  }
}
