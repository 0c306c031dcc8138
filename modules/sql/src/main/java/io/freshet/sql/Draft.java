package io.freshet.sql;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.error.FreshetException;
import io.freshet.core.refresh.Group;
import io.freshet.core.refresh.Method;
import io.freshet.core.refresh.Timing;
import io.freshet.core.target.ViewTable;
import io.freshet.sql.file.Stated;
import io.freshet.sql.file.TableReference;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.optimize.NonNullColumns;
import io.freshet.sql.optimize.UniqueKeys;
import io.freshet.sql.plan.Program;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of a view while its file is planned. */
final class Draft {
  final ViewDefinition definition;

  /** The names in its query that mean earlier views, in order. */
  final Map<TableReference, Draft> reads = new LinkedHashMap<>();

  final Set<Relation.PlainView> plainViews = new LinkedHashSet<>();

  /** The names of the functions that it may call, through other views too. */
  final Set<String> calls = new LinkedHashSet<>();

  final List<Reason> reasons = new ArrayList<>();
  final List<String> warnings = new ArrayList<>();
  List<Column> columns = List.of();
  String query = "";

  /** What would keep it fast, whichever method it gets. */
  @Nullable Program program;

  List<Table> tables = List.of();
  List<Table> watched = List.of();
  Method method;
  @Nullable FreshetException error;

  Draft(ViewDefinition definition) {
    this.definition = definition;
    this.method = definition.refresh().demands(Method.COMPLETE) ? Method.COMPLETE : Method.FAST;
  }

  @Nullable String groupName() {
    Stated<String> group = definition.refresh().group();
    return group == null ? null : group.value();
  }

  Timing timing() {
    return definition.refresh().timingUnder(method);
  }

  List<Reason> reasonsInOrder() {
    return reasons.stream()
        .distinct()
        .sorted(Comparator.comparingInt(Reason::line).thenComparingInt(Reason::column))
        .toList();
  }

  PlannedView finish() {
    Program kept = method == Method.FAST && error == null ? program : null;
    String named = groupName();
    String unnamed = timing().isDeferred() ? definition.name().toString() : Group.DEFAULT.name();
    return new PlannedView(
        table(kept),
        new Group(named == null ? unnamed : named, method, timing()),
        kept,
        reasonsInOrder(),
        query,
        kept == null ? List.of() : tables,
        watched,
        List.copyOf(plainViews),
        List.copyOf(warnings),
        error == null ? null : error.getMessage());
  }

  private ViewTable table(@Nullable Program kept) {
    Set<Integer> notNull = kept == null ? Set.of() : NonNullColumns.of(kept.plan());
    List<Column> typed = new ArrayList<>();
    for (Column column : columns) {
      typed.add(new Column(column.name(), column.type(), !notNull.contains(typed.size())));
    }
    Stated<Long> keepDeltas = definition.keepDeltas();
    return new ViewTable(
        definition.name(),
        List.copyOf(typed),
        program == null ? List.of() : UniqueKeys.of(program.plan()),
        definition.indexes(),
        definition.prebuilt(),
        keepDeltas == null ? 0 : keepDeltas.value());
  }
}
