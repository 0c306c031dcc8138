package io.freshet.mysql.source;

import static java.util.Objects.requireNonNull;

import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.row.Row;
import io.freshet.core.source.Change;
import io.freshet.core.source.ChangeListener;
import io.freshet.mysql.binlog.Charsets;
import io.freshet.mysql.binlog.Event;
import io.freshet.mysql.binlog.Query;
import io.freshet.mysql.binlog.RowImages;
import io.freshet.mysql.binlog.RowLayout;
import io.freshet.mysql.binlog.TableMap;
import io.freshet.mysql.catalog.ForeignKey;
import io.freshet.mysql.text.Effect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the listener what the events within a transaction do to the streamed tables. */
final class Changes {
  private static final Logger LOG = LoggerFactory.getLogger(Changes.class);

  /** A foreign key through which a parent's changes reach a table, unseen by the log. */
  private record Cascade(ForeignKey key, Captured child) {}

  /** A table of the running statement that is streamed, or is such a parent. */
  private record Mapped(
      TableMap map,
      @Nullable Captured captured,
      @Nullable RowLayout layout,
      List<Cascade> cascades) {}

  private final Server server;
  private final ChangeListener listener;
  private final Charsets charsets;
  private final boolean logsCascades;
  private final Map<TableName, Captured> tables = new LinkedHashMap<>();
  private final Map<TableName, List<Cascade>> parents = new HashMap<>();
  private final Map<TableName, Mapped> lastMapped = new HashMap<>();

  // Of the open transaction.
  private final Map<Long, Mapped> byId = new HashMap<>();
  private final Map<TableName, Long> lastChanged = new LinkedHashMap<>();
  private final Map<String, Long> savepoints = new HashMap<>();
  private final Set<List<Object>> told = new HashSet<>();
  private long events;

  Changes(Server server, List<Table> streamed, ChangeListener listener) {
    this.server = server;
    this.listener = listener;
    this.charsets = server.charsets();
    this.logsCascades = server.catalog().logsCascades();
    for (Table table : streamed) {
      Captured captured = Captured.of(table, server);
      tables.put(captured.folded(), captured);
      for (ForeignKey key : server.catalog().unloggedCascades(table.name())) {
        parents
            .computeIfAbsent(server.fold(key.parent()), unused -> new ArrayList<>())
            .add(new Cascade(key, captured));
      }
    }
  }

  void begin() {
    byId.clear();
    lastChanged.clear();
    savepoints.clear();
    told.clear();
  }

  void accept(Event event) {
    events++;
    switch (event.kind()) {
      case TABLE_MAP -> map(event);
      case INSERT, UPDATE, DELETE -> rows(event);
      case QUERY -> statement(Query.of(event));
      case INCIDENT ->
          spoilAll("the binary log says at " + event.start() + " that it lacks some changes");
      default -> {}
    }
  }

  /** The log keeps rows that were rolled back if the transaction also wrote what cannot be. */
  void rollBack(long since) {
    lastChanged.forEach(
        (name, when) -> {
          if (when > since) {
            misfit(requireNonNull(tables.get(name)), Set.of());
          }
        });
  }

  void spoilAll(String reason) {
    if (!tables.isEmpty() && told.add(List.of())) {
      LOG.warn("All tables are loaded again, because {}.", reason);
      tables.values().forEach(table -> misfit(table, Set.of()));
    }
  }

  private void map(Event event) {
    TableName name = server.fold(TableMap.name(event));
    Captured captured = tables.get(name);
    if (captured == null && !parents.containsKey(name)) {
      byId.remove(TableMap.id(event));
      return;
    }
    Mapped mapped = lastMapped.get(name);
    if (mapped == null || !mapped.map().isRepeatedBy(event)) {
      TableMap map = new TableMap(event, server.catalog().isMariaDb());
      mapped =
          new Mapped(
              map,
              captured,
              captured == null ? null : new RowLayout(captured.table(), map, charsets),
              parents.getOrDefault(name, List.of()));
      lastMapped.put(name, mapped);
    }
    byId.put(TableMap.id(event), mapped);
  }

  private void rows(Event event) {
    Mapped mapped = byId.get(TableMap.id(event));
    if (mapped == null) {
      return;
    }
    for (Cascade cascade : mapped.cascades()) {
      if (setsOff(cascade.key(), event, mapped.map())) {
        misfit(cascade.child(), Set.of());
      }
    }
    Captured captured = mapped.captured();
    RowLayout layout = mapped.layout();
    if (captured == null || layout == null) {
      return;
    }
    lastChanged.put(captured.folded(), events);
    if (layout.misfit().isPresent()) {
      misfit(captured, layout.misfit().get());
      return;
    }
    for (RowImages images = new RowImages(event, mapped.map()); images.next(); ) {
      Change change = layout.change(event.kind(), images);
      if (change == null) {
        misfit(captured, Set.of());
      } else {
        listener.change(captured.table().name(), change);
      }
    }
  }

  private static boolean setsOff(ForeignKey key, Event event, TableMap map) {
    if (event.kind() != Event.Kind.UPDATE || !key.onUpdate()) {
      return event.kind() == Event.Kind.DELETE && key.onDelete();
    }
    List<Integer> places = key.referenced().stream().map(map::indexOf).toList();
    if (places.contains(-1)) {
      return true;
    }
    for (RowImages images = new RowImages(event, map); images.next(); ) {
      for (int place : places) {
        if (images.after().has(place) && !images.before().agrees(images.after(), place)) {
          return true;
        }
      }
    }
    return false;
  }

  private void statement(Query query) {
    if (query.startsWith("SAVEPOINT ")) {
      savepoints.put(query.after("SAVEPOINT "), events);
    } else if (query.startsWith("ROLLBACK TO ")) {
      rollBack(savepoints.getOrDefault(query.after("ROLLBACK TO "), 0L));
    } else {
      server.effects(query, charsets).forEach(effect -> apply(effect, query));
    }
  }

  private void apply(Effect effect, Query query) {
    Captured named = tables.get(effect.table());
    if (effect.kind() == Effect.Kind.WRITE) {
      spoilAll("a session has logged a statement in place of its rows; keep binlog_format at ROW");
    } else if (effect.kind() == Effect.Kind.TRUNCATE && named != null && !query.ownTables()) {
      listener.change(named.table().name(), Change.truncate());
    } else if (effect.kind() != Effect.Kind.CASCADE || !logsCascades) {
      tables
          .values()
          .forEach(table -> table.spoiledBy(effect).ifPresent(columns -> misfit(table, columns)));
    }
  }

  /** Each is told once in a transaction. For a watched table, any change will do. */
  private void misfit(Captured captured, Set<String> columns) {
    TableName name = captured.table().name();
    if (!told.add(List.of(name, columns))) {
      return;
    }
    if (captured.isWatched()) {
      listener.change(name, Change.update(Row.EMPTY, Row.EMPTY));
    } else {
      listener.misfit(name, columns);
    }
  }
}
