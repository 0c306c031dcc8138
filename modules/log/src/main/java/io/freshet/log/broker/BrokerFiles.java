package io.freshet.log.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a stopped broker has left in its directory. */
public final class BrokerFiles {
  private static final Pattern PARTITION = Pattern.compile("(.+)-\\d+");

  /** Its own files and topics, and partitions that it was about to delete. */
  private static final Pattern INTERNAL =
      Pattern.compile(
          "meta\\.properties|bootstrap\\.checkpoint|[a-z-]+-offset-checkpoint(\\.tmp)?|\\.lock"
              + "|\\.kafka_cleanshutdown|__[a-z_]+-\\d+|.+-\\d+\\.\\p{XDigit}{32}-delete");

  private BrokerFiles() {}

  /**
   * The entries that are the broker's, if it has no topics but these. Deleting them then loses
   * nothing else.
   *
   * @return empty if it has other topics too
   */
  public static Optional<List<Path>> ifOnly(Path directory, Predicate<String> topics)
      throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> entries = Files.list(directory)) {
      for (Path entry : entries.toList()) {
        String name = entry.getFileName().toString();
        Matcher partition = PARTITION.matcher(name);
        if (INTERNAL.matcher(name).matches()) {
          found.add(entry);
        } else if (partition.matches() && Files.isDirectory(entry)) {
          if (!topics.test(partition.group(1))) {
            return Optional.empty();
          }
          found.add(entry);
        }
      }
    }
    return Optional.of(found);
  }
}
