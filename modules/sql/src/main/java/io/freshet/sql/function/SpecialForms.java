package io.freshet.sql.function;

import static java.util.Objects.requireNonNull;

import io.freshet.core.row.Row;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Operators;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The calls that have their own rules for types or for NULL, and so are not in the table. */
final class SpecialForms {

  /** A cast between dates and timestamps that keeps the order of values beyond the range. */
  static final String WIDEN = "widen";

  /** Its first argument may be of a narrower type than the second, in which they are compared. */
  static final String NULLIF = "nullif";

  static final String COLLATE = "collate";
  static final String ARRAY = "array";
  static final String SUBSCRIPT = "subscript";
  static final String SLICE = "slice";

  private static final Set<String> TOTAL =
      Set.of(
          Call.AND,
          Call.OR,
          Call.NOT,
          Call.IS_NULL,
          Call.IS_NOT_DISTINCT,
          Call.CASE,
          Call.COALESCE,
          Call.IN,
          "greatest",
          "least",
          NULLIF,
          WIDEN,
          COLLATE,
          SUBSCRIPT,
          SLICE);

  private SpecialForms() {}

  /** Whether a special form never fails; empty for any other call. */
  static Optional<Boolean> isTotal(String name, List<Type> arguments, Type result) {
    if (isQuantified(name)) {
      return Optional.of(Operators.COMPARISONS.contains(operator(name)));
    }
    return switch (name) {
      case Call.RAISE -> Optional.of(false);
      case Call.CAST -> Optional.of(Casts.isTotal(arguments.get(0), result));
      case ARRAY -> Optional.of(arguments.get(0).element() == null);
      default ->
          TOTAL.contains(name) || Operators.COMPARISONS.contains(name)
              ? Optional.of(true)
              : Optional.empty();
    };
  }

  static boolean isQuantified(String name) {
    return name.endsWith(" any") || name.endsWith(" all");
  }

  static String operator(String quantified) {
    return quantified.substring(0, quantified.length() - " any".length());
  }

  /** The evaluator of a special form; null for any other call. */
  static @Nullable Evaluator bind(Site site) {
    return switch (site.name()) {
      case Call.AND -> junction(site, false);
      case Call.OR -> junction(site, true);
      case Call.NOT -> site.unary((Boolean truth) -> !truth);
      case Call.IS_NULL -> {
        Evaluator argument = site.argument(0);
        yield row -> argument.evaluate(row) == null;
      }
      case Call.IS_NOT_DISTINCT -> notDistinct(site);
      case Call.CASE -> choice(site);
      case Call.COALESCE -> coalesce(site);
      case NULLIF -> nullIf(site);
      case Call.IN -> in(site);
      case Call.CAST -> site.unary(Casts.converter(site.type(0), site.type(), site.traits()));
      case Call.RAISE ->
          row -> {
            throw new EvaluationException(String.valueOf(site.argument(0).evaluate(row)));
          };
      case "=" -> site.binary(equality(site.type(0))::test);
      case "<>" -> site.binary(equality(site.type(0)).negate()::test);
      case "<" -> ordered(site, order -> order < 0);
      case "<=" -> ordered(site, order -> order <= 0);
      case ">" -> ordered(site, order -> order > 0);
      case ">=" -> ordered(site, order -> order >= 0);
      case "greatest" -> extreme(site, site.traits().order(site.type()));
      case "least" -> extreme(site, site.traits().order(site.type()).reversed());
      case WIDEN -> site.unary(Timestamps.widening(site.type(0), site.type(), site.traits()));
      case COLLATE -> site.argument(0);
      case ARRAY -> ArrayForms.constructor(site);
      case SUBSCRIPT -> site.strict(ArrayForms::subscript);
      case SLICE -> site.strict(ArrayForms::slice);
      default -> isQuantified(site.name()) ? quantified(site) : null;
    };
  }

  static BiPredicate<Object, Object> equality(Type type) {
    Types.requireEquality(type);
    return Comparisons.equality(type);
  }

  private static Evaluator ordered(Site site, IntPredicate wanted) {
    Comparator<Object> order = site.traits().order(site.type(0));
    return site.binary((a, b) -> wanted.test(order.compare(a, b)));
  }

  private static Evaluator junction(Site site, boolean decisive) {
    Evaluator[] terms = site.arguments().toArray(Evaluator[]::new);
    return row -> {
      Boolean result = !decisive;
      for (Evaluator term : terms) {
        Object value = term.evaluate(row);
        if (value == null) {
          result = null;
        } else if ((Boolean) value == decisive) {
          return value;
        }
      }
      return result;
    };
  }

