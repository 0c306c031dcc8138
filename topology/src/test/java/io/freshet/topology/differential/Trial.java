package io.freshet.topology.differential;

import io.freshet.core.catalog.Catalog;
import io.freshet.sql.PlannedView;
import io.freshet.sql.Planner;
import io.freshet.sql.Reason;
import io.freshet.sql.file.ViewsFile;
import io.freshet.testing.Oracle;
import io.freshet.testing.SqlCase;
import io.freshet.testing.TestDatabase;
import io.freshet.topology.LocalPipeline;
import io.freshet.topology.differential.Queries.Query;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keeps queries fresh through a schema's steps, and holds them against the source after each.
 *
 * @param seed decides the partitions, the fuel and the order in which tasks run
 */
record Trial(TestDatabase database, Catalog catalog, Schema schema, long seed) {
  /** What became of one query. */
  record Verdict(Kind kind, String detail) {
    enum Kind {
      RIGHT,
      NOT_FAST,
      /** The source has no answer, for a reason other than the data. */
      UNANSWERED,
      WRONG,
      CRASHED
    }

    boolean isFault() {
      return kind == Kind.WRONG || kind == Kind.CRASHED;
    }
  }

  Trial with(Schema other) {
    return new Trial(database, catalog, other, seed);
  }

  /**
   * The queries whose answer the steps change, and every eighth of the others. About half of all
   * random queries have a constant answer, mostly an empty one, and those show little.
   */
  List<Query> telling(List<Query> queries) {
    load();
    Map<Integer, List<String>> constant = new HashMap<>();
    for (int i = 0; i < queries.size(); i++) {
      if (i % 8 > 0) {
        constant.put(i, answer(queries.get(i)));
      }
    }
    for (List<String> step : schema.steps().subList(1, schema.steps().size())) {
      database.execute(script(step));
      constant
          .entrySet()
          .removeIf(was -> !answer(queries.get(was.getKey())).equals(was.getValue()));
    }
    return IntStream.range(0, queries.size())
        .filter(i -> !constant.containsKey(i))
        .mapToObj(queries::get)
        .toList();
  }

  /** A verdict for each query, in order. */
  List<Verdict> run(List<Query> queries) {
    try {
      return runTogether(queries);
    } catch (RuntimeException | AssertionError crash) {
      database.execute("ROLLBACK");
      if (queries.size() == 1) {
        return List.of(crashed(crash));
      }
      int half = queries.size() / 2;
      return Scope.join(run(queries.subList(0, half)), run(queries.subList(half, queries.size())));
    }
  }

  /** The schema and a query as a file for the SQL cases. */
  String asCase(Query query) {
    StringBuilder text = new StringBuilder(script(schema.definitions()));
    text.append(script(schema.steps().get(0))).append("-- views\n").append(query.text());
    for (int step = 1; step < schema.steps().size(); step++) {
      text.append("-- step: ").append(step).append('\n').append(script(schema.steps().get(step)));
    }
    return text.toString();
  }

