package io.freshet.jdbc.engine;

import io.freshet.jdbc.storage.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog says of a table.
 *
 * @param kind "table", or what else bears the name
 * @param mark a random word that we put in the table's comment. A dump carries it, and a table that
 *     someone creates anew lacks it.
 * @param obstacles what would keep us from writing it exactly and atomically
 */
public record Description(
    String kind, @Nullable String mark, List<Declared> columns, List<String> obstacles) {
  /**
   * A column.
   *
   * @param type as {@link Storage#type} spells it
   * @param replacesNull whether the target may store a value of its own in place of a NULL
   */
  public record Declared(String name, String type, boolean replacesNull) {}

  public static Description ofOther(String kind) {
    return new Description(kind, null, List.of(), List.of());
  }

  public boolean isTable() {
    return kind.equals("table");
  }

  /** The columns but those that Freshet adds to find and spell rows. */
  public List<Declared> visible() {
    return columns.stream().filter(column -> !Shape.HIDDEN.contains(column.name())).toList();
  }

  public boolean has(String column) {
    return columns.stream().anyMatch(declared -> declared.name().equals(column));
  }
}
