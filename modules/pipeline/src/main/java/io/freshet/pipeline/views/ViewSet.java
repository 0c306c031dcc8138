package io.freshet.pipeline.views;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Method;
import io.freshet.core.source.Source;
import io.freshet.core.target.Target;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.StoredViews;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.file.Stated;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.file.ViewsFile;
import io.freshet.sql.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The views of a file and the replicas, and their plans as the source's tables change under them.
 */
public final class ViewSet {

  private static final Duration RETRY = Duration.ofSeconds(5);

  private final StoredViews stored;
  private final ViewsFile file;
  private final Catalog catalog;
  private final Exclusions exclusions;
  private final ExcludedReads excludedReads;
  private final Replicas replicas;
  private volatile long retriedNanos = System.nanoTime();
  private volatile List<Wanted> views;

  /** What the plans were last held against; null if they must be made anew in any case. */
  private volatile @Nullable Relations adaptedTo;

  /** A view that is to be kept, unless there is an error. */
  public record Wanted(PlannedView view, @Nullable String error) {}

  private ViewSet(
      StoredViews stored,
      Source source,
      Exclusions exclusions,
      BiFunction<Planner, ViewsFile, List<Wanted>> planning) {
    this.stored = stored;
    this.catalog = source.catalog();
    this.file =
        new ViewsText(stored.fileName(), stored.text())
            .parse(catalog.dialect())
            .without(Set.copyOf(stored.dropped()));
    this.exclusions = exclusions;
    this.excludedReads = new ExcludedReads(exclusions, catalog);
    this.replicas =
        new Replicas(
            stored.replicated(),
            source,
            exclusions,
            file.views().stream().map(ViewDefinition::name).collect(Collectors.toSet()));
    this.views = planning.apply(new Planner(catalog), file);
  }

  /** Plans the views, and refuses them if any is wrong. */
  public static ViewSet plan(StoredViews stored, Source source) {
    List<TableName> tables = tablesForPatterns(stored, source);
    ViewSet set =
        new ViewSet(
            stored,
            source,
            surveyed(stored, source, tables),
            (planner, file) -> wanted(planner.plan(file)));

    Optional<FreshetException> refusal =
        set.inFile().stream()
            .flatMap(view -> set.excludedReads.refusal(view).stream())
            .findFirst()
            .or(() -> set.replicas.planAmong(tables).stream().findFirst());
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    set.adaptedTo = set.relationsNow();
    return set;
  }

  /** Plans views that were being kept. One that no longer works has an error. */
  public static ViewSet resume(StoredViews stored, Source source) {
    return new ViewSet(
        stored,
        source,
        surveyed(stored, source, tablesForPatterns(stored, source)),
        (planner, file) -> wanted(planner.planDespiteErrors(file)));
  }

  /**
   * The same without some views of the file, which no other may read. Those that stay need not be
   * well.
   */
  public ViewSet without(List<ViewName> names, Source source) {
    for (Wanted replica : replicas.wanted()) {
      if (names.contains(replica.view().table().name())) {
        throw new FreshetException(
            ErrorCode.VIEW_IN_USE,
            replica.view().table().name() + " is the copy of a table that --replicate matches",
            "Start the pipeline with patterns that leave it out, and then drop it.");
      }
    }
    return new ViewSet(
        stored.without(names),
        source,
        exclusions,
        (planner, rest) ->
            views.stream()
                .filter(wanted -> !names.contains(wanted.view().table().name()))
                .toList());
  }

  public StoredViews stored() {
    return stored;
  }

  /** Those of the file, and then the replicas that can be kept. */
  public List<PlannedView> planned() {
    return Stream.concat(
            inFile().stream(),
            replicas.wanted().stream().filter(replica -> replica.error() == null).map(Wanted::view))
        .toList();
  }

  /** A view's query as its file has it, or for a replica, as it was made. */
  public String sqlOf(PlannedView view) {
    return file.views().stream()
        .filter(written -> written.name().equals(view.table().name()))
        .map(ViewDefinition::query)
        .map(tokens -> tokens.get(0).through(tokens.get(tokens.size() - 1)))
        .findAny()
        .orElse(view.query());
  }

