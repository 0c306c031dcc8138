package io.freshet.postgres.source;

import io.freshet.core.catalog.Relation;
import io.freshet.core.catalog.Table;
import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.postgres.catalog.Listing;
import io.freshet.postgres.catalog.Relations;
import io.freshet.postgres.catalog.Storage;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that is wanted, as it is now.
 *
 * @param tree the table, then its partitions; empty if it is gone or cannot be captured
 * @param obstacle why it cannot be published at all, with what to do; or null
 * @param lacking the parts that need REPLICA IDENTITY FULL before they are published
 */
record Candidate(
    TableName name, List<Storage> tree, @Nullable Obstacle obstacle, List<Storage> lacking) {

  record Obstacle(ErrorCode code, String message, String fix) {}

  static List<Candidate> survey(Connection connection, String publication, List<Table> tables)
      throws SQLException {
    Map<TableName, Optional<Relations.Found>> found = new LinkedHashMap<>();
    Map<Long, TableName> ancestors = new HashMap<>();
    for (Table table : tables) {
      TableName name = table.name();
      Optional<Relations.Found> now =
          Relations.find(connection, publication, name.schema(), name.name());
      found.put(name, now);
      now.filter(each -> each.relation() instanceof Table)
          .ifPresent(
              each ->
                  each.tree().stream().skip(1).forEach(part -> ancestors.put(part.oid(), name)));
    }
    List<Candidate> candidates = new ArrayList<>();
    found.forEach(
        (name, now) ->
            candidates.add(
                now.map(each -> of(each, ancestors.get(each.tree().get(0).oid())))
                    .orElseGet(() -> refused(name, "no longer exists", "Create it again."))));
    return candidates;
  }

  Storage root() {
    return tree.get(0);
  }

  /** The statements that give the table a replica identity. */
  List<String> alterations() {
    return lacking.stream()
        .map(part -> "ALTER TABLE " + part.sql() + " REPLICA IDENTITY FULL;")
        .toList();
  }

  private static Candidate of(Relations.Found found, @Nullable TableName ancestor) {
    TableName name = found.relation().name();
    if (!(found.relation() instanceof Table table)) {
      return refused(
          name,
          found.relation() instanceof Relation.Uncapturable other ? other.reason() : "is a view",
          "Take the views that read it out of the file.");
    }
    if (ancestor != null) {
      // The log would name its changes after the ancestor, and it would seem never to change.
      return refused(
          name,
          "is a partition of " + ancestor + ", which is captured too",
          "Read " + ancestor + " with a WHERE clause in its place.");
    }
    List<String> key = table.key().stream().map(i -> table.columns().get(i).name()).toList();
    Candidate candidate =
        new Candidate(
            name,
            found.tree(),
            null,
            found.tree().stream().filter(part -> part.needsIdentity(key)).toList());
    Listing.Fault fault = found.listing() == null ? null : found.listing().fault();
    return fault == null ? candidate : candidate.unlisted(fault);
  }

  /** It gets its identity first, or publishing it would make the application's writes fail. */
  private Candidate unlisted(Listing.Fault fault) {
    String fix =
        fault.statements().isEmpty()
            ? "Read the root with a WHERE clause in its place."
            : Stream.concat(alterations().stream(), Stream.of(fault.statements()))
                .collect(Collectors.joining("\n", "Run this as a superuser:\n", ""));
    return new Candidate(
        name,
        tree,
        new Obstacle(ErrorCode.SOURCE_MISCONFIGURED, name + " " + fault.reason(), fix),
        lacking);
  }

  private static Candidate refused(TableName name, String reason, String fix) {
    return new Candidate(
        name, List.of(), new Obstacle(ErrorCode.NOT_FAST, name + " " + reason, fix), List.of());
  }
}
