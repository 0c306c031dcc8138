package io.freshet.sql.answer;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.answer.Likeness.Near;
import io.freshet.sql.answer.Likeness.Shuffled;
import io.freshet.sql.function.Functions;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.Operators;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries freedom through expressions. A function that is not known to keep a likeness opens its
 * result, so a new function is never the cause of a false alarm.
 */
final class ExpressionFreedom {
  private static final Set<String> LINEAR = Set.of("+", "-", "*", "abs", "@");
  private static final Set<String> SMOOTH = Set.of("/", "sqrt", "degrees", "radians");
  private static final Set<String> ROUNDING = Set.of("round", "trunc", "floor", "ceil", "ceiling");
  private static final Set<String> SIZES =
      Set.of("cardinality", "array_length", "json_array_length", "jsonb_array_length", "length");
  private static final Set<String> JSON_BUILDERS =
      Set.of(
          "json_build_object",
          "jsonb_build_object",
          "json_build_array",
          "jsonb_build_array",
          "to_json",
          "to_jsonb",
          "array_to_json");

  private ExpressionFreedom() {}

  static Freedom of(Expression expression, Shape input) {
    if (expression instanceof Expression.Field field) {
      return input.column(field.index());
    }
    if (!(expression instanceof Call call)) {
      return Freedom.NONE;
    } else if (MysqlFunctions.isOne(call)) {
      return ofMysql(call, input);
    }
    Expression elements = bracketed(call);
    if (elements != null) {
      Freedom list = of(elements, input);
      if (list.likeness() instanceof Shuffled text && !"".equals(text.delimiter())) {
        return list.with(Shuffled.LIST);
      }
    }
    List<Freedom> arguments = call.arguments().stream().map(each -> of(each, input)).toList();
    Freedom all = Freedom.anyOf(arguments);
    if (all.likeness() instanceof Likeness.Same) {
      return all;
    }
    return switch (call.name()) {
      case Call.COALESCE -> all;
      case Call.IS_NULL -> all.with(Likeness.SAME);
      case Call.CASE -> ofCase(arguments);
      case "nullif" -> all.isSettled() ? arguments.get(0) : unknown(arguments.get(0), all);
      case "greatest", "least" -> all.likeness() instanceof Shuffled ? unknown(all, all) : all;
      default -> ofFunction(call, arguments, all);
    };
  }

  /** Of MySQL's functions, those of numbers keep a likeness as their namesakes do. */
  private static Freedom ofMysql(Call written, Shape input) {
    Call call = Functions.asWritten(written);
    List<Freedom> arguments = call.arguments().stream().map(each -> of(each, input)).toList();
    Freedom all = Freedom.anyOf(arguments);
    Type first = call.arguments().get(0).type();
    if (all.likeness() instanceof Likeness.Same && ValueSpelling.isFloat(call.type())) {
      // The server drops the sign of a zero if its plan stores the value.
      return all.with(Likeness.EQUAL);
    } else if (all.likeness() instanceof Likeness.Same
        || (call.name().equals("as") && collationName(first).equals(collationName(call.type())))) {
      return all;
    } else if (call.name().equals("cut")) {
      return unknown(all, all);
    }
    return isOverNumbers(call) ? ofFunction(call, arguments, all) : unknown(Freedom.NONE, all);
  }

  private static Optional<String> collationName(Type type) {
    return Optional.ofNullable(type.collation()).map(Collation::name);
  }

  private static Freedom ofCase(List<Freedom> arguments) {
    Freedom result = arguments.get(arguments.size() - 1);
    for (int i = 0; i + 1 < arguments.size(); i += 2) {
      result = result.or(arguments.get(i + 1)).openedAs(arguments.get(i));
    }
    return result;
  }

  private static Freedom ofFunction(Call call, List<Freedom> arguments, Freedom all) {
    Likeness kept;
    if (all.likeness() instanceof Near near) {
      kept = ofNear(call, near);
      // A divisor that cancels to almost nothing makes the quotient anything at all.
      boolean unbounded =
          (call.name().equals("/") && arguments.get(1).likeness() instanceof Near)
              || (near.step() > 0 && !isRounding(call));
      if (kept != null && unbounded) {
        return unknown(Freedom.of(kept), all);
      }
    } else if (all.likeness() instanceof Shuffled list) {
      kept = ofShuffled(call, list);
      // Of the members of a json object that share a key, jsonb keeps the last.
      if (kept != null
          && call.type().kind() == Type.Kind.JSONB
          && call.arguments().stream().anyMatch(each -> each.type().kind() == Type.Kind.JSON)) {
        return unknown(Freedom.of(kept), all);
      }
    } else {
      kept = ofEqual(call);
    }
    return kept == null ? unknown(Freedom.NONE, all) : all.with(kept);
  }

