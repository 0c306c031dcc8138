package io.freshet.sql.function;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.freshet.core.row.Row;
import io.freshet.core.text.InvalidValueException;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.SetEvaluator;
import io.freshet.sql.function.mysql.MysqlFunctions;
import io.freshet.sql.plan.Expression;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Joins the implementations of an expression's calls into one closure. */
public final class Linker {
  /**
   * Ends the name of a call that must behave as in an older PostgreSQL, before that version: {@code
   * cast@15}. So a plan says all that its results depend on.
   */
  static final char VERSION_MARK = '@';

  private static final Pattern VERSIONED = Pattern.compile("(.+)" + VERSION_MARK + "([0-9]+)");
  private static final int NEWEST = Integer.MAX_VALUE;

  private final IntFunction<SourceTraits> traits;

  public Linker(String timeZone) {
    // A zone that we do not know is no obstacle until an expression needs it.
    Supplier<Zone> zone = Suppliers.memoize(() -> Zone.ofSetting(timeZone));
    this.traits = version -> new SourceTraits.Trusted(zone, version);
  }

  Linker(Probes probes) {
    this.traits = version -> probes;
  }

  public Evaluator link(Expression expression) {
    Evaluator evaluator = closure(expression);
    return expression instanceof Expression.Call && !(evaluator instanceof Site.Constant)
        ? row -> run(evaluator, row)
        : evaluator;
  }

  public SetEvaluator linkSet(String function, List<Expression> arguments) {
    List<Type> types = Types.of(arguments);
    List<Evaluator> evaluators = arguments.stream().map(this::link).toList();
    FunctionTable.SetBinding binding = requireNonNull(Functions.entry(function, types).set());
    return binding.bind(new Site(function, types, evaluators, Type.UNKNOWN, traits.apply(NEWEST)));
  }

  /** A value as a cast to text would print it. */
  public String text(Object value, Type type) {
    return Casts.toText(type, traits.apply(NEWEST)).apply(value);
  }

  /** Writes values of a type as {@code to_json} or {@code to_jsonb} does. */
  public Function<@Nullable Object, String> json(Type type, boolean binary) {
    return Jsons.writer(type, binary, traits.apply(NEWEST));
  }

  /** The name of a call without its version. */
  public static String plainName(Expression.Call call) {
    Matcher versioned = VERSIONED.matcher(call.name());
    return versioned.matches() ? versioned.group(1) : call.name();
  }

  /** Binds a call whose arguments have been linked. */
  Evaluator bind(Expression.Call call, List<Evaluator> arguments) {
    if (MysqlFunctions.isOne(call)) {
      return MysqlFunctions.bind(call, arguments);
    }
    String name = plainName(call);
    int version =
        name.equals(call.name())
            ? NEWEST
            : Integer.parseInt(call.name().substring(name.length() + 1));
    Site site =
        new Site(name, Types.of(call.arguments()), arguments, call.type(), traits.apply(version));
    Evaluator special = SpecialForms.bind(site);
    return special != null
        ? special
        : requireNonNull(Functions.entry(name, site.types()).scalar()).bind(site);
  }

  private Evaluator closure(Expression expression) {
    if (expression instanceof Expression.Field field) {
      int index = field.index();
      return row -> row.get(index);
    }
    if (expression instanceof Expression.Literal literal) {
      String text = literal.text();
      return new Site.Constant(text == null ? null : ValueText.parse(text, literal.type()));
    }
    Expression.Call call = (Expression.Call) expression;
    List<Evaluator> arguments = new ArrayList<>();
    boolean constant = true;
    for (Expression argument : call.arguments()) {
      Evaluator evaluator = closure(argument);
      arguments.add(evaluator);
      constant &= evaluator instanceof Site.Constant;
    }
    Evaluator evaluator = bind(call, arguments);
    if (!constant) {
      return evaluator;
    }
    try {
      return new Site.Constant(run(evaluator, Row.EMPTY));
    } catch (EvaluationException e) {
      return row -> {
        throw e;
      };
    }
  }

  private static @Nullable Object run(Evaluator evaluator, Row row) {
    try {
      return evaluator.evaluate(row);
    } catch (InvalidValueException e) {
      throw new EvaluationException(String.valueOf(e.getMessage()));
    } catch (ArithmeticException | DateTimeException e) {
      throw new EvaluationException("value out of range");
    }
  }
}
