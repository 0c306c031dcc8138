package io.freshet.pipeline.views;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.json.Json;
import io.freshet.core.store.Keys;
import io.freshet.core.target.Generation;
import io.freshet.log.definition.Definition;
import io.freshet.log.definition.MirroredTable;
import io.freshet.log.definition.PlannedGeneration;
import io.freshet.sql.PlannedView;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Program;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes the next definition from the last. A table keeps its mirror, and a view its generation,
 * unless something has changed that its state depends on.
 */
public final class Reconciler {

  private final Definition last;
  private long lastId;

  public Reconciler(Definition last) {
    this.last = last;
    this.lastId = last.lastId();
  }

  /**
   * Decides on the tables and generations.
   *
   * @param tables the captured tables, as the source has them now
   * @param stale the ids of the mirrors that must not be kept
   * @param refill whether every view needs a new generation
   */
  public Definition next(
      List<ViewSet.Wanted> views, Map<TableName, Table> tables, Set<Long> stale, boolean refill) {
    Map<TableName, Set<String>> read = new LinkedHashMap<>();
    for (ViewSet.Wanted wanted : views) {
      for (Plan.Scan scan : wanted.error() == null ? scans(wanted.view()) : List.<Plan.Scan>of()) {
        Set<String> names = read.computeIfAbsent(scan.table(), unused -> new HashSet<>());
        scan.columns().forEach(column -> names.add(column.name()));
      }
    }
    Map<TableName, MirroredTable> mirrors = new LinkedHashMap<>();
    read.forEach(
        (name, columns) ->
            mirrors.put(name, mirror(requireNonNull(tables.get(name)), columns, stale)));
    List<PlannedGeneration> generations =
        views.stream().map(wanted -> generation(wanted, mirrors, refill)).toList();
    return new Definition(
        last.pipelineId(), last.partitions(), lastId, List.copyOf(mirrors.values()), generations);
  }

  /** Whether a mirror of a table as it was is still an image of it, but for columns added since. */
  public static boolean isImage(Table mirrored, Table now) {
    return mirrored.name().equals(now.name())
        && now.continues(mirrored)
        && keyNames(mirrored).equals(keyNames(now))
        && mirrored.columns().stream()
            .allMatch(
                column -> {
                  int place = now.indexOf(column.name());
                  return place >= 0 && now.columns().get(place).type().equals(column.type());
                });
  }

  static List<String> keyNames(Table table) {
    return table.key().stream().map(place -> table.columns().get(place).name()).toList();
  }

  static List<Plan.Scan> scans(PlannedView view) {
    return requireNonNull(view.program()).leaves().stream()
        .filter(Plan.Scan.class::isInstance)
        .map(Plan.Scan.class::cast)
        .toList();
  }

  private MirroredTable mirror(Table table, Set<String> columns, Set<Long> stale) {
    return last.tables().stream()
        .filter(old -> !stale.contains(old.id()) && isImage(old.table(), table))
        .filter(old -> columns.stream().allMatch(column -> old.table().indexOf(column) >= 0))
        .findAny()
        .orElseGet(() -> new MirroredTable(++lastId, table));
  }

  private PlannedGeneration generation(
      ViewSet.Wanted wanted, Map<TableName, MirroredTable> mirrors, boolean refill) {
    PlannedView view = wanted.view();
    boolean kept = wanted.error() == null;
    String program = Json.write(kept ? requireNonNull(view.program()) : Program.EMPTY);
    List<Long> tables =
        scans(view).stream()
            .filter(scan -> kept)
            .map(scan -> requireNonNull(mirrors.get(scan.table())).id())
            .distinct()
            .toList();
    List<Object> essence = List.of(program, view.table(), tables, String.valueOf(wanted.error()));
    String hash = HexFormat.of().formatHex(Keys.digest(Json.write(essence).getBytes(UTF_8)));
    return last.generations().stream()
        .filter(old -> !refill && old.planHash().equals(hash))
        .findAny()
        .orElseGet(
            () ->
                new PlannedGeneration(
                    new Generation(++lastId, view.table()), program, hash, tables, wanted.error()));
  }
}
