package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Functions;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Digits;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.mysql.Collations.Derivation;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Types comparisons, which bring their operands to one type first. */
final class PredicateRules {
  private final Session session;
  private final Collations collations;
  private final Conversions conversions;

  PredicateRules(Session session, Collations collations, Conversions conversions) {
    this.session = session;
    this.collations = collations;
    this.conversions = conversions;
  }

  /** By an operator's symbol. */
  Expression compare(String operator, List<Expression> written) {
    List<Expression> sides = written;
    if (written.stream().anyMatch(side -> MysqlTypes.digits(side.type()).hidesAny())
        && written.stream().allMatch(side -> family(side).isExact())
        && session.roundsToCompare()) {
      sides = written.stream().map(Conversions::settled).toList();
    }
    return Call.test(operator, operator.matches("[<>]=?") ? ordered(sides) : equated(sides));
  }

  Expression between(List<Expression> written) {
    List<Expression> operands = ordered(written);
    return Call.test(
        Call.AND,
        List.of(
            Call.test(">=", operands.subList(0, 2)),
            Call.test("<=", List.of(operands.get(0), operands.get(2)))));
  }

  /** The value, then the list. */
  Expression in(List<Expression> written) {
    return written.size() == 2
        ? compare(Call.EQUALS, written)
        : Call.test(Call.IN, equated(written));
  }

  Expression like(List<Expression> written) {
    String escape = written.size() > 2 ? Conversions.literalText(written.get(2)) : "\\";
    if (escape == null
        || !escape.matches("[\\p{Punct}&&[^%_]]")
        || (written.size() == 2 && session.hasMode("NO_BACKSLASH_ESCAPES"))) {
      throw new NotFastException("LIKE with this escape character", "write ESCAPE '!'");
    }
    List<Expression> operands = new ArrayList<>(texts(written.subList(0, 2)));
    operands.add(Conversions.setting(escape));
    return MysqlFunctions.call("like", Type.BOOLEAN, operands);
  }

  /** The operands of a test for equality, in which a last digit decides all the time. */
  List<Expression> equated(List<Expression> operands) {
    if (operands.stream().anyMatch(each -> MysqlTypes.digits(each.type()) == Digits.DOUBTFUL)
        && operands.stream().filter(each -> !(each instanceof Literal)).count() > 1) {
      throw Conversions.hiddenDigits("equating");
    }
    return ordered(operands);
  }

  /** The operands in the one type in which they are compared. */
  List<Expression> ordered(List<Expression> operands) {
    List<Expression> present =
        operands.stream().filter(operand -> family(operand) != Family.NULL).toList();
    Set<Family> families = EnumSet.noneOf(Family.class);
    present.forEach(operand -> families.add(family(operand)));
    if (families.equals(Set.of(Family.TEXT))) {
      return texts(operands);
    } else if (families.stream().anyMatch(Family::hasDay)) {
      return dates(operands);
    } else if (families.contains(Family.TIME)) {
      return each(operands, Conversions::timed);
    } else if (families.contains(Family.BYTES)) {
      return bytes(operands);
    } else if (families.contains(Family.OTHER)) {
      Expression other = present.stream().filter(o -> family(o) == Family.OTHER).findAny().get();
      throw Conversions.unsupported(other, "in a comparison", null);
    }
    return numbers(each(operands, operand -> asExact(operand, present)));
  }

  private List<Expression> texts(List<Expression> operands) {
    Type type = collations.common(operands);
    collations.require(type);
    return each(operands, operand -> conversions.text(operand, type));
  }

  /** Text is compared with a number as a double, which 15 digits on both sides survive. */
  private static Expression asExact(Expression operand, List<Expression> all) {
    String text = Conversions.literalText(operand);
    if (family(operand) != Family.TEXT
        || text == null
        || !text.matches("-?\\d{1,9}(\\.\\d{1,6})?")
        || !all.stream().allMatch(other -> other instanceof Literal || isShort(other.type()))) {
      return operand;
    }
    return NumberRules.literal(text);
  }

  private static boolean isShort(Type type) {
    return family(type) == Family.INTEGER
        || (family(type) == Family.DECIMAL
            && !type.modifiers().isEmpty()
            && type.modifiers().get(0) <= 15);
  }

  private List<Expression> numbers(List<Expression> operands) {
    boolean year = operands.stream().anyMatch(operand -> MysqlTypes.is(operand.type(), "year"));
    if (year && !operands.stream().allMatch(PredicateRules::isPlainYear)) {
      throw new NotFastException("comparing a YEAR with this constant", "write four digits");
    }
    List<Family> families = operands.stream().map(MysqlTypes::family).toList();
    if (families.contains(Family.TEXT)) {
      // MariaDB compares these as decimals, and among three the servers take pairs apart.
      if (session.isMariaDb() || Collections.frequency(families, Family.TEXT) > 1) {
        throw new NotFastException("comparing text with a number", "cast one to the other's type");
      }
      return each(operands, Conversions::toDouble);
    } else if (families.contains(Family.FLOAT)) {
      return each(operands, Conversions::toDouble);
    } else if (operands.stream().anyMatch(each -> each.type().kind() == Type.Kind.NUMERIC)) {
      return each(operands, Conversions::toDecimal);
    }
    return each(
        operands,
        operand ->
            family(operand) == Family.NULL
                ? Conversions.as(operand, MysqlTypes.BIGINT)
                : Conversions.number(operand));
  }

  /** A constant of two digits would be taken for a year near 2000. */
  private static boolean isPlainYear(Expression operand) {
    if (operand instanceof Literal literal) {
      return literal.text() == null || literal.text().matches("0|[1-9]\\d{3}");
    }
    return !(operand instanceof Call call) || !Functions.isConstant(call);
  }

  private List<Expression> dates(List<Expression> written) {
    List<Expression> operands = each(written, Conversions::dated);
    Set<Type.Kind> kinds = EnumSet.noneOf(Type.Kind.class);
    operands.forEach(operand -> kinds.add(operand.type().kind()));
    if (kinds.equals(Set.of(Type.Kind.TIMESTAMPTZ))
        && !session.isMariaDb()
        && !session.zone().getRules().isFixedOffset()) {
      throw new NotFastException(
          "comparing two TIMESTAMPs in a zone whose clocks are put back, which an index changes",
          "compare their UNIX_TIMESTAMP()");
    }
    return kinds.size() == 1 ? operands : each(operands, conversions::datetime);
  }

  /** Text is compared as bytes only if the bytes hold on to that more firmly than it does. */
  private List<Expression> bytes(List<Expression> operands) {
    boolean column =
        operands.stream()
            .anyMatch(each -> family(each) == Family.BYTES && !Functions.isConstant(each));
    for (Expression operand : operands) {
      boolean givesWay =
          family(operand) == Family.TEXT
              && Collations.derivation(operand.type()) != Derivation.EXPLICIT
              && (column
                  || operands.stream().anyMatch(each -> MysqlFunctions.calls(each, "binary")));
      if (!givesWay && family(operand) != Family.BYTES && family(operand) != Family.NULL) {
        throw Conversions.unsupported(operand, "in a comparison with bytes", null);
      }
    }
    return each(operands, conversions::bytes);
  }

  static List<Expression> each(List<Expression> values, UnaryOperator<Expression> change) {
    return values.stream().map(change).toList();
  }
}
