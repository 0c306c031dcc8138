package io.freshet.topology.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes random queries in MySQL's dialect. A value's sort is a letter, as in {@link MysqlSchema},
 * and b is a condition. A letter in braces is a hole for such a value, and {x} has the sort at
 * hand.
 */
final class MysqlQueries {
  private static final Pattern HOLE = Pattern.compile("\\{([a-z])}");
  private static final String SORTS = "iiiiunnnfttttedsshb";

  private static final Map<Character, List<String>> EXPRESSIONS =
      Map.of(
          'i',
          split(
              """
              ({i} + {i}); ({i} - 1); ({i} * {i} % 50); ({i} DIV {i}); ({n} DIV 2); MOD({i}, {i}); (- {i}); ABS({i})
              ({b} + {b}); LENGTH({t}); CHAR_LENGTH({t}); SIGN({n}); CAST({n} AS SIGNED); CAST({t} AS SIGNED)
              YEAR({d}) % 7; MONTH({s}); DAY({d}); DAYOFWEEK({s}); WEEKDAY({d}); QUARTER({d}); DAYOFYEAR({s})
              WEEK({d}); WEEK({d}, 3); WEEK({s}, 6); YEARWEEK({d}) % 1000; HOUR({h}); MINUTE({s}); EXTRACT(MONTH FROM {d})
              DATEDIFF({s}, {d}); TIMESTAMPDIFF(MONTH, {s}, {d}); TIMESTAMPDIFF(HOUR, {d}, {s}) % 100; ROUND({i}, -1)
              STRCMP({t}, {t}); GREATEST({i}, {i}); CAST({u} % 9 AS SIGNED); CAST({f} AS SIGNED)"""),
          'u',
          split("({u} + 1); ({u} % 3); ({u} DIV 2); ABS({u}); CAST(ABS({i}) AS UNSIGNED)"),
          'n',
          split(
              """
              ({n} + {n}); ({n} - {i}); ({n} * {n}); ({n} / {i}); ({i} / {n}); ({i} / 3 * 3); ({n} / 100); ({n} % 2)
              ROUND({n} / 7, 2); ROUND({n}); ROUND({n}, 6); TRUNCATE({n}, 1); FLOOR({n}); CEIL({n}); ABS({n}); (- {n})
              CAST({n} AS DECIMAL(4, 1)); CAST({f} AS DECIMAL(9, 1)); COALESCE({n}, {i}); IF({b}, {u}, {i})
              LEAST({n}, {i}); ({u} * 1.5)"""),
          'f',
          split(
              "({f} + {f}); ({f} * {i}); ({f} / 4); ABS({f}); COALESCE({f}, {i}); ({t} + 1); ({f} % 2)"),
          't',
          split(
              """
              CONCAT({t}, {t}); CONCAT({t}, '-', {i}); CONCAT_WS(',', {t}, {n}, {d}); UPPER({t}); LOWER({t}); CONCAT({e})
              SUBSTRING({t}, {i}); SUBSTR({t} FROM 1 FOR {i}); LEFT({t}, 1); RIGHT({t}, {i}); TRIM({t}); REVERSE({t})
              TRIM(LEADING 'a' FROM {t}); REPLACE({t}, 'a', "Z"); SUBSTRING_INDEX({t}, ',', -1); LPAD({t}, 3, '.')
              DATE_FORMAT({s}, '%Y-%m %D %a %b %j %u %x%v %r'); MONTHNAME({d}); IFNULL({t}, 'none'); CONCAT({s}, {h})
              REPEAT({t}, 2); IF({b}, 'yes', 'YES'); HEX({t})"""),
          'd',
          split(
              """
              DATE({s}); ({d} + INTERVAL {i} DAY); DATE_SUB({d}, INTERVAL {i} MONTH); LAST_DAY({s}); ADDDATE({d}, 1)
              CAST(DATE_FORMAT({s}, '%Y-%m-01') AS DATE); GREATEST({d}, {d})"""),
          's',
          split(
              """
              DATE_ADD({s}, INTERVAL {i} HOUR); ({s} - INTERVAL 1 YEAR); CAST({s} AS DATETIME); COALESCE({s}, {d})
              TIMESTAMPADD(MINUTE, {i}, {d})"""),
          'h',
          split("TIME({s})"),
          'b',
          split(
              """
              ({b} AND {b}); ({b} OR {b}); ({b} || {b}); (NOT {b}); ({b} XOR {b}); ({i} IS NOT TRUE); (!{n}); ({i} > {n})
              ({u} > {i}); ({i} = {f}); ({t} > 'a'); ({t} = 'A'); ({t} IN ('a', 'SS', NULL)); ({i} NOT IN (0, 2.0))
              ({t} LIKE 'a%'); ({t} NOT LIKE '_'); ({t} LIKE {t}); ({e} = 'A'); ({e} < {t}); ({i} = '2'); ({d} < {s})
              ({d} >= '2024-02-29'); ({s} BETWEEN '2024-01-01' AND '2024-03-02 00:00:00'); ({h} < '02:00:00')
              ({s} < NOW()); ({d} >= CURDATE() - INTERVAL 2 DAY); (DATEDIFF(CURDATE(), {d}) < 3); (BINARY {t} = 'a')"""));
  private static final List<String> CHOICES =
      split(
          """
          COALESCE({x}, {x}); IFNULL({x}, {x}); IF({b}, {x}, {x}); CASE WHEN {b} THEN {x} END; NULLIF({x}, {x})
          CASE {i} WHEN 1 THEN {x} WHEN {i} THEN {x} ELSE {x} END; CASE {t} WHEN 'A' THEN {x} ELSE {x} END""");
  private static final List<String> COMPARISONS =
      split(
          """
          ({x} = {x}); ({x} < {x}); ({x} >= {x}); ({x} != {x}); ({x} <=> {x}); ({x} IS NULL); ({x} IS NOT NULL)
          ({x} BETWEEN {x} AND {x}); ({x} IN ({x}, {x})); (({x}, {i}) < ({x}, {i}))""");
  private static final Map<Character, List<String>> AGGREGATES =
      Map.of(
          'i',
              split(
                  "COUNT(*); COUNT({t}); COUNT(DISTINCT {t}); COUNT(DISTINCT {i}, {d}); MAX({i})"),
          'n',
              split(
                  """
                  SUM({n}); SUM({i}); SUM({b}); SUM({u}); AVG({i}); AVG({n}); ROUND(AVG({n}), 1); SUM(DISTINCT {n})
                  SUM({n}) / COUNT(*); MIN({n})"""),
          'f', split("SUM({f}); MAX({f})"),
          't',
              split(
                  "MIN({t}); MAX({t}); MAX({e}); GROUP_CONCAT(DISTINCT {i} ORDER BY 1 DESC SEPARATOR '|')"));

