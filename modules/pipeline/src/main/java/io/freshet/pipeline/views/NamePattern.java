package io.freshet.pipeline.views;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names joined by dots, as a setting gives them: {@code sales.*}. A star stands for any characters
 * of one name. In double quotes, a dot and a star are just that. Case matters.
 */
public final class NamePattern {
  private static final int MAX_CHARS = 400;
  private static final Pattern NAME =
      Pattern.compile("\\G(?:\"((?:[^\"]|\"\")++)\"|([^\".]++))(?:\\.(?!$)|$)");

  private final String text;

  /** For each name, the pieces between its stars. */
  private final List<List<String>> names = new ArrayList<>();

  private NamePattern(String text, String setting, String form, int length, String defaultSchema) {
    this.text = text;
    int end = 0;
    for (Matcher name = NAME.matcher(text);
        text.length() <= MAX_CHARS && name.find();
        end = name.end()) {
      names.add(
          name.group(1) != null
              ? List.of(name.group(1).replace("\"\"", "\""))
              : List.of(name.group(2).split("\\*", -1)));
    }
    if (names.size() == length - 1) {
      names.add(0, List.of(defaultSchema));
    }
    if (end < text.length() || names.size() != length) {
      throw new FreshetException(
          ErrorCode.BAD_SETTING,
          setting + " has the pattern '" + text + "', which is not of the form " + form,
          "Write * for any characters, put a name with a dot in double quotes, and keep within "
              + MAX_CHARS
              + " characters.");
    }
  }

  static NamePattern ofTables(String text, String defaultSchema) {
    return new NamePattern(text, "--replicate", "[schema.]table", 2, defaultSchema);
  }

  static NamePattern ofColumns(String text, String defaultSchema) {
    return new NamePattern(text, "exclude_columns", "[schema.]table.column", 3, defaultSchema);
  }

  boolean matches(TableName table) {
    return matches(names.get(0), table.schema()) && matches(names.get(1), table.name());
  }

  boolean matches(TableName table, String column) {
    return matches(table) && matchesColumn(column);
  }

  boolean matchesColumn(String column) {
    return matches(names.get(2), column);
  }

  @Override
  public String toString() {
    return text;
  }

  private static boolean matches(List<String> pieces, String name) {
    String first = pieces.get(0);
    String last = pieces.get(pieces.size() - 1);
    if (pieces.size() == 1) {
      return name.equals(first);
    }
    int from = first.length();
    for (String piece : pieces.subList(1, pieces.size() - 1)) {
      int found = name.indexOf(piece, from);
      if (found < 0) {
        return false;
      }
      from = found + piece.length();
    }
    return name.startsWith(first) && name.endsWith(last) && from <= name.length() - last.length();
  }
}
