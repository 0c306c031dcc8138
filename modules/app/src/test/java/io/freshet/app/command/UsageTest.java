package io.freshet.app.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.freshet.app.Outcome;
import io.freshet.core.error.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
  static Set<String> commands() {
    return Commands.specification().subcommands().keySet();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void eachCommandHasHelpThatFitsATerminal(String command) {
    assertThat(Outcome.of("--help").succeeded().out()).containsPattern("(?m)^  " + command + " ");
    Outcome help = Outcome.of(command, "--help").succeeded();
    assertThat(help.out()).startsWith("Usage: freshet " + command).contains("--verbose");
    assertThat(help.out().lines()).allMatch(line -> line.length() <= 80);
    assertThat(help.err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"freshet ver, verify", "freshet run --prep, --prepare-source"})
  void bashCompletesCommandsAndFlags(String typed, String completed, @TempDir Path folder)
      throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("freshet.bash"), Outcome.of("completion").succeeded().out());
    String tab =
        "source \"$0\"; COMP_LINE=$1 COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_freshet; echo ${COMPREPLY[@]}";
    Process bash = new ProcessBuilder("bash", "-c", tab, script.toString(), typed).start();
    assertThat(bash.inputReader().lines()).containsExactly(completed);
  }

  @Test
  void withoutACommandTheCommandsAreListed() {
    Outcome.of().failed(ErrorCode.BAD_USAGE, "explain", "freshet demo");
  }

  @Test
  void aMisspeltCommandOrFlagGetsASuggestion() {
    Outcome.of("statsu").failed(ErrorCode.BAD_USAGE, "Did you mean status?");
    Outcome.of("run", "--sorce", "x").failed(ErrorCode.BAD_USAGE, "Did you mean --source?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "run --sorce postgresql://me:hunter2@nowhere.invalid/shop",
        "run --sorce=postgresql://nowhere.invalid/shop?password=hunter2",
        "run --http-tokn hunter2",
        "run --http-tokn=hunter2",
        "run --password hunter2",
        "run postgresql://me:hunter2@nowhere.invalid/shop",
        "explain postgresql://me:hunter2@nowhere.invalid/shop",
        "postgresql://me:hunter2@nowhere.invalid/shop"
      })
  void aWrongCallDoesNotRepeatASecret(String call) {
    assertThat(Outcome.of(call.split(" ", -1)).failed(ErrorCode.BAD_USAGE).err())
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "run|FRESHET_SOURCE",
        "explain|either a views file or --query",
        "explain a.sql --query x|either a views file or --query",
        "wait --timeout soon|500ms",
        "refresh|VIEW",
        "rebuild|VIEW",
        "drop|VIEW",
        "tail|VIEW",
        "apply|FILE",
        "destroy|Add --yes",
        "demo --seconds -1|negative",
        "demo --seconds few|--seconds",
        "import --schema pg_mine|--schema"
      })
  void aWrongCallSaysWhatIsWanted(String call, String words) {
    Outcome.of(call.split(" ", -1)).failed(ErrorCode.BAD_USAGE, words);
  }

  @Test
  void anErrorIsJsonTooIfThatWasAskedFor() {
    JsonNode error =
        Outcome.of("explain", "--json").failed(ErrorCode.BAD_USAGE).json().path("error");
    assertThat(error.path("code").asText()).isEqualTo("BAD_USAGE");
    assertThat(error.path("fix").asText()).contains("freshet explain views.sql");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--role sink", "--role capture --role sink"})
  void splitRolesNeedACluster(String flags) {
    Outcome.of(("run --source x " + flags).split(" ", -1))
        .failed(ErrorCode.BAD_SETTING, "--role", "--kafka");
  }
}
