package io.freshet.app.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.app.Manual;
import io.freshet.app.settings.Setting;
import io.freshet.core.error.ErrorCode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.OptionSpec;

/** Holds docs/commands.md against the code. */
class ManualTest {
  private static final Pattern FLAG = Pattern.compile("--[a-z][a-z-]*");

  @Test
  void eachCommandIsListedWithItsOwnFlags() {
    Set<String> common = new HashSet<>(Set.of("--config", "--help", "--verbose"));
    Stream.of(Setting.values()).map(Setting::flag).forEach(common::add);
    Map<String, Set<String>> real = new HashMap<>();
    Commands.specification()
        .subcommands()
        .forEach(
            (name, command) ->
                real.put(
                    name,
                    command.getCommandSpec().options().stream()
                        .map(OptionSpec::longestName)
                        .filter(flag -> !common.contains(flag))
                        .collect(Collectors.toSet())));
    Map<String, Set<String>> listed = new HashMap<>();
    Manual.table("Commands")
        .forEach(row -> listed.put(row.get(0).split(" ", 2)[0], flags(row.get(0))));
    assertThat(listed).isEqualTo(real);

    real.values().forEach(common::addAll);
    assertThat(flags(Manual.text())).isEqualTo(common);
  }

  @Test
  void eachSettingIsListedWithItsNamesAndDefault() {
    List<List<String>> rows = Manual.table("Settings");
    assertThat(rows).hasSameSizeAs(Setting.values());
    Iterator<List<String>> inOrder = rows.iterator();
    for (Setting setting : Setting.values()) {
      List<String> row = inOrder.next();
      assertThat(row).startsWith(setting.flag(), setting.variable(), setting.key());
      if (setting.fallback() != null) {
        assertThat(row.get(3)).isEqualTo(setting.fallback());
      }
    }
  }

  @Test
  void eachErrorCodeIsListedWithItsExitStatus() {
    assertThat(Manual.table("Errors").stream().map(row -> row.get(0) + " " + row.get(1)))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values()).map(code -> code + " " + code.exitStatus()).toList());
  }

  private static Set<String> flags(String text) {
    return FLAG.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
  }
}
