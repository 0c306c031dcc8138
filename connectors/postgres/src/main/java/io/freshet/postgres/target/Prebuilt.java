package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Whether a table that the user made can hold a view. */
final class Prebuilt {
  /**
   * What would let a reader see rows that we do not write, or keep us from writing or finding one.
   */
  private static final String OBSTACLES =
      """
      WITH t AS (SELECT * FROM pg_class WHERE oid = to_regclass(?))
      SELECT 'it is partitioned, or other tables inherit from it' FROM t
      WHERE relkind = 'p' OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = t.oid)
      UNION ALL
      SELECT 'it forces row security on its owner' FROM t WHERE row_security_active(oid) AND relforcerowsecurity
      UNION ALL
      SELECT format('column %I is GENERATED ALWAYS', attname) FROM t JOIN pg_attribute ON attrelid = t.oid
      WHERE NOT attisdropped AND (attgenerated <> '' OR attidentity = 'a')
      UNION ALL
      SELECT format('column %I has a nondeterministic collation, and the view''s does not', attname)
      FROM t JOIN pg_attribute ON attrelid = t.oid JOIN pg_collation c ON c.oid = attcollation
      WHERE NOT attisdropped AND NOT collisdeterministic AND attname = ANY (?)
      """;

  private Prebuilt() {}

  /**
   * Throws {@link ErrorCode#PREBUILT_MISFIT} unless the table is there and has the view's columns.
   */
  static void requireFit(
      TargetSession session, Ownership ownership, TableName table, RowLayout layout)
      throws SQLException {
    String quoted = quoteIdentifier(table);
    List<TargetColumn> wanted =
        TargetColumn.wanted(session, layout).subList(0, layout.view().columns().size());
    String occupant = ownership.occupant(table).orElse("");
    List<String> faults = new ArrayList<>();
    if (occupant.equals("table")) {
      faults.addAll(differences(TargetColumn.of(session, quoted), wanted));
      String[] compared = layout.lookup().stream().map(layout::columnName).toArray(String[]::new);
      faults.addAll(session.strings(OBSTACLES, quoted, compared));
    } else {
      faults.add(
          occupant.isEmpty() ? "it does not exist" : "that is the name of a target's " + occupant);
    }
    if (!faults.isEmpty()) {
      throw new FreshetException(
          ErrorCode.PREBUILT_MISFIT,
          "the prebuilt table %s does not fit view %s: %s"
              .formatted(table, layout.view().name(), String.join("; ", faults)),
          "Leave out ON PREBUILT TABLE and let Freshet create the table, or make it like this:\n"
              + TargetColumn.createTable(quoted, wanted)
              + ";");
    }
  }

  private static List<String> differences(List<TargetColumn> table, List<TargetColumn> wanted) {
    Map<String, String> types = new LinkedHashMap<>();
    table.forEach(column -> types.put(column.name(), column.type()));
    types.remove(RowLayout.HASH_COLUMN, "uuid");
    List<String> order = List.copyOf(types.keySet());
    List<String> faults = new ArrayList<>();
    for (TargetColumn column : wanted) {
      String name = quoteIdentifier(column.name());
      String type = types.remove(column.name());
      if (type == null) {
        faults.add("it lacks the column " + name);
      } else if (!type.equals(column.type())) {
        faults.add("column %s is %s, but the view's is %s".formatted(name, type, column.type()));
      }
    }
    types.keySet().forEach(name -> faults.add("the view has no column " + quoteIdentifier(name)));
    if (faults.isEmpty() && !order.equals(wanted.stream().map(TargetColumn::name).toList())) {
      faults.add("its columns are in another order: " + String.join(", ", order));
    }
    return faults;
  }
}
