package io.freshet.app.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.peers.Role;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @TempDir Path folder;
  private final Map<Setting, List<String>> flags = new EnumMap<>(Setting.class);
  private final Map<String, String> environment =
      new HashMap<>(Map.of("FRESHET_SOURCE", "postgresql:shop"));

  @Test
  void aFlagBeatsTheEnvironmentWhichBeatsTheFileWhichBeatsTheDefault() throws IOException {
    assertThat(read("").name()).isEqualTo("freshet");
    environment.put("FRESHET_NAME", "");
    assertThat(read("name: filed").name()).isEqualTo("filed");
    environment.put("FRESHET_NAME", "exported");
    assertThat(read("name: filed").name()).isEqualTo("exported");
    flags.put(Setting.NAME, List.of("flagged"));
    assertThat(read("name: filed").name()).isEqualTo("flagged");
  }

  @Test
  void theTargetIsTheSourceUnlessOneIsGiven() throws IOException {
    assertThat(read("target:").pipeline().targets().get(0).secretText())
        .isEqualTo("postgresql:shop");
    assertThat(read("target: [postgresql:other]").pipeline().targets().get(0).secretText())
        .isEqualTo("postgresql:other");
  }

  @Test
  void boundsHaveDefaultsAndTakeUnits() throws IOException {
    assertThat(read("").bounds())
        .isEqualTo(new PipelineSettings.Bounds(4, Duration.ofHours(1), 10L << 30, 512 << 20, 0));
    assertThat(
            read("max_refreshes: 1\nrefresh_timeout: 1.5m\nmax_log_size: 0.5 MiB\nmemory: 1GiB\nload_rate: 5000")
                .bounds())
        .isEqualTo(new PipelineSettings.Bounds(1, Duration.ofSeconds(90), 1 << 19, 1 << 30, 5000));
  }

  @Test
  void aVariablesValueIsTakenAsItIs() throws IOException {
    environment.put("TOKEN", "$1\\#:${TOKEN}");
    assertThat(read("http_token: a${TOKEN}b").http().token()).isEqualTo("a$1\\#:${TOKEN}b");
  }

  @Test
  void anUnsetVariableMattersOnlyWhereItsSettingIsUsed() throws IOException {
    Settings settings =
        read("source: ${UNSET}\ntarget: ${MISSING}\nkafka:\n  ssl.key.password: ${UNSET}");
    assertThat(settings.http().port()).isEqualTo(7710);
    assertThat(settings.source().secretText()).isEqualTo("postgresql:shop");
    assertThatThrownBy(settings::pipeline)
        .hasMessageContaining(":2: the environment variable MISSING is not set");
  }

  @Test
  void kafkasPropertiesPassThroughAsText() throws IOException {
    environment.put("KEY", "010");
    String file =
        "kafka:\n  bootstrap.servers: a:1,b:2\n  ssl.key.password: ${KEY}\n  linger.ms: 010\n";
    PipelineSettings settings = read(file).pipeline();
    assertThat(settings.kafka().address()).isEqualTo("a:1,b:2");
    assertThat(settings.kafka().properties())
        .containsOnly(entry("ssl.key.password", "010"), entry("linger.ms", "010"));

    flags.put(Setting.KAFKA, List.of("c:3"));
    assertThat(read(file).pipeline().kafka().address()).isEqualTo("c:3");
    assertThat(read(file).pipeline().kafka().properties()).hasSize(2);
  }

  @Test
  void theEmbeddedBrokerIsNotGivenAClustersProperties() throws IOException {
    assertThat(read("kafka:\n  security.protocol: SSL").pipeline().kafka().properties()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8, true",
    "UTF-8, false",
    "UTF-16LE, true",
    "UTF-16BE, true",
    "UTF-16LE, false",
    "UTF-16BE, false"
  })
  void aFileFromWindowsIsRead(String charset, boolean marked) throws IOException {
    String text =
        (marked ? "\uFEFF" : "") + "Data-Dir: data\r\nprepare_source: Yes\r\ntarget: données\r\n";
    PipelineSettings settings = read(text.getBytes(Charset.forName(charset))).pipeline();
    assertThat(settings.dataDirectory()).hasToString("data");
    assertThat(settings.targets().get(0).secretText()).isEqualTo("données");
    assertThat(settings.prepareSource()).isTrue();
  }

  @Test
  void listsAndTopicPropertiesAreRead() throws IOException {
    PipelineSettings settings =
        read("target: [a, b]\nreplicate: public.*\nexclude_columns: [t.a, t.b]\nkafka: a:1\nrole: sink\ntopics:\n  segment.ms: 5")
            .pipeline();
    assertThat(settings.targets()).hasSize(2);
    assertThat(settings.replicated()).containsExactly("public.*");
    assertThat(settings.excluded()).containsExactly("t.a", "t.b");
    assertThat(settings.roles()).containsExactly(Role.SINK);
    assertThat(settings.kafka().topicProperties()).containsOnly(entry("segment.ms", "5"));
    assertThatThrownBy(() -> read("topics:\n  retention.ms: 5").pipeline())
        .hasMessageContaining("decides what a topic keeps");
  }

  @Test
  void caseAndLineEndsThatComeWithAValueDoNotChangeIt() throws IOException {
    environment.putAll(Map.of("FRESHET_NAME", "shop\r", "TOKEN", "abc\n"));
    Settings settings =
        read(
            "http_token: ${TOKEN}\nmemory: 1 gib\nrefresh_timeout: 2 Minutes\ntopics:\ntarget: >\n  a\nkafka:\n  Bootstrap.Servers: k:1\n  ACKS: all");
    assertThat(settings.name()).isEqualTo("shop");
    assertThat(settings.http().token()).isEqualTo("abc");
    assertThat(settings.bounds())
        .isEqualTo(new PipelineSettings.Bounds(4, Duration.ofMinutes(2), 10L << 30, 1 << 30, 0));
    assertThat(settings.targets().get(0).secretText()).isEqualTo("a");
    assertThat(settings.kafka().address()).isEqualTo("k:1");
    assertThat(settings.kafka().properties()).containsOnly(entry("acks", "all"));
  }

  @Test
  void aTildeIsTheHomeDirectory() throws IOException {
    assertThat(read("data_dir: ~/data").pipeline().dataDirectory())
        .isEqualTo(Path.of(System.getProperty("user.home"), "data"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"role: sink, capture,compute", "role: [capture, compute, sink]"})
  void allThreeRolesAreAccepted(String file) throws IOException {
    assertThat(read(file).pipeline().name()).isEqualTo("freshet");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "name: a\\npartitons: 3|:2: there is no setting partitons Did you mean partitions?",
        "name: a\\nname: b|:2: name is set twice",
        "name: [a, b]|:1: name is given more than once",
        "name: My-Shop|:1: name cannot name a slot",
        "kafka:\\n  acks: 1\\n  ACKS: all|:3: acks is set twice",
        "name: ${NAME:-shop}|:1: a variable cannot have a default",
        "replicate: *.orders|starts with *",
        "data_dir: \"\\ud800\"|no path can have",
        "partitions: 0|from 1 to 64",
        "partitions: 65|from 1 to 64",
        "max_refreshes: 0|max_refreshes is not a number of refreshes",
        "refresh_timeout: 0s|from 1ms to 500h",
        "refresh_timeout: 501h|from 1ms to 500h",
        "max_log_size: 10|512MiB or 10GiB",
        "max_log_size: 0GiB|is not a size",
        "prepare_source: maybe|true or false",
        "http: 7710|a host and a port",
        "http: localhost:70000|a host and a port",
        "data_dir: \"\"|is not a path",
        "target:postgresql://me:hunter2@db/shop|is not a list of settings",
        "target=postgresql://me:hunter2@db/shop: x|there is no setting target...",
        "name: a\\ntarget: \"postgresql://me:hunter2@db/shop|:2 is not valid YAML",
        "http_token: hunter2 too|cannot go in an HTTP header",
        "role: sink|:1: role leaves out a role, but no other process can reach",
        "role: cook|other than capture, compute and sink",
        "memory: 64MiB|128MiB or more",
        "on_gap: shrug|neither reload nor stop",
        "load_rate: 0|is not a number of rows",
        "topics: 3|:1: topics is not a list of properties",
        "kafka: a:1\\nreplication_factor: 0|:2: replication_factor is not a number",
      })
  void aWrongFileIsRefusedWithItsLineAndWithoutItsSecrets(String file, String words) {
    FreshetException error =
        catchThrowableOfType(
            FreshetException.class,
            () -> {
              Settings settings = read(file.replace("\\n", "\n"));
              settings.pipeline();
              settings.http();
            });
    assertThat(error.code()).isEqualTo(ErrorCode.BAD_SETTING);
    assertThat(error.getMessage() + " " + error.fix())
        .contains("freshet.yaml", words)
        .doesNotContain("hunter2");
  }

  @Test
  void aNamedFileMustExist() {
    assertThatThrownBy(() -> new Settings(flags, environment, folder.resolve("gone.yaml")))
        .hasMessageContaining("gone.yaml does not exist");
  }

  private Settings read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private Settings read(byte[] bytes) throws IOException {
    return new Settings(flags, environment, Files.write(folder.resolve("freshet.yaml"), bytes));
  }
}
