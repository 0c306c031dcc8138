package io.freshet.bench.comparison;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The system properties {@code bench.NAME}, which modules/bench/README.md lists.
 *
 * @param root the checkout
 * @param backlog the changes of one drain
 * @param window the seconds of one measurement of delay
 */
record Options(
    Path root,
    List<Workload> workloads,
    List<Contender> contenders,
    int repeats,
    int loads,
    int rows,
    int backlog,
    int window,
    Duration patience,
    Path launcher,
    Path output,
    boolean again) {

  static Options fromSystemProperties() {
    Path root = Path.of("").toAbsolutePath();
    while (!Files.exists(root.resolve(Flink.POM))) {
      root = root.getParent();
      if (root == null) {
        throw new IllegalArgumentException("Run the comparison inside Freshet's checkout.");
      }
    }
    int repeats = number("repeats", 3, 1);
    int rows = number("rows", 500_000, 10_000);
    return new Options(
        root,
        choice("workloads", Workload.values()),
        choice("contenders", Contender.values()),
        repeats,
        number("loads", repeats, 1),
        rows,
        number("backlog", rows / 5 * 2, 100),
        number("window", 8, 0),
        Duration.ofSeconds(number("patience", 900, 1)),
        root.resolve(System.getProperty("bench.launcher", "freshet")),
        root.resolve(System.getProperty("bench.output", "modules/bench/target/comparison")),
        Boolean.getBoolean("bench.again"));
  }

  /** Those of one drain. */
  int transactions() {
    return backlog / 100;
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static int number(String name, int usual, int least) {
    String text = System.getProperty("bench." + name, String.valueOf(usual));
    if (!text.matches("\\d{1,8}") || Integer.parseInt(text) < least) {
      throw new IllegalArgumentException(
          "bench.%s is '%s'. Give a whole number from %d to 99999999."
              .formatted(name, text, least));
    }
    return Integer.parseInt(text);
  }

  private static <E extends Enum<E>> List<E> choice(String name, E[] all) {
    List<String> known = Stream.of(all).map(Options::word).toList();
    String text = System.getProperty("bench." + name, String.join(",", known));
    List<String> words = text.equals("none") ? List.of() : List.of(text.split(",", -1));
    if (!known.containsAll(words)) {
      throw new IllegalArgumentException(
          "bench.%s is '%s'. Give none, or some of %s."
              .formatted(name, text, String.join(",", known)));
    }
    return words.stream().distinct().map(word -> all[known.indexOf(word)]).toList();
  }
}
