package io.freshet.mysql.catalog;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.value.Collation;
import io.freshet.jdbc.SharedConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The server's collations, which the wire protocol and the binary log name by number. */
public final class Collations {
  /** The number of the collation of bytes. */
  public static final int BINARY = 63;

  /** A collation, its character set, and the most bytes that a character takes in that. */
  public record Entry(String name, String charset, int width) {}

  private final Map<Integer, Entry> byNumber = new HashMap<>();

  Collations(Connection connection) throws SQLException {
    // MariaDB numbers the collations that serve several character sets only in the second table.
    boolean shared =
        !SharedConnection.query(
                connection,
                "SELECT 1 FROM information_schema.collations WHERE id IS NULL",
                row -> true)
            .isEmpty();
    SharedConnection.query(
            connection,
            "SELECT c.id, c.%s, character_set_name, s.maxlen FROM information_schema.%s c JOIN information_schema.character_sets s USING (character_set_name)"
                .formatted(
                    shared ? "full_collation_name" : "collation_name",
                    shared ? "collation_character_set_applicability" : "collations"),
            row ->
                Map.entry(
                    row.getInt(1), new Entry(row.getString(2), row.getString(3), row.getInt(4))))
        .forEach(entry -> byNumber.put(entry.getKey(), entry.getValue()));
  }

  public Entry numbered(int number) {
    Entry entry = byNumber.get(number);
    if (entry == null) {
      throw new FreshetException(
          ErrorCode.SOURCE_FAILED,
          "the source uses a collation that it does not list: number " + number,
          "Restart Freshet if the server was upgraded.");
    }
    return entry;
  }

  public Optional<Entry> named(String name) {
    return byNumber.values().stream()
        .filter(entry -> entry.name().equalsIgnoreCase(name))
        .findAny();
  }

  /** The collation of this name, as a type carries it. */
  Collation collation(String name) {
    return new Collation(name, Collation.Provider.BINARY, name, false);
  }
}
