package io.freshet.sql.function;

import io.freshet.core.text.ValueText;
import io.freshet.core.value.ArrayValue;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Operators;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Resolves comparisons, IN, and ANY and ALL over arrays. */
final class Predicates {
  private final Coercions coercions;
  private final BiFunction<String, List<Expression>, Expression> calls;

  /** Takes the way to resolve any other operator. */
  Predicates(Coercions coercions, BiFunction<String, List<Expression>, Expression> calls) {
    this.coercions = coercions;
    this.calls = calls;
  }

  static Expression junction(String name, List<Expression> terms) {
    return switch (terms.size()) {
      case 0 -> Literal.of(name.equals(Call.AND));
      case 1 -> terms.get(0);
      default -> new Call(name, List.copyOf(terms), Type.BOOLEAN);
    };
  }

  /** A comparison whose sides have one type and one collation. */
  Call compare(String operator, Expression left, Expression right) {
    return coercions.checked(operator, operands(left, List.of(right)), Type.BOOLEAN);
  }

  /** The left side and then the right ones, which all have one type. */
  private List<Expression> operands(Expression left, List<Expression> rights) {
    List<Expression> all = new ArrayList<>(rights);
    all.add(0, left);
    Type type = coercions.collated(compared(left.type(), rights.get(0).type()), all);
    return all.stream().map(each -> operand(each, type)).toList();
  }

  private static Type compared(Type left, Type right) {
    return Types.compared(left, right)
        .orElseThrow(
            () -> new NotFastException("comparing " + left.name() + " with " + right.name(), null));
  }

  private Expression operand(Expression value, Type type) {
    if (Types.hasDay(value.type()) && value.type().kind() != type.kind()) {
      return coercions.checked(SpecialForms.WIDEN, List.of(value), type);
    }
    return Types.withoutModifiers(value.type()).equals(type)
        ? value
        : coercions.convert(value, type);
  }

  /**
   * PostgreSQL gives two or more constant items a type in common with the value, and compares the
   * value with each other item on its own terms.
   */
  Expression in(Expression value, List<Expression> items) {
    List<Expression> constants = items.stream().filter(Functions::isConstant).toList();
    List<Type> types = new ArrayList<>(Types.of(constants));
    types.add(0, value.type());
    Optional<Type> common = Types.common(types).filter(type -> type.element() == null);
    List<Expression> terms = new ArrayList<>();
    boolean together = constants.size() > 1 && common.isPresent();
    if (together) {
      Type type = coercions.collated(common.get(), constants);
      terms.add(
          among(value, constants.stream().map(each -> coercions.convert(each, type)).toList()));
    }
    for (Expression item : items) {
      if (!together || !Functions.isConstant(item)) {
        terms.add(compare(Call.EQUALS, value, item));
      }
    }
    return junction(Call.OR, terms);
  }

  private Expression among(Expression value, List<Expression> items) {
    return coercions.checked(Call.IN, operands(value, items), Type.BOOLEAN);
  }

  Expression quantified(String name, Expression value, Expression operand) {
    String operator = SpecialForms.operator(name).replace("!=", "<>");
    boolean any = name.endsWith(" any");
    boolean comparison = Operators.COMPARISONS.contains(operator);
    Expression array = operand;
    if (Types.isUnknown(operand.type())) {
      Type element = comparison ? compared(value.type(), Type.UNKNOWN) : Type.TEXT;
      element = element.kind() == Type.Kind.VARCHAR ? Type.TEXT : element;
      array = coercions.convert(operand, coercions.collated(Type.arrayOf(element), List.of()));
    }
    if (array.type().element() == null || value.type().element() != null) {
      throw new NotFastException("ANY or ALL over " + array.type().name(), null);
    }
    List<Expression> items = items(array);
    if (!items.isEmpty() && operator.equals(any ? "=" : "<>")) {
      return any ? among(value, items) : Call.not(among(value, items));
    }
    if (!items.isEmpty()) {
      return junction(
          any ? Call.OR : Call.AND,
          items.stream().map(item -> calls.apply(operator, List.of(value, item))).toList());
    }
    Type element = Types.scalar(array.type());
    if (!comparison && !(operator.matches("!?~~\\*?") && Types.isString(element))) {
      throw new NotFastException(name + " over an array that is not a constant", null);
    }
    Type type =
        coercions.collated(
            comparison ? compared(value.type(), element) : Type.TEXT, List.of(value, array));
    if (Types.hasDay(type) && element.kind() != type.kind()) {
      throw new NotFastException(
          "comparing " + value.type().name() + " with the elements of " + array.type().name(),
          "cast the array");
    }
    Type left =
        comparison || value.type().kind() != Type.Kind.CHAR
            ? type
            : Type.CHAR.withCollation(type.collation());
    return coercions.checked(
        operator + (any ? " any" : " all"),
        List.of(operand(value, left), operand(array, Type.arrayOf(type))),
        Type.BOOLEAN);
  }

  /** The elements of an array that is written out; else none. */
  private static List<Expression> items(Expression array) {
    Type element = Types.scalar(array.type());
    if (array instanceof Literal literal && literal.text() != null) {
      List<Expression> items = new ArrayList<>();
      for (Object each : ((ArrayValue) ValueText.parse(literal.text(), array.type())).elements()) {
        items.add(new Literal(each == null ? null : ValueText.format(each, element), element));
      }
      return items;
    }
    return array instanceof Call call
            && call.name().equals(SpecialForms.ARRAY)
            && call.arguments().get(0).type().element() == null
        ? call.arguments()
        : List.of();
  }
}
