package io.freshet.postgres.source;

import io.freshet.core.catalog.Table;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.jdbc.SharedConnection.Work;
import io.freshet.postgres.Connections;
import io.freshet.postgres.catalog.Storage;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what would stop a capture, and the statements that mend it. It changes nothing. */
final class Checks {
  private static final String SERVER =
      """
      SELECT current_setting('wal_level') AS wal_level, pg_is_in_recovery() AS standby,
        current_setting('max_replication_slots')::integer AS slots,
        (SELECT count(*) FROM pg_replication_slots) AS slots_used,
        current_setting('max_wal_senders')::integer AS senders,
        (SELECT count(*) FROM pg_stat_replication) AS senders_used,
        quote_ident(current_user) AS role,
        has_database_privilege(current_database(), 'CREATE') AS may_create,
        EXISTS (SELECT FROM pg_roles
          WHERE (rolname = current_user AND (rolsuper OR rolreplication))
            OR (rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER'))) AS may_replicate
      """;

  private static final String TABLE =
      """
      SELECT relnamespace::regnamespace::text AS schema,
        has_schema_privilege(relnamespace, 'USAGE') AS may_use,
        has_table_privilege(oid, 'SELECT') AS may_read,
        pg_has_role(relowner, 'USAGE') AS owns, row_security_active(oid) AS filtered
      FROM pg_class WHERE oid = ?::oid
      """;

  /** The kinds of fault, in the order in which they are to be mended. */
  private enum Kind {
    SETTING(ErrorCode.SOURCE_MISCONFIGURED, "Run this as a superuser, then restart PostgreSQL:"),
    PRIVILEGE(ErrorCode.PRIVILEGE_MISSING, "Run this as a superuser:"),
    IDENTITY(ErrorCode.REPLICA_IDENTITY_NEEDED, "Pass --prepare-source, or run this yourself:");

    private final ErrorCode code;
    private final String advice;

    Kind(ErrorCode code, String advice) {
      this.code = code;
      this.advice = advice;
    }
  }

  private record Fault(Kind kind, String message, String statements) {}

  private final Connection connection;
  private final Connections connections;

  /** The faults that are mended by more than running a statement. */
  private final List<FreshetException> refusals = new ArrayList<>();

  private final Set<Fault> faults = new LinkedHashSet<>();

  /** Looks for every fault. Who is reading the slot is none. */
  Checks(
      Connection connection,
      Connections connections,
      Slot slot,
      Publication publication,
      List<Table> tables,
      boolean mayAlter)
      throws SQLException {
    this.connection = connection;
    this.connections = connections;
    Optional<Slot.State> held = unlessRefused(slot::read).flatMap(state -> state);
    boolean read = slot.wasReadByUs() || held.filter(state -> state.reader() != 0).isPresent();
    // A new pipeline also needs room for the temporary slot of a later load.
    server(held.isPresent() ? 0 : 2, read ? 0 : held.isPresent() ? 1 : 2);
    List<Candidate> candidates = Candidate.survey(connection, publication.name(), tables);
    privileges(candidates, publication, mayAlter);
    tables(candidates, mayAlter);
  }

  /** Each fault by itself. */
  List<FreshetException> all() {
    return Stream.concat(refusals.stream(), faults.stream().map(fault -> report(List.of(fault))))
        .toList();
  }

  /** Throws the first fault, together with the others of its kind. */
  void requireNone() {
    if (!refusals.isEmpty()) {
      throw refusals.get(0);
    } else if (!faults.isEmpty()) {
      Kind first = faults.iterator().next().kind();
      throw report(faults.stream().filter(fault -> fault.kind() == first).toList());
    }
  }

  private <T> Optional<T> unlessRefused(Work<T> work) throws SQLException {
    try {
      return Optional.of(work.run(connection));
    } catch (FreshetException e) {
      refusals.add(e);
      return Optional.empty();
    }
  }

