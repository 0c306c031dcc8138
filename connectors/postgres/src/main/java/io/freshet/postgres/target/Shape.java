package io.freshet.postgres.target;

import static io.freshet.postgres.Connections.quoteIdentifier;

import io.freshet.core.catalog.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Gives a table of ours the columns that it should have. Freshet's own may be anywhere among them.
 */
final class Shape {
  private final TargetSession session;
  private final String table;
  private final List<TargetColumn> wanted;
  private final Set<String> own;
  private final int fillFactor;

  Shape(
      TargetSession session,
      TableName table,
      List<TargetColumn> wanted,
      Set<String> own,
      int fillFactor) {
    this.session = session;
    this.table = quoteIdentifier(table);
    this.wanted = wanted;
    this.own = own;
    this.fillFactor = fillFactor;
  }

  void create() throws SQLException {
    session.execute(
        TargetColumn.createTable(table, wanted) + " WITH (fillfactor = " + fillFactor + ")");
  }

  boolean fits() throws SQLException {
    List<TargetColumn> present = TargetColumn.of(session, table);
    return keepsOrder(present) && Set.copyOf(present).equals(Set.copyOf(wanted));
  }

  /**
   * Empties the table and changes its columns, in place if it can.
   *
   * @param beforeAltering runs on the empty table, unless that is created anew
   */
  void change(TargetSession.Work beforeAltering) throws SQLException {
    List<TargetColumn> present = TargetColumn.of(session, table);
    if (keepsOrder(present)) {
      session.execute("DELETE FROM ONLY " + table);
      beforeAltering.run();
      alter(present);
    } else {
      recreate();
    }
  }

  private void recreate() throws SQLException {
    if (session.exists(
        "SELECT FROM pg_class WHERE oid = to_regclass(?) AND relrowsecurity", table)) {
      throw new Refusal(
          "must be created anew for its new order of columns, and would lose its row security",
          "Keep the columns in their order and add new ones at the end, or drop the table and"
              + " set up its policies again once the view is live.");
    }
    TablePrivileges privileges = TablePrivileges.on(session, table);
    session.execute("DROP TABLE " + table);
    create();
    privileges.restore(
        session, table, Set.copyOf(wanted.stream().map(TargetColumn::name).toList()));
  }

  private void alter(List<TargetColumn> present) throws SQLException {
    List<String> actions = new ArrayList<>();
    for (TargetColumn column : present) {
      if (wanted.stream().noneMatch(kept -> kept.name().equals(column.name()))) {
        actions.add("DROP " + quoteIdentifier(column.name()));
      }
    }
    for (TargetColumn column : wanted) {
      String name = quoteIdentifier(column.name());
      if (present.stream().noneMatch(kept -> kept.name().equals(column.name()))) {
        actions.add("ADD " + name + " " + column.definition());
      } else if (!present.contains(column)) {
        actions.add("ALTER " + name + " TYPE " + column.definition() + " USING NULL");
      }
    }
    if (!actions.isEmpty()) {
      session.execute("ALTER TABLE " + table + " " + String.join(", ", actions));
    }
  }

  /** Whether dropping columns and appending others can give the wanted order. */
  private boolean keepsOrder(List<TargetColumn> present) {
    List<String> names = viewNames(wanted);
    List<String> kept = viewNames(present).stream().filter(names::contains).toList();
    return kept.equals(names.subList(0, kept.size()));
  }

  private List<String> viewNames(List<TargetColumn> columns) {
    return columns.stream().map(TargetColumn::name).filter(name -> !own.contains(name)).toList();
  }
}
