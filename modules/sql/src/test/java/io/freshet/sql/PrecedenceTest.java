package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.core.row.Row;
import io.freshet.sql.expression.ExpressionCompiler;
import io.freshet.sql.plan.Plan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Holds random chains of operators, without parentheses, against the source's reading of them. */
class PrecedenceTest {
  private static final String[] NUMBER_OPERATORS = "+ - * / % ^ & | # << >>".split(" ", -1);
  private static final String[] COMPARISONS = {"=", "<>", "<", ">=", "IS DISTINCT FROM"};
  private static final String[] TESTS = {
    "IS NULL", "IS NOT TRUE", "IS FALSE", "NOTNULL", "IS UNKNOWN"
  };

  private final Random random = new Random(7);

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String number(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 0 -> any("1", "2", "3", "5", "7");
      case 1 -> any("- ", "~ ", "@ ", "+ ") + number(depth - 1);
      case 2 -> number(depth - 1) + any("::bigint", "::smallint");
      default -> number(depth - 1) + " " + any(NUMBER_OPERATORS) + " " + number(depth - 1);
    };
  }

  private String text() {
    return any("'1'::text", "'3'::text || " + number(1), number(1) + " || '1'::text");
  }

  private String truth(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(10)) {
      case 0 -> any("true", "false", "NULL::boolean");
      case 1 -> "NOT " + truth(depth - 1);
      case 2, 3 -> truth(depth - 1) + any(" AND ", " OR ") + truth(depth - 1);
      case 4 -> truth(depth - 1) + " " + any(TESTS);
      case 5 -> truth(depth - 1) + " " + any(COMPARISONS) + " " + truth(depth - 1);
      case 6 -> number(1) + " " + any(COMPARISONS) + " " + number(1);
      case 7 -> number(1) + any(" ", " NOT ") + "BETWEEN " + number(1) + " AND " + number(1);
      case 8 -> truth(depth - 1) + any(" IN (true)", " NOT IN (false)", " BETWEEN false AND false");
      default -> text() + any(" LIKE ", " NOT LIKE ", " ~~ ") + text();
    };
  }

  @Test
  void operatorsBindAsOnTheSource() {
    try (PlannerBench bench = new PlannerBench()) {
      List<String> columns = new ArrayList<>();
      List<@Nullable String> expected = new ArrayList<>();
      while (columns.size() < 600) {
        String column = "(" + (columns.size() % 2 == 0 ? number(3) : truth(3)) + ")::text";
        try {
          expected.add(bench.database.value("SELECT " + column));
          columns.add(column + " AS c" + columns.size());
        } catch (IllegalStateException invalid) {
          assertThat(invalid).hasCauseInstanceOf(SQLException.class);
        }
      }
      Plan.Project plan = (Plan.Project) bench.plan("SELECT " + String.join(", ", columns));
      ExpressionCompiler compiler = new ExpressionCompiler("UTC");
      for (int i = 0; i < columns.size(); i++) {
        assertThat(compiler.compile(plan.expressions().get(i)).evaluate(Row.EMPTY))
            .as(columns.get(i))
            .isEqualTo(expected.get(i));
      }
    }
  }
}
