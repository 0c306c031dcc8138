package io.freshet.pipeline.views;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.json.Json;
import io.freshet.core.refresh.Group;
import io.freshet.core.store.Keys;
import io.freshet.core.target.Generation;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.log.definition.PlannedGroup;
import io.freshet.log.definition.WatchedTable;
import io.freshet.sql.PlannedView;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes the next definition from the last. A table keeps its mirror, a group its log and a view its
 * generation, unless something has changed that its state depends on.
 */
public final class Reconciler {

  private final Definition last;
  private final Map<TableName, Table> tables;
  private final Renewal renewal;
  private final Map<TableName, MirroredTable> mirrors = new LinkedHashMap<>();
  private final Map<TableName, WatchedTable> watched = new LinkedHashMap<>();
  private final boolean redivided;
  private long lastId;

  private Reconciler(
      Definition before, int partitions, Map<TableName, Table> tables, Renewal renewal) {
    this.last = before.dividedInto(partitions);
    this.redivided = !last.layout().equals(before.layout());
    this.tables = tables;
    this.renewal = renewal;
    this.lastId = last.lastId();
  }

  /**
   * Decides on the tables, groups and generations.
   *
   * @param tables the captured tables, as the source has them now
   */
  public static Definition next(
      Definition last,
      int partitions,
      List<ViewSet.Wanted> views,
      Map<TableName, Table> tables,
      Renewal renewal) {
    return new Reconciler(last, partitions, tables, renewal).next(views);
  }

  private Definition next(List<ViewSet.Wanted> views) {
    Map<TableName, Set<String>> read = new LinkedHashMap<>();
    Map<Group, Set<TableName>> triggers = new LinkedHashMap<>();
    for (ViewSet.Wanted wanted : views) {
      Set<TableName> trigger =
          triggers.computeIfAbsent(wanted.view().group(), unused -> new LinkedHashSet<>());
      if (wanted.error() == null) {
        triggersOf(wanted.view()).forEach(table -> trigger.add(table.name()));
        for (Plan.Scan scan : scans(wanted.view())) {
          Set<String> names = read.computeIfAbsent(scan.table(), unused -> new HashSet<>());
          scan.columns().forEach(column -> names.add(column.name()));
        }
      }
    }
    read.forEach(
        (name, columns) -> mirrors.put(name, mirror(requireNonNull(tables.get(name)), columns)));
    Map<Group, PlannedGroup> groups = new LinkedHashMap<>();
    triggers.forEach((group, names) -> groups.put(group, group(group, names)));
    List<PlannedGeneration> generations =
        views.stream()
            .map(wanted -> generation(wanted, requireNonNull(groups.get(wanted.view().group()))))
            .toList();
    return new Definition(
        last.pipelineId(),
        last.incarnation(),
        last.layout(),
        lastId,
        List.copyOf(mirrors.values()),
        List.copyOf(watched.values()),
        List.copyOf(groups.values()),
        generations,
        last.views(),
        last.topicIds());
  }

  static List<Plan.Scan> scans(PlannedView view) {
    return Stream.ofNullable(view.program())
        .flatMap(program -> program.leaves().stream())
        .filter(Plan.Scan.class::isInstance)
        .map(Plan.Scan.class::cast)
        .toList();
  }

  /** A deferred fast view's tables are in the log anyway, and tell whether it is behind. */
  private static List<Table> triggersOf(PlannedView view) {
    return switch (view.group().timing().kind()) {
      case ON_COMMIT -> List.of();
      case ON_CHANGE -> view.watched();
      case ON_DEMAND, EVERY -> view.tables();
    };
  }

  private MirroredTable mirror(Table table, Set<String> columns) {
    return last.tables().stream()
        .filter(old -> old.table().name().equals(table.name()))
        .findAny()
        .flatMap(old -> carryOver(old, table, columns))
        .orElseGet(() -> new MirroredTable(++lastId, table));
  }

