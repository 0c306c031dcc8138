package io.freshet.sql.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.catalog.Catalog;
import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.QueryRejectedException;
import io.freshet.core.connector.DatabaseUrl;
import io.freshet.core.json.Json;
import io.freshet.core.row.Row;
import io.freshet.core.source.Source;
import io.freshet.core.text.ValueText;
import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.postgres.PostgresConnector;
import io.freshet.sql.expression.EvaluationException;
import io.freshet.sql.expression.Evaluator;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.expression.SetEvaluator;
import io.freshet.sql.plan.Expression;
import io.freshet.testing.PostgresServer;
import io.freshet.testing.TestDatabase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds our answers against those of a real PostgreSQL, and collects the differences. */
final class Oracle implements AutoCloseable {
  /** The most rows of a set that are compared. */
  private static final int SET_ROWS = 12;

  private static final String ERROR = "error: ";

  final TestDatabase database;
  final Catalog catalog;
  final Resolver resolver;
  final int version;

  private final Source source;
  private final ExpressionCompiler compiler;
  private final Linker linker;
  private final SourceTraits traits;
  private final Map<String, Type> types = new HashMap<>();
  private final Map<String, List<@Nullable String>> samples = new HashMap<>();
  private final List<String> differences = new ArrayList<>();

  Oracle(String databaseOptions, String zone) {
    database = PostgresServer.shared().createDatabase(databaseOptions);
    database.execute("ALTER DATABASE " + database.name() + " SET timezone = '" + zone + "'");
    database.execute(
        "SET timezone = '" + zone + "'; CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad')");
    source = new PostgresConnector().openSource(new DatabaseUrl(database.url()), "test");
    catalog = source.catalog();
    resolver = new Resolver(catalog);
    version = new Probes(catalog).version();
    compiler = new ExpressionCompiler(zone);
    linker = new Linker(zone);
    Zone rules = Zone.ofSetting(zone);
    traits = new SourceTraits.Trusted(() -> rules, version);
  }

  Type type(String sql) {
    return types.computeIfAbsent(sql, name -> catalog.type(name).orElseThrow());
  }

  Collation collation(String name) {
    return catalog.collation(null, name).orElseThrow();
  }

  /** NULL and the type's samples, as the server prints them. */
  List<@Nullable String> samples(Type type) {
    return samples.computeIfAbsent(
        type.sql(),
        sql -> {
          List<@Nullable String> printed = new ArrayList<>();
          printed.add(null);
          for (String text : Samples.of(type)) {
            try {
              printed.add(catalog.constant(text, type));
            } catch (QueryRejectedException e) {
              // Not every version, nor every precision, has every sample.
              assertThat(version < 17 || !Types.scalar(type).modifiers().isEmpty())
                  .as(text)
                  .isTrue();
            }
          }
          return printed;
        });
  }

  /** Every combination of the columns' samples, or as many random ones as the limit allows. */
  List<List<@Nullable String>> rows(List<Type> columns, int limit) {
    List<List<@Nullable String>> choices = columns.stream().map(this::samples).toList();
    long all = choices.stream().mapToLong(List::size).reduce(1, (a, b) -> a * b);
    Random random = new Random(Samples.SEED + columns.stream().map(Type::sql).toList().hashCode());
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (long i = 0; i < Math.min(all, limit); i++) {
      long rest = all <= limit ? i : random.nextLong(all);
      List<@Nullable String> row = new ArrayList<>();
      for (List<@Nullable String> choice : choices) {
        row.add(choice.get((int) (rest % choice.size())));
        rest /= choice.size();
      }
      rows.add(row);
    }
    return rows;
  }

  /** Whether the server accepts the expression. */
  boolean accepts(String sql, List<Type> columns) {
    try {
      database.execute("PREPARE p AS " + query(sql, "", columns) + "; DEALLOCATE p");
      return true;
    } catch (IllegalStateException e) {
      return false;
    }
  }

  /** Compares the type, and each row's value or error. Gives the number of values compared. */
  int check(Term term, List<Type> columns, List<List<@Nullable String>> rows) {
    Expression expression = term.build().apply(resolver);
    compareTypes(term.sql(), List.of(expression.type()), describe(term.sql(), "", columns));
    Evaluator evaluator = compiler.compile(expression);
    Function<@Nullable Object, String> printer = printer(expression.type());
    boolean canFail = Functions.canFail(expression);
    return compare(
        term.sql(),
        "concat(num_nulls(%1$s), %1$s)".formatted(term.sql()),
        columns,
        rows,
        row -> {
          try {
            return printer.apply(evaluator.evaluate(row));
          } catch (EvaluationException e) {
            if (!canFail) {
              differences.add(term.sql() + " is said never to fail, but does for " + row);
            }
            throw e;
          }
        });
  }

