package io.freshet.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.Column;
import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.postgres.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a name after FROM stands for. Only printing an expression takes a lock. */
public final class Relations {
  private static final String FIND =
      """
      SELECT c.oid, n.nspname, c.relname
      FROM (SELECT ?::name, ?::name) wanted (schema, name)
      JOIN pg_class c ON c.relname = wanted.name
      JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE coalesce(n.nspname = wanted.schema, pg_table_is_visible(c.oid))
        AND c.relkind IN ('r', 'p', 'v', 'm', 'f', 'S', 't')
      """;

  /** A query does not see the temporary tables of other sessions. */
  private static final String DESCENDANTS =
      """
      WITH RECURSIVE heirs (oid) AS (
        SELECT inhrelid FROM pg_inherits WHERE inhparent = ?::oid
        UNION
        SELECT inhrelid FROM heirs JOIN pg_inherits ON inhparent = heirs.oid)
      SELECT n.nspname, c.relname
      FROM heirs JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relpersistence <> 't' ORDER BY 1, 2
      """;

  private static final long FIRST_USER_OID = 16384;

  /**
   * A relation with where it is stored.
   *
   * @param tree the relation itself, then its partitions
   * @param listing null unless an administrator has made the pipeline's publication
   */
  public record Found(Relation relation, List<Storage> tree, @Nullable Listing listing) {}

  private record Named(long oid, TableName name) {}

  private Relations() {}

  public static Optional<Found> find(
      Connection connection, String publication, @Nullable String schema, String name)
      throws SQLException {
    List<Named> named =
        Session.query(
            connection,
            FIND,
            row -> new Named(row.getLong(1), new TableName(row.getString(2), row.getString(3))),
            schema,
            name);
    List<Storage> tree = named.isEmpty() ? List.of() : Storage.tree(connection, named.get(0).oid());
    if (tree.isEmpty()) {
      return Optional.empty();
    }
    long oid = tree.get(0).oid();
    Listing listing = Listing.read(connection, publication, List.of(oid)).get(oid);
    return Optional.of(
        new Found(relation(connection, named.get(0).name(), tree, listing), tree, listing));
  }

  /** The number by which the log names a table that was read here. */
  public static long oid(Table table) {
    return Long.parseLong(table.version(), 0, table.version().indexOf(';'), 10);
  }

  /** The numbers of the partitions that a table had when it was read here. */
  public static Set<Long> partitions(Table table) {
    return Stream.of(table.version().split(";", 3)[1].split(",", -1))
        .filter(oid -> !oid.isEmpty())
        .map(Long::valueOf)
        .collect(Collectors.toSet());
  }

  /** The {@link Listing#stamp} that a table had when it was read here; empty if it had none. */
  public static String listingStamp(Table table) {
    return table.version().split(";", -1)[4];
  }

  /** Whether the server can publish stored generated columns. */
  public static boolean logsGeneratedColumns(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= 18;
  }

  /** The query of a view or a materialized view, without its semicolon. */
  public static String definition(String printed) {
    return printed.strip().replaceFirst(";$", "");
  }

  private static Relation relation(
      Connection connection, TableName name, List<Storage> tree, @Nullable Listing listing)
      throws SQLException {
    Optional<String> obstacle = obstacle(tree);
    if (obstacle.isPresent()) {
      return new Relation.Uncapturable(name, obstacle.get());
    }
    Storage root = tree.get(0);
    List<Attribute> attributes = Attribute.read(connection, tree);
    if (root.kind() != 'v') {
      return table(connection, name, tree, attributes, version(tree, listing));
    }
    String query =
        Session.query(
                connection,
                "SELECT coalesce(pg_get_viewdef(?::oid), '')",
                row -> row.getString(1),
                root.oid())
            .get(0);
    return new Relation.PlainView(
        name, attributes.stream().map(Attribute::column).toList(), definition(query));
  }

  private static Optional<String> obstacle(List<Storage> tree) {
    Storage root = tree.get(0);
    if (root.oid() < FIRST_USER_OID || root.kind() == 't') {
      return Optional.of("is a system catalog");
    }
    for (Storage part : tree) {
      String what = unlogged(part);
      if (what != null) {
        return Optional.of(
            part.equals(root)
                ? "is " + what
                : "has a partition, " + part.sql() + ", that is " + what);
      }
    }
    return Optional.empty();
  }

  private static @Nullable String unlogged(Storage part) {
    return switch (part.kind()) {
      case 'f' -> "a foreign table";
      case 'm' -> "a materialized view of the source";
      case 'S' -> "a sequence";
      default ->
          switch (part.persistence()) {
            case 'u' -> "an unlogged table";
            case 't' -> "a temporary table";
            default -> null;
          };
    };
  }

  private static Relation table(
      Connection connection,
      TableName name,
      List<Storage> tree,
      List<Attribute> attributes,
      String version)
      throws SQLException {
    Storage root = tree.get(0);
    boolean logsGenerated = logsGeneratedColumns(connection);
    List<Column> columns = new ArrayList<>();
    List<Table.Computed> computed = new ArrayList<>();
    Map<String, String> versions = new HashMap<>();
    Map<String, String> stamps = new HashMap<>();
    for (Attribute attribute : attributes) {
      Column column = attribute.column();
      boolean stored = attribute.generated().equals("s");
      if (attribute.generated().isEmpty() || (logsGenerated && stored)) {
        columns.add(column);
        versions.put(column.name(), attribute.version());
        stamps.put(column.name(), attribute.stamp());
      } else {
        computed.add(
            new Table.Computed(
                column, columns.size() + computed.size(), attribute.expression(), stored));
      }
    }
    List<String> names = columns.stream().map(Column::name).toList();

    List<String> key = names.containsAll(root.key()) ? root.key() : List.of();
    boolean needsWholeRows =
        tree.stream()
            .filter(Storage::holdsRows)
            .anyMatch(part -> part.logsWholeRows() || part.needsIdentity(key));
    if (logsGenerated && !computed.isEmpty() && needsWholeRows) {
      // The server would refuse the application's updates and deletes once it was published.
      return new Relation.Uncapturable(
          name, "has a virtual generated column, and no key as its replica identity");
    }
    return new Table(
        name,
        List.copyOf(columns),
        key.stream().map(names::indexOf).toList(),
        List.copyOf(computed),
        version,
        Map.copyOf(versions),
        new Table.Traces(String.valueOf(root.file()), Map.copyOf(stamps)),
        root.holdsRows()
            ? Session.query(
                connection,
                DESCENDANTS,
                row -> new TableName(row.getString(1), row.getString(2)),
                root.oid())
            : List.of());
  }

  /**
   * The key is named because rows may have shared one while it was dropped. New files are the only
   * trace of a time as an unlogged table.
   */
  private static String version(List<Storage> tree, @Nullable Listing listing) {
    List<Storage> partitions = tree.subList(1, tree.size());
    StringBuilder version = new StringBuilder().append(tree.get(0).oid()).append(';');
    partitions.forEach(part -> version.append(part.oid()).append(','));
    version.append(';');
    if (!partitions.isEmpty()) {
      String links = partitions.stream().map(Storage::attachment).collect(Collectors.joining(" "));
      version.append(UUID.nameUUIDFromBytes(links.getBytes(UTF_8)));
    }
    version.append(';').append(tree.get(0).keyId()).append(';');
    if (listing != null) {
      version.append(listing.stamp()).append(';').append(listing.byName() ? 0 : tree.get(0).file());
    }
    return version.toString();
  }
}
