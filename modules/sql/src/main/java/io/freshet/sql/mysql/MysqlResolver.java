package io.freshet.sql.mysql;

import static io.freshet.sql.function.mysql.MysqlTypes.family;
import static io.freshet.sql.mysql.PredicateRules.each;

import io.freshet.core.catalog.TableName;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.function.NotFastException;
import io.freshet.sql.function.Typing;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.function.mysql.MysqlTypes;
import io.freshet.sql.function.mysql.MysqlTypes.Digits;
import io.freshet.sql.function.mysql.MysqlTypes.Family;
import io.freshet.sql.mysql.Collations.Derivation;
import io.freshet.sql.plan.Expression;
import io.freshet.sql.plan.Expression.Call;
import io.freshet.sql.plan.Expression.Literal;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Builds the typed expressions of one view by MySQL's rules. A condition keeps the type boolean
 * until something wants it as a number, and a bare NULL has the type {@code UNKNOWN}.
 *
 * <p>{@link #call} takes functions by their names in lower case, and operators and special forms as
 * PostgreSQL's resolver does. MySQL's further syntax has the names that its spellers give it, such
 * as {@code cast as signed}.
 */
public final class MysqlResolver implements Typing {
  private final Session session;
  private final Map<String, String> weights;
  private final Set<TableName> tables;
  private final Collations collations;
  private final Conversions conversions;
  private final PredicateRules predicates;
  private final ChoiceRules choices;
  private final NumberRules numbers;
  private final TextRules texts;
  private final TimeRules times;

  public MysqlResolver(Session session) {
    this(session, session::collation, new TreeMap<>(), new HashSet<>());
  }

  private MysqlResolver(
      Session session,
      Supplier<String> literals,
      Map<String, String> weights,
      Set<TableName> tables) {
    this.tables = tables;
    this.session = session;
    this.weights = weights;
    this.collations = new Collations(session, literals, weights);
    this.conversions = new Conversions(session, collations, tables);
    this.predicates = new PredicateRules(session, collations, conversions);
    this.choices = new ChoiceRules(session, collations, conversions, predicates);
    this.numbers = new NumberRules(session);
    this.texts = new TextRules(collations, conversions, predicates);
    this.times = new TimeRules(session, collations, conversions);
  }

  /** For a view of the source that this one reads. */
  public MysqlResolver within(TableName plainView) {
    return new MysqlResolver(session, () -> session.collation(plainView), weights, tables);
  }

  /** Those of the collations that the view compares by so far, by name. The caller may add more. */
  public Map<String, String> weights() {
    return weights;
  }

  /** Notes that the view reads a table. */
  public void reads(TableName table) {
    tables.add(table);
  }

  public StoringRules storing() {
    return new StoringRules(session, collations, conversions, numbers);
  }

  public Expression number(String digits) {
    return NumberRules.literal(digits);
  }

  public Expression string(String text) {
    return new Literal(text, collations.literal());
  }

  /** NOW() and its like, given the clock's instant. */
  public Expression clock(String name, Expression instant, List<Expression> arguments) {
    return times.clock(name, instant, arguments);
  }

  @Override
  public Expression call(String name, List<Expression> arguments) {
    return switch (name) {
      case Call.AND, Call.OR, Call.NOT -> Call.test(name, each(arguments, Conversions::truth));
      case "xor" -> Call.test("<>", each(arguments, Conversions::truth));
      case Call.IS_NULL, "isnull" -> Call.test(Call.IS_NULL, arguments);
      case "is not null" -> Call.not(Call.test(Call.IS_NULL, arguments));
      case "is true", "is false" ->
          Call.test(
              Call.IS_NOT_DISTINCT,
              List.of(Conversions.truth(arguments.get(0)), Literal.of(name.equals("is true"))));
      case "=", "<>", "<", "<=", ">", ">=", Call.IS_NOT_DISTINCT ->
          predicates.compare(name, arguments);
      case "between" -> predicates.between(arguments);
      case Call.IN -> predicates.in(arguments);
      case "like" -> predicates.like(arguments);
      case Call.CASE, "if" -> choices.choose(arguments);
      case "case of" -> choices.chooseByValue(arguments);
      case Call.COALESCE, "ifnull" -> choices.coalesce(arguments);
      case "nullif" -> choices.nullIf(arguments);
      case "greatest", "least" -> choices.extreme(name, arguments);
      default -> function(name, arguments);
    };
  }

  private Expression function(String name, List<Expression> arguments) {
    Expression call = numbers.call(name, arguments);
    call = call != null ? call : texts.call(name, arguments);
    call = call != null ? call : times.call(name, arguments);
    if (call != null) {
      return call;
    } else if (name.equals("literal bits")) {
      throw new NotFastException("a literal of bits", "write a number");
    }
    String types = arguments.stream().map(a -> a.type().name()).collect(Collectors.joining(", "));
    throw new NotFastException(
        name.matches("\\W+")
            ? "the operator " + name
            : name.startsWith("cast as ")
                ? "this " + name
                : "the function " + name + "(" + types + ")",
        null);
  }

  @Override
  public Expression cast(Expression value, Type type) {
    if (type.equals(Type.BOOLEAN)) {
      return Conversions.truth(value);
    }
    return type.equals(Type.INTEGER) || type.equals(Type.BIGINT)
        ? Conversions.count(value)
        : Conversions.as(value, type);
  }

  @Override
  public Expression collate(Expression value, Collation collation) {
    Type type = Collations.text(collation.name(), Derivation.EXPLICIT);
    Expression text = conversions.text(value);
    if (family(value) == Family.TEXT
        && !MysqlTypes.charset(type).equals(MysqlTypes.charset(text.type()))) {
      throw new NotFastException(
          "the collation " + collation.name() + " here", "use its full name");
    }
    return Conversions.as(text, type);
  }

  @Override
  public List<Expression> unify(List<Expression> expressions) {
    return choices.unify(expressions);
  }

  @Override
  public void requireOrder(Type type) {
    if (MysqlTypes.is(type, "set") || family(type) == Family.OTHER) {
      throw new NotFastException("ordering values of type " + type.name(), null);
    } else if (family(type) == Family.TEXT && type.kind() != Type.Kind.ENUM) {
      collations.require(type);
    }
  }

  /** The source sorts a decimal by the digits that it shows. */
  @Override
  public Expression sortable(Expression value) {
    requireOrder(value.type());
    return Conversions.settled(value);
  }

  @Override
  public void requireEquality(Type type) {
    if (MysqlTypes.digits(type).hidesAny()) {
      throw Conversions.hiddenDigits("grouping by");
    } else if (family(type) == Family.OTHER && type.kind() != Type.Kind.UUID) {
      throw new NotFastException("comparing values of type " + type.name(), null);
    } else if (family(type) == Family.TEXT && type.kind() != Type.Kind.ENUM) {
      collations.require(type);
    }
  }

  @Override
  public List<Expression> identity(Expression column) {
    Type type = column.type();
    Expression spelling = MysqlFunctions.call("spelling", MysqlFunctions.SETTING, column);
    if (column.type().kind() != Type.Kind.BYTES
        && (family(type) == Family.TEXT || family(type) == Family.OTHER)) {
      return List.of(MysqlFunctions.call("as", Type.TEXT, column));
    }
    return family(type) == Family.FLOAT || MysqlTypes.digits(type) != Digits.FIRM
        ? List.of(column, spelling)
        : List.of(column);
  }
}
