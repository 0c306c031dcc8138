package io.freshet.testing;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The source's own answers to views' queries. While it is open, they are temporary views there. */
public final class Oracle implements AutoCloseable {
  private static final double REAL_TOLERANCE = 1e-5;
  private static final double DOUBLE_TOLERANCE = 1e-9;

  private final TestDatabase source;

  /** Each view may read the earlier ones. */
  public Oracle(TestDatabase source, List<SqlCase.View> views) {
    this.source = source;
    views.forEach(
        view -> source.execute("CREATE TEMP VIEW " + view.identifier() + " AS " + view.query()));
  }

  /** The view as pg_dump spells it. */
  public SqlCase.View dumped(SqlCase.View view) {
    String text = source.value("SELECT pg_get_viewdef(" + relation(view) + ")");
    return new SqlCase.View(view.identifier(), requireNonNull(text).replaceFirst(";\\s*$", ""));
  }

  /** How a target's table differs from the source's answer, in its columns or its rows. */
  public Optional<String> difference(SqlCase.View view, TestDatabase target) {
    List<List<@Nullable String>> columns = columns(source, view);
    if (!columns(target, view).equals(columns)) {
      return Optional.of("columns are " + columns(target, view) + ", expected " + columns);
    }
    String names = columns.stream().map(column -> column.get(0)).collect(Collectors.joining(", "));
    return difference(view, target.rows("SELECT " + names + " FROM " + view.identifier()));
  }

  /**
   * How rows of text differ from the source's answer. Floats may differ in their last digits, as
   * the source's own sums do. Numerics must have the source's scale, unless the view's name ends in
   * {@code _by_value}, which is for answers in which 1.0 may stand for 1.00.
   */
  public Optional<String> difference(SqlCase.View view, List<List<@Nullable String>> actual) {
    boolean byValue = view.name().endsWith("_by_value") || Boolean.getBoolean("numerics.byValue");
    List<String> types = columns(source, view).stream().map(c -> requireNonNull(c.get(1))).toList();
    List<Cells> have = comparable(actual, types, byValue);
    List<Cells> want =
        comparable(source.rows("SELECT * FROM " + view.identifier()), types, byValue);
    for (int i = 0; i < Math.max(have.size(), want.size()); i++) {
      if (i >= have.size() || i >= want.size() || !have.get(i).matches(want.get(i))) {
        return Optional.of(
            "%d rows, expected %d; the first that differs is %s, expected %s"
                .formatted(have.size(), want.size(), describe(have, i), describe(want, i)));
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    source.execute("DISCARD TEMP");
  }

  /** A row, with its floats apart from the values that must be just equal. */
  private record Cells(String exact, List<Double> floats, List<Double> tolerances) {
    boolean matches(Cells other) {
      return exact.equals(other.exact)
          && IntStream.range(0, floats.size())
              .allMatch(i -> near(floats.get(i), other.floats.get(i), tolerances.get(i)));
    }

    int compareFloats(Cells other) {
      return IntStream.range(0, floats.size())
          .filter(i -> !near(floats.get(i), other.floats.get(i), tolerances.get(i)))
          .map(i -> floats.get(i).compareTo(other.floats.get(i)))
          .findFirst()
          .orElse(0);
    }

    private static boolean near(double left, double right, double tolerance) {
      return Double.compare(left, right) == 0
          || Math.abs(left - right) <= tolerance * Math.min(Math.abs(left), Math.abs(right));
    }
  }

  private static List<Cells> comparable(
      List<List<@Nullable String>> rows, List<String> types, boolean byValue) {
    List<Cells> all = new ArrayList<>();
    for (List<@Nullable String> row : rows) {
      StringJoiner exact = new StringJoiner(", ", "(", ")");
      List<Double> floats = new ArrayList<>();
      List<Double> tolerances = new ArrayList<>();
      for (int i = 0; i < row.size(); i++) {
        String text = row.get(i);
        String type = types.get(i);
        if (text == null) {
          exact.add("NULL");
        } else if (type.equals("real") || type.equals("double precision")) {
          exact.add("float");
          floats.add(Double.valueOf(text));
          tolerances.add(type.equals("real") ? REAL_TOLERANCE : DOUBLE_TOLERANCE);
        } else if (byValue && type.equals("numeric") && text.contains(".")) {
          exact.add("'" + text.replaceFirst("\\.?0*$", "") + "'");
        } else {
          exact.add("'" + text.replace("'", "''") + "'");
        }
      }
      all.add(new Cells(exact.toString(), floats, tolerances));
    }
    all.sort(Comparator.comparing(Cells::exact).thenComparing(Cells::compareFloats));
    return all;
  }

  private static String describe(List<Cells> rows, int index) {
    if (index >= rows.size()) {
      return "none";
    }
    Cells row = rows.get(index);
    String text = row.exact() + (row.floats().isEmpty() ? "" : " with floats " + row.floats());
    return text.substring(0, Math.min(text.length(), 400));
  }

  /**
   * Each column's name and type. A user's own type counts as text, which a target may make of it.
   */
  private static List<List<@Nullable String>> columns(TestDatabase database, SqlCase.View view) {
    return database.rows(
        """
        SELECT quote_ident(attname), CASE WHEN atttypid < 16384 THEN format_type(atttypid, NULL) ELSE 'text' END
        FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped AND attname !~ '^_freshet'
        ORDER BY attnum"""
            .formatted(relation(view)));
  }

  private static String relation(SqlCase.View view) {
    return "$name$" + view.identifier() + "$name$::regclass";
  }
}
