package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;
import static io.freshet.sql.mysql.PredicateRules.each;
import static java.util.Objects.requireNonNull;

import io.freshet.core.value.Type;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.mysql.Collations.Derivation;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Types the functions of text and bytes. */
final class TextRules {

  private final Collations collations;
  private final Conversions conversions;
  private final PredicateRules predicates;

  TextRules(Collations collations, Conversions conversions, PredicateRules predicates) {

    this.collations = collations;
    this.conversions = conversions;
    this.predicates = predicates;
  }

  /** Null if the name is not one of these. */
  @Nullable Expression call(String name, List<Expression> arguments) {
    if (arguments.isEmpty()) {
      return null;
    }
    Expression first = arguments.get(0);
    return switch (name) {
      case "concat", "concat_ws" -> {
        Type type = collations.common(arguments);
        yield MysqlFunctions.call(name, type, each(arguments, a -> conversions.text(a, type)));
      }
      case "lower", "lcase" -> changeCase("lower", first);
      case "upper", "ucase" -> changeCase("upper", first);
      case "substring", "substr", "mid" -> counted("substring", arguments);
      case "left", "right", "repeat", "reverse" -> counted(name, arguments);
      case "length", "octet_length" -> measure("length", encodable(first));
      case "char_length", "character_length" ->
          family(first) == Family.BYTES
              ? measure("length", first)
              : measure("char_length", conversions.text(first));
      case "hex" ->
          family(first) == Family.TEXT || family(first) == Family.BYTES
              ? MysqlFunctions.call(name, collations.literal(), encodable(first))
              : null;
      case "replace" -> edit(name, arguments, List.of(first, arguments.get(1), arguments.get(2)));
      case "trim", "ltrim", "rtrim" -> {
        Expression part =
            arguments.size() > 1 ? arguments.get(1) : new Literal(" ", collations.literal());
        requireApart(name, part);
        yield edit(name, List.of(first, part), List.of(first, part));
      }
      case "substring_index" -> {
        requireApart(name, arguments.get(1));
        yield edit(name, arguments, arguments.subList(0, 2));
      }
      case "lpad", "rpad" -> arguments.size() == 3 ? pad(name, arguments) : null;
      case "strcmp" -> compare(each(arguments, conversions::text));
      case "cast as char" -> toChar(arguments);
      case "cast as binary" -> arguments.size() == 1 ? toBinary(first) : null;
      case "literal bits" -> bits(requireNonNull(Conversions.literalText(first)));
      default -> name.startsWith("literal _") ? introduced(name.split("_", 2)[1], first) : null;
    };
  }

  private Expression encodable(Expression value) {
    if (family(value) == Family.BYTES) {
      return value;
    }
    Expression text = conversions.text(value);
    Collations.requireKnown(MysqlTypes.charset(text.type()));
    return text;
  }

  private static Expression measure(String name, Expression value) {
    return MysqlFunctions.call(name, MysqlTypes.BIGINT, value);
  }

  private Expression changeCase(String name, Expression value) {
    Type type = collations.common(List.of(value));
    return MysqlFunctions.call(
        name,
        type,
        conversions.text(value),
        new Literal(collations.caseMap(name, type), MysqlFunctions.TABLE_OF_CHARACTERS));
  }

  /** A function of one text and some counts. */
  private Expression counted(String name, List<Expression> arguments) {
    return edit(name, arguments, arguments.subList(0, 1));
  }

  /**
   * A function whose arguments are some texts and then counts. The servers differ in whether the
   * later texts have a say in the collation, so it must make no difference.
   */
  private Expression edit(String name, List<Expression> arguments, List<Expression> texts) {
    List<Expression> converted = new ArrayList<>(each(texts, conversions::text));
    Type type = collations.common(converted.subList(0, 1));
    if (!collations.common(converted).equals(type)) {
      throw new NotFastException(
          name + " whose first argument does not decide the collation", "give that one a COLLATE");
    }
    converted.addAll(each(arguments.subList(texts.size(), arguments.size()), Conversions::count));
    return MysqlFunctions.call(name, type, converted);
  }

  /** Where occurrences can overlap, which of them count depends on the character set. */
  private static void requireApart(String name, Expression part) {
    String text = Conversions.literalText(part);
    if (text == null
        || text.isEmpty()
        || IntStream.range(1, text.length()).anyMatch(i -> text.startsWith(text.substring(i)))) {
      throw new NotFastException(
          name + " by anything but a constant that cannot overlap itself", null);
    }
  }

  private Expression pad(String name, List<Expression> arguments) {
    String filler = Conversions.literalText(arguments.get(2));
    if (filler == null || filler.isEmpty()) {
      throw new NotFastException(name + " with anything but a constant that is not empty", null);
    }
    Expression text = conversions.text(arguments.get(0));
    Expression padding = conversions.text(arguments.get(2));
    return MysqlFunctions.call(
        name,
        collations.common(List.of(text, padding)),
        text,
        Conversions.count(arguments.get(1)),
        padding);
  }

  private Expression compare(List<Expression> pair) {
    return MysqlFunctions.call(
        "-",
        MysqlTypes.BIGINT,
        Conversions.number(predicates.compare(">", pair)),
        Conversions.number(predicates.compare("<", pair)));
  }

  /** The value, then perhaps a length, then perhaps a character set. */
  private Expression toChar(List<Expression> arguments) {
    Expression last = arguments.get(arguments.size() - 1);
    String charset =
        arguments.size() > 1 && family(last) == Family.TEXT ? Conversions.literalText(last) : null;
    if ("binary".equals(charset) && arguments.size() == 2) {
      return toBinary(arguments.get(0));
    }
    Type type =
        Collations.text(
            charset == null ? Collations.name(collations.literal()) : collations.defaultOf(charset),
            Derivation.IMPLICIT);
    Expression text = conversions.text(arguments.get(0));
    if (family(arguments.get(0)) == Family.TEXT
        && !MysqlTypes.charset(type).equals("utf8mb4")
        && !MysqlTypes.charset(type).equals(MysqlTypes.charset(text.type()))) {
      throw new NotFastException("converting text to " + MysqlTypes.charset(type), null);
    }
    return arguments.size() > 1 && family(arguments.get(1)) == Family.INTEGER
        ? MysqlFunctions.call("left", type, text, Conversions.count(arguments.get(1)))
        : MysqlFunctions.call("as", type, text);
  }

  /** Never a literal, which would give way to a column's collation. */
  private Expression toBinary(Expression value) {
    return MysqlFunctions.call("binary", MysqlTypes.BYTES, encodable(value));
  }

  private static @Nullable Expression bits(String literal) {
    String digits = literal.substring(1);
    return literal.startsWith("x")
        ? new Literal("\\x" + "0".repeat(digits.length() % 2) + digits, MysqlTypes.BYTES)
        : null;
  }

  /** The bytes of the query's text are UTF-8, whichever character set they are said to be in. */
  private Expression introduced(String charset, Expression literal) {
    String text = requireNonNull(Conversions.literalText(literal));
    if (!charset.equals("utf8mb4") && !text.matches("\\p{ASCII}*")) {
      throw new NotFastException("this literal in the character set " + charset, null);
    }
    return new Literal(text, Collations.text(collations.defaultOf(charset), Derivation.COERCIBLE));
  }
}