  private static Evaluator notDistinct(Site site) {
    BiPredicate<Object, Object> equal = equality(site.type(0));
    Evaluator left = site.argument(0);
    Evaluator right = site.argument(1);
    return row -> {
      Object a = left.evaluate(row);
      Object b = right.evaluate(row);
      return (a == null || b == null) ? a == null && b == null : equal.test(a, b);
    };
  }

  private static Evaluator choice(Site site) {
    Evaluator[] parts = site.arguments().toArray(Evaluator[]::new);
    return row -> {
      for (int i = 0; i + 1 < parts.length; i += 2) {
        if (parts[i].evaluate(row) instanceof Boolean truth && truth) {
          return parts[i + 1].evaluate(row);
        }
      }
      return parts[parts.length - 1].evaluate(row);
    };
  }

  private static Evaluator coalesce(Site site) {
    Evaluator[] choices = site.arguments().toArray(Evaluator[]::new);
    return row -> {
      for (Evaluator choice : choices) {
        Object value = choice.evaluate(row);
        if (value != null) {
          return value;
        }
      }
      return null;
    };
  }

  private static Evaluator nullIf(Site site) {
    Type own = site.type(0);
    Type compared = Types.withoutModifiers(site.type(1));
    BiPredicate<Object, Object> equal = equality(compared);
    Site.Unary<Object> widen;
    if (Types.hasDay(own) && !Types.same(own, compared)) {
      Site.Unary<Long> widening = Timestamps.widening(own, compared, site.traits());
      widen = value -> widening.apply((Long) value);
    } else {
      widen = Casts.converter(own, compared, site.traits());
    }
    return row -> {
      Object value = site.argument(0).evaluate(row);
      Object other = site.argument(1).evaluate(row);
      return value != null && other != null && equal.test(requireNonNull(widen.apply(value)), other)
          ? null
          : value;
    };
  }

  private static Evaluator extreme(Site site, Comparator<Object> order) {
    return row -> {
      Object best = null;
      for (Object value : site.values(row)) {
        if (value != null && (best == null || order.compare(value, best) > 0)) {
          best = value;
        }
      }
      return best;
    };
  }

  private static Evaluator in(Site site) {
    Types.requireEquality(site.type(0));
    UnaryOperator<Object> keys = Comparisons.hashKey(site.type(0));
    Set<Object> constants = new HashSet<>();
    List<Evaluator> others = new ArrayList<>();
    for (Evaluator item : site.arguments().subList(1, site.size())) {
      if (item instanceof Site.Constant constant && constant.value() != null) {
        constants.add(keys.apply(constant.value()));
      } else {
        others.add(item);
      }
    }
    Evaluator left = site.argument(0);
    return row -> {
      Object value = left.evaluate(row);
      Object key = value == null ? null : keys.apply(value);
      if (key != null && constants.contains(key)) {
        return true;
      }
      boolean unknown = key == null;
      for (Evaluator other : others) {
        Object item = other.evaluate(row);
        if (item == null) {
          unknown = true;
        } else if (keys.apply(item).equals(key)) {
          return true;
        }
      }
      return unknown ? null : Boolean.FALSE;
    };
  }

  /** {@code value op ANY (array)} and {@code value op ALL (array)}. */
  private static Evaluator quantified(Site site) {
    Site pair =
        new Site(
            operator(site.name()),
            List.of(site.type(0), Types.scalar(site.type(1))),
            List.of(row -> row.get(0), row -> row.get(1)),
            Type.BOOLEAN,
            site.traits());
    Evaluator special = bind(pair);
    Evaluator test =
        special != null
            ? special
            : requireNonNull(Functions.entry(pair.name(), pair.types()).scalar()).bind(pair);
    boolean decisive = site.name().endsWith(" any");
    return row -> {
      Object value = site.argument(0).evaluate(row);
      if (!(site.argument(1).evaluate(row) instanceof ArrayValue array)) {
        return null;
      }
      Boolean result = !decisive;
      for (Object element : array.elements()) {
        Object truth = test.evaluate(Row.of(value, element));
        if (truth == null) {
          result = null;
        } else if ((Boolean) truth == decisive) {
          return truth;
        }
      }
      return result;
    };
  }
}
