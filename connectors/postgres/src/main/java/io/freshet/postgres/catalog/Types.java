package io.freshet.postgres.catalog;

import io.freshet.core.value.Collation;
import io.freshet.core.value.Type;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the server's type numbers into types. It remembers what it read, so it serves one call. */
public final class Types {
  private static final String QUERY =
      """
      SELECT t.typtype, t.typbasetype, t.typtypmod, t.typcollation, t.typelem,
        coalesce(e.typarray = t.oid AND e.typdelim = ',', false) AS is_array,
        t.oid < 16384 AS built_in,
        CASE WHEN t.oid < 16384 THEN format_type(t.oid, modifier)
          WHEN e.typarray = t.oid THEN format('%s.%I%s[]', e.typnamespace::regnamespace, e.typname,
            substr(format_type(e.oid, modifier), length(format_type(e.oid, NULL)) + 1))
          ELSE format('%s.%I%s', t.typnamespace::regnamespace, t.typname,
            substr(format_type(t.oid, modifier), length(format_type(t.oid, NULL)) + 1))
        END AS spelling,
        ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)
          AS labels
      FROM (SELECT ?::oid, ?::integer) wanted (oid, modifier)
      JOIN pg_type t USING (oid)
      LEFT JOIN pg_type e ON e.oid = t.typelem
      """;

  /** The state of a serialization failure, so that the call is tried again. */
  private static final String DROPPED = "40001";

  private static final long DEFAULT_COLLATION = 100;

  /** The bytes of a value's length word, which the modifiers of some types include. */
  private static final int HEADER = 4;

  private static final Map<Long, Type> KNOWN =
      Map.ofEntries(
          Map.entry(16L, Type.BOOLEAN),
          Map.entry(17L, Type.BYTES),
          Map.entry(20L, Type.BIGINT),
          Map.entry(21L, Type.SMALLINT),
          Map.entry(23L, Type.INTEGER),
          Map.entry(25L, Type.TEXT),
          Map.entry(114L, Type.JSON),
          Map.entry(700L, Type.REAL),
          Map.entry(701L, Type.DOUBLE),
          Map.entry(1042L, Type.CHAR),
          Map.entry(1043L, Type.VARCHAR),
          Map.entry(1082L, Type.DATE),
          Map.entry(1083L, Type.TIME),
          Map.entry(1114L, Type.TIMESTAMP),
          Map.entry(1184L, Type.TIMESTAMPTZ),
          Map.entry(1186L, Type.INTERVAL),
          Map.entry(1700L, Type.NUMERIC),
          Map.entry(2950L, Type.UUID),
          Map.entry(3802L, Type.JSONB));

  private final Connection connection;
  private final Map<Long, Collation> collations = new HashMap<>();

  Types(Connection connection) {
    this.connection = connection;
  }

  /** A type as {@link Type#sql} writes it; empty if it no longer exists. */
  public static Optional<String> spelling(Connection connection, long oid, int modifier)
      throws SQLException {
    try {
      return Optional.of(new Types(connection).resolve(oid, modifier, 0).sql());
    } catch (SQLException e) {
      if (DROPPED.equals(e.getSQLState())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The type with a modifier (-1 for none) and a collation (0 for the type's own). */
  Type resolve(long oid, int modifier, long collation) throws SQLException {
    Type known = KNOWN.get(oid);
    if (known == null || (known.kind() == Type.Kind.INTERVAL && modifier >= 0)) {
      List<Type> found =
          Session.query(
              connection, QUERY, row -> read(row, known, modifier, collation), oid, modifier);
      if (found.isEmpty()) {
        throw new SQLException("type " + oid + " was dropped", DROPPED);
      }
      return found.get(0);
    }
    return switch (known.kind()) {
      case TEXT, VARCHAR, CHAR ->
          known
              .withModifiers(modifier < HEADER ? List.of() : List.of(modifier - HEADER))
              .withCollation(collation(collation == 0 ? DEFAULT_COLLATION : collation));
      case NUMERIC -> modifier < HEADER ? known : known.withModifiers(digits(modifier - HEADER));
      default -> modifier < 0 ? known : known.withModifiers(List.of(modifier));
    };
  }

  private Type read(ResultSet row, @Nullable Type known, int modifier, long collation)
      throws SQLException {
    String spelling = row.getString("spelling");
    if (known != null) {
      return interval(spelling);
    }
    long effective = collation == 0 ? row.getLong("typcollation") : collation;
    String category = row.getString("typtype");
    if (category.equals("d")) {
      return resolve(row.getLong("typbasetype"), row.getInt("typtypmod"), effective);
    }
    if (row.getBoolean("is_array")) {
      Type element = resolve(row.getLong("typelem"), modifier, effective);
      // An array of a domain over an array is not an array of two dimensions.
      if (!element.sql().endsWith("[]")) {
        return Type.arrayOf(element);
      }
    }
    return new Type(
        category.equals("e") ? Type.Kind.ENUM : Type.Kind.OPAQUE,
        spelling,
        List.of(),
        null,
        Session.strings(row, "labels"),
        null,
        row.getBoolean("built_in"));
  }

  /** The fields of {@code interval day to second(3)} are part of its name. */
  private static Type interval(String spelling) {
    int open = spelling.indexOf('(');
    return open < 0
        ? Type.of(Type.Kind.INTERVAL, spelling)
        : Type.of(Type.Kind.INTERVAL, spelling.substring(0, open))
            .withModifiers(
                List.of(Integer.parseInt(spelling, open + 1, spelling.length() - 1, 10)));
  }

  /** The precision is in the upper half, and the scale is a signed number of 11 bits. */
  private static List<Integer> digits(int packed) {
    return List.of(packed >>> 16, packed << 21 >> 21);
  }

  private Collation collation(long oid) throws SQLException {
    Collation collation = collations.get(oid);
    if (collation == null) {
      collation = Collations.read(connection, oid);
      collations.put(oid, collation);
    }
    return collation;
  }
}
