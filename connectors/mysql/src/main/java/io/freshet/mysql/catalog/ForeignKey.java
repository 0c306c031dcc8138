package io.freshet.mysql.catalog;

import io.freshet.core.catalog.TableName;
import io.freshet.mysql.text.Words;
import java.util.ArrayList;
import java.util.List;

/**
 * A foreign key by which a change to its parent changes the child's rows.
 *
 * @param columns the child's
 * @param referenced the parent's columns
 * @param onDelete whether deleting a parent's row does
 * @param onUpdate whether changing its referenced columns does
 * @param nulls whether deleting updates the child's rows, and does not delete them
 */
public record ForeignKey(
    String name,
    List<String> columns,
    TableName parent,
    List<String> referenced,
    boolean onDelete,
    boolean onUpdate,
    boolean nulls) {

  /**
   * Those in a table's CREATE TABLE, which unlike the catalog is shown to a user who may only read.
   */
  static List<ForeignKey> cascading(String createTable, String schema) {
    Words words = Words.of(createTable);
    List<ForeignKey> keys = new ArrayList<>();
    words.seek("(");
    for (Words item : words.list()) {
      if (item.accept("CONSTRAINT") && item.has("FOREIGN", "KEY")) {
        String name = item.take();
        item.seek("(");
        List<String> columns = item.list().stream().map(Words::take).toList();
        item.seek("REFERENCES");
        TableName parent = item.table(schema);
        item.accept("(");
        List<String> referenced = item.list().stream().map(Words::take).toList();
        if (acts(item, "DELETE") || acts(item, "UPDATE")) {
          keys.add(
              new ForeignKey(
                  name,
                  columns,
                  parent,
                  referenced,
                  acts(item, "DELETE"),
                  acts(item, "UPDATE"),
                  item.has("ON", "DELETE", "SET")));
        }
      }
    }
    return keys;
  }

  /** Whether a key's definition has the child changed on a DELETE or an UPDATE. */
  public static boolean acts(Words definition, String event) {
    return definition.has("ON", event, "CASCADE") || definition.has("ON", event, "SET");
  }

  /**
   * This key with just those actions that can set off another, whose parent is this one's child.
   */
  ForeignKey toward(ForeignKey below) {
    boolean updates =
        below.onUpdate
            && columns.stream()
                .anyMatch(column -> below.referenced.stream().anyMatch(column::equalsIgnoreCase));
    return new ForeignKey(
        name,
        columns,
        parent,
        referenced,
        onDelete && (nulls ? updates : below.onDelete),
        onUpdate && updates,
        nulls);
  }
}
