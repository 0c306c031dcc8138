package io.freshet.pipeline.stage;

import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.target.Target;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of a pipeline's targets.
 *
 * @param connections gives a new connection each time, which the caller closes
 */
public record Destination(String label, Supplier<Target> connections) {
  private static final Logger LOG = LoggerFactory.getLogger(Destination.class);

  /** Connects to none of them. */
  public static List<Destination> of(List<DatabaseUrl> urls, String pipeline) {
    Map<String, Destination> byLabel = new LinkedHashMap<>();
    for (DatabaseUrl url : urls) {
      Connector connector = Connector.serving(url);
      try (Target target = connector.openTarget(url, pipeline)) {
        if (byLabel.put(
                target.label(),
                new Destination(target.label(), () -> connector.openTarget(url, pipeline)))
            != null) {
          throw new FreshetException(
              ErrorCode.BAD_SETTING,
              "the target " + target.label() + " is given twice",
              "Keep one of the two.");
        }
      }
    }
    return List.copyOf(byLabel.values());
  }

  /** Runs a check on each target. One that is away is passed over, unless all are. */
  public static void checkEach(List<Destination> destinations, Consumer<Target> check) {
    List<RetriableException> away = new ArrayList<>();
    for (Destination destination : destinations) {
      try (Target target = destination.open()) {
        check.accept(target);
      } catch (RetriableException fault) {
        away.add(fault);
      }
    }
    if (away.size() == destinations.size()) {
      throw away.get(0);
    }
    away.forEach(
        fault ->
            LOG.warn("A target cannot be checked, and the others go on: {}", fault.getMessage()));
  }

  public Target open() {
    return connections.get();
  }
}
