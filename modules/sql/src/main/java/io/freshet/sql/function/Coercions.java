package io.freshet.sql.function;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes calls and casts, gives literals their types, and derives collations. */
final class Coercions {
  private static final Pattern MOMENT =
      Pattern.compile("(?i)(?<![a-z])(now|today|tomorrow|yesterday)(?![a-z])");

  private final Catalog catalog;
  private final Probes probes;
  private final Linker linker;
  private final Map<Literal, Literal> readings = new HashMap<>();

  Coercions(Catalog catalog, Probes probes) {
    this.catalog = catalog;
    this.probes = probes;
    this.linker = new Linker(probes);
  }

  /** A call, once binding it has shown that it can be evaluated exactly. */
  Call checked(String name, List<Expression> arguments, Type type) {
    List<Evaluator> standIns =
        arguments.stream()
            .<Evaluator>map(each -> Functions.isConstant(each) ? linker.link(each) : row -> null)
            .toList();
    Call call = new Call(name, List.copyOf(arguments), type);
    probes.takeOlderBehaviour();
    linker.bind(call, standIns);
    return probes.takeOlderBehaviour()
        ? new Call(name + Linker.VERSION_MARK + probes.version(), call.arguments(), type)
        : call;
  }

  /** The expression as a value of just this type, with its modifiers and collation. */
  Expression convert(Expression value, Type type) {
    if (value.type().equals(type)) {
      return value;
    }
    if (value instanceof Literal literal && Types.isUnknown(literal.type())) {
      return read(literal.text(), type);
    }
    if (value instanceof Call call
        && call.name().equals(SpecialForms.ARRAY)
        && type.element() != null) {
      return checked(
          call.name(),
          call.arguments().stream()
              .map(each -> convert(each, each.type().element() == null ? Types.scalar(type) : type))
              .toList(),
          type);
    }
    if (Types.isUnknown(value.type())) {
      throw new NotFastException("a column that holds a literal of no type", "cast the literal");
    }
    Call cast = checked(Call.CAST, List.of(value), type);
    if (!(value instanceof Literal literal)) {
      return cast;
    }
    Expression folded = folded(cast);
    return folded instanceof Call && Types.isString(literal.type())
        ? readOrFail(literal, cast)
        : folded;
  }

  /**
   * The source may read a spelling that we do not. If it cannot either, the cast fails when used.
   */
  private Expression readOrFail(Literal text, Call cast) {
    try {
      return read(text.text(), cast.type());
    } catch (QueryRejectedException e) {
      return cast;
    }
  }

  /** A constant call as a literal, unless it fails. */
  Expression folded(Call call) {
    if (!(linker.link(call) instanceof Site.Constant constant)) {
      return call;
    }
    Object value = constant.value();
    return new Literal(value == null ? null : ValueText.format(value, call.type()), call.type());
  }

  /** Converts only as far as a function needs: it minds no modifiers, and varchar is text to it. */
  Expression argument(Expression value, Type type, @Nullable Collation collation) {
    boolean collated =
        !Types.isString(Types.scalar(type))
            || Objects.equals(collation, Types.scalar(value.type()).collation());
    return new Parameter.Exact(type).fits(value.type()) && collated
        ? value
        : convert(value, Types.collated(Types.withoutModifiers(type), collation));
  }

  private Expression read(@Nullable String text, Type type) {
    if (text == null) {
      return new Literal(null, type);
    }
    Type scalar = Types.scalar(type);
    if ((Types.category(scalar) == Types.Category.MOMENT || scalar.kind() == Type.Kind.OPAQUE)
        && MOMENT.matcher(text).find()) {
      throw new NotFastException(
          "the literal '" + text + "', which depends on when it is read",
          "use now() or CURRENT_DATE");
    }
    return readings.computeIfAbsent(
        new Literal(text, type), key -> new Literal(spelling(text, type), type));
  }

  /** Spares the source the question where the text is already as the source would print it. */
  private String spelling(String text, Type type) {
    boolean plain =
        switch (type.kind()) {
          case TEXT, VARCHAR, CHAR, BOOLEAN, SMALLINT, INTEGER, BIGINT, NUMERIC, DOUBLE, DATE ->
              type.modifiers().isEmpty() && isCanonical(text, type);
          case ENUM -> type.labels().contains(text);
          default -> false;
        };
    return plain ? text : catalog.constant(text, type);
  }

  private static boolean isCanonical(String text, Type type) {
    try {
      return ValueText.format(ValueText.parse(text, type), type).equals(text);
    } catch (InvalidValueException e) {
      return false;
    }
  }

  /** The type under the collation that the expressions give it, if it takes one. */
  Type collated(Type type, List<Expression> sources) {
    return Types.collated(type, collation(List.of(type), sources));
  }

  /**
   * The collation of an operation on the sources, or null if none of the types takes one. COLLATE
   * beats a column's collation, and that beats the default.
   */
  @Nullable Collation collation(List<Type> types, List<Expression> sources) {
    if (types.stream().noneMatch(type -> Types.isString(Types.scalar(type)))) {
      return null;
    }
    List<Expression> explicit = sources.stream().filter(Coercions::hasExplicitCollation).toList();
    List<Collation> found =
        (explicit.isEmpty() ? sources : explicit)
            .stream()
                .map(source -> Types.scalar(source.type()).collation())
                .filter(each -> each != null && !each.equals(probes.defaultCollation()))
                .distinct()
                .toList();
    if (found.size() > 1) {
      throw new NotFastException(
          "mixing the collations " + found.get(0).name() + " and " + found.get(1).name(),
          "choose one with COLLATE");
    }
    return found.isEmpty() ? probes.defaultCollation() : found.get(0);
  }

  private static boolean hasExplicitCollation(Expression expression) {
    return expression instanceof Call call
        && Types.isString(Types.scalar(call.type()))
        && (call.name().equals(SpecialForms.COLLATE)
            || call.arguments().stream().anyMatch(Coercions::hasExplicitCollation));
  }
}
