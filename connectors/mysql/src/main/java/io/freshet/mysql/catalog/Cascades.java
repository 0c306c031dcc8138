package io.freshet.mysql.catalog;

import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.jdbc.SharedConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** InnoDB changes a child's rows for a foreign key below the layer that writes the binary log. */
final class Cascades {
  private final Relations relations;

  Cascades(Relations relations) {
    this.relations = relations;
  }

  /** MySQL 9.6 took foreign keys out of InnoDB, unless it is told not to. */
  static boolean areLogged(Connection connection) throws SQLException {
    return SharedConnection.query(
            connection,
            "SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'",
            row -> row.getString(2))
        .contains("OFF");
  }

  /**
   * Deleting a parent is everyday work, so a table that it changes cannot be captured. Changing a
   * referenced key is rare, so the stream looks out for that, and has the child loaded again.
   */
  Relation judge(Connection connection, Table table) throws SQLException {
    List<ForeignKey> keys = reaching(connection, table.name());
    Table versioned =
        new Table(
            table.name(),
            table.columns(),
            table.key(),
            table.computed(),
            keys.stream()
                .map(
                    key ->
                        List.of(key.parent(), key.referenced(), key.onDelete(), key.onUpdate())
                            .toString())
                .sorted()
                .collect(Collectors.joining("", "1:", ";")));
    for (ForeignKey key : keys) {
      if (key.onDelete() && keysOf(connection, table.name()).contains(key)) {
        return new Relation.Uncapturable(
            table.name(),
            "has the foreign key %s, whose ON DELETE action the binary log leaves out before MySQL 9.6 and in MariaDB"
                .formatted(key.name()),
            versioned.withoutColumns());
      } else if (relations
          .find(connection, key.parent())
          .filter(parent -> !parent.definition().isEmpty())
          .isEmpty()) {
        return new Relation.Uncapturable(
            table.name(),
            "has a cascading foreign key to "
                + key.parent()
                + ", which is absent or hidden from a user without SELECT on it");
      }
    }
    return versioned;
  }

  /** A table's own cascading keys, and those of its parents through which a change can reach it. */
  List<ForeignKey> reaching(Connection connection, TableName table) throws SQLException {
    List<ForeignKey> keys = new ArrayList<>(keysOf(connection, table));
    if (keys.isEmpty() || areLogged(connection)) {
      return List.of();
    }
    for (int i = 0; i < keys.size(); i++) {
      ForeignKey key = keys.get(i);
      for (ForeignKey above : keysOf(connection, key.parent())) {
        ForeignKey narrowed = above.toward(key);
        if (!keys.contains(narrowed) && (narrowed.onDelete() || narrowed.onUpdate())) {
          keys.add(narrowed);
        }
      }
    }
    return keys;
  }

  private List<ForeignKey> keysOf(Connection connection, TableName table) throws SQLException {
    return relations.find(connection, table).map(Relations.Found::keys).orElse(List.of());
  }
}
