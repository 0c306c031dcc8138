package io.freshet.sql.explain;

import io.freshet.sql.function.Functions;
import io.freshet.sql.plan.AggregateCall;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Field;
import io.freshet.sql.plan.Expression.Literal;
import io.freshet.sql.plan.SortKey;
import io.freshet.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes expressions and calls much as SQL does, given the names of the input's columns. */
final class ExpressionText {
  private static final int LONGEST_LITERAL = 40;
  private static final Pattern OPERATOR = Pattern.compile("[^\\p{L}_ ]+( any| all)?");
  private static final Map<String, String> WORDS =
      Map.ofEntries(
          Map.entry(Call.AND, "AND"),
          Map.entry(Call.OR, "OR"),
          Map.entry(Call.IS_NOT_DISTINCT, "IS NOT DISTINCT FROM"),
          Map.entry("~~", "LIKE"),
          Map.entry("!~~", "NOT LIKE"),
          Map.entry("~~*", "ILIKE"),
          Map.entry("!~~*", "NOT ILIKE"));

  private final List<String> names;

  ExpressionText(List<String> names) {
    this.names = names;
  }

  String of(Expression expression) {
    if (expression instanceof Field field) {
      return names.get(field.index());
    } else if (expression instanceof Literal literal) {
      return literal(literal);
    }
    Call call = Functions.asWritten((Call) expression);
    List<Expression> arguments = call.arguments();
    if (call.name().equals(Call.IS_NOT_DISTINCT) && arguments.get(1).equals(Literal.TRUE)) {
      return operand(arguments.get(0)) + " IS TRUE";
    } else if (isInfix(call)) {
      String operator = WORDS.getOrDefault(call.name(), call.name());
      return arguments.size() == 1
          ? operator + operand(arguments.get(0))
          : arguments.stream().map(this::operand).collect(Collectors.joining(" " + operator + " "));
    }
    return switch (call.name()) {
      case Call.NOT -> "NOT " + operand(arguments.get(0));
      case Call.IS_NULL -> operand(arguments.get(0)) + " IS NULL";
      case Call.CAST -> operand(arguments.get(0)) + "::" + call.type().sql();
      case Call.IN ->
          operand(arguments.get(0)) + " IN (" + list(arguments.subList(1, arguments.size())) + ")";
      case Call.CASE -> choice(arguments);
      case "as", "settle" -> of(arguments.get(0));
      default -> call.name() + "(" + list(arguments) + ")";
    };
  }

  /** In parentheses, unless it reads as one term. */
  String operand(Expression expression) {
    boolean compound =
        expression instanceof Call call
            && (isInfix(call) || Set.of(Call.NOT, Call.IS_NULL, Call.IN).contains(call.name()));
    return compound ? "(" + of(expression) + ")" : of(expression);
  }

  String list(List<Expression> expressions) {
    return expressions.stream().map(this::of).collect(Collectors.joining(", "));
  }

  String columns(List<Integer> places) {
    return places.stream().map(names::get).collect(Collectors.joining(", "));
  }

  String order(List<SortKey> order) {
    StringJoiner text = new StringJoiner(", ");
    for (SortKey key : order) {
      String nulls = key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST";
      text.add(
          names.get(key.column())
              + (key.descending() ? " DESC" : "")
              + (key.nullsFirst() == key.descending() ? "" : nulls));
    }
    return text.toString();
  }

  String of(AggregateCall call) {
    List<String> arguments = new ArrayList<>();
    call.constants().forEach(constant -> arguments.add(literal(constant)));
    call.arguments().forEach(place -> arguments.add(names.get(place)));
    return "%s(%s%s%s)%s"
        .formatted(
            word(call.kind()),
            call.distinct() ? "DISTINCT " : "",
            arguments.isEmpty() && call.order().isEmpty() ? "*" : String.join(", ", arguments),
            call.order().isEmpty() ? "" : " ORDER BY " + order(call.order()),
            call.filter() < 0 ? "" : " FILTER (WHERE " + names.get(call.filter()) + ")");
  }

  String of(WindowCall call) {
    AggregateCall aggregate = call.aggregate();
    String text =
        aggregate == null
            ? word(call.kind()) + "(" + columns(call.arguments()) + ")"
            : of(aggregate);
    WindowCall.Frame frame = call.frame();
    return frame.equals(WindowCall.Frame.DEFAULT)
        ? text
        : "%s %s %s TO %s"
            .formatted(
                text,
                frame.peers() ? "GROUPS" : "ROWS",
                Objects.toString(frame.start(), "FIRST"),
                Objects.toString(frame.end(), "LAST"));
  }

  static String word(Enum<?> kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  private static boolean isInfix(Call call) {
    return WORDS.containsKey(call.name()) || OPERATOR.matcher(call.name()).matches();
  }

  private String choice(List<Expression> parts) {
    StringBuilder text = new StringBuilder("CASE");
    for (int i = 0; i + 1 < parts.size(); i += 2) {
      text.append(" WHEN ").append(of(parts.get(i))).append(" THEN ").append(of(parts.get(i + 1)));
    }
    return text + " ELSE " + of(parts.get(parts.size() - 1)) + " END";
  }

  private static String literal(Literal literal) {
    String text = literal.text();
    if (text == null) {
      return "NULL";
    }
    if (text.codePointCount(0, text.length()) > LONGEST_LITERAL) {
      text = text.substring(0, text.offsetByCodePoints(0, LONGEST_LITERAL)) + "...";
    }
    return switch (literal.type().kind()) {
      case BOOLEAN -> text.equals("t") ? "true" : "false";
      case SMALLINT, INTEGER, BIGINT, NUMERIC, REAL, DOUBLE -> text;
      default -> "'" + text.replace("'", "''").replaceAll("\\p{Cntrl}", " ") + "'";
    };
  }
}
