package io.freshet.app;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One page of the manual. */
public record Page(Path path, String text) {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*) ?([^\\n]*)\\n(.*?)^```");
  private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)]+)\\)");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");

  /**
   * A fenced block.
   *
   * @param note what follows the language, which readers do not see
   */
  public record Block(String language, String note, String text) {}

  public static Page named(String name) {
    return read(Manual.ROOT.resolve("docs").resolve(name));
  }

  public static Page read(Path path) {
    try {
      return new Page(path, Files.readString(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** With the README. */
  public static List<Page> all() throws IOException {
    try (Stream<Path> files = Files.list(Manual.ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of(Manual.ROOT.resolve("README.md")), files)
          .filter(file -> file.toString().endsWith(".md"))
          .map(Page::read)
          .toList();
    }
  }

  /** The arguments of a shell's line that calls Freshet; null for any other line. */
  public static String[] arguments(String line) {
    String[] call =
        line.replaceFirst(" +[#<>] .*", "").split("(^(\\./)?| -- | exec freshet )freshet ", 2);
    return call.length < 2
        ? null
        : WORD.matcher(call[1])
            .results()
            .map(word -> word.group(word.group(1) == null ? 2 : 1))
            .toArray(String[]::new);
  }

  public List<Block> blocks() {
    return BLOCK
        .matcher(text)
        .results()
        .map(block -> new Block(block.group(1), block.group(2), block.group(3)))
        .toList();
  }

  /** Those within the repository. */
  public List<String> links() {
    return LINK.matcher(prose()).results().map(link -> link.group(1)).toList();
  }

  public List<String> anchors() {
    return prose()
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(
            line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** The rows of its tables that start with code, without backticks. */
  public List<List<String>> rows() {
    return text.lines()
        .filter(line -> line.startsWith("| `"))
        .map(
            line ->
                Stream.of(line.split("(?<!\\\\)\\|", -1))
                    .skip(1)
                    .map(cell -> cell.replace("`", "").strip())
                    .toList())
        .toList();
  }

  public Page section(String title) {
    return new Page(path, text.split("(?m)^## " + title + "$", 2)[1].split("(?m)^## ", 2)[0]);
  }

  private String prose() {
    return BLOCK.matcher(text).replaceAll("");
  }
}
