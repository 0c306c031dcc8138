package io.freshet.postgres.source;

import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.postgres.Connections;
import io.freshet.postgres.catalog.Storage;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds what would stop a capture, and the statements that mend it. It changes nothing. */
final class Checks {
  private static final String SERVER =
      """
      SELECT current_setting('wal_level') AS wal_level, pg_is_in_recovery() AS standby,
        current_setting('max_replication_slots')::integer AS slots,
        (SELECT count(*) FROM pg_replication_slots) AS slots_used,
        current_setting('max_wal_senders')::integer AS senders,
        (SELECT count(*) FROM pg_stat_replication) AS senders_used,
        quote_ident(current_user) AS role, quote_ident(current_database()) AS database,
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

  private final Connection connection;
  private final Connections connections;
  private final Set<String> faults = new LinkedHashSet<>();
  private final Set<String> statements = new LinkedHashSet<>();

  Checks(Connection connection, Connections connections) {
    this.connection = connection;
    this.connections = connections;
  }

  /**
   * Checks the settings.
   *
   * @param newSlots how many further slots there must be room for
   * @param newSenders how many further replication connections there must be room for
   */
  void server(int newSlots, int newSenders) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(SERVER);
        ResultSet server = query.executeQuery()) {
      server.next();
      if (server.getBoolean("standby")) {
        throw new FreshetException(
            ErrorCode.SOURCE_MISCONFIGURED, connections + " is a standby", "Name the primary.");
      }
      String level = server.getString("wal_level");
      if (!level.equals("logical")) {
        add("wal_level is " + level + ", not logical", "ALTER SYSTEM SET wal_level = logical;");
      }
      room("max_replication_slots", server.getInt("slots"), server.getInt("slots_used"), newSlots);
      room("max_wal_senders", server.getInt("senders"), server.getInt("senders_used"), newSenders);
    }
    report(ErrorCode.SOURCE_MISCONFIGURED, "Run this as a superuser, then restart PostgreSQL:");
  }

  /** Checks that we may read the log and the tables, and change what has to change. */
  void privileges(List<Candidate> tables, Publication.State publication, boolean mayAlter)
      throws SQLException {
    String role;
    try (PreparedStatement query = connection.prepareStatement(SERVER);
        ResultSet server = query.executeQuery()) {
      server.next();
      role = server.getString("role");
      if (!server.getBoolean("may_replicate")) {
        add(role + " may not read the log", "ALTER ROLE " + role + " REPLICATION;");
      }
      if (!publication.exists() && !server.getBoolean("may_create")) {
        add(
            role + " may not create a publication",
            "GRANT CREATE ON DATABASE %s TO %s;".formatted(server.getString("database"), role));
      }
    }
    if (publication.exists() && !publication.owned()) {
      add(
          role + " does not own the publication",
          "ALTER PUBLICATION %s OWNER TO %s;".formatted(publication.sql(), role));
    }
    for (Candidate table : tables) {
      if (table.obstacle() == null) {
        boolean published = publication.members().containsKey(table.root().oid());
        access(role, table.root(), true, !published);
        for (Storage part : mayAlter ? table.lacking() : List.<Storage>of()) {
          access(role, part, false, true);
        }
      }
    }
    report(ErrorCode.PRIVILEGE_MISSING, "Run this as a superuser:");
  }

  /** Checks that the tables can be published without breaking the application's writes. */
  void tables(List<Candidate> tables, boolean mayAlter) {
    for (Candidate table : tables) {
      Candidate.Obstacle obstacle = table.obstacle();
      if (obstacle != null) {
        throw new FreshetException(ErrorCode.NOT_FAST, obstacle.message(), obstacle.fix());
      }
      if (!mayAlter && !table.lacking().isEmpty()) {
        faults.add(table.name() + " has no key by which the log can name its rows");
        statements.addAll(table.alterations());
      }
    }
    report(ErrorCode.REPLICA_IDENTITY_NEEDED, "Pass --prepare-source, or run this yourself:");
  }

  private void access(String role, Storage table, boolean reads, boolean changes)
      throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(TABLE)) {
      query.setLong(1, table.oid());
      ResultSet row = query.executeQuery();
      if (!row.next()) {
        return;
      }
      String schema = row.getString("schema");
      if (!row.getBoolean("may_use")) {
        add(
            role + " may not use the schema " + schema,
            "GRANT USAGE ON SCHEMA %s TO %s;".formatted(schema, role));
      }
      if (reads && !row.getBoolean("may_read")) {
        add(
            role + " may not read " + table.sql(),
            "GRANT SELECT ON %s TO %s;".formatted(table.sql(), role));
      }
      if (reads && row.getBoolean("filtered")) {
        add(
            "row-level security would hide rows of " + table.sql(),
            "ALTER ROLE " + role + " BYPASSRLS;");
      }
      if (changes && !row.getBoolean("owns")) {
        add(
            "only the owner of " + table.sql() + " may publish it",
            "ALTER TABLE %s OWNER TO %s;".formatted(table.sql(), role));
      }
    }
  }

  private void room(String setting, int limit, int used, int wanted) {
    if (used + wanted > limit) {
      add(
          "%s is %d, with %d in use and %d more needed".formatted(setting, limit, used, wanted),
          "ALTER SYSTEM SET %s = %d;".formatted(setting, Math.max(10, used + 4)));
    }
  }

  private void add(String fault, String statement) {
    faults.add(fault);
    statements.add(statement);
  }

  private void report(ErrorCode code, String advice) {
    if (!faults.isEmpty()) {
      throw new FreshetException(
          code,
          "on " + connections + ", " + String.join("; ", faults),
          advice + "\n" + String.join("\n", statements));
    }
  }
}
