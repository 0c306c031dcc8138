package io.freshet.postgres.source;

import io.freshet.core.catalog.Table;
import io.freshet.postgres.Session;
import io.freshet.postgres.catalog.Relations;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** What an administrator runs so that a role which owns nothing can capture some tables. */
final class Grants {
  private static final String REPLICATION =
      """
      SELECT format(CASE WHEN to_regrole('rds_replication') IS NULL
        THEN 'ALTER ROLE %I REPLICATION;' ELSE 'GRANT rds_replication TO %I;' END, current_user)
      """;

  private static final String READING =
      """
      SELECT statement FROM pg_class, LATERAL (VALUES
        (1, CASE WHEN relrowsecurity THEN format('ALTER ROLE %I BYPASSRLS;', current_user) END),
        (2, format('GRANT USAGE ON SCHEMA %s TO %I;', relnamespace::regnamespace, current_user)),
        (3, format('GRANT SELECT ON %s.%I TO %I;', relnamespace::regnamespace, relname, current_user))
      ) AS statements (place, statement)
      WHERE oid = ANY (?::oid[]) AND statement IS NOT NULL GROUP BY place, statement ORDER BY place, 1
      """;

  private Grants() {}

  static String replication(Connection connection) throws SQLException {
    return Session.query(connection, REPLICATION, row -> row.getString(1)).get(0);
  }

  static List<String> all(Connection connection, Publication publication, List<Table> tables)
      throws SQLException {
    List<String> statements = new ArrayList<>(List.of(replication(connection)));
    statements.addAll(
        Session.query(
            connection,
            READING,
            row -> row.getString(1),
            (Object) tables.stream().mapToLong(Relations::oid).toArray()));
    statements.addAll(
        publication.creation(connection, Candidate.survey(connection, publication.name(), tables)));
    return statements;
  }
}