  private static Freedom unknown(Freedom result, Freedom arguments) {
    return result.opened(arguments.cause());
  }

  private static @Nullable Likeness ofEqual(Call call) {
    String name = call.name();
    Type first = call.arguments().get(0).type();
    if (Operators.onlyCompares(name)
        || (name.equals(Call.CAST) && first.kind() == Type.Kind.CHAR && isText(call.type()))) {
      return Likeness.SAME;
    }
    if (!isOverNumbers(call)) {
      return null;
    }
    if (isRounding(call) || LINEAR.contains(name)) {
      return ValueSpelling.varies(call.type()) ? Likeness.EQUAL : Likeness.SAME;
    }
    if (SMOOTH.contains(name)) {
      // The scale of a numeric quotient follows its operands', and with it the last digits.
      return ValueSpelling.isFloat(call.type()) ? Likeness.EQUAL : Near.DOUBLE;
    }
    return null;
  }

  private static @Nullable Likeness ofNear(Call call, Near near) {
    if (!isOverNumbers(call)) {
      return null;
    }
    Type type = call.type();
    Near held = type.kind() == Type.Kind.REAL ? near.or(Near.REAL) : near;
    if (call.name().equals(Call.CAST)) {
      if (type.kind() == Type.Kind.NUMERIC && !type.modifiers().isEmpty()) {
        return held.roundedTo(step(type.modifiers().size() > 1 ? type.modifiers().get(1) : 0));
      }
      return ValueSpelling.varies(type) ? held : held.roundedTo(1);
    }
    if (!ROUNDING.contains(call.name())) {
      return LINEAR.contains(call.name()) || SMOOTH.contains(call.name()) ? held : null;
    }
    if (call.arguments().size() == 1) {
      return held.roundedTo(1);
    }
    return call.arguments().get(1) instanceof Literal digits && digits.text() != null
        ? held.roundedTo(step(Long.parseLong(digits.text())))
        : null;
  }

  private static double step(long digits) {
    return Math.pow(10, (double) -digits);
  }

  private static @Nullable Likeness ofShuffled(Call call, Shuffled list) {
    String name = call.name();
    Type first = call.arguments().get(0).type();
    if (SIZES.contains(name)) {
      return Likeness.SAME;
    }
    if (list.delimiter() != null) {
      return name.equals(Call.CAST) && isText(call.type()) ? list : null;
    }
    if (JSON_BUILDERS.contains(name)) {
      return Shuffled.DEEP;
    }
    if (name.equals("array_to_string") && call.arguments().get(1) instanceof Literal delimiter) {
      return delimiter.text() == null ? null : new Shuffled(delimiter.text(), false);
    }
    return name.equals(Call.CAST) && isJson(first) && isJson(call.type()) ? list : null;
  }

  /** The text within {@code ('[' || text || ']')::json}: a plan's json_agg of whole rows. */
  private static @Nullable Expression bracketed(Call call) {
    if (call.name().equals(Call.CAST)
        && isJson(call.type())
        && call.arguments().get(0) instanceof Call closed
        && appends(closed, 1, "]")
        && closed.arguments().get(0) instanceof Call opened
        && appends(opened, 0, "[")) {
      return opened.arguments().get(1);
    }
    return null;
  }

  private static boolean appends(Call call, int side, String text) {
    return call.name().equals("||")
        && call.arguments().get(side) instanceof Literal literal
        && text.equals(literal.text());
  }

  private static boolean isRounding(Call call) {
    return call.name().equals(Call.CAST) || ROUNDING.contains(call.name());
  }

  private static boolean isOverNumbers(Call call) {
    return isNumber(call.type())
        && call.arguments().stream().map(Expression::type).allMatch(ExpressionFreedom::isNumber);
  }

  private static boolean isNumber(Type type) {
    return ValueSpelling.isDecimal(type) || ValueSpelling.isFloat(type);
  }

  private static boolean isJson(Type type) {
    return type.kind() == Type.Kind.JSON || type.kind() == Type.Kind.JSONB;
  }

  private static boolean isText(Type type) {
    return type.kind() == Type.Kind.TEXT
        || (type.kind() == Type.Kind.VARCHAR && type.modifiers().isEmpty());
  }
}
