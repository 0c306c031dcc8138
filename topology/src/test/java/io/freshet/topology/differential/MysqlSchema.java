package io.freshet.topology.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * Random tables of MySQL's, and what happens to them. Values are few, so that rows often match.
 *
 * @param definition the statements that make the tables and fill them
 * @param columns by table; the first letter of each is its sort
 */
record MysqlSchema(String definition, Map<String, List<String>> columns, List<String> steps) {
  /** By sort: integer, unsigned, decimal, float, text, enum, date, datetime and time. */
  private static final Map<Character, List<String>> TYPES =
      Map.of(
          'i', List.of("int", "bigint", "tinyint", "smallint"),
          'u', List.of("int unsigned", "bigint unsigned"),
          'n', List.of("decimal(8,2)", "decimal(12,5)", "decimal(6,0)"),
          'f', List.of("double", "float"),
          't', List.of("varchar(20)", "text", "char(8)", "varchar(20)"),
          'e', List.of("enum('b','a','ss')"),
          'd', List.of("date"),
          's', List.of("datetime", "datetime(3)", "timestamp"),
          'h', List.of("time", "time(2)"));

  static final Map<Character, List<String>> VALUES =
      Map.of(
          'i', List.of("1", "0", "2", "3", "-2", "7", "12"),
          'u', List.of("1", "0", "2", "3", "4000000000"),
          'n', List.of("1.00", "0.0", "2.50", "-0.75", "3", "100.015"),
          'f', List.of("0.5e0", "0e0", "2e0", "-1.25e0"),
          't',
              List.of("'a'", "'A'", "'á'", "'a '", "'b'", "''", "'ß'", "'ss'", "'a\\t'", "'1,B c'"),
          'e', List.of("'a'", "'b'", "'ss'"),
          'd', List.of("'2024-02-29'", "'2023-12-31'", "'2024-03-02'", "'2021-01-03'"),
          's', List.of("'2024-02-29 23:30:00'", "'2024-03-02 00:00:00'", "'2023-01-31 01:02:03.5'"),
          'h', List.of("'01:02:03'", "'-00:00:01.25'", "'100:00:00'"));

  private static final int IDS = 9;

  static MysqlSchema random(Choices choices, String collation) {
    // The dates of one schema in five can be zero.
    boolean zeros = choices.oneIn(5);
    StringBuilder sql = new StringBuilder("SET sql_mode = ''; DROP TABLE IF EXISTS t0, t1, t2;\n");
    Map<String, List<String>> columns = new TreeMap<>();
    for (String table : List.of("t0", "t1", "t2")) {
      List<String> names = new ArrayList<>(List.of("id"));
      StringJoiner list = new StringJoiner(", ").add("id int" + choices.pick("", " PRIMARY KEY"));
      for (char sort : "iunfttedsh".toCharArray()) {
        names.add("" + sort + names.size());
        list.add(names.get(names.size() - 1) + " " + choices.pick(TYPES.get(sort)));
      }
      list.add(choices.pick("KEY (i1)", "KEY (t5(4))", "KEY (d8)"));
      sql.append("CREATE TABLE %s (%s) COLLATE %s;\n".formatted(table, list, collation));
      columns.put(table, names);
      choices.some(6, 11, () -> sql.append(insert(table, names, zeros, choices)));
    }
    sql.append(
        "CREATE OR REPLACE VIEW plain AS SELECT id, i1 + 1 AS i1, n3 / 4 AS n3, CONCAT(t5, 'x') AS t5,"
            + " d8 + INTERVAL 1 DAY AS d8 FROM t0 WHERE id <> 2 AND NOT t6 <=> 'B';\n");
    List<String> steps = new ArrayList<>();
    for (int step = 0; step < 5; step++) {
      steps.add(String.join("", choices.some(3, 12, () -> change(columns, zeros, choices))));
    }
    columns.put("plain", List.of("id", "i1", "n3", "t5", "d8"));
    return new MysqlSchema(sql.toString(), columns, steps);
  }

  private static String change(Map<String, List<String>> columns, boolean zeros, Choices choices) {
    String table = "t" + choices.below(3);
    List<String> names = columns.get(table);
    String some = choices.pick("id = " + choices.below(IDS), "id % 3 = " + choices.below(3));
    String column = choices.pick(names.subList(1, names.size()));
    return switch (choices.below(8)) {
      case 0 -> "DELETE FROM %s WHERE %s;\n".formatted(table, some);
      case 1, 2, 3 ->
          "UPDATE %s SET %s = %s WHERE %s;\n"
              .formatted(table, column, value(column, zeros, choices), some);
      default -> insert(table, names, zeros, choices);
    };
  }

  private static String insert(String table, List<String> names, boolean zeros, Choices choices) {
    StringJoiner row = new StringJoiner(", ").add(String.valueOf(choices.below(IDS)));
    names.stream().skip(1).forEach(column -> row.add(value(column, zeros, choices)));
    return "REPLACE INTO %s VALUES (%s);\n".formatted(table, row);
  }

  private static String value(String column, boolean zeros, Choices choices) {
    char sort = column.charAt(0);
    if (zeros && (sort == 'd' || sort == 's') && choices.oneIn(8)) {
      return "'0000-00-00'";
    }
    return choices.oneIn(6) ? "NULL" : choices.pick(VALUES.get(sort));
  }
}