  private record Value(String sql, char sort) {}

  /** What a part of a query may refer to, at its own level and those around it. */
  private record Names(List<Value> own, List<Value> outer, int depth) {
    Names with(List<Value> values) {
      return new Names(values, outer, depth);
    }

    Names flat() {
      return new Names(own, List.of(), 0);
    }
  }

  private final Choices choices;
  private final MysqlSchema schema;
  private final boolean mariaDb;
  private int aliases;

  private MysqlQueries(Choices choices, MysqlSchema schema, boolean mariaDb) {
    this.choices = choices;
    this.schema = schema;
    this.mariaDb = mariaDb;
  }

  static String make(Choices choices, MysqlSchema schema, boolean mariaDb) {
    MysqlQueries queries = new MysqlQueries(choices, schema, mariaDb);
    return queries.query(queries.sorts(), new Names(List.of(), List.of(), 2));
  }

  private static List<String> split(String templates) {
    return List.of(templates.split("; |\n"));
  }

  private char sort() {
    return SORTS.charAt(choices.below(SORTS.length()));
  }

  private List<Character> sorts() {
    return choices.some(1, 3, this::sort);
  }

  private String query(List<Character> sorts, Names names) {
    Names inner = new Names(List.of(), names.outer(), names.depth() - 1);
    int kind = choices.below(12);
    if (kind == 0 && names.depth() > 0) {
      String operator = choices.pick("UNION", "UNION ALL", "UNION", "EXCEPT", "INTERSECT");
      return "(%s) %s (%s)".formatted(select("", sorts, inner), operator, select("", sorts, inner));
    } else if (kind == 1 && names.depth() > 1) {
      return "WITH w AS (%s) SELECT * FROM w".formatted(query(sorts, inner));
    } else if (kind < 4) {
      return select("", sorts, names) + orderByAll(sorts) + choices.pick(" LIMIT 3", " LIMIT 1, 2");
    }
    return select(kind == 4 ? "DISTINCT " : "", sorts, names);
  }

