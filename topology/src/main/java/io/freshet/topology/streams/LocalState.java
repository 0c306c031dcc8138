package io.freshet.topology.streams;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.log.topic.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.rocksdb.NativeLibraryLoader;

/** The state directory, which has each store as APPLICATION/TASK/rocksdb/STORE. */
final class LocalState {
  /**
   * Half the time for which Kafka keeps a deletion in a changelog by default. State that has not
   * followed its changelog for longer could miss one.
   */
  private static final Duration SHELF_LIFE = Duration.ofHours(12);

  static final String STORES = "rocksdb";

  private static final Pattern TASK = Pattern.compile("\\d+_\\d+");

  private final Path root;
  private final Topics topics;
  private final Path lastCurrent;

  LocalState(Path root, Topics topics) {
    this.root = root;
    this.topics = topics;
    this.lastCurrent = root.resolve(topics.application() + ".current");
  }

  /** Left to itself, RocksDB would leave a copy of its library in the temp folder at each crash. */
  void loadRocksDb() {
    try {
      Files.createDirectories(root);
      NativeLibraryLoader.getInstance().loadLibrary(root.toAbsolutePath().toString());
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new FreshetException(
          ErrorCode.DATA_DIRECTORY_UNUSABLE,
          "cannot load RocksDB's library from " + root + ": " + e.getMessage(),
          "Give --data-dir a directory that is writable, on a file system without noexec.",
          e);
    }
  }

  /** Deletes the state of earlier incarnations and other layouts, and all that is stale. */
  void tidy() {
    try {
      for (Path entry : list(root)) {
        String application = entry.getFileName().toString().replaceFirst("\\.current$", "");
        if (topics.supersedes(application + "-" + topics.mirrorStore() + "-changelog")) {
          Utils.delete(entry.toFile());
        }
      }
      boolean stale = isStale();
      for (Path task : list(root.resolve(topics.application()))) {
        if (TASK.matcher(task.getFileName().toString()).matches()) {
          tidy(task, stale);
        }
      }
      if (stale) {
        Files.write(lastCurrent, new byte[0]);
      }
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Notes that the state follows its changelogs now. Throws if it has been too long. */
  void renew() {
    try {
      if (isStale()) {
        throw new RetriableException(
            ErrorCode.KAFKA_UNREACHABLE,
            "the topology has been out of touch with Kafka for over "
                + SHELF_LIFE.toHours()
                + " hours",
            "Nothing is needed: its local state is restored from Kafka.",
            null);
      }
      Files.setLastModifiedTime(lastCurrent, FileTime.from(Instant.now()));
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private void tidy(Path task, boolean stale) throws IOException {
    Set<String> wanted = stale ? Set.of() : Set.of(topics.mirrorStore(), topics.operatorStore());
    Path stores = task.resolve(STORES);
    for (Path store : list(stores)) {
      if (!wanted.contains(store.getFileName().toString())) {
        // Half a store must never be opened, and no name but a wanted one is.
        Path doomed = store.resolveSibling("doomed-" + UUID.randomUUID());
        Utils.delete(Files.move(store, doomed).toFile());
      }
    }
    if (list(stores).isEmpty()) {
      Utils.delete(task.toFile());
    }
  }

  private boolean isStale() throws IOException {
    return !Files.exists(lastCurrent)
        || Files.getLastModifiedTime(lastCurrent)
            .toInstant()
            .isBefore(Instant.now().minus(SHELF_LIFE));
  }

  private static List<Path> list(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    }
  }

  private RetriableException unusable(IOException cause) {
    return new RetriableException(
        ErrorCode.DATA_DIRECTORY_UNUSABLE,
        "cannot use the topology's state in " + root + ": " + cause,
        "Check that the directory is writable and that its disk is not full.",
        cause);
  }
}
