package io.freshet.sql.function;

import io.freshet.core.value.Type;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.order.Comparisons;
import io.freshet.sql.plan.Expression;
import java.util.List;
import java.util.Set;

/** The table of functions and operators, and what can be told of an expression from it. */
public final class Functions {
  static final FunctionTable TABLE = table();

  private Functions() {}

  private static FunctionTable table() {
    FunctionTable table = new FunctionTable();
    FunctionTable.Section numbers = table.section("Numbers");
    Arithmetic.register(numbers);
    Mathematics.register(numbers);
    NumberFormat.register(numbers);
    TextFunctions.register(table.section("Text"));
    FunctionTable.Section patterns = table.section("Patterns");
    Like.register(patterns);
    Regexes.register(patterns);
    BytesFunctions.register(table.section("Bytes"));
    FunctionTable.Section dates = table.section("Dates and times");
    DateFunctions.register(dates);
    Extraction.register(dates);
    Truncation.register(dates);
    TimestampFormat.register(dates);
    TimestampParsing.register(dates);
    FunctionTable.Section json = table.section("JSON");
    JsonAccess.register(json);
    JsonBuilders.register(json);
    ArrayFunctions.register(table.section("Arrays"));
    Series.register(table.section("Series"));
    return table;
  }

  /** Whether a function of this name returns rows. */
  public static boolean returnsSet(String name) {
    return TABLE.overloads(name).stream().anyMatch(each -> TABLE.entry(each).set() != null);
  }

  /** The call without the marks of the source's dialect and version, and without its tables. */
  public static Expression.Call asWritten(Expression.Call call) {
    return new Expression.Call(
        MysqlFunctions.isOne(call) ? MysqlFunctions.plainName(call) : Linker.plainName(call),
        call.arguments().stream()
            .filter(argument -> !argument.type().equals(MysqlFunctions.TABLE_OF_CHARACTERS))
            .toList(),
        call.type());
  }

  /** False only if the expression has a value for every row, so it may be evaluated early. */
  public static boolean canFail(Expression expression) {
    if (!(expression instanceof Expression.Call call)) {
      return false;
    }
    if (isConstant(call) && !readsFoldedText(call)) {
      return !(new Linker("UTC").link(call) instanceof Site.Constant);
    }
    return !isTotal(call) || call.arguments().stream().anyMatch(Functions::canFail);
  }

  /** Such text can be compared only once the program has given it its weights. */
  private static boolean readsFoldedText(Expression expression) {
    return Comparisons.foldsText(expression.type())
        || (expression instanceof Expression.Call call
            && call.arguments().stream().anyMatch(Functions::readsFoldedText));
  }

  private static boolean isTotal(Expression.Call call) {
    if (MysqlFunctions.isOne(call)) {
      return MysqlFunctions.isTotal(call);
    }
    String name = Linker.plainName(call);
    List<Type> types = Types.of(call.arguments());
    return SpecialForms.isTotal(name, types, call.type())
        .orElseGet(
            () ->
                entry(name, types).total()
                    || isSmallNumeric(call)
                    || (name.matches("!?~~\\*?") && hasWholePattern(call)));
  }

  /** Whether a numeric is made from bounded ones in ways that stay far from its limits. */
  private static boolean isSmallNumeric(Expression expression) {
    if (expression instanceof Expression.Literal literal) {
      return literal.text() == null || literal.text().length() < 100;
    }
    List<Integer> modifiers = expression.type().modifiers();
    if (Types.isInteger(expression.type()) || !modifiers.isEmpty()) {
      return expression instanceof Expression.Field;
    }
    return expression instanceof Expression.Call call
        && call.type().kind() == Type.Kind.NUMERIC
        && Set.of("+", "-", "*", Expression.Call.CAST).contains(call.name())
        && call.arguments().stream().allMatch(Functions::isSmallNumeric);
  }

  /** LIKE fails only if its pattern ends in the escape character. */
  private static boolean hasWholePattern(Expression.Call like) {
    return like.arguments().get(1) instanceof Expression.Literal pattern
        && (pattern.text() == null || !pattern.text().endsWith("\\"));
  }

  /** Whether the expression reads nothing of its row. */
  public static boolean isConstant(Expression expression) {
    return expression instanceof Expression.Call call
        ? call.arguments().stream().allMatch(Functions::isConstant)
        : expression instanceof Expression.Literal;
  }

  /** The entry that a resolved call means. */
  static FunctionTable.Entry entry(String name, List<Type> types) {
    return TABLE.entry(
        Overloads.chosen(TABLE.overloads(name), types)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "not a resolved call: " + name + "(" + Types.names(types) + ")")));
  }
}
