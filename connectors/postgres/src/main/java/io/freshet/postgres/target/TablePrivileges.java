package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The privileges that others hold on a table and on its columns. */
record TablePrivileges(List<TablePrivileges.Grant> grants) {
  /** One privilege. The grantee is quoted; the column is null for the whole table. */
  record Grant(String privilege, @Nullable String column, String grantee, boolean grantable) {}

  static TablePrivileges on(TargetSession session, String table) throws SQLException {
    return new TablePrivileges(
        session.query(
            """
            SELECT privilege_type, attname,
              CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, is_grantable
            FROM pg_class c,
              LATERAL (SELECT NULL::name, c.relacl
                UNION ALL
                SELECT attname, attacl FROM pg_attribute
                WHERE attrelid = c.oid AND NOT attisdropped) AS lists (attname, acl),
              aclexplode(acl)
            WHERE c.oid = to_regclass(?) AND grantee <> c.relowner
            """,
            row ->
                new Grant(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)),
            table));
  }

  /** Gives a new table just these, whatever the default privileges gave it. */
  void restore(TargetSession session, String table, Set<String> columns) throws SQLException {
    for (Grant given : on(session, table).grants()) {
      session.execute("REVOKE ALL ON " + table + " FROM " + given.grantee());
    }
    for (Grant grant : grants) {
      String column = grant.column();
      if (column == null || columns.contains(column)) {
        session.execute(
            "GRANT %s%s ON %s TO %s%s"
                .formatted(
                    grant.privilege(),
                    column == null ? "" : " (" + quoteIdentifier(column) + ")",
                    table,
                    grant.grantee(),
                    grant.grantable() ? " WITH GRANT OPTION" : ""));
      }
    }
  }
}
