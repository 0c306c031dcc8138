package io.freshet.sql;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Dialect;
import io.freshet.core.value.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks the source each question once, so that all views of a file see a table in one version. */
final class RememberingCatalog implements Catalog {
  private final Catalog source;
  private final String timeZone;
  private final Map<List<?>, Optional<Relation>> relations = new HashMap<>();
  private final Map<TableName, Relation> resolved = new HashMap<>();
  private final Map<String, Optional<Type>> types = new HashMap<>();
  private final Map<List<?>, Optional<Collation>> collations = new HashMap<>();
  private final Map<List<?>, String> constants = new HashMap<>();
  private final Map<List<?>, Boolean> routines = new HashMap<>();

  RememberingCatalog(Catalog source) {
    this.source = source;
    this.timeZone = source.timeZone();
  }

  @Override
  public Optional<Relation> relation(@Nullable String schema, String name) {
    return relations.computeIfAbsent(
        Arrays.asList(schema, name),
        key -> source.relation(schema, name).map(r -> resolved.computeIfAbsent(r.name(), n -> r)));
  }

  @Override
  public Optional<Type> type(String sql) {
    return types.computeIfAbsent(sql, source::type);
  }

  @Override
  public Optional<Collation> collation(@Nullable String schema, String name) {
    return collations.computeIfAbsent(
        Arrays.asList(schema, name), key -> source.collation(schema, name));
  }

  @Override
  public String timeZone() {
    return timeZone;
  }

  @Override
  public List<Column> describe(String query) {
    return source.describe(query);
  }

  @Override
  public List<TableName> relationsRead(String query) {
    return source.relationsRead(query);
  }

  @Override
  public boolean isViewTable(TableName table) {
    return source.isViewTable(table);
  }

  @Override
  public List<String> functionsThatMayRead(List<String> names) {
    return source.functionsThatMayRead(names);
  }

  @Override
  public String constant(String text, Type type) {
    return constants.computeIfAbsent(List.of(text, type), key -> source.constant(text, type));
  }

  @Override
  public List<String> sort(List<String> strings, Collation collation) {
    return source.sort(strings, collation);
  }

  @Override
  public boolean hasUserRoutine(String name, List<Type> arguments) {
    return routines.computeIfAbsent(
        List.of(name, arguments), key -> source.hasUserRoutine(name, arguments));
  }

  @Override
  public String evaluate(String expression) {
    return source.evaluate(expression);
  }

  @Override
  public List<MaterializedView> materializedViews() {
    return source.materializedViews();
  }

  @Override
  public Dialect dialect() {
    return source.dialect();
  }

  @Override
  public String defaultSchema() {
    return source.defaultSchema();
  }

  @Override
  public List<TableName> tables() {
    return source.tables();
  }
}
