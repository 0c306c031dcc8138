package io.freshet.sql.optimize;

import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Plan;
import io.freshet.sql.plan.Plan.Join.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * Finds the link between tables that only a later step relates, as in {@code FROM a, b,
 * unnest(a.ids) id WHERE id = b.id}. A step that reads one side of a cross product moves into that
 * side, and a semi join that reads both becomes one more input. Joins are then ordered again.
 */
final class LinkCrossProducts {
  /** Some columns of a cross product. */
  private record Product(Plan left, Plan right, List<Expression> fields) {
    static Optional<Product> of(Plan node) {
      if (node instanceof Plan.Project project
          && project.expressions().stream().allMatch(Field.class::isInstance)) {
        return of(project.input())
            .map(
                inner ->
                    new Product(
                        inner.left,
                        inner.right,
                        Expressions.move(project.expressions(), inner::place)));
      }
      return node instanceof Plan.Join join && join.equals(cross(join.left(), join.right()))
          ? Optional.of(new Product(join.left(), join.right(), Plans.columns(join)))
          : Optional.empty();
    }

    int place(int column) {
      return ((Field) fields.get(column)).index();
    }
  }

  private LinkCrossProducts() {}

  static Plan apply(Plan plan) {
    return Plans.bottomUp(plan, (old, node) -> link(node));
  }

  private static Plan link(Plan node) {
    List<Expression> expressions;
    if (node instanceof Plan.Expand expand) {
      expressions = expand.arguments();
    } else if (node instanceof Plan.Join join
        && join.kind() != Kind.INNER
        && join.kind() != Kind.FULL) {
      expressions = Conditions.conjuncts(join);
    } else {
      return node;
    }
    Product product = Product.of(node.inputs().get(0)).orElse(null);
    if (product == null) {
      return node;
    }
    int border = product.left().types().size();
    Set<Boolean> readsLeft = new HashSet<>();
    Expressions.fields(expressions).get(0, product.fields().size()).stream()
        .forEach(column -> readsLeft.add(product.place(column) < border));
    if (readsLeft.size() == 1) {
      return sink(node, product, readsLeft.contains(true));
    }
    return readsLeft.size() == 2 && node instanceof Plan.Join join && join.kind() == Kind.SEMI
        ? joinDistinct(join, expressions)
        : node;
  }

  private static Plan sink(Plan node, Product product, boolean intoLeft) {
    Plan side = intoLeft ? product.left() : product.right();
    Plan other = intoLeft ? product.right() : product.left();
    int width = product.fields().size();
    int own = side.types().size();
    int others = other.types().size();
    int added = node.types().size() - width;
    // The new product has the other side's columns, then this side's, then the step's.
    IntUnaryOperator moved =
        place -> !intoLeft ? place : place < own ? others + place : place - own;
    List<Plan> inputs = new ArrayList<>(node.inputs());
    inputs.set(0, side);
    Plan step =
        Renumbering.of(
            node,
            inputs,
            new BitSet(),
            column ->
                column < width
                    ? moved.applyAsInt(product.place(column)) - others
                    : own + column - width);
    Plan whole = cross(other, link(step));
    return Plans.project(
        whole,
        Plans.concat(
            Expressions.move(product.fields(), moved),
            Plans.columns(whole).subList(others + own, others + own + added)));
  }

  /** With equalities alone, a row matches one of the distinct right values at most. */
  private static Plan joinDistinct(Plan.Join join, List<Expression> conjuncts) {
    int width = join.left().types().size();
    List<Equality> equalities =
        Conditions.safe(conjuncts).stream()
            .flatMap(each -> Equality.of(each, p -> p < width, p -> p >= width).stream())
            .toList();
    if (equalities.size() < conjuncts.size()) {
      return join;
    }
    List<Expression> values = new ArrayList<>();
    List<Expression> tests = new ArrayList<>();
    for (Equality equality : equalities) {
      Field value = new Field(width + values.size(), equality.right().type());
      values.add(Expressions.move(equality.right(), place -> place - width));
      tests.add(new Equality(equality.left(), value, equality.nullSafe()).conjunct());
    }
    return Plans.select(
        Conditions.filter(cross(join.left(), Plans.distinct(join.right(), values)), tests),
        Plans.range(0, width));
  }

  private static Plan cross(Plan left, Plan right) {
    return new Plan.Join(Kind.INNER, left, right, List.of(), null);
  }
}
