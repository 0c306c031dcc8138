package io.freshet.app.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.pipeline.PipelineSettings;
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
    assertThat(read("target:").pipeline().target().secretText()).isEqualTo("postgresql:shop");
    assertThat(read("target: [postgresql:other]").pipeline().target().secretText())
        .isEqualTo("postgresql:other");
  }

  @Test
  void boundsHaveDefaultsAndTakeUnits() throws IOException {
    assertThat(read("").bounds())
        .isEqualTo(new PipelineSettings.Bounds(4, Duration.ofHours(1), 10L << 30));
    assertThat(read("max_refreshes: 1\nrefresh_timeout: 1.5m\nmax_log_size: 0.5 MiB").bounds())
        .isEqualTo(new PipelineSettings.Bounds(1, Duration.ofSeconds(90), 1 << 19));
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
    assertThat(settings.kafka()).isEqualTo("a:1,b:2");
    assertThat(settings.kafkaProperties())
        .containsOnly(entry("ssl.key.password", "010"), entry("linger.ms", "010"));

    flags.put(Setting.KAFKA, List.of("c:3"));
    assertThat(read(file).pipeline().kafka()).isEqualTo("c:3");
    assertThat(read(file).pipeline().kafkaProperties()).hasSize(2);
  }

  @Test
  void theEmbeddedBrokerIsNotGivenAClustersProperties() throws IOException {
    assertThat(read("kafka:\n  security.protocol: SSL").pipeline().kafkaProperties()).isEmpty();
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
    assertThat(settings.target().secretText()).isEqualTo("données");
    assertThat(settings.prepareSource()).isTrue();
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
        "role: sink|:1: role leaves out a role, which is not available in this release",
        "role: cook|other than capture, compute and sink",
        "replicate: public.*|:1: replicate is not available in this release",
        "target:\\n  - a\\n  - b|:3: target names a second target, which is not available in this release",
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
