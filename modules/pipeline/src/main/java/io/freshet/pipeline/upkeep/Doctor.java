package io.freshet.pipeline.upkeep;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.connector.Connector;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.source.Retention;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewTable;
import io.freshet.log.broker.EmbeddedBroker;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.StoredViews;
import io.freshet.log.topic.Acls;
import io.freshet.log.topic.Cluster;
import io.freshet.log.topic.TopicAdmin;
import io.freshet.log.topic.TopicSpec;
import io.freshet.pipeline.DataDirectory;
import io.freshet.pipeline.KafkaSettings;
import io.freshet.pipeline.disk.Room;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.views.Reconciler;
import io.freshet.pipeline.views.Renewal;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.pipeline.views.ViewsText;
import io.freshet.sql.PlannedView;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the checks of a pipeline's start, going on after a fault. It changes nothing. */
public final class Doctor {
  private final String name;
  private List<PlannedView> planned = List.of();
  private Map<TableName, Table> tables = Map.of();
  private boolean hasPlanned;

  /** What is to be kept: the views of a file, and the patterns of the settings. */
  public record Wish(ViewsText file, List<String> replicated, List<String> excluded) {}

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
      Room room = Room.of(root);
      if (room.isShort()) {
        finding.fail(room.shortage());
      }
    }
  }

  /**
   * Checks the source, and has it judge the file's queries.
   *
   * @param wish null if there is nothing to judge, or it cannot be read
   */
  public void source(
      Finding finding, DatabaseUrl url, boolean mayAlter, @Nullable Wish wish, Finding views) {
    finding.describe(url.toString());
    finding.check(
        () -> {
          try (Source source = Connector.serving(url).openSource(url, name)) {
            // A server that is away is the source's fault, and not the file's.
            source.diagnose(List.of(), mayAlter).forEach(finding::fail);
            if (wish != null) {
              plan(
                  source,
                  new StoredViews(
                      wish.file().fileName(),
                      wish.file().text(),
                      List.of(),
                      wish.replicated(),
                      wish.excluded()),
                  views);
              source.diagnose(List.copyOf(tables.values()), mayAlter).forEach(finding::fail);
            }
            finding.require(source.grants(List.copyOf(tables.values())));
            Retention retention = source.retention();
            retention.warnings().forEach(finding::warn);
            if (retention.heldBytes() != null && retention.heldBytes() > 0) {
              finding.describe(
                  String.format(
                      Locale.ROOT,
                      "%s, which holds %,d bytes of its log for us",
                      url,
                      retention.heldBytes()));
            }
          }
        });
  }

  /** Whether {@link #source} came as far as the file's queries. */
  public boolean hasPlanned() {
    return hasPlanned;
  }

  /** Checks a target, for the views that {@link #source} could plan. */
  public void target(Finding finding, DatabaseUrl url) {
    finding.describe(url.toString());
    finding.check(
        () -> {
          try (Target target = Connector.serving(url).openTarget(url, name)) {
            List<ViewTable> shapes = planned.stream().map(PlannedView::table).toList();
            target.diagnose(shapes).forEach(finding::fail);
            finding.require(target.grants(shapes));
          }
        });
  }

  /** Checks the topics that a start would need, for the views that {@link #source} could plan. */
  public void kafka(Finding finding, KafkaSettings settings, int partitions) {
    Cluster cluster = settings.cluster().orElseThrow();
    finding.describe(cluster.address());

    finding.check(
        () -> {
          try (TopicAdmin admin = new TopicAdmin(cluster)) {
            Kafka kafka = new Kafka(cluster, admin, name);
            Acls acls = admin.acls(kafka.shared());
            finding.require(acls.commands());
            Definition last =
                stored(kafka, finding).orElseGet(() -> Definition.blank("", 0, partitions));
            for (String lost : admin.lost(last.topicIds())) {
              finding.warn(
                  "The topic "
                      + lost
                      + " is lost, which is a gap: the next start loads all tables again.");
            }
            Definition next =
                Reconciler.next(
                    last,
                    partitions,
                    planned.stream().map(view -> new ViewSet.Wanted(view, null)).toList(),
                    tables,
                    Renewal.NONE);
            List<TopicSpec> topics =
                Stream.concat(
                        TopicSpec.shared(kafka.shared()).stream(),
                        TopicSpec.holding(kafka.topics(next), next.groups()).stream())
                    .distinct()
                    .toList();
            finding.require(admin.provision().commands(topics));
            acls.warnings().forEach(finding::warn);
            acls.faults(topics).forEach(finding::fail);
            if (finding.faults().isEmpty()) {
              admin.provision().check(topics);
            }
          }
        });
  }

  /** A user who may not yet read it must still hear which topics are needed. */
  private static Optional<Definition> stored(Kafka kafka, Finding finding) {
    try {
      return kafka.storedDefinition();
    } catch (FreshetException fault) {
      if (fault.code() != ErrorCode.PRIVILEGE_MISSING) {
        throw fault;
      }
      finding.fail(fault);
      return Optional.empty();
    }
  }

  private void plan(Source source, StoredViews asked, Finding finding) {
    Optional<ViewSet> whole = finding.attempt(() -> ViewSet.plan(asked, source));
    hasPlanned = true;
    whole.ifPresent(views -> views.warnings().forEach(finding::warn));
    whole
        .or(() -> finding.attempt(() -> ViewSet.resume(asked, source)))
        .ifPresent(
            views -> {
              planned = views.planned().stream().filter(view -> view.error() == null).toList();
              tables =
                  views.tables().stream()
                      .collect(
                          Collectors.toMap(
                              Table::name,
                              table -> table,
                              (first, again) -> first,
                              LinkedHashMap::new));
            });
  }
}