  /**
   * A mirror goes on if it is still an image of its table's key and of the columns that are read.
   * Without a key, a row is found by all its columns.
   */
  private Optional<MirroredTable> carryOver(MirroredTable old, Table now, Set<String> read) {
    Table was = old.table();
    Set<String> misfits = renewal.columns().getOrDefault(old.id(), Set.of());
    List<String> retired =
        was.columns().stream()
            .filter(
                column ->
                    old.retired().contains(column.name())
                        || misfits.contains(column.name())
                        || !now.continues(was, column))
            .map(Column::name)
            .toList();
    boolean stands =
        !renewal.tables().contains(old.id())
            && now.continues(was)
            && was.keyNames().equals(now.keyNames())
            && Stream.concat(read.stream(), was.keyNames().stream())
                .allMatch(column -> was.indexOf(column) >= 0 && !retired.contains(column))
            && (retired.isEmpty() || !was.key().isEmpty())
            && (misfits.isEmpty() || !retired.equals(old.retired()));
    return stands
        ? Optional.of(new MirroredTable(old.id(), withTraces(was, now), retired))
        : Optional.empty();
  }

  /** Two harmless changes at different times must not add up to the traces of a rewrite. */
  private static Table withTraces(Table was, Table now) {
    return new Table(
        was.name(),
        was.columns(),
        was.key(),
        was.computed(),
        was.version(),
        was.columnVersions(),
        now.traces(),
        was.descendants());
  }

  /** Whether a table that a generation read is mirrored anew. */
  private boolean lostMirror(PlannedGeneration old) {
    return last.tables().stream()
        .filter(mirrored -> old.tables().contains(mirrored.id()))
        .anyMatch(
            mirrored ->
                mirrors.getOrDefault(mirrored.table().name(), mirrored).id() != mirrored.id());
  }

  private WatchedTable watch(TableName name) {
    Table table = requireNonNull(tables.get(name)).withoutColumns();
    return last.watched().stream()
        .filter(old -> !renewal.tables().contains(old.id()) && old.table().equals(table))
        .findAny()
        .orElseGet(() -> new WatchedTable(++lastId, table));
  }

  private PlannedGroup group(Group group, Set<TableName> triggers) {
    long id =
        group.equals(Group.DEFAULT)
            ? PlannedGroup.DEFAULT_ID
            : last.groups().stream()
                .filter(
                    old ->
                        old.group().name().equals(group.name())
                            && old.group().method() == group.method()
                            && old.isDeferred() == group.timing().isDeferred())
                .findAny()
                .map(PlannedGroup::id)
                .orElseGet(() -> ++lastId);
    return new PlannedGroup(
        id,
        group,
        triggers.stream()
            .filter(tables::containsKey)
            .map(name -> watched.computeIfAbsent(name, this::watch).id())
            .toList());
  }

  private PlannedGeneration generation(ViewSet.Wanted wanted, PlannedGroup group) {
    PlannedView view = wanted.view();
    boolean kept = wanted.error() == null;
    String program =
        group.isComplete()
            ? view.query()
            : Json.write(kept ? requireNonNull(view.program()) : Program.EMPTY);
    List<Long> read =
        scans(view).stream()
            .filter(scan -> kept)
            .map(scan -> requireNonNull(mirrors.get(scan.table())).id())
            .distinct()
            .toList();
    List<Object> essence =
        List.of(program, view.table(), read, group.id(), String.valueOf(wanted.error()));
    String hash = HexFormat.of().formatHex(Keys.digest(Json.write(essence).getBytes(UTF_8)));
    PlannedGeneration old = last.generationOf(view.table().name()).orElse(null);
    String reason;
    if (old == null) {
      reason = "first fill";
    } else if (renewal.generations().containsKey(old.id())) {
      reason = renewal.generations().get(old.id());
    } else if (!old.planHash().equals(hash)) {
      reason = lostMirror(old) ? Generation.TABLE_RELOADED : "definition changed";
    } else if (redivided && !group.isComplete()) {
      reason = "partitions changed";
    } else {
      return old;
    }
    return new PlannedGeneration(
        new Generation(++lastId, view.table(), reason),
        group.id(),
        group.isDeferred(),
        program,
        hash,
        read,
        wanted.error());
  }
}
