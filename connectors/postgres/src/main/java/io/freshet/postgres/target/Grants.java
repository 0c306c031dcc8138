package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.target.ViewTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** What an administrator runs so that a role without privileges can keep some views. */
final class Grants {
  private Grants() {}

  static List<String> statements(TargetSession session, List<ViewTable> views) throws SQLException {
    String role = session.strings("SELECT quote_ident(current_user)").get(0);
    // A schema that the role may not use yet is not on its search path.
    String usual = session.strings("SELECT coalesce(current_schema(), 'public')").get(0);
    Set<String> schemas = new LinkedHashSet<>(List.of(Bookkeeping.SCHEMA));
    List<String> adoptions = new ArrayList<>();
    for (ViewTable view : views) {
      String schema = Objects.requireNonNullElse(view.name().schema(), usual);
      schemas.add(schema);
      if (view.prebuilt()) {
        adoptions.add(
            "ALTER TABLE %s OWNER TO %s;"
                .formatted(quoteIdentifier(schema, view.name().name()), role));
      }
    }
    List<String> statements = new ArrayList<>();
    for (String schema : schemas) {
      statements.add("CREATE SCHEMA IF NOT EXISTS " + quoteIdentifier(schema) + ";");
      statements.add(
          "GRANT USAGE, CREATE ON SCHEMA %s TO %s;".formatted(quoteIdentifier(schema), role));
    }
    statements.add(
        "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA _freshet TO " + role + ";");
    statements.addAll(adoptions);
    return statements;
  }
}
