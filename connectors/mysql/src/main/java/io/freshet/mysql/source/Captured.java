package io.freshet.mysql.source;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.mysql.text.Effect;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A table that is streamed or read from a cut.
 *
 * @param folded its name, as effects have it
 * @param generated its columns that are computed anew when another is rewritten
 */
record Captured(Table table, TableName folded, Set<String> generated) {

  static Captured of(Table table, Server server) {
    return new Captured(
        table, server.fold(table.name()), server.catalog().generatedColumns(table.name()));
  }

  boolean isWatched() {
    return table.columns().isEmpty();
  }

  /**
   * What an effect spoils of the table, as {@code ChangeListener.misfit} takes it; empty if
   * nothing.
   */
  Optional<Set<String>> spoiledBy(Effect effect) {
    boolean ours = effect.table().equals(folded);
    return switch (effect.kind()) {
      case WRITE -> rowsIf(true);
      case SCHEMA -> rowsIf(effect.table().schema().equals(folded.schema()));
      case TRUNCATE, ROWS, CASCADE -> rowsIf(ours);
      case TEXT ->
          ours
              ? columns(
                  column -> column.type().collation() != null || generated.contains(column.name()))
              : Optional.empty();
      case ADDED ->
          ours && !isWatched() ? columns(column -> names(effect, column)) : Optional.empty();
      case COLUMNS ->
          ours
              ? columns(column -> names(effect, column) || generated.contains(column.name()))
              : Optional.empty();
    };
  }

  private static boolean names(Effect effect, Column column) {
    return effect.columns().stream().anyMatch(column.name()::equalsIgnoreCase);
  }

  private static Optional<Set<String>> rowsIf(boolean spoiled) {
    return spoiled ? Optional.of(Set.of()) : Optional.empty();
  }

  private Optional<Set<String>> columns(Predicate<Column> spoiled) {
    return Optional.of(
            table.columns().stream().filter(spoiled).map(Column::name).collect(Collectors.toSet()))
        .filter(names -> !names.isEmpty() || isWatched());
  }
}
