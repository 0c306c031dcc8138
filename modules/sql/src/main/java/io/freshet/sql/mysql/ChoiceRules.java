package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;
import static io.freshet.sql.mysql.PredicateRules.each;

import io.freshet.core.value.Type;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Digits;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Types what chooses among values, such as CASE and UNION, which bring them to one type. */
final class ChoiceRules {
  private final Session session;
  private final Collations collations;
  private final Conversions conversions;
  private final PredicateRules predicates;

  ChoiceRules(
      Session session, Collations collations, Conversions conversions, PredicateRules predicates) {
    this.session = session;
    this.collations = collations;
    this.conversions = conversions;
    this.predicates = predicates;
  }

  /** Conditions and results, then the ELSE. */
  Expression choose(List<Expression> parts) {
    List<Integer> places =
        IntStream.range(0, parts.size())
            .filter(i -> i % 2 == 1 || i == parts.size() - 1)
            .boxed()
            .toList();
    Type type = chosenType(places.stream().map(parts::get).toList());
    List<Expression> arguments = new ArrayList<>();
    for (Expression part : parts) {
      arguments.add(
          places.contains(arguments.size()) ? convert(part, type) : Conversions.truth(part));
    }
    return new Call(Call.CASE, List.copyOf(arguments), type);
  }

  /** The value, candidates and results, then the ELSE. */
  Expression chooseByValue(List<Expression> written) {
    List<Expression> parts = new ArrayList<>(written.subList(1, written.size()));
    List<Expression> compared = new ArrayList<>(written.subList(0, 1));
    for (int i = 0; i + 1 < parts.size(); i += 2) {
      compared.add(parts.get(i));
    }
    List<Expression> operands = predicates.equated(compared);
    for (int i = 1; i < operands.size(); i++) {
      parts.set(2 * i - 2, Call.test(Call.EQUALS, List.of(operands.get(0), operands.get(i))));
    }
    return choose(parts);
  }

  Expression coalesce(List<Expression> values) {
    Type type = chosenType(values);
    return new Call(Call.COALESCE, each(values, value -> convert(value, type)), type);
  }

  Expression nullIf(List<Expression> pair) {
    Type type = chosenType(pair.subList(0, 1));
    if ((family(type).hasDay() || family(type) == Family.TIME) && !session.isMariaDb()) {
      throw new NotFastException(
          "NULLIF of a date or a time, which MySQL turns into text", "write it as a CASE");
    }
    Expression equal = predicates.compare(Call.EQUALS, pair);
    return new Call(
        Call.CASE, List.of(equal, new Literal(null, type), convert(pair.get(0), type)), type);
  }

  /** GREATEST or LEAST. Among equal strings, the servers and their versions choose differently. */
  Expression extreme(String name, List<Expression> written) {
    List<Expression> values =
        each(written, value -> family(value) == Family.TRUTH ? Conversions.number(value) : value);
    Type type = chosenType(values);
    if (!family(type).isNumber() && !family(type).hasDay()) {
      throw new NotFastException(name + " of " + type.name() + " values", "write it as a CASE");
    }
    Type result =
        type.kind() == Type.Kind.TIMESTAMPTZ && !session.isMariaDb()
            ? MysqlTypes.datetime(MysqlTypes.scale(type))
            : type;
    return MysqlFunctions.call(
        name,
        result,
        each(
            values,
            value ->
                family(result).hasDay()
                    ? MysqlFunctions.call("nonzero", result, convert(value, result))
                    : convert(value, result)));
  }

  /** The values, each with just the common type. */
  List<Expression> unify(List<Expression> values) {
    Type type = commonType(values);
    return each(values, value -> Conversions.as(convert(value, type), type));
  }

  private Type chosenType(List<Expression> values) {
    for (Expression value : values) {
      if (MysqlTypes.is(value.type(), "bit") || value.type().kind() == Type.Kind.OPAQUE) {
        throw Conversions.unsupported(value, "as the result of a choice", null);
      }
    }
    return commonType(values);
  }

  private Type commonType(List<Expression> values) {
    List<Type> types =
        values.stream().map(Expression::type).filter(t -> family(t) != Family.NULL).toList();
    if (types.isEmpty()) {
      return Type.UNKNOWN;
    }
    Type first = types.get(0);
    Predicate<Predicate<Family>> all =
        test -> types.stream().map(MysqlTypes::family).allMatch(test);
    int scale = types.stream().mapToInt(MysqlTypes::scale).max().orElseThrow();
    if (types.stream().anyMatch(type -> family(type) == Family.TEXT)) {
      return collations.common(values);
    } else if (family(first) != Family.INTEGER && types.stream().allMatch(first::equals)) {
      return first;
    } else if (all.test(Family::isExact)) {
      return exactType(types, scale, types.size() < values.size());
    } else if (all.test(Family::isNumber)) {
      return MysqlTypes.DOUBLE;
    } else if (all.test(Family.DATE::equals) || all.test(Family.BYTES::equals)) {
      return family(first) == Family.DATE ? MysqlTypes.DATE : MysqlTypes.BYTES;
    } else if (all.test(Family.TIME::equals)) {
      return MysqlTypes.time(scale);
    } else if (types.stream().allMatch(type -> type.kind() == Type.Kind.TIMESTAMPTZ)) {
      return first.withModifiers(List.of(scale));
    } else if (all.test(Family::hasDay)) {
      return MysqlTypes.datetime(scale);
    }
    throw new NotFastException(
        "mixing the types "
            + types.stream().map(Type::name).distinct().collect(Collectors.joining(", ")),
        "cast them to one type");
  }

  /** A signed integer and an unsigned BIGINT have only DECIMAL in common. */
  private Type exactType(List<Type> types, int scale, boolean withNull) {
    boolean wide =
        types.stream()
            .anyMatch(
                type ->
                    type.kind() == Type.Kind.NUMERIC
                        || (MysqlTypes.isUnsigned(type) && MysqlTypes.is(type, "bigint")));
    if (types.stream().noneMatch(type -> family(type) == Family.DECIMAL)) {
      if (types.stream().allMatch(MysqlTypes::isUnsigned) && !(withNull && session.isMariaDb())) {
        return wide ? MysqlTypes.UNSIGNED : MysqlTypes.SMALL_UNSIGNED;
      } else if (!wide) {
        return MysqlTypes.BIGINT;
      }
    }
    boolean even = types.stream().allMatch(type -> MysqlTypes.scale(type) == scale);
    return MysqlTypes.decimal(
        scale,
        types.stream()
            .map(MysqlTypes::digits)
            .reduce(even ? Digits.FIRM : Digits.UNEVEN, Digits::or));
  }

  /** The value as one that the common type holds, though perhaps under another type's name. */
  private Expression convert(Expression value, Type type) {
    if (value.type().equals(type) || family(value) == Family.NULL) {
      return Conversions.as(value, type);
    }
    return switch (family(type)) {
      case TEXT -> conversions.text(value, type);
      case FLOAT -> Conversions.toDouble(value);
      case INTEGER, DECIMAL ->
          type.kind() == Type.Kind.NUMERIC
              ? Conversions.toDecimal(value)
              : Conversions.number(value);
      case DATETIME ->
          type.kind() == Type.Kind.TIMESTAMPTZ
              ? value
              : conversions.datetime(value, MysqlTypes.scale(type));
      default -> value;
    };
  }
}