  private void load() {
    database.execute("DISCARD TEMP; DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    database.execute(script(schema.definitions()) + script(schema.steps().get(0)));
  }

  private List<String> answer(Query query) {
    String with =
        query.views().stream()
            .map(view -> view.identifier() + " AS (" + view.query() + ")")
            .collect(Collectors.joining(", ", "WITH ", " TABLE " + query.view().identifier()));
    try {
      return database.rows(with).stream().map(Object::toString).sorted().toList();
    } catch (IllegalStateException refused) {
      return List.of();
    }
  }

  private List<Verdict> runTogether(List<Query> queries) {
    load();
    Random random = new Random(seed);
    LocalPipeline pipeline =
        new LocalPipeline(database, random.nextBoolean() ? 1 : 3, 100L << random.nextInt(10), seed);
    Verdict[] verdicts = add(queries, pipeline);
    // This oracle creates nothing; it reads the temporary views that each query has made.
    Oracle oracle = new Oracle(database, List.of());
    for (int step = 0; step < schema.steps().size(); step++) {
      database.execute("BEGIN;" + (step == 0 ? "" : script(schema.steps().get(step))));
      pipeline.catchUp();
      database.execute("SAVEPOINT answer");
      for (int i = 0; i < verdicts.length; i++) {
        if (verdicts[i].kind() == Verdict.Kind.RIGHT) {
          verdicts[i] = compare(queries.get(i).view(), pipeline, oracle, step);
        }
      }
      database.execute("COMMIT");
    }
    return List.of(verdicts);
  }

  /** Plans all in one file, so that the source is probed once, and adds those that are fast. */
  private Verdict[] add(List<Query> queries, LocalPipeline pipeline) {
    Verdict[] verdicts = new Verdict[queries.size()];
    List<SqlCase.View> views = new ArrayList<>();
    int[] places = new int[queries.size()];
    for (int i = 0; i < verdicts.length; i++) {
      Query query = queries.get(i);
      try {
        Oracle oracle = new Oracle(database, query.views());
        query.views().forEach(view -> views.add(query.dumped() ? oracle.dumped(view) : view));
        places[i] = views.size() - 1;
      } catch (IllegalStateException rejected) {
        verdicts[i] = new Verdict(Verdict.Kind.UNANSWERED, rejected.getMessage());
      }
    }
    String file = SqlCase.viewsFile(views);
    List<PlannedView> planned =
        views.isEmpty() ? List.of() : new Planner(catalog).plan(ViewsFile.parse("views.sql", file));
    for (int i = 0; i < verdicts.length; i++) {
      if (verdicts[i] == null) {
        PlannedView view = planned.get(places[i]);
        if (view.program() == null) {
          verdicts[i] = notFast(view.reasons().get(0), file);
        } else {
          pipeline.add(queries.get(i).view().name(), view.program(), view.tables());
          verdicts[i] = new Verdict(Verdict.Kind.RIGHT, "");
        }
      }
    }
    return verdicts;
  }

  private static Verdict notFast(Reason reason, String file) {
    String line = file.lines().toList().get(reason.line() - 1);
    int at = Math.min(line.length(), reason.column() - 1);
    String near = line.substring(Math.max(0, at - 25), Math.min(line.length(), at + 45));
    return new Verdict(Verdict.Kind.NOT_FAST, reason.text() + "\nnear " + near);
  }

  private Verdict compare(SqlCase.View view, LocalPipeline pipeline, Oracle oracle, int step) {
    Optional<String> error = pipeline.error(view.name());
    Optional<String> fault;
    try {
      Optional<String> difference = oracle.difference(view, pipeline.rows(view.name()));
      fault = error.map(text -> "failed: " + text).or(() -> difference);
    } catch (AssertionError negativeWeight) {
      fault = Optional.of(String.valueOf(negativeWeight.getMessage()));
    } catch (IllegalStateException refused) {
      if (!(refused.getCause() instanceof SQLException cause)) {
        throw refused;
      }
      database.execute("ROLLBACK TO answer");
      if (!cause.getSQLState().startsWith("22")) {
        return new Verdict(Verdict.Kind.UNANSWERED, cause.getMessage());
      }
      fault =
          error.isPresent() ? Optional.empty() : Optional.of("not failed: " + cause.getMessage());
    }
    return fault
        .map(text -> new Verdict(Verdict.Kind.WRONG, "step " + step + ": " + text))
        .orElse(new Verdict(Verdict.Kind.RIGHT, ""));
  }

  private static Verdict crashed(Throwable crash) {
    String frames =
        Stream.of(crash.getStackTrace())
            .map(StackTraceElement::toString)
            .filter(frame -> frame.startsWith("io.freshet"))
            .limit(4)
            .collect(Collectors.joining(" < "));
    return new Verdict(Verdict.Kind.CRASHED, crash + " at " + frames);
  }

  private static String script(List<String> statements) {
    return statements.stream().map(statement -> statement + ";\n").collect(Collectors.joining());
  }
}
