package io.freshet.sql.importing;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Catalog.MaterializedView;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.Reason;
import io.freshet.sql.file.ViewsFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the source's own materialized views into the statements of a views file. */
public final class Importer {
  private static final Set<ErrorCode> FAULTS_OF_ONE_VIEW =
      Set.of(
          ErrorCode.BAD_VIEWS_FILE,
          ErrorCode.BAD_QUERY,
          ErrorCode.LIMIT_EXCEEDED,
          ErrorCode.PRIVILEGE_MISSING);

  private final Catalog catalog;
  private final @Nullable String schema;
  private final Map<String, Optional<TableName>> resolved = new HashMap<>();

  /**
   * What an import gave.
   *
   * @param views each after those that it reads
   * @param leftOut the views that no views file can hold, each with why not
   */
  public record Outcome(List<ImportedView> views, Map<TableName, String> leftOut) {}

  /** With a schema, the views and their indexes move there. It is a name without quotes. */
  public Importer(Catalog catalog, @Nullable String schema) {
    this.catalog = catalog;
    this.schema = schema;
  }

  /** Imports them all. The result has been planned, so {@code explain} accepts it. */
  public Outcome importAll() {
    List<MaterializedView> views = new ArrayList<>(catalog.materializedViews());
    Map<TableName, String> leftOut = new LinkedHashMap<>();
    while (true) {
      try {
        return new Outcome(planned(views), leftOut);
      } catch (FreshetException fault) {
        leaveOutFirstRefused(views, blamingOneView(fault), leftOut);
      }
    }
  }

  /** The planner stops at the first view that it refuses, so halving the file finds that view. */
  private void leaveOutFirstRefused(
      List<MaterializedView> views, FreshetException fault, Map<TableName, String> leftOut) {
    int accepted = 0;
    int refused = views.size();
    FreshetException first = fault;
    while (refused - accepted > 1) {
      int middle = (accepted + refused) / 2;
      try {
        accepted = planned(views.subList(0, middle)).size();
      } catch (FreshetException earlier) {
        first = blamingOneView(earlier);
        refused = middle;
      }
    }
    // The place is in a text that nobody sees.
    leftOut.put(
        views.remove(accepted).name(), first.getMessage().replaceFirst("^.*?:\\d+:\\d+: ", ""));
  }

  private static FreshetException blamingOneView(FreshetException fault) {
    if (!FAULTS_OF_ONE_VIEW.contains(fault.code())) {
      throw fault;
    }
    return fault;
  }

  private List<ImportedView> planned(List<MaterializedView> views) {
    if (views.isEmpty()) {
      return List.of();
    }
    String draft = ImportedView.file(write(views, Collections.nCopies(views.size(), List.of())));
    List<PlannedView> plans = new Planner(catalog).plan(ViewsFile.parse("import", draft));
    return write(views, plans.stream().map(Importer::reasons).toList());
  }

  /** Without lines and columns, which the comments themselves would shift. */
  private static List<String> reasons(PlannedView view) {
    return view.reasons().stream().map(Reason::withoutPlace).distinct().toList();
  }

  private List<ImportedView> write(List<MaterializedView> views, List<List<String>> allReasons) {
    Relocation relocation = new Relocation(views, schema, this::resolve);
    List<ImportedView> written = new ArrayList<>();
    for (MaterializedView view : views) {
      List<String> reasons = allReasons.get(written.size());
      StringBuilder sql = new StringBuilder();
      reasons.forEach(
          reason -> sql.append("-- Not fast: ").append(reason.replaceAll("\\R", " ")).append('\n'));
      sql.append("CREATE MATERIALIZED VIEW ")
          .append(relocation.identifier(view))
          .append(reasons.isEmpty() ? "" : " REFRESH ON DEMAND")
          .append(" AS\n ")
          .append(relocation.query(view))
          .append(";\n");
      view.indexes().forEach(index -> sql.append(relocation.index(view, index)).append(";\n"));
      written.add(new ImportedView(relocation.name(view), reasons, sql.toString()));
    }
    return written;
  }

  private Optional<TableName> resolve(String name) {
    return resolved.computeIfAbsent(name, key -> catalog.relation(null, key).map(Relation::name));
  }
}