  private String orderByAll(List<Character> sorts) {
    return IntStream.range(0, sorts.size())
        .mapToObj(i -> choices.pick("C" + i, "" + (i + 1)) + choices.pick("", " DESC"))
        .collect(Collectors.joining(", ", " ORDER BY ", ""));
  }

  private String select(String modifier, List<Character> sorts, Names around) {
    List<Value> columns = new ArrayList<>();
    String clauses = " FROM " + from(columns, around);
    Names rows = around.with(columns);
    clauses += where(rows);
    int kind = choices.below(10);
    List<String> items = new ArrayList<>();
    if (kind < 4) {
      List<Value> keys = choices.some(0, 2, () -> key(columns));
      for (char sort : sorts) {
        List<Value> fitting = keys.stream().filter(key -> key.sort() == sort).toList();
        items.add(fitting.isEmpty() ? aggregate(sort, rows) : choices.pick(fitting).sql());
      }
      if (!keys.isEmpty()) {
        clauses +=
            keys.stream().map(Value::sql).collect(Collectors.joining(", ", " GROUP BY ", ""));
      }
      clauses += choices.pick("", "", "", " HAVING COUNT(*) > 1", " HAVING c0 IS NOT NULL");
    } else {
      sorts.forEach(
          sort -> items.add(kind == 4 ? window(sort, rows.flat()) : value(sort, rows, 2)));
    }
    return IntStream.range(0, items.size())
            .mapToObj(i -> items.get(i) + choices.pick(" AS c", " c") + i)
            .collect(Collectors.joining(", ", "SELECT " + modifier, ""))
        + clauses;
  }

  /** MySQL 9.6 wrongly makes each NULL of a TIME a group of its own, when it groups by sorting. */
  private Value key(List<Value> columns) {
    return choices.pick(columns.stream().filter(value -> mariaDb || value.sort() != 'h').toList());
  }

  private String where(Names rows) {
    List<String> conditions = new ArrayList<>();
    if (!rows.outer().isEmpty() && !choices.oneIn(4)) {
      conditions.add(link(rows.own(), rows.outer()));
    }
    if (choices.below(5) < 2) {
      conditions.add(computed('b', rows, 2));
    }
    return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
  }

