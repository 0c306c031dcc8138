package io.freshet.topology.differential;

import io.freshet.topology.differential.Scope.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Random tables, and what happens to them. Values are few, so that rows often match and tie.
 *
 * @param steps the statements of the first load, then those of each later step
 */
record Schema(List<Relation> relations, List<String> definitions, List<List<String>> steps) {
  private static final int TABLES = 3;
  private static final int STEPS = 7;
  private static final int IDS = 9;

  static Schema random(Choices choices) {
    List<Table> tables = IntStream.range(0, TABLES).mapToObj(i -> table("t" + i, choices)).toList();
    List<List<String>> steps = new ArrayList<>();
    steps.add(
        tables.stream()
            .flatMap(table -> choices.some(5, 11, () -> table.insert(choices)).stream())
            .toList());
    for (int step = 0; step < STEPS; step++) {
      steps.add(choices.some(3, 14, () -> choices.pick(tables).change(choices)));
    }
    List<Relation> relations = new ArrayList<>(tables.stream().map(Table::relation).toList());
    List<String> definitions = new ArrayList<>(tables.stream().map(Table::definition).toList());
    Relation first = relations.get(0);
    relations.add(new Relation("plain", first.columns(), first.sorts()));
    definitions.add("CREATE VIEW plain AS SELECT * FROM t0 WHERE id <> 2");
    return new Schema(relations, definitions, steps);
  }

  private static Table table(String name, Choices choices) {
    List<Sort> sorts = new ArrayList<>(List.of(Sort.INTEGER, Sort.INTEGER, Sort.TEXT));
    sorts.addAll(choices.some(4, 8, () -> choices.pick(List.of(Sort.values()))));
    List<String> names = new ArrayList<>(List.of("id"));
    List<Boolean> required = new ArrayList<>(List.of(true));
    StringJoiner definition = new StringJoiner(", ", "CREATE TABLE " + name + " (", ")");
    definition.add(choices.oneIn(3) ? "id int" : "id int PRIMARY KEY");
    for (Sort sort : sorts.subList(1, sorts.size())) {
      String column = "" + sort.letter + names.size();
      boolean notNull = choices.oneIn(5);
      names.add(column);
      required.add(notNull);
      definition.add(column + " " + choices.pick(sort.types) + (notNull ? " NOT NULL" : ""));
    }
    return new Table(new Relation(name, names, sorts), required, definition.toString());
  }

  private record Table(Relation relation, List<Boolean> required, String definition) {
    String insert(Choices choices) {
      StringJoiner row = new StringJoiner(", ").add(String.valueOf(choices.below(IDS)));
      IntStream.range(1, required.size()).forEach(column -> row.add(value(column, choices)));
      return "INSERT INTO %s VALUES (%s) ON CONFLICT DO NOTHING".formatted(relation.name(), row);
    }

    String change(Choices choices) {
      String name = relation.name();
      String one = "id = " + choices.below(IDS);
      String some = choices.pick(one, one, "id % 3 = " + choices.below(3), "id > 5");
      int column = 1 + choices.below(required.size() - 1);
      return switch (choices.below(26)) {
        case 0 -> "TRUNCATE " + name;
        case 1, 2 ->
            "INSERT INTO %s SELECT * FROM %s WHERE %s ON CONFLICT DO NOTHING"
                .formatted(name, name, one);
        case 3, 4, 5 -> "DELETE FROM %s WHERE %s".formatted(name, some);
        case 6, 7, 8, 9, 10, 11, 12, 13, 14 ->
            "UPDATE %s SET %s = %s WHERE %s"
                .formatted(name, relation.columns().get(column), value(column, choices), some);
        default -> insert(choices);
      };
    }

    private String value(int column, Choices choices) {
      if (!required.get(column) && choices.oneIn(5)) {
        return "NULL";
      }
      Sort sort = relation.sorts().get(column);
      int days = choices.below(7) - 4;
      return switch (sort) {
        case DATE -> "CURRENT_DATE + " + days;
        case TIMESTAMP -> "CURRENT_DATE + %d * interval '17 hours'".formatted(days);
        default -> choices.pick(sort.literals);
      };
    }
  }
}
