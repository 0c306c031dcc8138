package io.freshet.core.connector;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.CapturePath;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.core.value.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** One kind of database. Implementations are found by {@link ServiceLoader}. */
public interface Connector {
  /** The URL schemes that it serves, in lower case. */
  List<String> schemes();

  /** The dialect of the views files for its sources. */
  default Dialect dialect() {
    return Dialect.POSTGRESQL;
  }

  /** Connects to a source for the named pipeline, and changes nothing there. */
  default Source openSource(DatabaseUrl url, String pipelineName) {
    throw new FreshetException(
        ErrorCode.BAD_SETTING,
        url + " can be a target, but not a source",
        "Give --source a database that has a log of its changes.");
  }

  /** The same, for a connector that has more than one way to read the log. */
  default Source openSource(DatabaseUrl url, String pipelineName, CapturePath path) {
    if (path != CapturePath.DEBEZIUM) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "--capture direct cannot read " + url,
          "Leave --capture out. Only PostgreSQL has a direct path.");
    }
    return openSource(url, pipelineName);
  }

  /** Connects to a target for the named pipeline, and changes nothing there. */
  Target openTarget(DatabaseUrl url, String pipelineName);

  /** The connector that serves a URL. */
  static Connector serving(DatabaseUrl url) {
    List<String> known = new ArrayList<>();
    for (Connector connector : ServiceLoader.load(Connector.class)) {
      if (connector.schemes().contains(url.scheme())) {
        return connector;
      }
      connector.schemes().forEach(scheme -> known.add(scheme + "://"));
    }
    throw new FreshetException(
        ErrorCode.BAD_SETTING,
        "no connector serves " + url,
        "Give a URL that starts with " + String.join(" or ", known) + ".");
  }
}
