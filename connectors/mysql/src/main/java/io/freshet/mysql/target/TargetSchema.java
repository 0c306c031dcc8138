package io.freshet.mysql.target;

import io.freshet.jdbc.engine.Description;
import io.freshet.jdbc.engine.Place;
import io.freshet.jdbc.engine.Refusal;
import io.freshet.jdbc.engine.Schema;
import io.freshet.jdbc.engine.Shape;
import io.freshet.jdbc.engine.Sql;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** DDL, which runs beside the transaction. */
final class TargetSchema extends Schema {
  /** Four columns of so many characters fit in an index. */
  private static final int KEY_PREFIX = 191;

  private final Wires wires;
  private final Server server;
  private final Definitions definitions;
  private final Switches switches;

  /** The tables that this transaction has used, and so holds against DDL. */
  private final Set<String> used = new HashSet<>();

  TargetSchema(Wires wires, Server server, Definitions definitions, Switches switches) {
    super(wires.main());
    this.wires = wires;
    this.server = server;
    this.definitions = definitions;
    this.switches = switches;
  }

  void begin(boolean writing) {
    used.clear();
    definitions.setCurrent(writing);
  }

  @Override
  public String name(Place table) {
    used.add(table.name());
    return physical(table);
  }

  private String physical(Place table) {
    return Sql.quote(switches.resolve(table.name()));
  }

  private Optional<Definitions.Definition> definition(Place table) throws SQLException {
    return definitions.of(switches.resolve(table.name()));
  }

  @Override
  public Optional<Description> describe(Place table) throws SQLException {
    return definition(table).map(Definitions.Definition::description);
  }

  @Override
  public List<Index> indexes(Place table) throws SQLException {
    return definition(table).map(Definitions.Definition::indexes).orElse(List.of());
  }

  @Override
  public List<String> dependents(Place table) throws SQLException {
    return sql.strings(
        """
        SELECT DISTINCT table_name FROM information_schema.referential_constraints
        WHERE unique_constraint_schema = DATABASE() AND referenced_table_name = ?
        """,
        table.name());
  }

  @Override
  public long count(Place table) throws SQLException {
    Sql counter = used.contains(table.name()) ? sql : wires.beside();
    return counter.patiently(
        () ->
            counter.query("SELECT count(*) FROM " + physical(table), row -> row.getLong(1)).get(0));
  }

  @Override
  public void create(Shape table, String mark, List<String> indexes, Loader loader)
      throws SQLException {
    Optional<Definitions.Definition> old = definition(table.place());
    if (old.isPresent()
        && (old.get().text().contains("\" FOREIGN KEY (")
            || !sql.strings(
                    "SELECT 1 FROM information_schema.triggers WHERE event_object_schema = DATABASE() AND event_object_table = ?",
                    table.place().name())
                .isEmpty())) {
      throw new Refusal(
          "must be created anew, and would lose its triggers or foreign keys",
          "Drop those, and create them again once the view is live.");
    }
    Place built =
        new Place("", switches.replace(table.place().name(), markOfIdle(table.place()), mark));
    String number =
        table.primary()
            ? ""
            : ", "
                + Shape.NUMBER
                + " bigint NOT NULL AUTO_INCREMENT"
                + server.invisible()
                + ", PRIMARY KEY ("
                + Shape.NUMBER
                + ")";
    wires.ddl(
        "CREATE TABLE %s (%s%s) %s COMMENT='%s'"
            .formatted(
                physical(built), hiding(table).definitions(), number, options(), comment(mark)));
    loader.load(new TargetRows(wires.beside(), server, this::physical), table.at(built));
    // A reader whose snapshot is older than a rebuild is told so. Without one it would miss rows.
    wires.ddl("ALTER TABLE " + physical(built) + " FORCE" + keyIndex(table));
    for (String index : indexes) {
      addIndex(built, index);
    }
  }

  /** Where the key cannot be the primary one, readers still find rows by its start. */
  private static String keyIndex(Shape table) {
    List<Shape.Field> key =
        table.select(table.key()).stream()
            .limit(4)
            .takeWhile(
                field ->
                    field.storage().type().matches("longtext|varchar.*")
                        || TargetTypes.keyBytes(field.storage()) <= 4 * KEY_PREFIX)
            .toList();
    return table.primary() || key.isEmpty()
        ? ""
        : ", ADD KEY "
            + Place.RESERVED
            + "_key ("
            + Shape.list(
                key,
                ", ",
                field ->
                    field.quoted()
                        + (TargetTypes.keyBytes(field.storage()) > 4 * KEY_PREFIX
                            ? "(" + KEY_PREFIX + ")"
                            : ""))
            + ")";
  }

  private Shape hiding(Shape table) {
    return new Shape(
        table.place(),
        table.fields().stream().map(this::hiding).toList(),
        table.key(),
        table.primary(),
        table.lookup());
  }

  private Shape.Field hiding(Shape.Field field) {
    return Shape.HIDDEN.contains(field.name())
        ? new Shape.Field(
            field.name(), field.storage().withClause(field.storage().clause() + server.invisible()))
        : field;
  }

  /**
   * The mark of a table that is to go. Setting its comment anew fails if a reader holds the table,
   * which is better learnt before the commit than after it.
   */
  private @Nullable String markOfIdle(Place table) throws SQLException {
    String mark = describe(table).map(Description::mark).orElse(null);
    if (mark != null && !used.contains(table.name())) {
      wires.ddl("ALTER TABLE %s COMMENT='%s'".formatted(physical(table), comment(mark)));
    }
    return mark;
  }

  @Override
  public void createOwn(List<Shape> tables, Work then) throws SQLException {
    wires.exclusively(
        "bookkeeping",
        () -> {
          switches.createJournal();
          for (Shape table : tables) {
            sql.execute(
                "CREATE TABLE IF NOT EXISTS %s (%s) %s"
                    .formatted(physical(table.place()), table.definitions(), options()));
          }
          then.run();
        });
  }

  private String options() {
    return "ENGINE=InnoDB ROW_FORMAT=DYNAMIC COLLATE=" + server.exactCollation();
  }

  @Override
  public void drop(Place table) throws SQLException {
    switches.drop(table.name(), markOfIdle(table));
  }

  @Override
  public String clause(Place table, String name, boolean unique, String definition) {
    return (unique ? "UNIQUE KEY " : "KEY ") + Sql.quote(name) + " " + definition;
  }

  @Override
  protected void runIndex(Place table, String clause) throws SQLException {
    alter(table, "ADD " + clause);
  }

  @Override
  public void dropIndex(Place table, String index) throws SQLException {
    alter(table, "DROP KEY " + Sql.quote(index));
  }

  @Override
  public void addColumn(Place table, Shape.Field field) throws SQLException {
    alter(table, "ADD " + hiding(field).definition());
  }

  @Override
  public void dropColumn(Place table, String column) throws SQLException {
    alter(table, "DROP " + Sql.quote(column));
  }

  private void alter(Place table, String action) throws SQLException {
    wires.ddl("ALTER TABLE " + physical(table) + " " + action);
  }
}
