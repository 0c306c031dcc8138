package io.freshet.jdbc.engine;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A database's catalog and DDL. The defaults suit one whose DDL is part of a transaction, and whose
 * CREATE INDEX is the standard one.
 */
public abstract class Schema {
  /** Fills a table that nobody sees yet. */
  public interface Loader {
    void load(Rows rows, Shape table) throws SQLException;
  }

  /** Statements that belong together. */
  public interface Work {
    void run() throws SQLException;
  }

  /**
   * An index that exists.
   *
   * @param columns "" stands for an expression
   * @param clause as {@link #clause} gives it; null for one that cannot be added to another table
   */
  public record Index(String name, boolean unique, List<String> columns, @Nullable String clause) {
    /** Whether its columns are just these, in any order. */
    public boolean isOn(List<Shape.Field> fields) {
      return Set.copyOf(columns)
          .equals(fields.stream().map(Shape.Field::name).collect(Collectors.toSet()));
    }
  }

  /** Starts the comment of each table that Freshet keeps. */
  public static final String MARK = "Kept by Freshet as ";

  private static final Pattern MARKED = Pattern.compile(MARK + "([0-9a-f]{16})");

  protected final Sql sql;

  protected Schema(Sql sql) {
    this.sql = sql;
  }

  /** A table's name as SQL writes it. */
  public String name(Place table) {
    return Sql.quote(table.name());
  }

  /** Empty if nothing bears the name. */
  public abstract Optional<Description> describe(Place table) throws SQLException;

  public abstract List<Index> indexes(Place table) throws SQLException;

  /** The tables whose foreign keys refer to this one. */
  public abstract List<String> dependents(Place table) throws SQLException;

  /**
   * Creates, indexes and fills a table in place of any that has its name. Others see it once the
   * transaction commits.
   *
   * @param mark for {@link Description#mark}
   * @param indexes as {@link #clause} gives them
   */
  public abstract void create(Shape table, String mark, List<String> indexes, Loader loader)
      throws SQLException;

  /**
   * Creates those of Freshet's own tables that are missing and runs the work, one process at a
   * time.
   */
  public abstract void createOwn(List<Shape> tables, Work then) throws SQLException;

  public long count(Place table) throws SQLException {
    return sql.query("SELECT count(*) FROM " + name(table), row -> row.getLong(1)).get(0);
  }

  public void drop(Place table) throws SQLException {
    sql.execute("DROP TABLE " + name(table));
  }

  /** What adds an index to a table. */
  public String clause(Place table, String name, boolean unique, String definition) {
    return "CREATE %sINDEX %s ON %s %s"
        .formatted(unique ? "UNIQUE " : "", Sql.quote(name), name(table), definition);
  }

  /** Adds an index, and says which one it was if the target rejects it. */
  public final void addIndex(Place table, String clause) throws SQLException {
    try {
      runIndex(table, clause);
    } catch (SQLException e) {
      throw new RejectedIndex(clause, e);
    }
  }

  protected void runIndex(Place table, String clause) throws SQLException {
    sql.execute(clause);
  }

  public void dropIndex(Place table, String index) throws SQLException {
    sql.execute("DROP INDEX " + name(new Place(table.schema(), index)));
  }

  /** Adds a column of Freshet's own, which is NULL in each row. */
  public void addColumn(Place table, Shape.Field field) throws SQLException {
    sql.execute("ALTER TABLE " + name(table) + " ADD COLUMN " + field.definition());
  }

  public void dropColumn(Place table, String column) throws SQLException {
    sql.execute("ALTER TABLE " + name(table) + " DROP COLUMN " + Sql.quote(column));
  }

  /** The words of the comment that carries a mark. */
  protected static String comment(String mark) {
    return MARK + mark;
  }

  /** The mark in a comment or in a table's definition. */
  public static @Nullable String markIn(@Nullable String text) {
    Matcher marked = MARKED.matcher(text == null ? "" : text);
    return marked.find() ? marked.group(1) : null;
  }
}
