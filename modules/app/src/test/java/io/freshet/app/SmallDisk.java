package io.freshet.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.pipeline.DataDirectory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/**
 * A file system of 256 MiB in memory, which is mounted for one process alone and goes with it. A
 * test that asks for one where that is not permitted is skipped.
 */
final class SmallDisk {
  private static final String MOUNT =
      "mount -t tmpfs -o size=256m,nr_inodes=2000 tmpfs \"$0\" && exec \"$@\"";

  private final Path mountPoint;
  private final FreshetProcess process;

  /** Starts a command in a folder, with the disk at a path. */
  SmallDisk(Path folder, Path mountPoint, String... arguments) throws IOException {
    this.mountPoint = Files.createDirectories(mountPoint);
    List<String> wrapper =
        List.of("unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, mountPoint.toString());
    if (!works(wrapper)) {
      System.err.println(
          "Skipping a test of a full disk: this machine does not let it mount a tmpfs.");
      Assumptions.abort("no tmpfs may be mounted");
    }
    process = new FreshetProcess(folder, wrapper, arguments);
  }

  FreshetProcess process() {
    return process;
  }

  /** A file on the disk, as this process can reach it. */
  Path resolve(String name) {
    return Path.of("/proc/" + process.pid() + "/root" + mountPoint, name);
  }

  /** Takes all the space but so much. */
  void fill(long spare) throws IOException {
    byte[] block = new byte[1 << 20];
    try (OutputStream file =
        Files.newOutputStream(filler().resolve(UUID.randomUUID().toString()))) {
      while (free() > spare) {
        file.write(block);
      }
    } catch (IOException full) {
      assertThat(spare).as(full.toString()).isZero();
    }
  }

  /** Leaves the space, but lets no file be created. No look at the free space foresees that. */
  void takeAllInodes() throws IOException {
    Path filler = filler();
    assertThatThrownBy(
            () -> {
              for (int file = 0; file < 2000; file++) {
                Files.createTempFile(filler, "inode", "");
              }
            })
        .isInstanceOf(IOException.class);
  }

  void clear() throws IOException {
    DataDirectory.delete(filler());
  }

  private long free() {
    return resolve("").toFile().getUsableSpace();
  }

  private Path filler() {
    Path filler = resolve("filler");
    assertThat(filler.toFile().mkdir() || Files.isDirectory(filler)).isTrue();
    return filler;
  }

  private static boolean works(List<String> wrapper) {
    try {
      return new ProcessBuilder(Stream.concat(wrapper.stream(), Stream.of("true")).toList())
              .start()
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException noSuchProgram) {
      return false;
    }
  }
}
