package io.freshet.sql.function;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.sql.plan.Expression;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An expression that can be both written as SQL and resolved, over columns c0, c1 and so on. */
record Term(String sql, Function<Resolver, Expression> build) {
  static Term column(int index, Type type) {
    return new Term("c" + index, resolver -> new Expression.Field(index, type));
  }

  /** A literal without a type. */
  static Term literal(@Nullable String text) {
    return new Term(
        text == null ? "NULL" : quote(text),
        resolver -> new Expression.Literal(text, Type.UNKNOWN));
  }

  static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** A function or an operator. */
  static Term call(String name, List<Term> arguments) {
    List<String> parts = arguments.stream().map(Term::sql).toList();
    String sql;
    if (Character.isLetter(name.charAt(0))) {
      sql = "\"" + name + "\"(" + String.join(", ", parts) + ")";
    } else {
      sql =
          "("
              + (parts.size() == 1 ? "" : parts.get(0))
              + " "
              + name
              + " "
              + parts.get(parts.size() - 1)
              + ")";
    }
    return new Term(sql, resolver -> resolver.call(name, built(arguments, resolver)));
  }

  static Term call(String name, Term... arguments) {
    return call(name, List.of(arguments));
  }

  /** A special form, with a %s in its syntax for each argument. */
  static Term form(String name, String syntax, Term... arguments) {
    return new Term(
        "(" + syntax.formatted(Arrays.stream(arguments).map(Term::sql).toArray()) + ")",
        call(name, arguments).build);
  }

  static List<Expression> built(List<Term> terms, Resolver resolver) {
    return terms.stream().map(term -> term.build.apply(resolver)).toList();
  }

  Term as(Type type) {
    return new Term(
        "CAST(" + sql + " AS " + type.sql() + ")",
        resolver -> resolver.cast(build.apply(resolver), type));
  }

  Term under(Collation collation) {
    return new Term(
        "(" + sql + " COLLATE \"" + collation.name() + "\")",
        resolver -> resolver.collate(build.apply(resolver), collation));
  }
}