  /** As {@link #check}, for the first rows of a set, each of which is found by skipping to it. */
  int checkSet(
      String name, List<Term> arguments, List<Type> columns, List<List<@Nullable String>> rows) {
    Resolver.SetCall call = resolver.setCall(name, Term.built(arguments, resolver));
    String sql = Term.call(name, arguments).sql();
    compareTypes(sql, call.columns(), describe("s.*", ", " + sql + " s", columns));
    SetEvaluator evaluator = linker.linkSet(name, call.arguments());
    List<Function<@Nullable Object, String>> printers =
        call.columns().stream().map(this::printer).toList();
    String query =
        printers.size() == 1
            ? "concat(num_nulls(a), a) FROM (SELECT %s LIMIT %d) s (a)"
            : "concat(num_nulls(a), a, num_nulls(b), b) FROM (SELECT * FROM %s LIMIT %d) s (a, b)";
    return compare(
        sql,
        "array_to_string(ARRAY(SELECT " + query.formatted(sql, SET_ROWS) + "), '|')",
        columns,
        rows,
        input -> {
          StringJoiner text = new StringJoiner("|");
          Iterator<Row> all = evaluator.rows(input, 0);
          for (int i = 0; i < SET_ROWS && all.hasNext(); i++) {
            Row row = all.next();
            assertThat(evaluator.rows(input, i).next()).isEqualTo(row);
            text.add(
                IntStream.range(0, row.size())
                    .mapToObj(at -> printers.get(at).apply(row.get(at)))
                    .collect(Collectors.joining()));
          }
          return text.toString();
        });
  }

  /** The differences found since this was last asked. */
  List<String> takeDifferences() {
    List<String> found = List.copyOf(differences);
    differences.clear();
    return found;
  }

  private Function<@Nullable Object, String> printer(Type type) {
    Function<Object, String> output = Casts.output(type, traits);
    return value -> value == null ? "1" : "0" + output.apply(value);
  }

  private List<Type> describe(String select, String further, List<Type> columns) {
    return catalog.describe(query(select, further, columns)).stream().map(Column::type).toList();
  }

  private static String query(String select, String further, List<Type> columns) {
    String from =
        IntStream.range(0, columns.size())
            .mapToObj(i -> "NULL::" + columns.get(i).sql() + " AS c" + i)
            .collect(Collectors.joining(", "));
    return "SELECT " + select + " FROM (SELECT " + from + ") t" + further;
  }

  private void compareTypes(String sql, List<Type> ours, List<Type> theirs) {
    if (ours.size() != theirs.size()
        || !IntStream.range(0, ours.size()).allMatch(i -> Types.same(ours.get(i), theirs.get(i)))) {
      differences.add(sql + " has type " + Types.names(theirs) + ", not " + Types.names(ours));
    }
  }

  private int compare(
      String label,
      String sql,
      List<Type> columns,
      List<List<@Nullable String>> rows,
      Function<Row, String> ours) {
    List<List<@Nullable String>> asked = new ArrayList<>();
    List<String> answers = new ArrayList<>();
    for (List<@Nullable String> texts : rows) {
      @Nullable Object[] values = new Object[texts.size()];
      for (int i = 0; i < values.length; i++) {
        String text = texts.get(i);
        values[i] = text == null ? null : ValueText.parse(text, columns.get(i));
      }
      String answer;
      try {
        answer = ours.apply(Row.of(values));
      } catch (EvaluationException e) {
        answer = ERROR + e.getMessage();
      }
      // Past one of our stated limits there is nothing to compare, and the server might toil.
      boolean pastLimit = answer.startsWith(ERROR) && answer.contains("Freshet");
      // The server takes many seconds to repeat an empty string that often.
      boolean tedious = label.contains("repeat") && texts.contains("2147483647");
      if (!pastLimit && !tedious) {
        asked.add(texts);
        answers.add(answer);
      }
    }
    List<String> expected = ask(sql, columns, asked);
    IntStream.range(0, answers.size())
        .filter(i -> !agree(answers.get(i), expected.get(i)))
        .limit(3)
        .forEach(
            i ->
                differences.add(
                    "%s of %.200s as %s is <%.200s>, not <%.200s>"
                        .formatted(
                            label,
                            asked.get(i),
                            Types.names(columns),
                            expected.get(i),
                            answers.get(i))));
    return (int)
        answers.stream().filter(answer -> !answer.startsWith(ERROR) && !answer.equals("1")).count();
  }

  /**
   * Errors have the words of the newest version, though a value after a colon may be spelled
   * otherwise.
   */
  private boolean agree(String ours, String theirs) {
    if (version < 17 && ours.matches(ERROR + "(interval|timestamp|integer|value) out of range.*")) {
      // Older versions let some overflows wrap around.
      return true;
    }
    if (!ours.startsWith(ERROR) || !theirs.startsWith(ERROR)) {
      return ours.equals(theirs);
    }
    return version < 18 || ours.split(":", -1)[1].equals(theirs.split(":", -1)[1]);
  }

  /** One round trip gives the value or the error for every row. */
  private List<String> ask(String sql, List<Type> columns, List<List<@Nullable String>> rows) {
    StringBuilder variables = new StringBuilder();
    StringBuilder assignments = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      variables.append("c%d %s;".formatted(i, columns.get(i).sql()));
      assignments.append("c%d := (item ->> %d)::%s;".formatted(i, i, columns.get(i).sql()));
    }
    database.execute(
        """
        CREATE OR REPLACE FUNCTION pg_temp.answers(items jsonb) RETURNS SETOF text LANGUAGE plpgsql
        SET plan_cache_mode = force_generic_plan AS $body$
        DECLARE item jsonb; %s
        BEGIN
          FOR item IN SELECT jsonb_array_elements(items) LOOP
            %s
            BEGIN RETURN NEXT %s; EXCEPTION WHEN OTHERS THEN RETURN NEXT '%s' || SQLERRM; END;
          END LOOP;
        END $body$
        """
            .formatted(variables, assignments, sql, ERROR));
    return database.rows("SELECT pg_temp.answers(" + Term.quote(Json.write(rows)) + ")").stream()
        .map(row -> String.valueOf(row.get(0)))
        .toList();
  }

  @Override
  public void close() {
    source.close();
    database.close();
  }
}
