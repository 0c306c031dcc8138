package io.freshet.pipeline.roles;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.source.Source;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.StoredViews;
import io.freshet.pipeline.PipelineSettings;
import io.freshet.pipeline.capture.Gaps;
import io.freshet.pipeline.capture.Loss;
import io.freshet.pipeline.capture.Origin;
import io.freshet.pipeline.stage.Destination;
import io.freshet.pipeline.stage.Kafka;
import io.freshet.pipeline.views.ViewSet;
import io.freshet.pipeline.views.ViewsText;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What this process was started to keep, and whether that still holds when it gets the capture
 * role. It does unless the pipeline has been given other views or partitions since: a process that
 * has stood by through an {@code apply} goes on with what was applied.
 */
public final class Intent {
  private static final Logger LOG = LoggerFactory.getLogger(Intent.class);

  /** What a migration can bring about, while the pipeline runs or while it is down. */
  private static final Set<ErrorCode> BROKEN_BY_MIGRATIONS =
      Set.of(
          ErrorCode.BAD_QUERY,
          ErrorCode.BAD_VIEWS_FILE,
          ErrorCode.NOT_FAST,
          ErrorCode.REPLICA_IDENTITY_NEEDED,
          ErrorCode.BAD_SETTING,
          ErrorCode.PRIVILEGE_MISSING,
          ErrorCode.TABLE_NOT_OURS,
          ErrorCode.PREBUILT_MISFIT);

  private final PipelineSettings settings;
  private final Source source;
  private final List<Destination> targets;
  private final StoredViews asked;
  private @Nullable ViewSet planned;
  private @Nullable FreshetException refusal;
  private boolean targetsHaveViews;
  private @Nullable Definition atStart;

  /**
   * Checks all that can be checked without Kafka, and changes nothing.
   *
   * @param mayResume whether Kafka may hold a pipeline of this name
   */
  public Intent(
      PipelineSettings settings,
      ViewsText file,
      Source source,
      List<Destination> targets,
      boolean mayResume) {
    this.settings = settings;
    this.source = source;
    this.targets = targets;
    this.asked = settings.asking(file);
    try {
      ViewSet views = ViewSet.plan(asked, source);
      checkSource(views.tables());
      Destination.checkEach(
          targets,
          target -> {
            views.check(source, target);
            targetsHaveViews |= !target.checkpoints().isEmpty();
          });
      views.warnings().forEach(warning -> LOG.warn("{}", warning));
      planned = views;
    } catch (FreshetException fault) {
      if (!mayResume
          || fault instanceof RetriableException
          || !BROKEN_BY_MIGRATIONS.contains(fault.code())) {
        throw fault;
      }
      refusal = fault;
    }
  }

  /** A view that was being kept and has been broken since fails alone. Any other refusal stands. */
  public void compareWith(Supplier<Optional<Definition>> stored) {
    try {
      atStart = stored.get().orElse(null);
    } catch (RetriableException kafkaIsAway) {
      throw Objects.requireNonNullElse(refusal, kafkaIsAway);
    }
    if (refusal != null) {
      if (atStart == null || !atStart.views().isLike(asked)) {
        throw refusal;
      }
      checkSource(List.of());
      ViewSet views = ViewSet.resume(asked, source);
      Destination.checkEach(targets, target -> views.checkTarget(source, target));
      LOG.warn(
          "The views are those that were being kept, so the ones that still work go on: {}",
          refusal.getMessage());
      planned = views;
    }
  }

  /** The definition that the topology can go on with while capture is still starting. */
  public Optional<Definition> resumed() {
    return Optional.ofNullable(atStart)
        .filter(stored -> stored.layout().partitions() == settings.partitions());
  }

  /**
   * Starts the capture role.
   *
   * @param lastSeen the last definition that this process has read, which Kafka may have lost since
   */
  public synchronized Lead lead(
      Kafka kafka,
      Optional<Definition> lastSeen,
      BooleanSupplier hasRole,
      Lead.Surroundings with,
      Consumer<Throwable> onFailure) {
    Optional<Definition> inKafka = kafka.lastDefinition();
    Definition stored = inKafka.or(() -> lastSeen).orElse(null);
    boolean overtaken =
        stored != null && (atStart == null || !stored.views().isLike(atStart.views()));
    boolean redivided =
        stored != null && (atStart == null || !stored.layout().equals(atStart.layout()));
    StoredViews kept =
        overtaken ? requireNonNull(stored).views().excluding(asked.excluded()) : asked;
    ViewSet views = planned != null && kept.isLike(asked) ? planned : ViewSet.resume(kept, source);
    if (!kept.isLike(asked)) {
      LOG.info("Other views have been applied since this process started. It goes on with those.");
    }
    Gaps gaps = new Gaps(kafka, settings.stopAtGap(), targetsHaveViews);
    if (inKafka.isEmpty() && stored != null) {
      gaps.report(
          new Loss(
              stored.incarnation(), "Kafka has lost the topic " + kafka.shared().definitions()));
    }
    int partitions =
        redivided ? requireNonNull(stored).layout().partitions() : settings.partitions();
    return Lead.start(
        new Origin(
            source,
            kafka,
            gaps,
            partitions,
            settings.prepareSource(),
            settings.bounds().loadRate(),
            hasRole,
            with.hindrance()),
        views,
        with,
        onFailure);
  }

  /** On a cluster, the reader of the log may be the process that this one is to stand by for. */
  private void checkSource(List<Table> tables) {
    try {
      source.check(tables, settings.prepareSource());
    } catch (FreshetException fault) {
      if (fault.code() != ErrorCode.SLOT_IN_USE || settings.kafka().address() == null) {
        throw fault;
      }
      List<FreshetException> others = source.diagnose(tables, settings.prepareSource());
      if (!others.isEmpty()) {
        throw others.get(0);
      }
    }
  }
}