  public List<ViewTable> shapes() {
    return planned().stream().filter(view -> view.error() == null).map(PlannedView::table).toList();
  }

  /** The tables that the views read or watch, as they were when planned. */
  public List<Table> tables() {
    Map<TableName, Table> tables = new LinkedHashMap<>();
    planned()
        .forEach(
            view ->
                captured(view).forEach(table -> tables.put(table.name(), exclusions.strip(table))));
    return List.copyOf(tables.values());
  }

  /** The tables that must be in the source's log for a view. */
  public static List<Table> captured(PlannedView view) {
    return Stream.concat(view.tables().stream(), view.watched().stream()).toList();
  }

  /** Throws unless the views can be kept in this target. Changes nothing. */
  public void check(Source source, Target target) {
    checkTarget(source, target);
    target.check(shapes());
  }

  /** The part of {@link #check} that fails more than single views. */
  public void checkTarget(Source source, Target target) {
    if (!stored.replicated().isEmpty() && source.identity().equals(target.identity())) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "--replicate would copy the source's tables onto themselves",
          "Give --target another database.");
    }
    checkAdoptions(source, target);
    target.check(List.of());
  }

  /** The mirrors that hold a column which is to stay out of Kafka. */
  public Renewal newlyExcluded(Definition last) {
    return Renewal.ofTables(
        last.tables().stream()
            .filter(
                mirrored ->
                    !exclusions
                        .strip(mirrored.table())
                        .columns()
                        .equals(mirrored.table().columns()))
            .map(MirroredTable::id)
            .toList());
  }

  /** Adopting a table that the views read would rewrite the application's own rows. */
  private void checkAdoptions(Source source, Target target) {
    List<ViewName> adopted =
        shapes().stream().filter(ViewTable::prebuilt).map(ViewTable::name).toList();
    if (adopted.isEmpty() || !source.identity().equals(target.identity())) {
      return;
    }
    Set<TableName> read = new HashSet<>();
    planned().stream()
        .filter(view -> view.error() == null)
        .forEach(view -> read.addAll(catalog.relationsRead(view.query())));
    for (ViewName view : adopted) {
      if (catalog
          .relation(view.schema(), view.name())
          .filter(table -> read.contains(table.name()))
          .isPresent()) {
        throw new FreshetException(
            ErrorCode.PREBUILT_MISFIT,
            "the prebuilt table " + view + " is one of the source's tables that the views read",
            "Give the view another name, or give --target another database.");
      }
    }
  }

  /** What the file's author may not expect, a line each. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    Iterator<ViewDefinition> definitions = file.views().iterator();
    for (PlannedView view : inFile()) {
      Stated<Method> asked = definitions.next().refresh().method();
      String subject = "The view " + view.table().name();
      if (!view.reasons().isEmpty() && (asked == null || asked.value() != Method.COMPLETE)) {
        warnings.add(
            view.reasons().stream()
                .map(reason -> "\n  " + reason)
                .collect(
                    Collectors.joining(
                        "",
                        subject
                            + " is refreshed completely, "
                            + view.group().timing()
                            + ", because:",
                        "")));
      }
      view.warnings().forEach(warning -> warnings.add(subject + ": " + warning + "."));
    }
    warnings.addAll(replicas.warnings());
    return warnings;
  }

  public boolean readsClock() {
    return planned().stream()
        .anyMatch(
            view -> view.program() != null && view.program().leaves().contains(new Plan.Clock()));
  }

  /** The tables and plain views that the views read, as the source has them now. */
  public Relations relationsNow() {
    Set<TableName> names = new LinkedHashSet<>();
    for (PlannedView view : planned()) {
      captured(view).forEach(table -> names.add(table.name()));
      view.plainViews().forEach(plain -> names.add(plain.name()));
    }
    Map<TableName, Table> tables = new LinkedHashMap<>();
    Set<Relation.PlainView> plainViews = new HashSet<>();
    for (TableName name : names) {
      Relation relation = catalog.relation(name.schema(), name.name()).orElse(null);
      if (relation instanceof Table table) {
        exclusions.observe(table);
        tables.put(name, table);
      } else if (relation instanceof Relation.PlainView plain) {
        plainViews.add(plain);
      } else if (relation instanceof Relation.Uncapturable other && other.watchable() != null) {
        tables.put(name, other.watchable());
      }
    }
    tables.replaceAll((name, table) -> exclusions.strip(table));
    return new Relations(tables, plainViews);
  }

  /**
   * Plans anew the views whose relations have changed under them, and says which no longer work.
   */
  public List<Wanted> adapt() {
    replicas.update();
    Relations now = relationsNow();
    boolean replan =
        !now.fitAll(views)
            || (!now.equals(adaptedTo)
                && views.stream()
                    .anyMatch(old -> old.error() != null || old.view().program() == null));
    if (replan) {
      Iterator<PlannedView> fresh = new Planner(catalog).planDespiteErrors(file).iterator();
      views = inFile().stream().map(old -> adapt(old, fresh.next(), now)).toList();
    }
    views = views.stream().map(this::refuseExcluded).toList();
    adaptedTo = now;
    return Stream.concat(views.stream(), replicas.wanted().stream()).toList();
  }

  /**
   * Whether there is more to {@link #adapt} to than these relations show: other tables to copy, or
   * a view that plans again.
   */
  public boolean isOutdated(Relations now) {
    boolean retry =
        System.nanoTime() - retriedNanos > RETRY.toNanos()
            && inFile().stream().anyMatch(view -> view.error() != null);
    retriedNanos = retry ? System.nanoTime() : retriedNanos;
    return replicas.isOutdated(now.tables()) || (retry && findOutdated());
  }

  /**
   * Whether a complete view would now have other columns, which nothing else tells if it watches no
   * table. If so, the next {@link #adapt} takes them.
   */
  public boolean findOutdated() {
    Iterator<PlannedView> fresh = new Planner(catalog).planDespiteErrors(file).iterator();
    for (PlannedView old : inFile()) {
      PlannedView now = fresh.next();
      if (old.program() == null
          && now.error() == null
          && (old.error() != null || !now.table().equals(old.table()))) {
        adaptedTo = null;
        return true;
      }
    }
    return false;
  }

  /**
   * A complete view that no longer plans keeps its query, which tells of the fault when it runs.
   */
  private static Wanted adapt(PlannedView old, PlannedView fresh, Relations now) {
    if (old.program() == null) {
      return fresh.error() == null ? new Wanted(fresh, null) : new Wanted(old, old.error());
    }
    if (now.fit(old)) {
      return new Wanted(old, null);
    }
    return new Wanted(fresh.error() == null ? fresh : old, fresh.error());
  }

  private List<PlannedView> inFile() {
    return views.stream().map(Wanted::view).toList();
  }

  private static List<Wanted> wanted(List<PlannedView> planned) {
    return planned.stream().map(view -> new Wanted(view, view.error())).toList();
  }

  private Wanted refuseExcluded(Wanted wanted) {
    return wanted.error() != null
        ? wanted
        : excludedReads
            .refusal(wanted.view())
            .map(fault -> new Wanted(wanted.view(), fault.getMessage() + ". " + fault.fix()))
            .orElse(wanted);
  }

  /** The source is not asked for its tables unless there is a pattern to hold against them. */
  private static List<TableName> tablesForPatterns(StoredViews stored, Source source) {
    return stored.replicated().isEmpty() && stored.excluded().isEmpty()
        ? List.of()
        : source.catalog().tables();
  }

  private static Exclusions surveyed(StoredViews stored, Source source, List<TableName> tables) {
    Exclusions exclusions = new Exclusions(stored.excluded(), source.catalog());
    exclusions.survey(tables);
    exclusions.requireMatches();
    return exclusions;
  }
}
