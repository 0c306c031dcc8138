package io.freshet.sql;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Relation;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.sql.file.Outline;
import io.freshet.sql.file.TableReference;
import io.freshet.sql.file.ViewDefinition;
import io.freshet.sql.token.Lexer;
import io.freshet.sql.token.LimitException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what the names in a file's views mean: an earlier view, or a relation of the source. */
final class Dependencies {
  private final Catalog catalog;
  private final List<Draft> drafts;

  Dependencies(Catalog catalog, List<Draft> drafts) {
    this.catalog = catalog;
    this.drafts = drafts;
  }

  /** Notes the views, of the file and of the source, and the functions that a query depends on. */
  void resolve(Draft draft) {
    Outline outline = draft.definition.outline();
    outline.calls().forEach(call -> draft.calls.add(call.name().text()));
    for (TableReference table : outline.tables()) {
      Draft earlier = earlierView(draft, table);
      if (earlier == null) {
        followPlainView(draft, table);
      } else {
        draft.reads.put(table, earlier);
        draft.plainViews.addAll(earlier.plainViews);
        draft.calls.addAll(earlier.calls);
      }
    }
  }

  private void followPlainView(Draft draft, TableReference table) {
    if (relation(table).orElse(null) instanceof Relation.PlainView plain
        && draft.plainViews.add(plain)) {
      try {
        Outline outline =
            Outline.of(Lexer.of(catalog.dialect(), table.toString(), plain.query()).statement());
        outline.calls().forEach(call -> draft.calls.add(call.name().text()));
        outline.tables().forEach(inner -> followPlainView(draft, inner));
      } catch (LimitException e) {
        draft.warnings.add("the source's view " + plain.name() + " is too long to look into");
      }
    }
  }

  Optional<Relation> relation(TableReference table) {
    return catalog.relation(table.schema(), table.name().text());
  }

  /**
   * The earlier view that a name means; null if it is left to the source.
   *
   * @throws FreshetException if it can only mean another view of the file. That view's table may be
   *     in the source, where reading it would give old rows.
   */
  @Nullable Draft earlierView(Draft reader, TableReference table) {
    Draft named = named(table);
    if (named != null && drafts.indexOf(named) < drafts.indexOf(reader)) {
      return named;
    } else if (named != null && !isSourcesOwn(table, named, reader)) {
      throw outOfOrder(reader, table, named);
    }
    for (Draft other : drafts) {
      if (!other.equals(named) && isTableOf(other.definition, table)) {
        throw error(
            table,
            table + " is the table of the view " + other.definition.name(),
            "Name the view as its definition does, and define it before this one.");
      }
    }
    return null;
  }

  private @Nullable Draft named(TableReference table) {
    return drafts.stream().filter(draft -> table.means(draft.definition)).findFirst().orElse(null);
  }

  /** With a target of its own, a view may have the name of a relation that is read. */
  private boolean isSourcesOwn(TableReference table, Draft named, Draft reader) {
    Relation relation = relation(table).orElse(null);
    if (relation == null || catalog.isViewTable(relation.name())) {
      return false;
    }
    return named.equals(reader)
        || !(named.definition.prebuilt() || relation instanceof Relation.Uncapturable);
  }

  /** The search path can lead to a view's table by a name that is not the view's. */
  private boolean isTableOf(ViewDefinition view, TableReference table) {
    if (!view.name().name().equals(table.name().text())) {
      return false;
    }
    Optional<Relation> relation = relation(table);
    return relation.isPresent()
        && relation.equals(catalog.relation(view.name().schema(), view.name().name()))
        && catalog.isViewTable(relation.get().name());
  }

  private FreshetException outOfOrder(Draft reader, TableReference table, Draft later) {
    String name = reader.definition.name().toString();
    List<String> cycle = new ArrayList<>();
    if (leadsTo(later, reader, cycle, new HashSet<>())) {
      return error(
          table,
          "the views form a cycle: " + name + " reads " + String.join(", which reads ", cycle),
          "Break the cycle; a view reads only earlier ones. For recursion, use WITH RECURSIVE.");
    }
    return error(
        table,
        "view %s reads the view %s, which is defined later, on line %d"
            .formatted(name, table, later.definition.place().line()),
        "Move " + table + " before " + name + ".");
  }

  private boolean leadsTo(Draft from, Draft goal, List<String> path, Set<Draft> seen) {
    path.add(from.definition.name().toString());
    if (from.equals(goal)) {
      return true;
    } else if (seen.add(from)) {
      for (TableReference table : from.definition.outline().tables()) {
        Draft next = named(table);
        if (next != null && leadsTo(next, goal, path, seen)) {
          return true;
        }
      }
    }
    path.remove(path.size() - 1);
    return false;
  }

  static FreshetException error(TableReference table, String message, String fix) {
    return table.first().place().error(ErrorCode.BAD_VIEWS_FILE, message, fix);
  }
}
