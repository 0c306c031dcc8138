package io.freshet.sql.function;

import static io.freshet.sql.function.Term.call;
import static io.freshet.sql.function.Term.form;
import static io.freshet.sql.function.Term.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.row.Row;
import io.freshet.core.value.Type;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.ExpressionCompiler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Overloads, casts and special forms over every mix of types, against PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ResolverTest {
  private final Oracle oracle = new Oracle("LOCALE 'C'", "America/Sao_Paulo");
  private final List<Type> types =
      Stream.concat(
              Samples.SCALARS.stream(),
              Stream.of("int[]", "numeric[]", "text[]", "varchar[]", "date[]"))
          .map(oracle::type)
          .toList();

  @AfterEach
  void agreesWithPostgres() {
    assertThat(oracle.takeDifferences()).isEmpty();
  }

  @AfterAll
  void close() {
    oracle.close();
  }

  /** Compares a term that both sides accept, and tells whether they did. */
  private boolean check(Term term, List<Type> columns, int rows) {
    if (!isFast(term) || !oracle.accepts(term.sql(), columns)) {
      return false;
    }
    oracle.check(term, columns, oracle.rows(columns, rows));
    return true;
  }

  private boolean isFast(Term term) {
    try {
      return term.build().apply(oracle.resolver) != null;
    } catch (NotFastException | QueryRejectedException e) {
      return false;
    }
  }

  /** Tries a form on each pair of types, and gives the pairs that only PostgreSQL accepts. */
  private List<String> overPairs(int rows, BiFunction<Term, Term, Term> form) {
    List<String> refused = new ArrayList<>();
    int compared = 0;
    for (Type left : types) {
      for (Type right : types) {
        List<Type> columns = List.of(left, right);
        Term term = form.apply(Term.column(0, left), Term.column(1, right));
        if (check(term, columns, rows)) {
          compared++;
        } else if (oracle.accepts(term.sql(), columns)) {
          refused.add(Types.names(columns));
        }
      }
    }
    assertThat(compared).isPositive();
    return refused;
  }

  @Test
  void choosesTheOverloadThatPostgresChooses() {
    Set<String> seen = new HashSet<>();
    int compared = 0;
    for (FunctionTable.Entry entry : Functions.TABLE.entries()) {
      Signature signature = entry.signature();
      int count = signature.parameters().size();
      if (entry.scalar() == null || count < 1 || count > 2 || !seen.add(signature.name() + count)) {
        continue;
      }
      for (int pair = 0; pair < Math.pow(types.size() + 1, count); pair++) {
        List<Type> columns = new ArrayList<>();
        List<Term> arguments = new ArrayList<>();
        for (int choice :
            List.of(pair % (types.size() + 1), pair / (types.size() + 1)).subList(0, count)) {
          if (choice == types.size()) {
            arguments.add(literal("1"));
          } else {
            arguments.add(Term.column(columns.size(), types.get(choice)));
            columns.add(types.get(choice));
          }
        }
        compared += check(call(signature.name(), arguments), columns, 8) ? 1 : 0;
      }
    }
    assertThat(compared).isGreaterThan(1_500);
  }

  @Test
  void listsEveryOverloadThatAnOperatorOfOurTypesHas() {
    for (String operator : List.of("+", "-", "*", "/", "%", "^", "->", "->>")) {
      assertThat(overPairs(0, (a, b) -> call(operator, a, b))).as(operator).isEmpty();
    }
  }

  @Test
  void comparesAcrossTypes() {
    assertThat(overPairs(400, (a, b) -> call("=", a, b))).isEmpty();
    assertThat(overPairs(400, (a, b) -> call("<", a, b))).isEmpty();
    assertThat(overPairs(60, (a, b) -> form("is distinct from", "%s IS DISTINCT FROM %s", a, b)))
        .isEmpty();
    assertThat(overPairs(60, (a, b) -> form("nullif", "NULLIF(%s, %s)", a, b))).isEmpty();
    assertThat(overPairs(60, (a, b) -> form("between", "%s BETWEEN %s AND %s", a, b, a))).isEmpty();
  }

  @Test
  void findsCommonTypes() {
    assertThat(overPairs(30, (a, b) -> form("coalesce", "COALESCE(%s, %s)", a, b))).isEmpty();
    assertThat(overPairs(30, (a, b) -> form("array", "ARRAY[%s, %s]", a, b))).isEmpty();
    assertThat(overPairs(30, (a, b) -> form("least", "LEAST(%s, %s)", a, b)))
        .containsExactly("json, json");
    assertThat(
            overPairs(
                30,
                (a, b) ->
                    form(
                        "case",
                        "CASE WHEN %s THEN %s ELSE %s END",
                        form("is null", "%s IS NULL", b),
                        a,
                        b)))
        .isEmpty();
  }

  @Test
  void testsTheElementsOfArrays() {
    for (String operator : List.of("=", "<", "~~*")) {
      for (String quantifier : List.of(" any", " all")) {
        overPairs(
            100,
            (a, b) -> form(operator + quantifier, "%s " + operator + quantifier + " (%s)", a, b));
      }
    }
  }

  @Test
  void looksInListsAsPostgresDoes() {
    Type numeric = oracle.type("numeric");
    for (Type type : types) {
      if (type.kind() == Type.Kind.JSON) {
        continue;
      }
      Term value = Term.column(0, type);
      Term first = literal(Samples.of(type).get(1));
      Term last = literal(Samples.of(type).get(Samples.of(type).size() - 1));
      List<Term> terms = new ArrayList<>();
      terms.add(form("in", "%s IN (%s, %s)", value, first, last));
      terms.add(
          form(
              "not in",
              "%s NOT IN (%s, %s, %s)",
              value,
              first,
              literal(null),
              Term.column(1, type)));
      if (type.element() == null) {
        terms.add(
            form(
                "<> all", "%s <> ALL (%s)", value, literal(Samples.of(Type.arrayOf(type)).get(5))));
        terms.add(
            form(
                ">= any",
                "%s >= ANY (%s)",
                value,
                form("array", "ARRAY[%s, %s]", first.as(type), last)));
        terms.add(form("= any", "%s = ANY (%s)", value, literal("{}")));
      }
      if (Types.category(type) == Types.Category.NUMBER) {
        terms.add(form("in", "%s IN (%s)", value, literal("0.1").as(numeric)));
        terms.add(
            form(
                "in",
                "%s IN (%s, %s)",
                value,
                literal("0.1").as(numeric),
                literal("1").as(numeric)));
      }
      terms.forEach(
          term ->
              assertThat(check(term, List.of(type, type), 150))
                  .as(term.sql() + type.name())
                  .isTrue());
    }
  }

  @Test
  void followsThreeValuedLogic() {
    Term a = Term.column(0, Type.BOOLEAN);
    Term b = Term.column(1, Type.BOOLEAN);
    List<Term> terms =
        new ArrayList<>(
            List.of(
                form("and", "%s AND %s", a, b),
                form("or", "%s OR %s", a, b),
                form("not", "NOT %s", a)));
    for (String test : List.of("true", "false", "unknown", "null")) {
      terms.add(form("is " + test, "%s IS " + test, a));
      terms.add(form("is not " + test, "%s IS NOT " + test, a));
    }
    terms.forEach(term -> assertThat(check(term, List.of(Type.BOOLEAN, Type.BOOLEAN), 9)).isTrue());
  }

  @Test
  void takesSubscriptsAndSlices() {
    for (String name : List.of("text[]", "jsonb")) {
      Term container = Term.column(0, oracle.type(name));
      List<Type> columns = List.of(oracle.type(name));
      for (int i = -1; i < 4; i++) {
        Term index = literal(String.valueOf(i)).as(Type.INTEGER);
        Term two = literal("2").as(Type.INTEGER);
        assertThat(check(form("subscript", "%s[%s]", container, index), columns, 99)).isTrue();
        assertThat(check(form("subscript", "%s[%s][%s]", container, two, index), columns, 99))
            .isTrue();
        check(form("slice", "%s[%s:%s]", container, index, two), columns, 99);
      }
    }
  }

  @Test
  void castsBetweenAllTypes() {
    List<Type> targets = new ArrayList<>(types);
    Stream.of(
            "numeric(5,2)",
            "numeric(3,3)",
            "numeric(4)",
            "varchar(2)",
            "char(1)",
            "time(0)",
            "timestamp(0)",
            "timestamptz(3)",
            "varchar(1)[]")
        .map(oracle::type)
        .forEach(targets::add);
    for (Type from : types) {
      for (Type to : targets) {
        Term cast = Term.column(0, from).as(to);
        if (!check(cast, List.of(from), 99) && oracle.accepts(cast.sql(), List.of(from))) {
          boolean ofBytes = from.kind() == Type.Kind.BYTES || to.kind() == Type.Kind.BYTES;
          assertThat((Types.isString(from) && to.element() != null) || ofBytes)
              .as(from.sql() + " to " + to.sql())
              .isTrue();
        }
      }
    }
  }

  @Test
  void readsTextAtRunTimeAsPostgresDoes() {
    String odd =
        " 12 ;+1;1_000;1__0;_1;0x1F;-0b1_0;0o17;0x;1.;.5;.;1e3;1e;1e+2 ;1_0.0_1;1e-400;1e999999999999;32768;99999999999999999999;1 2;١;inf;+INFINITY;"
            + "-nan;0x1p-2;1f;TR;of;o; yes ;\\x0;\\x0g;\\x 41 42;\\101;\\8;{A0EEBC99-9C0B4EF8-BB6D6BB9-BD380A11};a0eebc999c0b4ef8bb6d6bb9bd380a11-;"
            + "2023-02-29;20240229;2024-1-2 3:04;2024-01-02T03:04:05.1234565Z;2024-01-02 24:00;2024-01-02 24:01;2024-01-02 23:59:60;0000-01-01;"
            + "2024-01-02 03:04 +0530;2024-01-02 03:04-16;2024-01-02 03:04 UTC;2018-11-04 00:30;25:00;1:2;01:02:03+04;1 Hour 30 mins;2 weeks -1 day;"
            + "-1 day 2 hours;1 day 1 day;3days;-00:00:01;[1,];01;{\"a\" 1};[1] [2];\"\\x\";\"\t\";nul;1e1000;-0;-0.0";
    Type text = oracle.type("text");
    for (Type type : types) {
      if (type.element() == null) {
        List<List<@Nullable String>> rows =
            Stream.concat(
                    Stream.concat(Arrays.stream(odd.split(";", -1)), Samples.of(type).stream()),
                    oracle.samples(type).stream())
                .map(Collections::<@Nullable String>singletonList)
                .toList();
        assertThat(oracle.check(Term.column(0, text).as(type), List.of(text), rows))
            .isGreaterThanOrEqualTo(oracle.samples(type).size() - 1);
      }
    }
  }

  @Test
  void leavesUnusualSpellingsToTheSourceInConstantsAndFailsOnThemInRows() {
    Type text = oracle.type("text");
    assertThat(check(literal("Jan 8, 1999").as(text).as(Type.DATE), List.of(), 1)).isTrue();

    Evaluator cast =
        new ExpressionCompiler("UTC")
            .compile(Term.column(0, text).as(Type.DATE).build().apply(oracle.resolver));
    assertThatThrownBy(() -> cast.evaluate(Row.of("Jan 8, 1999")))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining("usual spellings");
  }

  @Test
  void refusesAnAbbreviationThatMeansAnotherOffsetInTheSourcesZone() {
    try (Oracle china = new Oracle("LOCALE 'C'", "Asia/Shanghai")) {
      Term central = call("timezone", literal("CST"), Term.column(0, Type.TIMESTAMPTZ));
      assumeTrue(china.version >= 18);
      assertThatThrownBy(() -> central.build().apply(china.resolver))
          .isInstanceOf(NotFastException.class)
          .hasMessageContaining("CST");
    }
  }

  @Test
  void raisesTheErrorOfAConstantOnlyWhenARowReachesIt() {
    Term zero = literal("0").as(Type.INTEGER);
    Term guarded =
        form(
            "case",
            "CASE WHEN %s THEN %s END",
            Term.column(0, Type.BOOLEAN),
            call("/", zero, zero));
    Evaluator evaluator =
        new ExpressionCompiler("UTC").compile(guarded.build().apply(oracle.resolver));

    assertThat(evaluator.evaluate(Row.of(false))).isNull();
    assertThatThrownBy(() -> evaluator.evaluate(Row.of(true))).hasMessage("division by zero");
  }

  @Test
  void refusesWhatItCannotReproduce() {
    oracle.database.execute("CREATE TYPE pair AS (a int, b int)");
    Term text = Term.column(0, oracle.type("text"));
    Term address = Term.column(0, oracle.type("inet"));
    Map<String, Term> refusals =
        Map.of(
            "depends on when",
            literal("Tomorrow 12:00").as(Type.TIMESTAMP),
            "when it is read",
            literal("now").as(oracle.type("text")).as(Type.DATE),
            "the function random()",
            call("random"),
            "the function age(timestamp)",
            call("age", Term.column(0, Type.TIMESTAMP)),
            "comparing values of type inet",
            call("=", address, address),
            "the text of type inet",
            call("concat", address),
            "composite",
            form("is null", "%s IS NULL", Term.column(0, oracle.type("pair"))),
            "not a constant",
            call("~", text, text),
            "the regular expression",
            call("~", text, literal("(a)\\1")),
            "the time zone Mars/Tharsis",
            call("timezone", literal("Mars/Tharsis"), Term.column(0, Type.TIMESTAMP)));
    refusals.forEach(
        (reason, term) ->
            assertThatThrownBy(() -> term.build().apply(oracle.resolver))
                .isInstanceOf(NotFastException.class)
                .hasMessageContaining(reason));
  }

  @Test
  void stopsEnormousResultsAtItsLimits() {
    Term most = literal("2000000000").as(Type.INTEGER);
    for (Term term :
        List.of(
            call("repeat", literal("a"), most),
            call("lpad", literal("a"), most),
            call("power", literal("7.0").as(Type.NUMERIC), literal("100000")),
            call("||", literal("[".repeat(500)), literal("]".repeat(500))).as(Type.JSONB))) {
      Evaluator evaluator =
          new ExpressionCompiler("UTC").compile(term.build().apply(oracle.resolver));
      assertThatThrownBy(() -> evaluator.evaluate(Row.EMPTY))
          .isInstanceOf(EvaluationException.class)
          .hasMessageContaining("limit");
    }
  }
}
