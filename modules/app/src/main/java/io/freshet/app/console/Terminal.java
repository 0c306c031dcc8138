package io.freshet.app.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The process's output.
 *
 * @param interactive whether a person is watching, so that lines may be drawn over
 */
public record Terminal(PrintWriter out, PrintWriter err, boolean interactive) {
  static final String CLEAR_LINE = "\r\u001b[K";

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

  /** What JSON leaves unescaped, though it steers a terminal, breaks a line or reorders one. */
  private static final Pattern UNRULY =
      Pattern.compile("[\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069]");

  public static Terminal ofProcess() {
    return new Terminal(
        new PrintWriter(System.out, true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        isWatched());
  }

  /**
   * Text that may hold a row's values or a user's names, with nothing in it that steers a terminal.
   */
  public static String inert(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }

  /** The same JSON, with nothing in it that steers a terminal. */
  public static String inertJson(String json) {
    return UNRULY
        .matcher(json)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }

  /** Rows as aligned columns, the first row being the headings. */
  public static List<String> table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(i -> inert(row.get(i)) + " ".repeat(widths[i] - row.get(i).length()))
                    .collect(Collectors.joining("  "))
                    .stripTrailing())
        .toList();
  }

  @SuppressWarnings("SystemConsoleNull") // It is null without a terminal, but for Java 22 to 24.
  private static boolean isWatched() {
    return System.console() != null && !"dumb".equals(System.getenv("TERM"));
  }
}
