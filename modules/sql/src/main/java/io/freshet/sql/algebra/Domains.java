package io.freshet.sql.algebra;

import io.freshet.core.value.Type;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Carries pending conditions past steps that look at many rows at once.
 *
 * <p>An equality with an outer value passes by itself, once the step groups by its inner side too.
 * Anything else needs the <em>domain</em>, the distinct values of the outer columns. Joined with
 * it, the rows hold copies of those columns, and all that is left pending is that the copies equal
 * the originals. (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015.)
 */
final class Domains {
  private Domains() {}

  /** Copies of outer columns, which are good while just {@code ties} are pending. */
  record Copies(Map<Integer, Expression> values, List<Expression> ties) {}

  /** Writes out the rows of NULLs that padded rows stand for. */
  static void unpad(Rows rows) {
    if (rows.padded) {
      join(rows, Set.of());
    }
  }

  /** Copies, in the rows, of the outer columns. */
  static Map<Integer, Expression> copy(Rows rows, Set<Integer> outer) {
    Copies known = rows.copies;
    if (known != null
        && !rows.padded
        && known.ties().equals(rows.pending)
        && known.values().keySet().containsAll(outer)) {
      return known.values();
    }
    return join(rows, outer).values();
  }

  /** The columns by which a step must divide the rows for the pending conditions to pass it. */
  static List<Field> keys(Rows rows) {
    unpad(rows);
    if (!rows.pending.stream().allMatch(c -> !rows.feeds(c) || innerSide(rows, c) >= 0)) {
      join(rows, Set.of());
    }
    List<Field> keys = new ArrayList<>();
    List<Expression> pending = new ArrayList<>();
    for (Expression condition : rows.pending) {
      if (rows.feeds(condition) && condition instanceof Call equality) {
        int side = innerSide(rows, equality);
        List<Expression> sides = new ArrayList<>(equality.arguments());
        Field key = rows.append(sides.get(side));
        sides.set(side, key);
        keys.add(key);
        pending.add(Terms.withArguments(equality, sides));
      } else {
        pending.add(condition);
      }
    }
    rows.pending = List.copyOf(pending);
    return keys;
  }

  /** The columns that a pending condition equates with an outer value. */
  static Set<Integer> equated(Rows rows) {
    Set<Integer> positions = new TreeSet<>();
    for (Expression condition : rows.pending) {
      int side = innerSide(rows, condition);
      if (side >= 0 && ((Call) condition).arguments().get(side) instanceof Field column) {
        positions.add(rows.position(column));
      }
    }
    return positions;
  }

  /** Which side of an equality between an inner and an outer value is the inner one, or -1. */
  private static int innerSide(Rows rows, Expression condition) {
    if (condition instanceof Call call
        && (call.name().equals(Call.EQUALS) || call.name().equals(Call.IS_NOT_DISTINCT))) {
      for (int side = 0; side < 2; side++) {
        Expression inner = call.arguments().get(side);
        Expression outer = call.arguments().get(1 - side);
        if (rows.covers(inner) && !rows.feeds(outer) && equalAlike(inner.type(), outer.type())) {
          return side;
        }
      }
    }
    return -1;
  }

  /** Whether all values of one type that equal a value of the other also equal each other. */
  private static boolean equalAlike(Type inner, Type outer) {
    Set<Type.Kind> integers = Set.of(Type.Kind.SMALLINT, Type.Kind.INTEGER, Type.Kind.BIGINT);
    return inner.kind() == outer.kind()
        || Comparisons.foldsText(inner)
        || (integers.contains(inner.kind()) && integers.contains(outer.kind()));
  }

  /** Joins the domain of these outer columns and of those that pending conditions read. */
  static Copies join(Rows rows, Set<Integer> wanted) {
    Set<Integer> outer = rows.outer(rows.pending);
    outer.addAll(wanted);
    Map<Rows, List<Integer>> byProvider = new LinkedHashMap<>();
    for (int column : outer) {
      byProvider
          .computeIfAbsent(rows.workspace.provider(column), provider -> new ArrayList<>())
          .add(column);
    }
    Copies copies = new Copies(new HashMap<>(), new ArrayList<>());
    Rows domain = rows.workspace.unit();
    byProvider.forEach(
        (provider, columns) ->
            Joins.pair(domain, Plan.Join.Kind.INNER, domain(provider, columns, copies), List.of()));
    List<Expression> conditions = Terms.substitute(rows.pending, copies.values());
    if (rows.padded) {
      Joins.pair(domain, Plan.Join.Kind.LEFT, rows, conditions);
      rows.plan = domain.plan;
      rows.columns = domain.columns;
    } else {
      Joins.pair(rows, Plan.Join.Kind.INNER, domain, conditions);
    }
    rows.padded = false;
    rows.pending = List.copyOf(copies.ties());
    rows.copies = copies;
    return copies;
  }

  private static Rows domain(Rows provider, List<Integer> columns, Copies copies) {
    Workspace workspace = provider.workspace;
    Rows source = provider.copy();
    unpad(source);
    List<Integer> positions = new ArrayList<>();
    List<Field> keys = new ArrayList<>();
    for (Field column : provider.columns) {
      if (!columns.contains(column.index())) {
        continue;
      }
      int first = keys.size();
      for (Expression identity : workspace.resolver.identity(column)) {
        Field key = workspace.column(identity.type());
        positions.add(source.position(source.append(identity)));
        keys.add(key);
        copies.ties().add(Call.test(Call.IS_NOT_DISTINCT, key, identity));
      }
      copies.values().put(column.index(), workspace.resolver.cast(keys.get(first), column.type()));
    }
    return new Rows(workspace, new Plan.Aggregate(source.plan, positions, List.of()), keys);
  }
}
