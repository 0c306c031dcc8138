package io.freshet.jdbc.engine;

import java.util.Locale;

/** The name of a table in a target. The schema is empty where the target has none. */
public record Place(String schema, String name) {
  /** How the names of Freshet's own things start. */
  public static final String RESERVED = "_freshet";

  /** Equal for all names that some target takes for the same. */
  public Place folded() {
    return new Place(fold(schema), fold(name));
  }

  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return schema.isEmpty() ? name : schema + "." + name;
  }
}
