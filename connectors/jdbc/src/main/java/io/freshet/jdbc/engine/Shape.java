package io.freshet.jdbc.engine;

import io.freshet.jdbc.storage.Storage;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A table as we write it.
 *
 * @param key the fields that no two rows share; empty if rows may repeat
 * @param primary whether the key is the table's primary key
 * @param lookup the fields through whose index rows are found
 */
public record Shape(
    Place place, List<Field> fields, List<Integer> key, boolean primary, List<Integer> lookup) {
  /** Holds the hash of the key, or without one, of the row. */
  public static final String HASH = "_freshet_hash";

  /** Holds the notes of {@link Storage.Spelling}. */
  public static final String SPELLING = "_freshet_spelling";

  /** Numbers the rows, where a target wants a primary key and the view has none that fits. */
  public static final String NUMBER = "_freshet_row";

  public static final List<String> HIDDEN = List.of(HASH, SPELLING, NUMBER);

  /** A column. */
  public record Field(String name, Storage storage) {
    public String quoted() {
      return Sql.quote(name);
    }

    public String definition() {
      return (quoted() + " " + storage.definition()).strip();
    }
  }

  public Shape at(Place other) {
    return new Shape(other, fields, key, primary, lookup);
  }

  public List<Field> select(List<Integer> places) {
    return places.stream().map(fields::get).toList();
  }

  public static String list(List<Field> fields, String separator, Function<Field, String> text) {
    return fields.stream().map(text).collect(Collectors.joining(separator));
  }

  /** Their quoted names, between commas. */
  public static String names(List<Field> fields) {
    return list(fields, ", ", Field::quoted);
  }

  /** The columns and the primary key, as CREATE TABLE has them in parentheses. */
  public String definitions() {
    List<Field> keyed = primary ? select(key) : List.of();
    return list(
            fields,
            ", ",
            field ->
                keyed.contains(field)
                    ? field.definition().replaceFirst(" NULL$", "") + " NOT NULL"
                    : field.definition())
        + (primary ? ", PRIMARY KEY (" + names(keyed) + ")" : "");
  }
}
