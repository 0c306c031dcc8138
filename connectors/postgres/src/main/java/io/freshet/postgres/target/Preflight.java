package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewTable;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds, without changing anything, what would keep a pipeline from writing its views. */
final class Preflight {
  private final TargetSession session;
  private final Bookkeeping bookkeeping;
  private final Ownership ownership;

  /** The statement that mends each missing privilege, and what it is for. */
  private final Map<String, String> grants = new LinkedHashMap<>();

  Preflight(TargetSession session, Bookkeeping bookkeeping, Ownership ownership) {
    this.session = session;
    this.bookkeeping = bookkeeping;
    this.ownership = ownership;
  }

  void check(List<ViewTable> views) throws SQLException {
    requireWritable();
    Map<TableName, ViewTable> tables = new LinkedHashMap<>();
    for (ViewTable view : views) {
      TableName table = ownership.place(view.name());
      requireOwnNames(table, view, tables.put(table, view));
    }
    needSchema(Bookkeeping.SCHEMA, "USAGE", "CREATE");
    needBookkeeping();
    for (TableName table : tables.keySet()) {
      needSchema(table.schema(), "USAGE");
      if (ownership.occupant(table).isEmpty()) {
        needSchema(table.schema(), "CREATE");
      }
    }
    // Without these the claims cannot even be read.
    requireGrants();
    boolean claims = bookkeeping.exists();
    for (Map.Entry<TableName, ViewTable> entry : tables.entrySet()) {
      checkTable(entry.getKey(), claims);
      requireFreeIndexNames(entry.getKey(), entry.getValue());
    }
    requireGrants();
  }

  private void requireWritable() throws SQLException {
    if (session.exists("SELECT WHERE pg_is_in_recovery()")) {
      throw new FreshetException(
          ErrorCode.TARGET_FAILED,
          "the target is a standby, and so read-only",
          "Give --target the URL of a primary server.");
    }
    if (session.exists("SELECT WHERE current_setting('transaction_read_only')::boolean")) {
      throw new FreshetException(
          ErrorCode.TARGET_FAILED,
          "the target is read-only for Freshet's role",
          session
              .strings(
                  """
                  SELECT format('ALTER ROLE %I IN DATABASE %I SET %s = off;',
                    current_user, current_database(), 'default_transaction_read_only')
                  """)
              .get(0));
    }
  }

  private static void requireOwnNames(
      TableName table, ViewTable view, @Nullable ViewTable namesake) {
    if (namesake != null) {
      throw new FreshetException(
          ErrorCode.BAD_VIEWS_FILE,
          "views %s and %s would share the table %s".formatted(namesake.name(), view.name(), table),
          "Rename one of them.");
    }
    if (table.schema().equals(Bookkeeping.SCHEMA)) {
      throw new FreshetException(
          ErrorCode.BAD_VIEWS_FILE,
          "view " + view.name() + " is in the schema that Freshet keeps for itself",
          "Put the view in another schema.");
    }
    if (view.columns().stream().anyMatch(column -> column.name().equals(Layout.HASH_COLUMN))) {
      throw new FreshetException(
          ErrorCode.BAD_VIEWS_FILE,
          "view %s has a column %s, a name that Freshet keeps for itself"
              .formatted(view.name(), Layout.HASH_COLUMN),
          "Leave the column out, or give it another name with AS.");
    }
  }

  private void checkTable(TableName table, boolean claims) throws SQLException {
    Optional<String> occupant = ownership.occupant(table);
    if (occupant.isEmpty()) {
      return;
    }
    Optional<Ownership.Claim> claim = claims ? ownership.claim(table) : Optional.empty();
    if (!ownership.isOurs(claim)) {
      throw Ownership.notOurs(table, occupant.get(), claim);
    }
    need(
        "own the table " + table,
        """
        SELECT format('ALTER TABLE %s OWNER TO %I;', oid::regclass, current_user)
        FROM pg_class WHERE oid = to_regclass(?) AND NOT pg_has_role(relowner, 'USAGE')
        """,
        quoteIdentifier(table));
  }

  private void requireFreeIndexNames(TableName table, ViewTable view) throws SQLException {
    for (ViewTable.Index index : view.indexes()) {
      String name = index.name();
      if (name != null && !Indexes.exists(session, table, name)) {
        TableName place = new TableName(table.schema(), name);
        Optional<String> occupant = ownership.occupant(place).filter(kind -> !kind.equals("type"));
        if (occupant.isPresent()) {
          throw new FreshetException(
              ErrorCode.TABLE_NOT_OURS,
              "the target's %s %s has the name of an index of view %s"
                  .formatted(occupant.get(), place, view.name()),
              "Give the index another name, or drop or rename that " + occupant.get() + ".");
        }
      }
    }
  }

  private void needSchema(String schema, String... privileges) throws SQLException {
    need(
        "create the schema " + schema,
        """
        SELECT format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
        WHERE NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = ?::name)
          AND NOT has_database_privilege(current_database(), 'CREATE')
        """,
        schema);
    need(
        "keep tables in the schema " + schema,
        """
        SELECT format('GRANT USAGE, CREATE ON SCHEMA %I TO %I;', nspname, current_user)
        FROM pg_namespace, unnest(?) AS privilege
        WHERE nspname = ?::name AND NOT has_schema_privilege(oid, privilege)
        """,
        privileges,
        schema);
  }

  private void needBookkeeping() throws SQLException {
    need(
        "write the tables of the schema _freshet",
        """
        SELECT format('GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %I TO %I;',
          nspname, current_user)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
          unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS privilege
        WHERE nspname = '_freshet' AND NOT has_table_privilege(c.oid, privilege)
          AND (relname = ANY (?) OR (relname = 'format' AND privilege = 'SELECT'))
        """,
        (Object) Bookkeeping.TABLES.toArray(String[]::new));
  }

  private void need(String purpose, String missingGrants, Object... parameters)
      throws SQLException {
    for (String grant : session.strings(missingGrants, parameters)) {
      grants.putIfAbsent(grant, purpose);
    }
  }

  private void requireGrants() {
    if (!grants.isEmpty()) {
      throw new FreshetException(
          ErrorCode.PRIVILEGE_MISSING,
          "Freshet's role in the target needs to " + String.join(", and to ", grants.values()),
          String.join("\n", grants.keySet()));
    }
  }
}
