package io.freshet.pipeline.views;

import io.freshet.core.value.Dialect;
import io.freshet.sql.file.ViewsFile;
import java.nio.file.Path;
import java.util.List;

/** A views file as it was read, which is all that another process needs to know of it. */
public record ViewsText(String fileName, String text) {
  /** For a pipeline that only replicates. */
  public static final ViewsText NONE = new ViewsText("", "");

  public static ViewsText read(Path path) {
    return new ViewsText(path.toString(), ViewsFile.readText(path));
  }

  public ViewsFile parse(Dialect dialect) {
    return equals(NONE)
        ? new ViewsFile(List.of(), List.of())
        : ViewsFile.parse(fileName, text, dialect);
  }
}
