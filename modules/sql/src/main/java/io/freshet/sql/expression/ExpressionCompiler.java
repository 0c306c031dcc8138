package io.freshet.sql.expression;

import io.freshet.core.value.Type;
import io.freshet.sql.function.Linker;
import io.freshet.sql.plan.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compiles the expressions that a {@code Resolver} built. */
public final class ExpressionCompiler {
  private final Linker linker;

  /** Takes the source's time zone, as the source names it. */
  public ExpressionCompiler(String timeZone) {
    this.linker = new Linker(timeZone);
  }

  /** Constant parts are computed now. Their errors are raised only if a row reaches them. */
  public Evaluator compile(Expression expression) {
    return linker.link(expression);
  }

  /** Compiles a set-returning function, with the arguments that {@code Resolver.setCall} gave. */
  public SetEvaluator compileSet(String function, List<Expression> arguments) {
    return linker.linkSet(function, arguments);
  }

  /** A value as a cast to text would print it. */
  public String text(Object value, Type type) {
    return linker.text(value, type);
  }

  /** A value as {@code to_json} would write it. */
  public String json(@Nullable Object value, Type type) {
    return linker.json(type, false).apply(value);
  }

  /** A value as {@code to_jsonb} would write it. */
  public String jsonb(@Nullable Object value, Type type) {
    return linker.json(type, true).apply(value);
  }
}
