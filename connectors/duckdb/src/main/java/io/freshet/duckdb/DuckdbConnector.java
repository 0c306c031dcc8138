package io.freshet.duckdb;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.Target;
import io.freshet.jdbc.file.DatabaseFile;
import io.freshet.jdbc.target.JdbcTarget;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** DuckDB as a target. */
public final class DuckdbConnector implements Connector {
  private static final Pattern LIMITED = Pattern.compile("(?s)(.*)\\?memory_limit=(.*)");

  /** DuckDB's own is most of the machine's memory. */
  private static final String DEFAULT_MEMORY_LIMIT = "1GiB";

  @Override
  public List<String> schemes() {
    return List.of("duckdb");
  }

  @Override
  public Target openTarget(DatabaseUrl url, String pipelineName) {
    Matcher limited = LIMITED.matcher(url.secretText());
    DuckdbDatabase database =
        limited.matches()
            ? new DuckdbDatabase(
                new DatabaseFile(new DatabaseUrl(limited.group(1))),
                memoryLimit(url, limited.group(2)))
            : new DuckdbDatabase(new DatabaseFile(url), DEFAULT_MEMORY_LIMIT);
    return new JdbcTarget(database, pipelineName);
  }

  private static String memoryLimit(DatabaseUrl url, String size) {
    if (!size.matches("(?i)[1-9]\\d{0,5}[MG]i?B")) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "the memory_limit of the target " + url + " is not a size",
          "Write one such as 512MiB or 4GiB.");
    }
    return size;
  }
}
