package io.freshet.jdbc.file;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears up after a driver that unpacks its library into the temp folder at each start. */
public final class NativeLibrary {
  private static final Logger LOG = LoggerFactory.getLogger(NativeLibrary.class);

  /** A younger copy may be one that another process is about to load. */
  private static final Duration ABANDONED = Duration.ofMinutes(1);

  private NativeLibrary() {}

  /**
   * Once the driver is loaded: deletes this process's copy, so that a crash leaves none, and those
   * that crashes have left. A library that is in use stays mapped, or cannot be deleted.
   *
   * @param glob matches the copies' names, and those of their lock files
   */
  public static void sweep(String glob) {
    try (DirectoryStream<Path> copies =
        Files.newDirectoryStream(Path.of(System.getProperty("java.io.tmpdir")), glob)) {
      Path maps = Path.of("/proc/self/maps");
      String mapped =
          Files.isReadable(maps) ? Files.readString(maps, StandardCharsets.ISO_8859_1) : "";
      long cutoff = Instant.now().minus(ABANDONED).toEpochMilli();
      for (Path copy : copies) {
        String library = copy.getFileName().toString().replaceFirst("\\.lck$", "");
        if ((mapped.contains("/" + library) || copy.toFile().lastModified() < cutoff)
            && !copy.toFile().delete()) {
          LOG.debug("{} stays", copy);
        }
      }
    } catch (IOException e) {
      LOG.debug("The temp folder could not be cleared up", e);
    }
  }
}
