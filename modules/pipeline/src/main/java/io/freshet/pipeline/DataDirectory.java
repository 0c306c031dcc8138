package io.freshet.pipeline;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.Stream;

/** The directory of RocksDB and the embedded broker, locked against other processes. */
public final class DataDirectory implements AutoCloseable {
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
          FileChannel.open(
              root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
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

  /** Where the libraries' log goes. */
  public Path logFile() {
    return root.resolve("freshet.log");
  }

  Path broker() {
    return root.resolve("kafka");
  }

  /**
   * The topology's state directory. State under the same name but another id belongs to topics that
   * are gone, and is deleted.
   *
   * @param afresh whether this id's state is deleted too, to be restored from Kafka
   */
  Path state(String name, String pipelineId, boolean afresh) {
    Path parent = root.resolve("state").resolve(name);
    try {
      Files.createDirectories(parent);
      try (Stream<Path> siblings = Files.list(parent)) {
        for (Path other : siblings.filter(path -> afresh || !path.endsWith(pipelineId)).toList()) {
          delete(other);
        }
      }
    } catch (IOException e) {
      throw unusable(root, e);
    }
    return parent.resolve(pipelineId);
  }

  /** An empty directory for files that a command needs only while it runs. */
  Path scratch() {
    Path scratch = root.resolve("scratch");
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
  String instance() {
    Path file = root.resolve("instance");
    try {
      if (!Files.exists(file) || Files.size(file) == 0) {
        Files.writeString(file, UUID.randomUUID().toString());
      }
      return Files.readString(file);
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
