package io.freshet.pipeline.views;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import io.freshet.core.refresh.Group;
import io.freshet.core.source.Source;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import io.freshet.core.value.Dialect;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.file.ViewsFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The views that copy tables as they are: one for each table that matches a pattern, planned anew
 * when its table changes. A table of the source's default schema goes to the target's.
 */
final class Replicas {
  private static final Duration RETRY = Duration.ofSeconds(5);

  /** A table's view, and the table that it was planned for. */
  private record Replica(Optional<Relation> relation, ViewSet.Wanted wanted) {}

  private final Source source;
  private final Catalog catalog;
  private final List<NamePattern> patterns;
  private final Exclusions exclusions;
  private final ExcludedReads excludedReads;
  private final Set<ViewName> taken;
  private final String defaultSchema;
  private volatile Map<TableName, Replica> replicas = Map.of();
  private volatile long retriedNanos = System.nanoTime();

  /** Plans none yet. Where a view of the file has a table's name, it stands in for the copy. */
  Replicas(List<String> patterns, Source source, Exclusions exclusions, Set<ViewName> taken) {
    this.source = source;
    this.catalog = source.catalog();
    this.defaultSchema = patterns.isEmpty() ? "" : catalog.defaultSchema();
    this.patterns =
        patterns.stream().map(text -> NamePattern.ofTables(text, defaultSchema)).toList();
    this.exclusions = exclusions;
    this.excludedReads = new ExcludedReads(exclusions, catalog);
    this.taken = taken;
  }

  List<ViewSet.Wanted> wanted() {
    return replicas.values().stream().map(Replica::wanted).toList();
  }

  /** Plans the tables that are new or have changed. */
  void update() {
    if (!patterns.isEmpty()) {
      List<TableName> tables = catalog.tables();
      exclusions.survey(tables);
      planAmong(tables);
    }
  }

  /**
   * As {@link #update}, and returns the faults of the tables that cannot be copied.
   *
   * @param surveyed the source's tables as the exclusions last saw them, so that one which has been
   *     renamed since is not copied with its excluded columns
   */
  List<FreshetException> planAmong(List<TableName> surveyed) {
    List<FreshetException> faults = new ArrayList<>();
    Map<TableName, Replica> next = new LinkedHashMap<>();
    for (TableName table : matching(surveyed)) {
      Replica old = replicas.get(table);
      Optional<Relation> relation = catalog.relation(table.schema(), table.name());
      boolean stands =
          old != null && old.wanted().error() == null && old.relation().equals(relation);
      next.put(
          table, stands ? requireNonNull(old) : new Replica(relation, plan(table, faults::add)));
    }
    replicas = next;
    return faults;
  }

  /** Whether {@link #update} would change anything, given the captured tables as they are now. */
  boolean isOutdated(Map<TableName, Table> captured) {
    if (patterns.isEmpty()) {
      return false;
    }
    Map<TableName, Replica> known = replicas;
    if (!known.keySet().equals(Set.copyOf(matching(catalog.tables())))) {
      return true;
    }
    boolean retry = System.nanoTime() - retriedNanos > RETRY.toNanos();
    retriedNanos = retry ? System.nanoTime() : retriedNanos;
    return known.entrySet().stream()
        .anyMatch(
            entry -> {
              Replica replica = entry.getValue();
              if (replica.wanted().error() != null) {
                return retry && plan(entry.getKey(), fault -> {}).error() == null;
              } else if (replica.relation().orElse(null) instanceof Table table
                  && captured.containsKey(table.name())) {
                return !exclusions.strip(table).equals(captured.get(table.name()));
              }
              return retry && !plan(entry.getKey(), fault -> {}).equals(replica.wanted());
            });
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    List<TableName> tables = patterns.isEmpty() ? List.of() : catalog.tables();
    for (NamePattern pattern : patterns) {
      if (tables.stream().noneMatch(pattern::matches)) {
        warnings.add("--replicate '" + pattern + "' matches no table yet.");
      }
    }
    replicas.forEach(
        (table, replica) ->
            replica.wanted().view().reasons().stream()
                .limit(1)
                .forEach(
                    reason ->
                        warnings.add(
                            "The table "
                                + table
                                + " is copied whole each time, "
                                + replica.wanted().view().group().timing()
                                + ", because "
                                + reason.text()
                                + ".")));
    return warnings;
  }

  private List<TableName> matching(List<TableName> tables) {
    return tables.stream()
        .filter(table -> patterns.stream().anyMatch(pattern -> pattern.matches(table)))
        .filter(
            table ->
                !taken.contains(nameOf(table))
                    && !taken.contains(new ViewName(table.schema(), table.name())))
        .toList();
  }

  private ViewName nameOf(TableName table) {
    return new ViewName(table.schema().equals(defaultSchema) ? null : table.schema(), table.name());
  }

  private ViewSet.Wanted plan(TableName table, Consumer<FreshetException> faults) {
    try {
      Replica old = replicas.get(table);
      if (old == null || old.wanted().error() != null) {
        exclusions.requireMatches();
      }
      PlannedView view =
          new Planner(catalog)
              .plan(ViewsFile.parse("the copy of " + table, statement(table), catalog.dialect()))
              .get(0);
      // Publishing a table that we may not have would stop the other views too.
      FreshetException fault =
          excludedReads
              .refusal(view)
              .or(
                  () ->
                      source
                          .diagnose(
                              ViewSet.captured(view).stream().map(exclusions::strip).toList(), true)
                          .stream()
                          .findFirst())
              .orElse(null);
      if (fault != null) {
        throw fault;
      }
      return new ViewSet.Wanted(view, null);
    } catch (RetriableException sourceIsAway) {
      throw sourceIsAway;
    } catch (FreshetException fault) {
      faults.accept(fault);
      return new ViewSet.Wanted(
          refused(table, fault.getMessage()), fault.getMessage() + ". " + fault.fix());
    }
  }

  private String statement(TableName table) {
    Dialect dialect = catalog.dialect();
    return "CREATE MATERIALIZED VIEW %s AS SELECT %s FROM %s;"
        .formatted(
            nameOf(table).schema() == null ? dialect.quote(table.name()) : exclusions.sql(table),
            exclusions.columnsOf(table).stream()
                .filter(column -> !exclusions.excludes(table, column))
                .map(dialect::quote)
                .collect(Collectors.joining(", ")),
            exclusions.sql(table));
  }

  private PlannedView refused(TableName table, String error) {
    return new PlannedView(
        new ViewTable(nameOf(table), List.of(), List.of(), List.of(), false, 0),
        Group.DEFAULT,
        null,
        List.of(),
        "",
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        error);
  }
}
