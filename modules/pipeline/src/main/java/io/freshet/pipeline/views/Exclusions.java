package io.freshet.pipeline.views;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.error.RetriableException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The columns that stay out of Kafka, followed as they are renamed and inherited. The source is
 * never asked for them.
 */
final class Exclusions {
  private final Catalog catalog;
  private final List<NamePattern> patterns;

  /**
   * Each table's columns with their versions, as they were when it last had all its excluded ones.
   */
  private final Map<TableName, Map<String, String>> known = new ConcurrentHashMap<>();

  /** A table and a column that no pattern names, but that is or may be an excluded one. */
  private final Set<Map.Entry<TableName, String>> implied = ConcurrentHashMap.newKeySet();

  private final Map<TableName, TableName> roots = new ConcurrentHashMap<>();
  private volatile @Nullable NamePattern unmatched;

  /** Knows only what the patterns say until its first {@link #survey}. */
  Exclusions(List<String> patterns, Catalog catalog) {
    this.catalog = catalog;
    this.patterns =
        patterns.stream()
            .map(text -> NamePattern.ofColumns(text, catalog.defaultSchema()))
            .toList();
  }

  boolean isEmpty() {
    return patterns.isEmpty();
  }

  /** Whether a pattern names the table, or it has a column that may be an excluded one. */
  boolean touches(TableName table) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(table))
        || implied.stream().anyMatch(column -> column.getKey().equals(table));
  }

  boolean excludes(TableName table, String column) {
    return implied.contains(Map.entry(table, column))
        || patterns.stream()
            .filter(pattern -> pattern.matchesColumn(column))
            .anyMatch(pattern -> pattern.matches(table) || pattern.matches(rootOf(table)));
  }

  Table strip(Table table) {
    return patterns.isEmpty() ? table : table.keeping(column -> !excludes(table.name(), column));
  }

  /** Looks at each of the source's tables that a pattern names. */
  void survey(List<TableName> tables) {
    Set<NamePattern> idle = new LinkedHashSet<>(patterns);
    for (TableName table : tables) {
      if (patterns.stream().anyMatch(pattern -> pattern.matches(table))) {
        visibleColumnsOf(table)
            .forEach(column -> idle.removeIf(pattern -> pattern.matches(table, column)));
      }
    }
    unmatched = idle.stream().findFirst().orElse(null);
  }

  /** Takes note of a table as it is now. What inherits an excluded column keeps it out too. */
  void observe(Table table) {
    if (patterns.isEmpty()) {
      return;
    }
    List<String> columns = table.allColumns().stream().map(Column::name).toList();
    observe(table.name(), columns, table.columnVersions());
    columns.stream()
        .filter(column -> excludes(table.name(), column))
        .forEach(
            column -> table.descendants().forEach(heir -> implied.add(Map.entry(heir, column))));
  }

  /**
   * Once an excluded column is gone or replaced, any new one may be that column under another name.
   */
  private void observe(TableName table, Collection<String> columns, Map<String, String> versions) {
    Map<String, String> now = new HashMap<>();
    columns.forEach(column -> now.put(column, versions.getOrDefault(column, "")));
    Map<String, String> before = known.getOrDefault(table, Map.of());
    if (before.keySet().stream()
        .anyMatch(
            column ->
                !Objects.equals(before.get(column), now.get(column)) && excludes(table, column))) {
      columns.stream()
          .filter(column -> !before.containsKey(column))
          .forEach(column -> implied.add(Map.entry(table, column)));
    } else {
      known.put(table, now);
    }
  }

  /** None of a table that has gone, or is closed to us: a star names tables that nobody reads. */
  private List<String> visibleColumnsOf(TableName name) {
    return unlessHidden(
        () -> {
          if (catalog.relation(name.schema(), name.name()).orElse(null) instanceof Table table) {
            observe(table);
            return table.allColumns().stream().map(Column::name).toList();
          }
          return columnsOf(name);
        });
  }

  /** The table of which this one is a partition, or else itself. */
  private TableName rootOf(TableName table) {
    return roots.computeIfAbsent(
        table,
        unused -> {
          List<TableName> read =
              unlessHidden(() -> catalog.relationsRead("SELECT * FROM " + sql(table)));
          return read.isEmpty() || read.contains(table) ? table : read.get(0);
        });
  }

  private static <T> List<T> unlessHidden(Supplier<List<T>> question) {
    try {
      return question.get();
    } catch (RetriableException sourceIsAway) {
      throw sourceIsAway;
    } catch (FreshetException hidden) {
      return List.of();
    }
  }

  /** As of the last survey. A misspelt pattern, or a renamed table, would let a column through. */
  void requireMatches() {
    NamePattern pattern = unmatched;
    if (pattern != null) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          "exclude_columns has the pattern '"
              + pattern
              + "', which matches no column of the source",
          "Correct it, or remove it. Names are spelt as the source's catalog has them.");
    }
  }

  /** All of a table's columns, in order, whether or not the log carries them. */
  List<String> columnsOf(TableName table) {
    Set<String> names = new LinkedHashSet<>();
    catalog.describe("SELECT * FROM " + sql(table)).forEach(column -> names.add(column.name()));
    if (catalog.relation(table.schema(), table.name()).orElse(null) instanceof Table logged) {
      logged.columns().forEach(column -> names.add(column.name()));
      observe(logged);
    } else {
      observe(table, names, Map.of());
    }
    return List.copyOf(names);
  }

  String sql(TableName table) {
    return catalog.dialect().quote(table.schema()) + "." + catalog.dialect().quote(table.name());
  }
}
