package io.freshet.jdbc.file;

import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The file that a URL such as {@code sqlite:views.db} names. */
public final class DatabaseFile {
  /** A lock on a file belongs to the whole process, and so must the queue of its writers. */
  private static final Map<Path, Semaphore> TURNS = new ConcurrentHashMap<>();

  private final String scheme;
  private final Path path;

  public DatabaseFile(DatabaseUrl url) {
    this.scheme = url.scheme();
    String name = url.secretText().replaceFirst("^(?:jdbc:)?[a-zA-Z0-9]+:(?://)?", "");
    // The drivers would take what follows a question mark or a semicolon for settings.
    if (name.isBlank()
        || name.startsWith(":")
        || Path.of(name.replace('\0', '?')).toAbsolutePath().toString().matches("(?s).*[?;].*")) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "the target " + url + " does not name a file",
          "Write %s:FILE, with a path that has no ? or ; in it.".formatted(scheme));
    }
    this.path = Path.of(name).toAbsolutePath().normalize();
  }

  public Path path() {
    return path;
  }

  /** The same for all names of the file, whether or not it exists. */
  public Path realPath() {
    try {
      return Files.exists(path)
          ? path.toRealPath()
          : folder().toRealPath().resolve(path.getFileName());
    } catch (IOException e) {
      return path;
    }
  }

  public String label() {
    return scheme + ":" + path;
  }

  public Semaphore writersTurn() {
    return TURNS.computeIfAbsent(realPath(), unused -> new Semaphore(1, true));
  }

  /** Whether it has content. It throws if no database could be there. */
  public boolean exists() {
    if (Files.isDirectory(path)) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING, "the target " + label() + " is a directory", "Name a file in it.");
    } else if (!Files.isDirectory(folder())) {
      throw new FreshetException(
          ErrorCode.DATABASE_UNREACHABLE,
          "the directory of the target " + label() + " does not exist",
          "Correct the path, or create the directory " + folder() + ".");
    }
    return path.toFile().length() > 0;
  }

  /** It throws unless we may write the file, and the log that goes beside it. */
  public void requireWritable() {
    for (Path needed : List.of(folder(), path)) {
      if (Files.exists(needed) && !Files.isWritable(needed)) {
        throw new FreshetException(
            ErrorCode.PRIVILEGE_MISSING,
            "the target %s is read-only: %s cannot be written".formatted(label(), needed),
            "Let the user %s write to %s, on a file system that is not mounted read-only."
                .formatted(System.getProperty("user.name"), needed));
      }
    }
  }

  public FreshetException notADatabase(String kind, @Nullable Throwable cause) {
    return new FreshetException(
        ErrorCode.TARGET_FAILED,
        "the target %s is not a %s database, or is damaged".formatted(label(), kind),
        "Name another file, or move this one away: Freshet then creates it and fills the views.",
        cause);
  }

  public RetriableException unwritten(@Nullable String words, Throwable cause) {
    return new RetriableException(
        ErrorCode.TARGET_FAILED,
        "cannot keep the views' tables in %s: %s".formatted(label(), words),
        "Check that the disk is well and has room. Freshet tries again by itself.",
        cause);
  }

  private Path folder() {
    return Objects.requireNonNullElse(path.getParent(), path);
  }
}
