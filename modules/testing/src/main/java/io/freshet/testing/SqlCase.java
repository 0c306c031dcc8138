package io.freshet.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A test case as a data file: table definitions, then {@code -- views}, then steps. {@code -- step:
 * title} runs while the pipeline does, and {@code -- while down: title} between a crash and a
 * restart.
 */
public record SqlCase(String name, String tables, List<View> views, List<Step> steps) {
  private static final Pattern VIEW =
      Pattern.compile("(?ms)^CREATE MATERIALIZED VIEW (\"[^\"]+\"|\\w+)(?: [^;]*?)?? AS\\s(.*?);$");
  private static final Pattern STEP = Pattern.compile("(?m)^-- (step|while down): (.*)\n");

  /** A view, with its name as SQL spells it. */
  public record View(String identifier, String query) {
    public String name() {
      return identifier.replace("\"", "");
    }
  }

  /** Statements for the source. */
  public record Step(String title, boolean whileDown, String sql) {}

  /** The cases of a folder, in the order of their names. */
  public static List<SqlCase> readAll(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      List<SqlCase> cases = new ArrayList<>();
      for (Path file : files.filter(path -> path.toString().endsWith(".sql")).sorted().toList()) {
        cases.add(parse(String.valueOf(file.getFileName()), Files.readString(file)));
      }
      return cases;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static SqlCase parse(String name, String text) {
    String[] halves = text.split("(?m)^-- views\n", 2);
    String[] parts = STEP.split(halves[1], -1);
    List<Step> steps = new ArrayList<>();
    for (Matcher step = STEP.matcher(halves[1]); step.find(); ) {
      steps.add(new Step(step.group(2), !step.group(1).equals("step"), parts[steps.size() + 1]));
    }
    return new SqlCase(name, halves[0], parseViews(parts[0]), steps);
  }

  public static List<View> parseViews(String text) {
    return VIEW.matcher(text)
        .results()
        .map(view -> new View(view.group(1), view.group(2)))
        .toList();
  }

  public static String viewsFile(List<View> views) {
    return views.stream()
        .map(
            view -> "CREATE MATERIALIZED VIEW " + view.identifier() + " AS " + view.query() + ";\n")
        .collect(Collectors.joining());
  }

  @Override
  public String toString() {
    return name;
  }
}
