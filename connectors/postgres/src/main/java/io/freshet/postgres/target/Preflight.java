package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.core.catalog.TableName;
import io.freshet.core.error.ErrorCode;
import io.freshet.core.error.FreshetException;
import io.freshet.core.target.ViewName;
import io.freshet.core.target.ViewTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds, without changing anything, what would keep a pipeline from writing its views. */
final class Preflight {
  /** A name that MySQL allows is cut to fit. A longer one is a mistake. */
  private static final int LONGEST_SOURCE_NAME = 64;

  private final TargetSession session;
  private final Ownership ownership;
  private final List<FreshetException> faults = new ArrayList<>();
  private final Map<TableName, ViewName> users = new HashMap<>();

  /** The statement that mends each missing privilege, and what it is for. */
  private final Map<String, String> grants = new LinkedHashMap<>();

  Preflight(TargetSession session, String pipeline) {
    this.session = session;
    this.ownership = new Ownership(session, pipeline);
  }

  /** All missing privileges make one fault, which comes last. */
  List<FreshetException> faults(List<ViewTable> views) throws SQLException {
    collect(this::requireWritable);
    needSchema(Bookkeeping.SCHEMA, "USAGE", "CREATE");
    needBookkeeping();
    // Without these privileges the claims cannot even be read.
    boolean claims = grants.isEmpty() && collect(() -> new Bookkeeping(session).exists());
    for (ViewTable view : views) {
      collect(() -> checkView(view, claims));
    }
    if (!grants.isEmpty()) {
      faults.add(
          new FreshetException(
              ErrorCode.PRIVILEGE_MISSING,
              "Freshet's role in the target needs to " + String.join(", and to ", grants.values()),
              String.join("\n", grants.keySet())));
    }
    return faults;
  }

  /** Notes the fault that a check throws, and returns whether there was none. */
  private boolean collect(TargetSession.Work check) throws SQLException {
    try {
      check.run();
      return true;
    } catch (FreshetException e) {
      faults.add(e);
      return false;
    }
  }

  private void checkView(ViewTable view, boolean claims) throws SQLException {
    requireStorableName(view.name());
    TableName table = ownership.place(view.name());
    collect(() -> requireOwnColumns(view));
    boolean visible = needSchema(table.schema(), "USAGE");
    checkTable(view, table, Ownership.Kind.of(view), visible, claims);
    if (view.keepDeltasMillis() > 0) {
      checkTable(view, DeltaTable.beside(table), Ownership.Kind.DELTAS, visible, claims);
    }
    if (view.prebuilt() && (visible || ownership.occupant(table).isEmpty())) {
      collect(() -> Prebuilt.requireFit(session, ownership, table, new RowLayout(view)));
    }
    for (ViewTable.Index index : view.indexes()) {
      collect(() -> requireFreeName(table, view, index));
    }
  }

  private void checkTable(
      ViewTable view, TableName table, Ownership.Kind kind, boolean visible, boolean claims)
      throws SQLException {
    if (!collect(() -> requireOwnName(view.name(), table))) {
      return;
    }
    // An index, too, takes the privilege to create.
    if (kind == Ownership.Kind.PREBUILT || ownership.occupant(table).isEmpty()) {
      needSchema(table.schema(), "CREATE");
    }
    if (visible && claims && collect(() -> ownership.requireAvailable(table, kind))) {
      need("own the table " + table, Ownership.TAKE_OVER, quoteIdentifier(table));
    }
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

  /** A view's record bears its name, and is written along with those of other views. */
  private void requireStorableName(ViewName view) throws SQLException {
    try {
      session.contained(() -> session.exists("SELECT ?::text", view.toString()));
    } catch (Refusal e) {
      throw badView(
          "the target's encoding cannot hold the name of view " + view,
          "Rename the view, or use a target whose encoding is UTF8.");
    }
  }

  private void requireOwnName(ViewName view, TableName table) {
    ViewName namesake = users.put(table, view);
    if (namesake != null) {
      throw badView(
          "views %s and %s would share the table %s".formatted(namesake, view, table),
          "Rename one of them.");
    }
    if (table.schema().equals(Bookkeeping.SCHEMA)) {
      throw badView(
          "view " + view + " is in the schema that Freshet keeps for itself",
          "Put the view in another schema.");
    }
    if (view.name().length() > LONGEST_SOURCE_NAME
        || table.name().getBytes(UTF_8).length > RowLayout.LONGEST_NAME_BYTES) {
      throw badView(
          "view %s needs a table %s, whose name is longer than %d bytes"
              .formatted(view, table, RowLayout.LONGEST_NAME_BYTES),
          "Give the view a shorter name.");
    }
  }

  private static void requireOwnColumns(ViewTable view) {
    RowLayout layout = new RowLayout(view);
    Set<String> names = new HashSet<>();
    for (int cell : layout.viewCells()) {
      String name = layout.columnName(cell);
      if (!names.add(name)) {
        throw badView(
            "view %s has two columns whose names start with %s, and the target keeps only %d bytes of a name"
                .formatted(view.name(), name, RowLayout.LONGEST_NAME_BYTES),
            "Give one of them a shorter name with AS.");
      }
      if (name.equals(RowLayout.HASH_COLUMN)
          || (view.keepDeltasMillis() > 0 && DeltaTable.OWN_NAMES.contains(name))) {
        throw badView(
            "view %s has a column %s, a name that Freshet keeps for itself"
                .formatted(view.name(), name),
            "Leave the column out, or give it another name with AS.");
      }
    }
  }

  private static FreshetException badView(String message, String fix) {
    return new FreshetException(ErrorCode.BAD_VIEWS_FILE, message, fix);
  }

  private void requireFreeName(TableName table, ViewTable view, ViewTable.Index index)
      throws SQLException {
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

  /** Returns false if the schema is there and we lack one of the privileges. */
  private boolean needSchema(String schema, String... privileges) throws SQLException {
    need(
        "create the schema " + schema,
        """
        SELECT format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
        WHERE NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = ?::name)
          AND NOT has_database_privilege(current_database(), 'CREATE')
        """,
        schema);
    return need(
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

  /** Notes the statements that a query gives, and returns whether there were none. */
  private boolean need(String purpose, String missingGrants, Object... parameters)
      throws SQLException {
    List<String> missing = session.strings(missingGrants, parameters);
    missing.forEach(grant -> grants.putIfAbsent(grant, purpose));
    return missing.isEmpty();
  }
}
