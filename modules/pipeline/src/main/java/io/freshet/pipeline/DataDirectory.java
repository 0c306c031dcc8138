package io.freshet.pipeline;

import static java.util.Objects.requireNonNull;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.log.broker.BrokerFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The directory of RocksDB and the embedded broker, locked against other processes. */
public final class DataDirectory implements AutoCloseable {
  private static final String LOCK = "lock";
  private static final String INSTANCE = "instance";
  private static final String STATE = "state";

  /** It is emptied at each start, so its name is none that a user would have chosen. */
  private static final String SCRATCH = "freshet-scratch";

  private final Path root;
  private final FileChannel lock;

  private DataDirectory(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  /** Creates the directory if need be, and locks it. */
  public static DataDirectory open(Path root) {
    try {
      Files.createDirectories(root);
      FileChannel channel =
          FileChannel.open(root.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (!tryLock(channel)) {
        channel.close();
        throw new FreshetException(
            ErrorCode.DATA_DIRECTORY_IN_USE,
            "another Freshet process is using the data directory " + root,
            "Stop that process, or give this one a --data-dir of its own.");
      }
      return new DataDirectory(root, channel);
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** Whether a pipeline has ever opened the directory. If not, nothing in it is Freshet's. */
  public static boolean wasOpened(Path root) {
    return Files.isRegularFile(root.resolve(LOCK));
  }

  /** Whether a process has it open. Changes nothing, and throws if it could not be opened. */
  public static boolean isInUse(Path root) {
    try {
      Path nearest = root.toAbsolutePath();
      while (!Files.exists(nearest)) {
        nearest = requireNonNull(nearest.getParent());
      }
      if (!Files.isDirectory(nearest)) {
        throw new FileAlreadyExistsException(nearest.toString());
      } else if (!Files.isWritable(nearest)) {
        throw new AccessDeniedException(nearest.toString());
      } else if (!wasOpened(root)) {
        return false;
      }
      try (FileChannel channel = FileChannel.open(root.resolve(LOCK), StandardOpenOption.WRITE)) {
        return !tryLock(channel);
      }
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** Where the libraries' log goes. */
  public Path logFile() {
    return root.resolve("freshet.log");
  }

  public Path broker() {
    return root.resolve("kafka");
  }

  /**
   * The topology's state directory. State under the same name but another id belongs to topics that
   * are gone, and is deleted.
   */
  public Path state(String name, String pipelineId) {
    Path parent = root.resolve(STATE).resolve(name);
    try {
      Files.createDirectories(parent);
      try (Stream<Path> siblings = Files.list(parent)) {
        for (Path other : siblings.filter(path -> !path.endsWith(pipelineId)).toList()) {
          delete(other);
        }
      }
    } catch (IOException e) {
      throw unusable(root, e);
    }
    return parent.resolve(pipelineId);
  }

  /** An empty directory for files that a command needs only while it runs. */
  public Path scratch() {
    Path scratch = root.resolve(SCRATCH);
    try {
      if (Files.exists(scratch)) {
        delete(scratch);
      }
      return Files.createDirectory(scratch);
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** A random name that stays the same for as long as the directory is kept. */
  public String instance() {
    Path file = root.resolve(INSTANCE);
    try {
      if (!Files.exists(file) || Files.size(file) == 0) {
        Files.writeString(file, UUID.randomUUID().toString());
      }
      return Files.readString(file);
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** Deletes a pipeline's state, and says whether it had any. */
  public boolean deleteState(String name) {
    Path state = root.resolve(STATE).resolve(name);
    try {
      boolean found = Files.isDirectory(state);
      if (found) {
        delete(state);
      }
      return found;
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** Deletes the broker's files, unless it has other topics than these. Says whether it did. */
  public boolean deleteBrokerIfOnly(Predicate<String> topics) {
    try {
      Optional<List<Path>> files = BrokerFiles.ifOnly(broker(), topics);
      for (Path file : files.orElse(List.of())) {
        delete(file);
      }
      deleteIfEmpty(broker());
      return files.isPresent();
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** Once no pipeline has anything here, deletes what they shared, and then an empty directory. */
  public void deleteIfUnused() {
    try {
      deleteIfEmpty(root.resolve(STATE));
      if (Files.exists(root.resolve(STATE)) || Files.exists(broker())) {
        return;
      }
      if (Files.exists(root.resolve(SCRATCH))) {
        delete(root.resolve(SCRATCH));
      }
      for (Path file :
          List.of(
              logFile(), Path.of(logFile() + ".1"), root.resolve(INSTANCE), root.resolve(LOCK))) {
        Files.deleteIfExists(file);
      }
      // It may be a mount point, or in a directory that is not ours to change.
      boolean unused = !Files.isSymbolicLink(root) && root.toFile().delete();
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  /** Deletes a directory and all that is in it. */
  public static void delete(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw unusable(root, e);
    }
  }

  private static void deleteIfEmpty(Path directory) throws IOException {
    if (Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
      try (Stream<Path> entries = Files.list(directory)) {
        if (entries.findAny().isEmpty()) {
          Files.delete(directory);
        }
      }
    }
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException heldByThisProcess) {
      return false;
    }
  }

  private static FreshetException unusable(Path root, IOException cause) {
    // These two have only a path for their message.
    String why =
        cause instanceof AccessDeniedException
            ? "permission denied"
            : cause instanceof FileAlreadyExistsException ? "it is a file" : cause.getMessage();
    return new FreshetException(
        ErrorCode.DATA_DIRECTORY_UNUSABLE,
        "cannot use the data directory " + root + ": " + why,
        "Give --data-dir a directory that this user may write to.",
        cause);
  }
}
