package io.freshet.contract.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Column;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.target.Generation;
import io.freshet.core.value.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a target that is a file must do besides. */
public abstract class FileTargetContract extends TargetContract {
  private Path folder = Path.of("");

  protected abstract String scheme();

  /** A name under which the driver unpacks its library. */
  protected abstract String libraryName();

  @BeforeEach
  final void useFolder(@TempDir Path temp) {
    folder = temp;
  }

  protected final Path file() {
    return folder.resolve("shop é.db");
  }

  @Override
  protected final String url() {
    return scheme() + ":" + file();
  }

  @Test
  void namesWhatIsWrongWithAPath() throws IOException {
    target().check(List.of());
    assertThat(folder).isEmptyDirectory();
    assertFails(
        ErrorCode.DATABASE_UNREACHABLE,
        "create the directory",
        () -> open(scheme() + ":" + folder.resolve("no/x.db"), "shop").check(List.of()));
    assertFails(
        ErrorCode.BAD_SETTING,
        "is a directory",
        () -> open(scheme() + ":" + folder, "shop").check(List.of()));
    assertFails(
        ErrorCode.BAD_SETTING, "does not name a file", () -> open(scheme() + "::memory:", "shop"));
    Path other = Files.writeString(folder.resolve("sales.csv"), "a,b\n1,2\n".repeat(100));
    assertFails(
        ErrorCode.TARGET_FAILED,
        "is not a",
        () -> open(scheme() + ":" + other, "shop").check(List.of()));
    assertFails(
        ErrorCode.TARGET_FAILED,
        "is not a",
        () -> open(scheme() + ":" + other, "shop").register(Map.of()));
    assertThat(other).hasContent("a,b\n1,2\n".repeat(100));
  }

  @Test
  void refusesNamesThatAreTooLongOrDifferOnlyInCase() {
    assertFails(
        ErrorCode.BAD_VIEWS_FILE,
        "200 characters",
        () -> target().check(List.of(named("n".repeat(201)).table())));
    assertFails(
        ErrorCode.BAD_VIEWS_FILE,
        "would share",
        () -> target().check(List.of(named("v").table(), named("V").table())));
    assertFails(
        ErrorCode.BAD_VIEWS_FILE,
        "takes for one",
        () ->
            target()
                .check(
                    List.of(view("v", List.of(), ID, new Column("ID", Type.TEXT, true)).table())));
  }

  @Test
  void noticesThatItsFileIsGone() throws IOException {
    publish(named("v"), row(1, 1L, "a"));
    Files.delete(file());
    assertFails(ErrorCode.FENCED, "checkpoint", () -> begin().close());
    assertThat(target().state(0)).isEmpty();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void saysThatAFileIsReadOnly(@TempDir Path temp) throws IOException {
    checkpoint();
    target().close();
    assertThat(file().toFile().setReadOnly()).isTrue();
    // The superuser may write any file, until it gives that up.
    List<String> wrapper =
        Files.isWritable(file()) ? List.of("setpriv", "--bounding-set=-dac_override") : List.of();
    try (Counter counter = Counter.start(wrapper, url(), temp)) {
      assertThat(counter.await("Exception")).contains("is read-only", "cannot be written");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void retriesWhileNoFileMayGrowAndClearsUpOldLibraries(@TempDir Path temp) throws Exception {
    Path stale =
        Files.setLastModifiedTime(
            Files.createFile(temp.resolve(libraryName())), FileTime.fromMillis(0));
    try (Counter counter = Counter.start(List.of(), url(), temp)) {
      counter.await("epoch 2");
      limitFiles(counter, "1000");
      counter.await("retry");
      counter.await("retry");
      limitFiles(counter, "unlimited");
      counter.await("epoch");
    }
    long epoch = target().state(0).orElseThrow().checkpoint().epoch();
    assertThat(lines("SELECT a.n, b.n FROM a, b")).containsExactly(epoch + "|" + epoch);
    assertThat(stale).doesNotExist();
  }

  private static void limitFiles(Counter counter, String bytes) throws Exception {
    assertThat(
            new ProcessBuilder(
                    "prlimit", "--pid", String.valueOf(counter.pid()), "--fsize=" + bytes + ":")
                .start()
                .waitFor())
        .isZero();
  }

  @Test
  void refusesAnUncheckedColumnThatHidesTheNumberingOfRows() {
    Generation view =
        view(
            "v",
            List.of(),
            new Column("rowid", Type.INTEGER, true),
            new Column("_rowid_", Type.INTEGER, true));
    assertRefused(view, "numbering of rows", () -> publish(view, row(2, 1L, 1L)));
  }
}
