package io.freshet.pipeline.upkeep;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Table;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.Topics;
import io.freshet.pipeline.DataDirectory;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.file.ViewsFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the checks of a pipeline's start, going on after a fault. It changes nothing. */
public final class Doctor {
  private final String name;
  private List<PlannedView> planned = List.of();
  private boolean hasPlanned;

  public Doctor(String pipelineName) {
    this.name = pipelineName;
  }

  public static void dataDirectory(Finding finding, Path root, boolean embeddedBroker) {
    finding.describe(root.toString());
    if (finding.attempt(() -> DataDirectory.isInUse(root)).orElse(false)) {
      finding.describe(root + ", which a running Freshet is using");
    } else if (!Files.exists(root)) {
      finding.describe(root + ", which does not exist yet");
    }
    if (embeddedBroker) {
      finding.check(() -> EmbeddedBroker.checkPath(root));
    }
  }

  /**
   * Checks the source, and has it judge the file's queries.
   *
   * @param file null if there is none, or it cannot be read
   */
  public void source(
      Finding finding, DatabaseUrl url, boolean mayAlter, @Nullable ViewsFile file, Finding views) {
    finding.describe(url.toString());
    finding.check(
        () -> {
          try (Source source = Connector.serving(url).openSource(url, name)) {
            // A server that is away is the source's fault, and not the file's.
            source.diagnose(List.of(), mayAlter).forEach(finding::fail);
            if (file != null) {
              plan(source.catalog(), file, views);
              List<Table> tables =
                  planned.stream()
                      .flatMap(view -> ViewSet.captured(view).stream())
                      .distinct()
                      .toList();
              source.diagnose(tables, mayAlter).forEach(finding::fail);
            }
          }
        });
  }

  /** Whether {@link #source} came as far as the file's queries. */
  public boolean hasPlanned() {
    return hasPlanned;
  }

  /** Checks the target, for the views that {@link #source} could plan. */
  public void target(Finding finding, DatabaseUrl url) {
    finding.describe(url.toString());
    finding.check(
        () -> {
          try (Target target = Connector.serving(url).openTarget(url, name)) {
            target
                .diagnose(planned.stream().map(PlannedView::table).toList())
                .forEach(finding::fail);
          }
        });
  }

  public void kafka(
      Finding finding, String address, Map<String, String> properties, int partitions) {
    finding.describe(address);
    finding.check(
        () -> {
          try (TopicAdmin admin =
              new TopicAdmin(new Cluster(address, properties), new Topics(name, partitions))) {
            admin.check();
          }
        });
  }

  private void plan(Catalog catalog, ViewsFile file, Finding finding) {
    Optional<ViewSet> whole = finding.attempt(() -> ViewSet.plan(file, catalog));
    hasPlanned = true;
    if (whole.isPresent()) {
      whole.get().warnings().forEach(finding::warn);
      planned = whole.get().planned();
    } else {
      planned =
          finding
              .attempt(() -> new Planner(catalog).planDespiteErrors(file))
              .orElse(List.of())
              .stream()
              .filter(view -> view.error() == null)
              .toList();
    }
  }
}