  private String from(List<Value> columns, Names names) {
    String sql = item(columns, names);
    for (int joins = aliases > 3 ? 0 : choices.below(5) - 2; joins > 0; joins--) {
      List<Value> right = new ArrayList<>();
      sql += choices.pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " CROSS JOIN ");
      sql += item(right, names) + " ON " + link(columns, right);
      columns.addAll(right);
    }
    return sql;
  }

  private String item(List<Value> columns, Names names) {
    String alias = "r" + aliases++;
    if (names.depth() > 0 && choices.oneIn(5)) {
      List<Character> sorts = Scope.join(List.of('i'), sorts());
      for (int i = 0; i < sorts.size(); i++) {
        columns.add(new Value(alias + ".c" + i, sorts.get(i)));
      }
      return "(" + query(sorts, new Names(List.of(), List.of(), names.depth() - 1)) + ") " + alias;
    }
    String table = choices.pick("t0", "t1", "t2", "t0", "t1", "t2", "plain");
    for (String column : schema.columns().get(table)) {
      columns.add(
          new Value(alias + "." + choices.pick(column, "`" + column + "`"), column.charAt(0)));
    }
    return table + " " + alias;
  }

  private String link(List<Value> left, List<Value> right) {
    List<String> links = new ArrayList<>(List.of("TRUE"));
    String operator = choices.pick(" = ", " = ", " = ", " <=> ", " < ");
    for (Value one : left) {
      for (Value other : right) {
        if (one.sort() == other.sort() || (one.sort() == 'i' && other.sort() == 'n')) {
          links.add(one.sql() + operator + other.sql());
        }
      }
    }
    return choices.pick(links);
  }

  private String aggregate(char sort, Names rows) {
    return fill(
        choices.pick(AGGREGATES.getOrDefault(sort, split("MIN({x}); MAX({x})"))),
        sort,
        rows.flat(),
        1);
  }

  /** Over peers, or by an order in which only rows that are equal in every column tie. */
  private String window(char sort, Names rows) {
    String partition = choices.oneIn(2) ? "PARTITION BY " + key(rows.own()).sql() : "";
    String order = " ORDER BY " + key(rows.own()).sql() + choices.pick("", " DESC");
    String total =
        rows.own().stream().map(Value::sql).collect(Collectors.joining(", ", order + ", ", ""));
    String call =
        switch (sort) {
          case 'i' -> choices.pick("COUNT(*)", "COUNT({t})", "MIN({i})");
          case 'u' -> choices.pick("RANK()", "DENSE_RANK()");
          case 'n' -> choices.pick("SUM({n})", "AVG({i})", "SUM({i})", "AVG({n})");
          default -> choices.pick("MIN({x})", "MAX({x})");
        };
    String over = partition + (sort != 'u' && choices.oneIn(3) ? "" : order);
    if (sort != 'u' && !mariaDb && choices.oneIn(4)) {
      over = partition + total + " ROWS BETWEEN 1 PRECEDING AND CURRENT ROW";
      call = choices.pick(call, "LAG({x})", "FIRST_VALUE({x})");
    }
    return fill(call, sort, rows, 0) + " OVER (" + over + ")";
  }

  private String value(char sort, Names names, int size) {
    if (size > 0 && choices.below(5) < 2) {
      return computed(sort, names, size);
    }
    List<Value> fitting = names.own().stream().filter(value -> value.sort() == sort).toList();
    if (!fitting.isEmpty() && !choices.oneIn(8)) {
      return choices.pick(fitting).sql();
    } else if (sort == 'b') {
      return fill(choices.pick(COMPARISONS), compared(names), names, 0);
    }
    String literal = choices.pick(MysqlSchema.VALUES.get(sort));
    return switch (sort) {
      case 'd' -> "DATE " + literal;
      case 's' -> "TIMESTAMP " + literal;
      case 'h' -> "TIME " + literal;
      default -> "(" + literal + ")";
    };
  }

  private String computed(char sort, Names names, int size) {
    int kind = choices.below(10);
    if (kind >= 8 && names.depth() > 0 && aliases < 4) {
      return subquery(sort, names);
    } else if (sort == 'b' && kind < 4) {
      return fill(choices.pick(COMPARISONS), compared(names), names, size - 1);
    }
    List<String> templates = kind < 2 ? CHOICES : EXPRESSIONS.getOrDefault(sort, CHOICES);
    return "(" + fill(choices.pick(templates), sort, names, size - 1) + ")";
  }

  private String subquery(char sort, Names names) {
    Names inner = new Names(List.of(), names.own(), names.depth() - 1);
    List<Value> columns = new ArrayList<>();
    String from = " FROM " + from(columns, inner);
    Names rows = inner.with(columns);
    from += where(rows) + ")";
    if (sort != 'b') {
      return "(SELECT " + aggregate(sort, rows) + from;
    }
    char tested = choices.pick(columns).sort();
    String form = choices.pick("EXISTS", "NOT EXISTS", "IN", "NOT IN", "= ANY");
    return "(%s %s (SELECT %s%s)"
        .formatted(
            form.endsWith("EXISTS") ? "" : value(tested, names, 0),
            form,
            value(tested, rows, 0),
            from);
  }

  /** The sort of some value. Conditions are left out, so that no comparison is endless. */
  private char compared(Names names) {
    char sort = choices.pick(names.own()).sort();
    return sort == 'b' ? 'i' : sort;
  }

  private String fill(String template, char own, Names names, int size) {
    return HOLE.matcher(template)
        .replaceAll(
            hole -> {
              char letter = hole.group(1).charAt(0);
              return Matcher.quoteReplacement(value(letter == 'x' ? own : letter, names, size));
            });
  }
}
