package io.freshet.app;

import java.nio.file.Path;
import java.util.List;

/** The text of a page under docs/: commands.md, unless another is named. */
public final class Manual {
  public static final Path ROOT = Path.of("..", "..");

  private Manual() {}

  public static String text() {
    return text("commands");
  }

  public static String text(String page) {
    try {
      return Files.readString(ROOT.resolve("docs/" + page + ".md"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String section(String title) {
    return section("commands", title);
  }

  private static String section(String page, String title) {
    return text(page).split("(?m)^## " + title + "$", 2)[1].split("(?m)^## ", 2)[0];
    return Page.named("commands.md").text();
  }

  public static String section(String title) {
    return Page.named("commands.md").section(title).text();
  }

  /** The rows of a section's table, without its heading and without backticks. */
  public static List<List<String>> table(String title) {
    return table("commands", title);
  }

  public static List<List<String>> table(String page, String title) {
    return section(page, title)
        .lines()
        .filter(line -> line.startsWith("| `"))
        .map(
            line ->
                Stream.of(line.split("(?<!\\\\)\\|", -1))
                    .skip(1)
                    .map(cell -> cell.replace("`", "").strip())
                    .toList())
        .toList();
    return Page.named("commands.md").section(title).rows();
  }
}