  /**
   * Checks the settings.
   *
   * @param newSlots how many further slots there must be room for
   * @param newSenders how many further replication connections there must be room for
   */
  private void server(int newSlots, int newSenders) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(SERVER);
        ResultSet server = query.executeQuery()) {
      server.next();
      if (server.getBoolean("standby")) {
        refusals.add(
            new FreshetException(
                ErrorCode.SOURCE_MISCONFIGURED,
                connections + " is a standby",
                "Name the primary."));
      }
      String level = server.getString("wal_level");
      if (!level.equals("logical")) {
        add(
            Kind.SETTING,
            "wal_level is " + level + ", not logical",
            "ALTER SYSTEM SET wal_level = logical;");
      }
      room("max_replication_slots", server.getInt("slots"), server.getInt("slots_used"), newSlots);
      room("max_wal_senders", server.getInt("senders"), server.getInt("senders_used"), newSenders);
    }
  }

  /** Checks that we may read the log and the tables, and change what has to change. */
  private void privileges(List<Candidate> tables, Publication publication, boolean mayAlter)
      throws SQLException {
    Publication.State state = unlessRefused(publication::read).orElseGet(publication::absent);
    String role;
    boolean mayCreate;
    try (PreparedStatement query = connection.prepareStatement(SERVER);
        ResultSet server = query.executeQuery()) {
      server.next();
      role = server.getString("role");
      if (!server.getBoolean("may_replicate")) {
        add(Kind.PRIVILEGE, role + " may not read the log", Grants.replication(connection));
      }
      mayCreate = server.getBoolean("may_create");
    }
    if (state.exists() && !state.foreign() && !state.owned()) {
      add(
          Kind.PRIVILEGE,
          role + " does not own the publication",
          "ALTER PUBLICATION %s OWNER TO %s;".formatted(state.sql(), role));
    }
    for (Candidate table : tables) {
      if (!table.tree().isEmpty()) {
        boolean adds =
            state.exists() && !state.foreign() && !state.members().containsKey(table.root().oid());
        mayCreate &= access(role, table.root(), true, adds);
      }
    }
    if (!state.exists() && !mayCreate) {
      add(
          Kind.PRIVILEGE,
          "there is no publication %s, and to create it %s needs to own the tables and to have CREATE on the database"
              .formatted(publication.name(), role),
          String.join("\n", publication.creation(connection, tables)));
      return;
    }
    for (Candidate table : tables) {
      for (Storage part : mayAlter ? table.lacking() : List.<Storage>of()) {
        if (!access(role, part, false, false)) {
          add(
              Kind.PRIVILEGE,
              "only the owner of " + part.sql() + " may give it a replica identity",
              String.join("\n", table.alterations()));
        }
      }
    }
  }

  /** Checks that the tables can be published without breaking the application's writes. */
  private void tables(List<Candidate> tables, boolean mayAlter) {
    for (Candidate table : tables) {
      Candidate.Obstacle obstacle = table.obstacle();
      if (obstacle != null) {
        refusals.add(new FreshetException(obstacle.code(), obstacle.message(), obstacle.fix()));
      } else if (!mayAlter && !table.lacking().isEmpty()) {
        add(
            Kind.IDENTITY,
            table.name() + " has no key by which the log can name its rows",
            String.join("\n", table.alterations()));
      }
    }
  }

  /** Notes what we lack on a table, and returns whether we own it. */
  private boolean access(String role, Storage table, boolean reads, boolean changes)
      throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(TABLE)) {
      query.setLong(1, table.oid());
      ResultSet row = query.executeQuery();
      if (!row.next()) {
        return true;
      }
      String schema = row.getString("schema");
      if (!row.getBoolean("may_use")) {
        add(
            Kind.PRIVILEGE,
            role + " may not use the schema " + schema,
            "GRANT USAGE ON SCHEMA %s TO %s;".formatted(schema, role));
      }
      if (reads && !row.getBoolean("may_read")) {
        add(
            Kind.PRIVILEGE,
            role + " may not read " + table.sql(),
            "GRANT SELECT ON %s TO %s;".formatted(table.sql(), role));
      }
      if (reads && row.getBoolean("filtered")) {
        add(
            Kind.PRIVILEGE,
            "row-level security would hide rows of " + table.sql(),
            "ALTER ROLE " + role + " BYPASSRLS;");
      }
      if (changes && !row.getBoolean("owns")) {
        add(
            Kind.PRIVILEGE,
            "only the owner of " + table.sql() + " may publish it",
            "ALTER TABLE %s OWNER TO %s;".formatted(table.sql(), role));
      }
      return row.getBoolean("owns");
    }
  }

  private void room(String setting, int limit, int used, int wanted) {
    if (used + wanted > limit) {
      add(
          Kind.SETTING,
          "%s is %d, with %d in use and %d more needed".formatted(setting, limit, used, wanted),
          "ALTER SYSTEM SET %s = %d;".formatted(setting, Math.max(10, used + 4)));
    }
  }

  private void add(Kind kind, String message, String statements) {
    faults.add(new Fault(kind, message, statements));
  }

  private FreshetException report(List<Fault> alike) {
    Kind kind = alike.get(0).kind();
    return new FreshetException(
        kind.code,
        "on "
            + connections
            + ", "
            + alike.stream().map(Fault::message).collect(Collectors.joining("; ")),
        kind.advice
            + "\n"
            + alike.stream().map(Fault::statements).distinct().collect(Collectors.joining("\n")));
  }
}
