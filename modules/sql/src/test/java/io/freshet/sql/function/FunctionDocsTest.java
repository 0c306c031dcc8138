package io.freshet.sql.function;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Keeps the list in the docs equal to the table. {@code -Dfreshet.writeDocs=true} rewrites it. */
class FunctionDocsTest {
  private static final Path PAGE = Path.of("../../docs/functions.md");
  private static final String MARK = "<!-- FunctionDocsTest makes the rest of this page. -->\n";

  @Test
  void theDocsListEveryEntryOfTheTable() throws IOException {
    String page = Files.readString(PAGE);
    String expected = page.substring(0, page.indexOf(MARK)) + MARK + list();
    if (Boolean.getBoolean("freshet.writeDocs")) {
      Files.writeString(PAGE, expected);
    }
    assertThat(Files.readString(PAGE)).as("run with -Dfreshet.writeDocs=true").isEqualTo(expected);
  }

  private static String list() {
    Map<String, Map<String, List<String>>> families = new LinkedHashMap<>();
    for (FunctionTable.Entry entry : Functions.TABLE.entries()) {
      if (entry.scalar() != null || entry.set() != null) {
        String name = entry.signature().name();
        families
            .computeIfAbsent(entry.family(), family -> new TreeMap<>())
            .computeIfAbsent(name, key -> new ArrayList<>())
            .add("`" + entry.signature().text().substring(name.length()) + "`");
      }
    }
    StringBuilder out = new StringBuilder();
    families.forEach(
        (family, overloads) -> {
          out.append("\n### ")
              .append(family)
              .append("\n\n| Name | Arguments and result |\n|---|---|\n");
          Map<List<String>, StringJoiner> alike = new LinkedHashMap<>();
          overloads.forEach(
              (name, forms) ->
                  alike
                      .computeIfAbsent(forms, key -> new StringJoiner(" "))
                      .add("`" + name.replace("|", "\\|") + "`"));
          alike.forEach(
              (forms, names) ->
                  out.append("| " + names + " | " + String.join("<br>", forms) + " |\n"));
        });
    return out.toString();
  }
}
