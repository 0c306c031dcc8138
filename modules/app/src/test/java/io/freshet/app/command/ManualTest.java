package io.freshet.app.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.freshet.app.Manual;
import io.freshet.app.Page;
import io.freshet.app.settings.Setting;
import io.freshet.app.settings.Settings;
import io.freshet.core.error.ErrorCode;
import io.freshet.pipeline.peers.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Holds the manual and docker/ against the code. */
class ManualTest {
  private static final Pattern FLAG = Pattern.compile("--[a-z][a-z-]*");
  private static final Pattern VARIABLE = Pattern.compile("FRESHET_[A-Z_]+");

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
    common.add("--version");
    assertThat(flags(Manual.text() + Page.named("settings.md").text())).isEqualTo(common);
  }

  @Test
  void eachSettingIsListedWithItsNamesAndDefault() {
    List<List<String>> rows = Page.named("settings.md").section("Reference").rows();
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

  @Test
  void eachCallThatAPageShowsIsWellFormed() throws IOException {
    List<String[]> calls =
        blocks("sh").flatMap(String::lines).map(Page::arguments).filter(Objects::nonNull).toList();
    assertThat(calls)
        .isNotEmpty()
        .allSatisfy(
            call ->
                assertThatNoException()
                    .isThrownBy(() -> new CommandLine(Commands.specification()).parseArgs(call)));
  }

  @Test
  void eachSettingsFileThatIsShownOrShippedIsRead(@TempDir Path folder) throws IOException {
    Stream<String> shipped =
        Stream.of("examples/freshet.yaml", "docker/kubernetes/freshet.yaml")
            .map(name -> Page.read(Manual.ROOT.resolve(name)).text());
    Stream<String> shown =
        blocks("yaml").filter(text -> text.matches("(?s)(source|kafka|exclude_columns):.*"));
    for (String text : Stream.concat(shipped, shown).toList()) {
      Path file =
          Files.writeString(folder.resolve("freshet.yaml"), text.replaceAll("\\$\\{\\w+}", "x"));
      assertThat(new Settings(Map.of(), Map.of("FRESHET_SOURCE", "x"), file).pipeline().targets())
          .isNotEmpty();
    }
  }

  @Test
  void eachVariableThatIsNamedIsRead() throws IOException {
    Set<String> known =
        new HashSet<>(Set.of("FRESHET_JAVA_OPTS", "FRESHET_CLASSPATH", "FRESHET_REQUIRE_SERVERS"));
    Stream.of(Setting.values()).map(Setting::variable).forEach(known::add);
    try (Stream<Path> docker = Files.walk(Manual.ROOT.resolve("docker"))) {
      assertThat(
              Stream.concat(
                      Page.all().stream(), docker.filter(Files::isRegularFile).map(Page::read))
                  .flatMap(page -> VARIABLE.matcher(page.text()).results())
                  .map(MatchResult::group))
          .isNotEmpty()
          .isSubsetOf(known);
    }
  }

  @ParameterizedTest
  @EnumSource(Role.class)
  void eachRoleHasAManifestThatRunsIt(Role role) {
    String manifest =
        Page.read(Manual.ROOT.resolve("docker/kubernetes/" + role.label() + ".yaml")).text();
    String[] call = manifest.replaceFirst("(?s).*args: \\[(.*?)].*", "$1").split(", ", -1);
    assertThat(
            new CommandLine(Commands.specification())
                .parseArgs(call)
                .subcommand()
                .matchedOption(Setting.ROLE.flag())
                .stringValues())
        .containsExactly(role.label());
  }

  @Test
  void eachLinkLeadsSomewhereAndTheReadmeToEachPage() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Page page : Page.all()) {
      for (String link : page.links()) {
        String[] parts = link.split("#", 2);
        Path file = parts[0].isEmpty() ? page.path() : page.path().resolveSibling(parts[0]);
        if (!Files.exists(file)
            || (parts.length == 2 && !Page.read(file).anchors().contains(parts[1]))) {
          broken.add(page.path().getFileName() + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
    assertThat(Page.all().stream().skip(1).map(page -> "docs/" + page.path().getFileName()))
        .isSubsetOf(Page.all().get(0).links());
  }

  private static Stream<String> blocks(String language) throws IOException {
    return Page.all().stream()
        .flatMap(page -> page.blocks().stream())
        .filter(block -> block.language().equals(language))
        .map(Page.Block::text);
  }

  private static Set<String> flags(String text) {
    return FLAG.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
  }
}
