package io.freshet.postgres.source;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.postgres.Connections;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Listing;
import io.freshet.postgres.catalog.Relations;
import io.freshet.postgres.catalog.Storage;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The pipeline's publication. Its comment records which pipeline the slot is held for, and each
 * table's row of {@code pg_publication_rel}. A table that someone took out and put back has another
 * row, so the gap in its changes shows. One that an administrator made has no such comment, and is
 * never changed.
 */
final class Publication {
  private static final String PREFIX = "freshet-1 ";
  private static final Pattern COMMENT =
      Pattern.compile("(?s)" + PREFIX + "tables=([\\d:,]*) pipeline=(.*)");

  private static final Pattern ANY_FORMAT = Pattern.compile(Listing.OWN_COMMENT);

  private static final String QUERY =
      """
      SELECT obj_description(p.oid, 'pg_publication') AS comment,
        pg_has_role(pubowner, 'USAGE') AS owned,
        pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot
          AND coalesce(to_jsonb(p) ->> 'pubgencols', 's') = 's' AS complete,
        (SELECT coalesce(string_agg(prrelid || ':' || oid, ','), '') FROM pg_publication_rel
          WHERE prpubid = p.oid) AS members
      FROM pg_publication p WHERE pubname = ?
      """;

  /**
   * The publication as it is.
   *
   * @param foreign whether an administrator made it, in which case no more is said of it here
   * @param complete whether its options are those that we gave it
   * @param members each table's row in the publication, by the table's number
   * @param recorded the members as we left them
   * @param pipelineId empty unless the slot holds an unbroken log for a pipeline
   */
  record State(
      String sql,
      boolean exists,
      boolean foreign,
      boolean owned,
      boolean complete,
      Map<Long, Long> members,
      Map<Long, Long> recorded,
      String pipelineId) {

    /** Whether the log has had every change of a table since we published it. */
    boolean carries(long table) {
      return complete
          && recorded.containsKey(table)
          && recorded.get(table).equals(members.get(table));
    }
  }

  private final String name;
  private final String sql;

  Publication(String name) {
    this.name = name;
    this.sql = Connections.quoteIdentifier(name);
  }

  State read(Connection connection) throws SQLException {
    return Session.query(connection, QUERY, this::state, name).stream()
        .findFirst()
        .orElseGet(this::absent);
  }

  String name() {
    return name;
  }

  /**
   * The statements with which an administrator makes it, after giving the tables their identities.
   */
  List<String> creation(Connection connection, List<Candidate> tables) throws SQLException {
    List<String> statements = new ArrayList<>();
    tables.forEach(table -> statements.addAll(table.alterations()));
    String members =
        tables.stream()
            .filter(table -> !table.tree().isEmpty())
            .map(table -> "ONLY " + table.root().sql())
            .collect(Collectors.joining(", "));
    statements.add(
        "CREATE PUBLICATION %s%s WITH %s;"
            .formatted(sql, members.isEmpty() ? "" : " FOR TABLE " + members, options(connection)));
    return statements;
  }

  State absent() {
    return new State(sql, false, false, false, false, Map.of(), Map.of(), "");
  }

  /** Whether the log has every change of the recorded tables and of these, if they still exist. */
  boolean isUnbroken(Connection connection, State state, Collection<Long> tables)
      throws SQLException {
    List<Long> broken =
        Stream.concat(state.recorded().keySet().stream(), tables.stream())
            .filter(table -> !state.carries(table))
            .toList();
    return state.complete() && (broken.isEmpty() || names(connection, broken).isEmpty());
  }

  /** The members whose updates and deletes a migration has made the server refuse. */
  List<Long> unwritableMembers(Connection connection) throws SQLException {
    List<Long> unwritable = new ArrayList<>();
    for (long member : read(connection).members().keySet()) {
      if (unwritablePart(connection, member).isPresent()) {
        unwritable.add(member);
      }
    }
    return unwritable;
  }

  /**
   * Drops a member but not its record, so that the gap shows.
   *
   * @return the table or partition that was unwritable; empty if nothing was dropped
   */
  Optional<Storage> dropIfUnwritable(Connection connection, long table) throws SQLException {
    if (!beginChange(connection).members().containsKey(table)) {
      connection.setAutoCommit(true);
      return Optional.empty();
    }
    alter(connection, "DROP", List.of(table));
    // The migration whose lock we waited for may have given it an identity again.
    Optional<Storage> part = unwritablePart(connection, table);
    if (part.isEmpty()) {
      connection.rollback();
    }
    connection.setAutoCommit(true);
    return part;
  }

