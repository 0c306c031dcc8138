package io.freshet.app;

import java.nio.file.Path;
import java.util.List;

/** The text of docs/commands.md. */
public final class Manual {
  public static final Path ROOT = Path.of("..", "..");

  private Manual() {}

  public static String text() {
    return Page.named("commands.md").text();
  }

  public static String section(String title) {
    return Page.named("commands.md").section(title).text();
  }

  /** The rows of a section's table, without its heading and without backticks. */
  public static List<List<String>> table(String title) {
    return Page.named("commands.md").section(title).rows();
  }
}