  /**
   * Makes these the members, in one transaction that leaves those that stay untouched.
   *
   * @param resumable says whether the recorded pipeline may go on afterwards
   */
  void set(Connection connection, Set<Long> tables, Predicate<State> resumable)
      throws SQLException {
    State state = beginChange(connection);
    if (state.foreign()
        || (state.complete()
            && state.members().keySet().equals(tables)
            && state.members().equals(state.recorded()))) {
      connection.setAutoCommit(true);
      return;
    }
    String options = options(connection);
    if (!state.exists()) {
      Session.execute(connection, "CREATE PUBLICATION " + sql + " WITH " + options);
    } else if (!state.complete()) {
      Session.execute(connection, "ALTER PUBLICATION " + sql + " SET " + options);
    }
    // A member that is not ours may have a row filter or a column list, so it is added afresh.
    Set<Long> staying = new HashSet<>(tables);
    staying.removeIf(table -> !state.carries(table));
    alter(connection, "DROP", without(state.members().keySet(), staying));
    alter(connection, "ADD", without(tables, staying));
    Map<Long, Long> members =
        Session.query(connection, QUERY, row -> members(row.getString("members")), name).get(0);
    // Whatever befell one that stays in the meantime must still show.
    staying.forEach(table -> members.put(table, state.recorded().get(table)));
    comment(
        connection, members, state.complete() && resumable.test(state) ? state.pipelineId() : "");
    connection.setAutoCommit(true);
  }

  /** Records the pipeline for which the slot is held; an empty id says that it is held for none. */
  void assign(Connection connection, String pipelineId) throws SQLException {
    State state = beginChange(connection);
    if (!state.foreign()) {
      comment(connection, state.recorded(), pipelineId);
    }
    connection.setAutoCommit(true);
  }

  void drop(Connection connection) throws SQLException {
    Session.execute(connection, "DROP PUBLICATION IF EXISTS " + sql);
  }

  /** Opens a transaction in which no other thread or process of ours changes the publication. */
  private State beginChange(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    Session.query(
        connection,
        "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))",
        row -> true,
        "freshet publication " + name);
    return read(connection);
  }

  private static String options(Connection connection) throws SQLException {
    return "(publish = 'insert, update, delete, truncate', publish_via_partition_root = true"
        + (Relations.logsGeneratedColumns(connection)
            ? ", publish_generated_columns = stored)"
            : ")");
  }

  private void alter(Connection connection, String verb, List<Long> tables) throws SQLException {
    List<String> names = names(connection, tables);
    if (!names.isEmpty()) {
      Session.execute(
          connection,
          "ALTER PUBLICATION %s %s TABLE ONLY %s"
              .formatted(sql, verb, String.join(", ONLY ", names)));
    }
  }

  private void comment(Connection connection, Map<Long, Long> members, String pipelineId)
      throws SQLException {
    String tables =
        members.entrySet().stream()
            .map(member -> member.getKey() + ":" + member.getValue())
            .collect(Collectors.joining(","));
    String comment = PREFIX + "tables=" + tables + " pipeline=" + pipelineId;
    Session.execute(
        connection, "COMMENT ON PUBLICATION " + sql + " IS " + Connections.quoteLiteral(comment));
  }

  private State state(ResultSet row) throws SQLException {
    String text = Objects.toString(row.getString("comment"), "");
    Matcher comment = COMMENT.matcher(text);
    if (!ANY_FORMAT.matcher(text).lookingAt()) {
      return new State(sql, true, true, false, false, Map.of(), Map.of(), "");
    } else if (!comment.matches()) {
      throw new FreshetException(
          ErrorCode.SOURCE_MISCONFIGURED,
          "the source has a publication " + name + " that another release of Freshet created",
          "Choose another --name or, if nothing uses it, run:\nDROP PUBLICATION " + sql + ";");
    }
    return new State(
        sql,
        true,
        false,
        row.getBoolean("owned"),
        row.getBoolean("complete"),
        members(row.getString("members")),
        members(comment.group(1)),
        comment.group(2));
  }

  private static Optional<Storage> unwritablePart(Connection connection, long table)
      throws SQLException {
    return Storage.tree(connection, table).stream()
        .filter(Storage::isUnwritableIfPublished)
        .findFirst();
  }

  private static Map<Long, Long> members(String list) {
    Map<Long, Long> members = new TreeMap<>();
    for (String pair : list.split(",", -1)) {
      String[] numbers = pair.split(":", -1);
      if (numbers.length == 2) {
        members.put(Long.valueOf(numbers[0]), Long.valueOf(numbers[1]));
      }
    }
    return members;
  }

  private static List<Long> without(Set<Long> tables, Set<Long> others) {
    return tables.stream().filter(table -> !others.contains(table)).toList();
  }

  /** The names of those of the tables that exist. */
  private static List<String> names(Connection connection, List<Long> tables) throws SQLException {
    return Session.query(
        connection,
        "SELECT oid::regclass::text FROM pg_class WHERE oid = ANY (?::oid[]) ORDER BY oid",
        row -> row.getString(1),
        (Object) tables.stream().mapToLong(Long::longValue).toArray());
  }
}
